//! Compares two sets of assets, on all cores. `docs/comparing.md` says what counts as a difference.

mod change;
mod pairs;
mod walk;

use rayon::prelude::*;
use serde::Serialize;

pub use self::change::{Change, spell, spell_with_type};
pub use self::pairs::{Pair, pairs};
use crate::assets::Asset;
use crate::decode::Decoder;
use crate::error::Error;
use crate::value::{Document, Problem};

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
pub struct DiffReport<'a> {
    /// They are sorted by type, and then by name.
    pub differences: Vec<Difference<'a>>,
    /// Entries that could not be read, and so were not compared.
    pub unreadable: Vec<Error>,
    /// Entries that do not fit their format, and so were compared as bytes, in whole or in part.
    pub misfits: Vec<Error>,
}

/// Compares `pairs`, whose sides were both opened with the same catalog. Calls `on_progress` after each.
pub fn compare<'a>(pairs: &[Pair<'a>], on_progress: impl Fn() + Sync) -> DiffReport<'a> {
    let add_pair = |mut report: DiffReport<'a>, &pair: &Pair<'a>| {
        report.add_pair(pair);
        on_progress();
        report
    };
    let mut report =
        pairs.par_iter().fold(DiffReport::default, add_pair).reduce(DiffReport::default, DiffReport::join);
    report.differences.sort_by(|a, b| (a.type_name, &a.asset).cmp(&(b.type_name, &b.asset)));
    report
}

impl<'a> DiffReport<'a> {
    fn add_pair(&mut self, pair: Pair<'a>) {
        let (asset, status, changes) = match pair {
            Pair::Added(new) => (new, Status::Added, Vec::new()),
            Pair::Removed(old) => (old, Status::Removed, Vec::new()),
            Pair::Both(old, new) => (new, Status::Changed, self.changes([old, new])),
        };
        if status == Status::Changed && changes.is_empty() {
            return;
        }
        self.differences.push(Difference {
            asset: asset.short_path(),
            type_name: asset.type_name(),
            status,
            changes,
        });
    }

    fn join(mut self, other: Self) -> Self {
        self.differences.extend(other.differences);
        self.unreadable.extend(other.unreadable);
        self.misfits.extend(other.misfits);
        self
    }

    /// What changed from the old to the new version of an asset. If one cannot be read, this records why and
    /// gives no changes.
    fn changes(&mut self, sides: [Asset<'_>; 2]) -> Vec<Change> {
        let must_name_files = has_other_linked_files(sides);
        if !must_name_files && sides[0].is_stored_like(sides[1]) {
            return Vec::new();
        }
        let [Some(old_decoder), Some(new_decoder)] = sides.map(Asset::find_decoder) else {
            let Some([old, new]) = self.both_readable(sides.map(Asset::data)) else { return Vec::new() };
            return changes_as_bytes(&old, &new);
        };
        let decode = |asset: Asset<'_>, decoder: &dyn Decoder| match decoder.for_objects() {
            Some(decoder) if must_name_files => asset.decode_by(|data| decoder.decode_naming_files(data)),
            _ => asset.decode(),
        };
        let documents = [decode(sides[0], &*old_decoder), decode(sides[1], &*new_decoder)];
        let Some([old, new]) = self.both_readable(documents) else { return Vec::new() };
        if old.data() == new.data() && !(must_name_files && has_all_fields(&old) && has_all_fields(&new)) {
            return Vec::new();
        }
        for (asset, document) in sides.into_iter().zip([&old, &new]) {
            if let Err(misfit) = asset.check_fit(document) {
                self.misfits.push(misfit);
            }
        }
        if !has_all_fields(&old) || !has_all_fields(&new) {
            return changes_as_bytes(old.data(), new.data());
        }
        walk::changes([&old, &new], [old_decoder.hidden_bytes(&old), new_decoder.hidden_bytes(&new)])
    }

    fn both_readable<T>(&mut self, sides: [Result<T, Error>; 2]) -> Option<[T; 2]> {
        match sides {
            [Ok(old), Ok(new)] => Some([old, new]),
            failed => {
                self.unreadable.extend(failed.into_iter().filter_map(Result::err));
                None
            }
        }
    }
}

/// Whether both are objects, in which the same number may stand for different files.
fn has_other_linked_files(sides: [Asset<'_>; 2]) -> bool {
    let [old, new] = sides.map(|asset| asset.with_object_decoder(|decoder| decoder.linked_files()));
    old.zip(new).is_some_and(|(old, new)| old != new)
}

/// The changes between two versions of an entry, if `decoder` finds all fields in both.
pub fn changes_of_fields(decoder: &dyn Decoder, old: Vec<u8>, new: Vec<u8>) -> Option<Vec<Change>> {
    let documents = [old, new].map(|data| decoder.decode(data));
    let sides = documents.each_ref();
    documents
        .iter()
        .all(has_all_fields)
        .then(|| walk::changes(sides, sides.map(|side| decoder.hidden_bytes(side))))
}

fn changes_as_bytes(old: &[u8], new: &[u8]) -> Vec<Change> {
    if old == new { Vec::new() } else { vec![Change::of_bytes(String::new(), old, new)] }
}

/// Bytes that are left over do not keep the fields before them from being compared.
fn has_all_fields(document: &Document) -> bool {
    !document.data().is_empty()
        && document.misfit().is_none_or(|misfit| matches!(misfit.problem, Problem::LeftOver(_)))
}
