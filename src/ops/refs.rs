//! Follows references from one asset or from many, in either direction. No function here parses an asset twice.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::assets::{Asset, Assets, Reference};
use crate::error::Error;
use crate::name::AssetName;

/// A reference, and the asset that holds it.
#[derive(Clone)]
pub struct HeldReference<'a> {
    pub holder: Asset<'a>,
    pub reference: Reference<'a>,
}

impl HeldReference<'_> {
    fn target_index(&self) -> Option<usize> {
        self.reference.target().map(Asset::index)
    }
}

#[derive(Default)]
pub struct RefsReport<'a> {
    pub references: Vec<HeldReference<'a>>,
    /// Why the references of some assets are not all known.
    pub errors: Vec<Error>,
}

/// What `start` refers to. With `recursive`, also what those refer to in turn, nearest first.
pub fn uses<'a>(start: &[Asset<'a>], recursive: bool) -> RefsReport<'a> {
    let mut report = RefsReport::default();
    let mut seen = indexes(start);
    let mut holders = start.to_vec();
    while !holders.is_empty() {
        let mut found = scan(&holders, |_| true);
        holders.clear();
        if recursive {
            let targets = found.references.iter().filter_map(|held| held.reference.target());
            holders.extend(targets.filter(|target| seen.insert(target.index())));
        }
        report.references.append(&mut found.references);
        report.errors.append(&mut found.errors);
    }
    report
}

/// What refers to `start`. With `recursive`, also what refers to those in turn, nearest first.
pub fn used_by<'a>(assets: &'a Assets, start: &[Asset<'a>], recursive: bool) -> RefsReport<'a> {
    let in_start = indexes(start);
    let may_be_needed = |target: Asset<'_>| recursive || in_start.contains(&target.index());
    let all = scan(&Vec::from_iter(assets.iter()), |target| target.is_some_and(may_be_needed));
    RefsReport { references: follow_backwards(&all.references, start, recursive), errors: all.errors }
}

/// Like [`used_by`], for an asset that no source has.
pub fn used_by_missing<'a>(assets: &'a Assets, name: &str, recursive: bool) -> RefsReport<'a> {
    let all = scan(&Vec::from_iter(assets.iter()), |target| recursive || target.is_none());
    let wanted = AssetName::parse_reference(name);
    let names_it = |held: &&HeldReference<'_>| {
        let written = AssetName::parse_reference(held.reference.name());
        // A reference may leave its type to its field.
        let has_its_type =
            written.extension.is_empty() || written.extension.eq_ignore_ascii_case(wanted.extension);
        held.reference.target().is_none() && has_its_type && written.stem.instance() == wanted.stem.instance()
    };
    let mut references: Vec<_> = all.references.iter().filter(names_it).cloned().collect();
    if recursive {
        let holders: Vec<_> = references.iter().map(|held| held.holder).collect();
        references.extend(follow_backwards(&all.references, &holders, true));
    }
    RefsReport { references, errors: all.errors }
}

/// Parses `holders` on all cores, and keeps the references whose target `is_wanted` accepts. Those of one holder
/// stay together.
fn scan<'a>(holders: &[Asset<'a>], is_wanted: impl Fn(Option<Asset<'a>>) -> bool + Sync) -> RefsReport<'a> {
    let scan_one = |&holder: &Asset<'a>| match holder.parse() {
        Ok(document) => {
            (holder, holder.references_in(&document, &is_wanted), holder.check_fit(&document).err())
        }
        Err(error) => (holder, Vec::new(), Some(error)),
    };
    let scanned: Vec<_> = holders.par_iter().filter(|holder| holder.has_references()).map(scan_one).collect();
    let mut report = RefsReport::default();
    for (holder, references, error) in scanned {
        report.references.extend(references.into_iter().map(|reference| HeldReference { holder, reference }));
        report.errors.extend(error);
    }
    report
}

/// Those of `all`, which [`scan`] gave, that lead to `start`. With `recursive`, also those that lead to their
/// holders in turn. They are in the order in which a breadth-first search meets their holders.
fn follow_backwards<'a>(
    all: &[HeldReference<'a>],
    start: &[Asset<'a>],
    recursive: bool,
) -> Vec<HeldReference<'a>> {
    // For each target, the references of every asset that refers to it.
    let mut holders_of: HashMap<usize, Vec<&[HeldReference<'a>]>> = HashMap::default();
    for of_one_holder in all.chunk_by(|a, b| a.holder.index() == b.holder.index()) {
        for target in of_one_holder.iter().filter_map(HeldReference::target_index) {
            holders_of.entry(target).or_default().push(of_one_holder);
        }
    }

    let mut targets = indexes(start);
    let mut queue: VecDeque<_> = start.iter().map(|asset| asset.index()).collect();
    let (mut met, mut seen_holders) = (Vec::new(), HashSet::default());
    while let Some(target) = queue.pop_front() {
        for of_one_holder in holders_of.remove(&target).unwrap_or_default() {
            let holder = of_one_holder[0].holder.index();
            if seen_holders.insert(holder) {
                met.push(of_one_holder);
            }
            if recursive && targets.insert(holder) {
                queue.push_back(holder);
            }
        }
    }
    let leads_to_a_target =
        |held: &&HeldReference<'_>| held.target_index().is_some_and(|it| targets.contains(&it));
    met.into_iter().flatten().filter(leads_to_a_target).cloned().collect()
}

fn indexes(assets: &[Asset<'_>]) -> HashSet<usize> {
    assets.iter().map(|asset| asset.index()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Options;
    use crate::ops::demo;

    /// How many references `find` gives in the demo, and how many parses that takes beyond one for each asset.
    fn count(find: impl Fn(&Assets) -> RefsReport<'_>) -> (usize, u64) {
        let assets = Options::new().open_bytes("demo", demo::package()).unwrap();
        let found = find(&assets).references.len();
        let parses = serde_json::to_value(assets.work()).unwrap()["parses"].as_u64().unwrap();
        (found, parses - assets.iter().len() as u64)
    }

    #[test]
    fn a_search_backwards_parses_each_asset_once() {
        let [direct, recursive] = [false, true].map(|recursive| {
            let present = count(|assets| used_by(assets, &[assets.get("Swarm.Phase").unwrap()], recursive));
            let missing = count(|assets| used_by_missing(assets, "FenLantern.Noun", recursive));
            assert_eq!([present.1, missing.1], [0, 0]);
            [present.0, missing.0]
        });
        assert!(direct.iter().zip(recursive).all(|(&direct, recursive)| 0 < direct && direct < recursive));
    }
}
