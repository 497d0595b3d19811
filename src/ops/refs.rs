//! Follows references from one asset or from many, in either direction. No function here parses an asset
//! twice.

use std::collections::VecDeque;
use std::mem;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::assets::{Asset, Assets, Reference};
use crate::error::Error;
use crate::name::AssetName;

/// A reference, and the asset that holds it.
pub struct HeldReference<'a> {
    pub holder: Asset<'a>,
    pub reference: Reference<'a>,
}

#[derive(Default)]
pub struct RefsReport<'a> {
    pub references: Vec<HeldReference<'a>>,
    /// Why the references of some assets are not all known.
    pub errors: Vec<Error>,
}

/// An asset with those of its references that a search has kept.
struct Holder<'a> {
    asset: Asset<'a>,
    references: Vec<Reference<'a>>,
}

impl<'a> RefsReport<'a> {
    /// Adds the references of `holder` that `is_wanted` accepts.
    fn add(&mut self, holder: &Holder<'a>, is_wanted: impl Fn(&Reference<'a>) -> bool) {
        for reference in holder.references.iter().filter(|reference| is_wanted(reference)) {
            self.references.push(HeldReference { holder: holder.asset, reference: reference.clone() });
        }
    }

    /// Parses `assets` on all cores, and keeps the references whose target `is_wanted` accepts. It records
    /// why an asset could not be read whole.
    fn scan(
        &mut self,
        assets: &[Asset<'a>],
        is_wanted: impl Fn(Option<Asset<'a>>) -> bool + Sync,
    ) -> Vec<Holder<'a>> {
        let scan_one = |&asset: &Asset<'a>| {
            let mut references = Vec::new();
            let outcome = asset.scan_references(|field, target| {
                if is_wanted(target) {
                    references.push(Reference::new(asset, field, target));
                }
            });
            (Holder { asset, references }, outcome.err())
        };
        let (holders, errors): (Vec<_>, Vec<_>) =
            assets.par_iter().filter(|asset| asset.has_references()).map(scan_one).unzip();
        self.errors.extend(errors.into_iter().flatten());
        holders
    }

    /// Adds the references of `holders` that lead to `start`. With `recursive`, it also adds those that lead
    /// to their holders in turn. They are in the order in which a breadth-first search meets their holders.
    fn add_references_to(&mut self, holders: &[Holder<'a>], start: &[Asset<'a>], recursive: bool) {
        let mut holders_by_target: HashMap<usize, Vec<&Holder<'a>>> = HashMap::default();
        for holder in holders {
            for target in holder.references.iter().filter_map(Reference::target) {
                holders_by_target.entry(target.index()).or_default().push(holder);
            }
        }

        let mut reached = indexes(start);
        let mut queue: VecDeque<_> = start.iter().map(|asset| asset.index()).collect();
        let (mut holders_in_order, mut seen_holders) = (Vec::new(), HashSet::default());
        while let Some(target) = queue.pop_front() {
            for holder in holders_by_target.remove(&target).unwrap_or_default() {
                if seen_holders.insert(holder.asset.index()) {
                    holders_in_order.push(holder);
                }
                if recursive && reached.insert(holder.asset.index()) {
                    queue.push_back(holder.asset.index());
                }
            }
        }
        // A holder may also refer to an asset that the search reached later, so its references are chosen
        // only now.
        for holder in holders_in_order {
            self.add(holder, |reference| {
                reference.target().is_some_and(|target| reached.contains(&target.index()))
            });
        }
    }
}

/// What `start` refers to. With `recursive`, also what those refer to in turn, nearest first.
pub fn uses<'a>(start: &[Asset<'a>], recursive: bool) -> RefsReport<'a> {
    let mut report = RefsReport::default();
    let mut reached = indexes(start);
    let mut to_scan = start.to_vec();
    while !to_scan.is_empty() {
        for Holder { asset, references } in report.scan(&mem::take(&mut to_scan), |_| true) {
            for reference in references {
                if recursive
                    && let Some(target) = reference.target()
                    && reached.insert(target.index())
                {
                    to_scan.push(target);
                }
                report.references.push(HeldReference { holder: asset, reference });
            }
        }
    }
    report
}

/// What refers to `start`. With `recursive`, also what refers to those in turn, nearest first.
pub fn used_by<'a>(assets: &'a Assets, start: &[Asset<'a>], recursive: bool) -> RefsReport<'a> {
    let mut report = RefsReport::default();
    let in_start = indexes(start);
    let may_be_needed = |target: Asset<'_>| recursive || in_start.contains(&target.index());
    let holders = report.scan(&Vec::from_iter(assets.iter()), |target| target.is_some_and(may_be_needed));
    report.add_references_to(&holders, start, recursive);
    report
}

/// Like [`used_by`], for an asset that no source has.
pub fn used_by_missing<'a>(assets: &'a Assets, name: &str, recursive: bool) -> RefsReport<'a> {
    let mut report = RefsReport::default();
    let holders = report.scan(&Vec::from_iter(assets.iter()), |target| recursive || target.is_none());
    let wanted = AssetName::parse_reference(name);
    for holder in &holders {
        report.add(holder, |reference| match reference.missing_name() {
            Some(_) if holder.asset.is_object() => names_object(name, reference.name()),
            missing => missing.is_some_and(|missing| may_mean(missing, wanted)),
        });
    }
    if recursive {
        let users: Vec<_> = report.references.iter().map(|held| held.holder).collect();
        report.add_references_to(&holders, &users, true);
    }
    report
}

/// Whether `name` is the `file/id` of an object, or either part of that.
fn names_object(name: &str, object: &str) -> bool {
    object.split('/').chain([object]).any(|part| part.eq_ignore_ascii_case(name))
}

/// Whether a reference to `written` may mean the asset `name`. Where either gives no type, it may
/// mean any.
fn may_mean(written: AssetName<'_>, name: AssetName<'_>) -> bool {
    let has_its_type = written.extension.is_empty()
        || name.extension.is_empty()
        || written.extension.eq_ignore_ascii_case(name.extension);
    has_its_type && written.stem.instance() == name.stem.instance()
}

fn indexes(assets: &[Asset<'_>]) -> HashSet<usize> {
    assets.iter().map(|asset| asset.index()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Options;
    use crate::ops::demo;

    /// How many references `find` gives in the demo, and how many parses that takes beyond one for each
    /// asset.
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
