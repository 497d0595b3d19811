//! Says which asset of one side stands for which of the other.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use crate::assets::{Asset, Assets, Content, Selection};
use crate::dbpf::Key;

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Added(Asset<'a>),
    Removed(Asset<'a>),
    Both(Asset<'a>, Asset<'a>),
}

/// The assets of both sides, paired by key, and in order where a key repeats. A pair is kept if `selection`
/// admits either of its assets, because only one side may know the name.
pub fn pairs<'a>(old: &'a Assets, new: &'a Assets, selection: &Selection) -> Vec<Pair<'a>> {
    let mut pairs = match (single_loose(old), single_loose(new)) {
        (Some(old), Some(new)) if old.key().type_id == new.key().type_id => vec![Pair::Both(old, new)],
        _ => by_key(old, new),
    };
    pairs.retain(|&pair| match pair {
        Pair::Added(asset) | Pair::Removed(asset) => selection.admits(asset),
        Pair::Both(old, new) => selection.admits(old) || selection.admits(new),
    });
    pairs
}

/// The asset, if the topmost source is a loose one that was named by itself.
fn single_loose(assets: &Assets) -> Option<Asset<'_>> {
    let (source, asset) = (assets.sources().last()?, assets.iter().last()?);
    let loose =
        source.container.package().is_none() && matches!(asset.content(), Content::Bytes | Content::Asset);
    (loose && asset.file() == source.path).then_some(asset)
}

fn by_key<'a>(old: &'a Assets, new: &'a Assets) -> Vec<Pair<'a>> {
    let serialized_files = |assets: &'a Assets| -> HashSet<_> {
        assets.iter().filter(|asset| asset.content().is_object()).map(Asset::group_name).collect()
    };
    let (old_files, new_files) = (serialized_files(old), serialized_files(new));
    let one_each = old_files.len() == 1 && new_files.len() == 1;

    let mut unpaired: HashMap<_, VecDeque<_>> = HashMap::default();
    for (identity, asset) in identities(old, &old_files, one_each) {
        unpaired.entry(identity).or_default().push_back(asset);
    }
    let pair = |(identity, new)| match unpaired.get_mut(&identity).and_then(VecDeque::pop_front) {
        Some(old) => Pair::Both(old, new),
        None => Pair::Added(new),
    };
    let mut pairs: Vec<_> = identities(new, &new_files, one_each).map(pair).collect();
    pairs.extend(unpaired.into_values().flatten().map(Pair::Removed));
    pairs
}

/// What identifies each asset. Unity names a serialized file and its resources after a hash that may change
/// with each build, so that name is left out where it is the `only` one.
fn identities<'a>(
    assets: &'a Assets,
    serialized_files: &HashSet<&'a str>,
    only: bool,
) -> impl Iterator<Item = ((Key, &'a str), Asset<'a>)> {
    let left_out = serialized_files.iter().next().filter(|_| only).copied().unwrap_or("");
    // A serialized file is compared through its objects.
    let compared =
        |&asset: &Asset<'_>| !(asset.content() == Content::File && serialized_files.contains(asset.name()));
    assets.iter().filter(compared).map(move |asset| {
        let name = match asset.content() {
            Content::SelfDescribed | Content::Undescribed => asset.group_name(),
            Content::File => asset.name(),
            Content::Bytes | Content::Asset => return ((asset.key(), ""), asset),
        };
        ((Key { group: 0, ..asset.key() }, name.strip_prefix(left_out).unwrap_or(name)), asset)
    })
}
