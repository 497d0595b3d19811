//! Compares two sets of assets, on all cores. `docs/comparing.md` says what counts as a difference.

mod change;
mod pairs;
mod walk;

use rayon::prelude::*;
use serde::Serialize;

pub use self::change::Change;
pub use self::pairs::{Pair, pairs};
use super::gaps::Gaps;
use crate::assets::{Asset, Error, View, clamp};
use crate::schema::Catalog;
use crate::value::{Document, Problem};

/// Stored bytes are compared in parts of this size.
const PART: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
}

/// An asset that differs.
#[derive(Serialize)]
pub struct Difference<'a> {
    pub asset: String,
    #[serde(rename = "type")]
    type_name: &'a str,
    pub status: Status,
    pub changes: Vec<Change>,
}

#[derive(Default)]
pub struct Report<'a> {
    /// By type, then by name.
    pub differences: Vec<Difference<'a>>,
    /// Entries that could not be read, and so were not compared.
    pub unreadable: Vec<Error>,
    /// Entries that do not fit their format, and so were compared as bytes, in whole or in part.
    pub misfits: Vec<Error>,
}

/// Compares `pairs`, whose sides were both opened with `catalog`. Calls `done` after each.
pub fn compare<'a>(catalog: &Catalog, pairs: &[Pair<'a>], done: impl Fn() + Sync) -> Report<'a> {
    let gaps = Gaps::new(catalog);
    let add = |mut report: Report<'a>, &pair: &Pair<'a>| {
        match pair {
            Pair::Added(new) => report.add(new, Status::Added, Vec::new()),
            Pair::Removed(old) => report.add(old, Status::Removed, Vec::new()),
            Pair::Both(old, new) => match report.changes(&gaps, [old, new]) {
                Some(changes) if !changes.is_empty() => report.add(new, Status::Changed, changes),
                _ => {}
            },
        }
        done();
        report
    };
    let mut report = pairs.par_iter().fold(Report::default, add).reduce(Report::default, Report::join);
    report.differences.sort_by(|a, b| (a.type_name, &a.asset).cmp(&(b.type_name, &b.asset)));
    report
}

impl<'a> Report<'a> {
    fn add(&mut self, asset: Asset<'a>, status: Status, changes: Vec<Change>) {
        let (asset, type_name) = (asset.short_path(), asset.type_name());
        self.differences.push(Difference { asset, type_name, status, changes });
    }

    fn join(mut self, other: Self) -> Self {
        self.differences.extend(other.differences);
        self.unreadable.extend(other.unreadable);
        self.misfits.extend(other.misfits);
        self
    }

    /// What changed between two versions of an asset, if both can be read.
    fn changes(&mut self, gaps: &Gaps<'_>, sides: [Asset<'_>; 2]) -> Option<Vec<Change>> {
        if stored_alike(sides) {
            return Some(Vec::new());
        }
        if !sides.iter().all(|side| side.has(View::Json)) {
            let [old, new] = self.both(sides.map(Asset::data))?;
            return Some(Change::data(String::new(), &old, &new).into_iter().collect());
        }
        let [old, new] = self.both(sides.map(Asset::parse))?;
        if old.data() == new.data() {
            return Some(Vec::new());
        }
        self.misfits.extend(sides[0].misfit(&old).into_iter().chain(sides[1].misfit(&new)));
        if !has_all_fields(&old) || !has_all_fields(&new) {
            return Some(Change::data(String::new(), old.data(), new.data()).into_iter().collect());
        }
        Some(walk::changes(gaps, [&old, &new], sides.map(|side| side.pick().map(|pick| pick.layout))))
    }

    fn both<T>(&mut self, sides: [Result<T, Error>; 2]) -> Option<[T; 2]> {
        let [old, new] = sides.map(|side| side.map_err(|error| self.unreadable.push(error)).ok());
        Some([old?, new?])
    }
}

fn stored_alike([old, new]: [Asset<'_>; 2]) -> bool {
    let record = |asset: Asset<'_>| (asset.compression(), asset.size(), asset.stored_size());
    let alike = |offset| {
        let part = clamp(offset, PART, old.stored_size());
        matches!((old.stored(part.clone()), new.stored(part)), (Ok(old), Ok(new)) if old == new)
    };
    record(old) == record(new) && (0..old.stored_size()).step_by(PART as usize).all(alike)
}

fn has_all_fields(document: &Document) -> bool {
    !document.data().is_empty()
        && document.misfit().is_none_or(|misfit| matches!(misfit.problem, Problem::LeftOver(_)))
}
