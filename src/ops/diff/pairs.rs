//! Says which asset of the old side stands for which of the new.

use foldhash::HashMap;

use crate::assets::{Asset, Assets, Selection};
use crate::source;

#[derive(Clone, Copy)]
pub enum Pair<'a> {
    Added(Asset<'a>),
    Removed(Asset<'a>),
    /// The old asset, and the new.
    Both(Asset<'a>, Asset<'a>),
}

/// The assets of both sides, paired by their ids. A pair is kept if `selection` matches either of its assets,
/// because it may be that only one side knows the name.
pub fn pairs<'a>(old: &'a Assets, new: &'a Assets, selection: &Selection) -> Vec<Pair<'a>> {
    let mut pairs = match (single_loose_asset(old), single_loose_asset(new)) {
        // A user who names two files wants them compared, whatever they are called. Git's temporary files are
        // such.
        (Some(old), Some(new)) if old.key().type_id == new.key().type_id => vec![Pair::Both(old, new)],
        _ => pair_by_id(old, new),
    };
    pairs.retain(|&pair| match pair {
        Pair::Added(asset) | Pair::Removed(asset) => selection.matches(asset),
        Pair::Both(old, new) => selection.matches(old) || selection.matches(new),
    });
    pairs
}

/// The asset, if the topmost source is a loose asset that the user named by itself.
fn single_loose_asset(assets: &Assets) -> Option<Asset<'_>> {
    let (source, asset) = (assets.sources().last()?, assets.iter().last()?);
    (asset.own_file()? == source.path).then_some(asset)
}

fn pair_by_id<'a>(old: &'a Assets, new: &'a Assets) -> Vec<Pair<'a>> {
    let [old_ids, new_ids] = source::ids_for_comparing(old.side_for_comparing(), new.side_for_comparing());
    let mut pairs = Vec::new();
    let mut unpaired = HashMap::default();
    for (id, asset) in old_ids.into_iter().zip(old.iter()) {
        unpaired.extend(id.map(|id| (id, asset)));
    }
    for (id, asset) in new_ids.into_iter().zip(new.iter()) {
        let Some(id) = id else { continue };
        pairs.push(match unpaired.remove(&id) {
            Some(old_asset) => Pair::Both(old_asset, asset),
            None => Pair::Added(asset),
        });
    }
    pairs.extend(unpaired.into_values().map(Pair::Removed));
    pairs
}
