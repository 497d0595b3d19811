//! Reads every entry, on all cores, and says how well the catalog fits. `docs/mending.md` is the guide.

mod exam;
mod findings;
mod patient;
mod remedy;
mod search;
mod sources;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::exam::{Exam, State};
pub use self::findings::Finding;
pub use self::sources::{SourceFile, source_files};
use crate::assets::{Asset, Assets};
pub use crate::parser::Reason;

#[derive(Serialize)]
pub struct Report<'a> {
    pub total: Counts,
    /// By name. A type has several rows if its sources are read with different layouts.
    pub types: Vec<Row<'a>>,
    /// Failures before warnings; among each, those with a remedy first, and then the most frequent.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    #[serde(rename = "type")]
    pub type_name: &'a str,
    #[serde(flatten)]
    pub counts: Counts,
    /// The root struct, if the catalog has one.
    pub layout: Option<&'a str>,
    pub reason: Option<Reason>,
}

/// Each entry counts in one of the last four.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub entries: usize,
    pub exact: usize,
    pub empty: usize,
    pub no_format: usize,
    pub failed: usize,
}

impl Counts {
    fn add(&mut self, state: &State) {
        self.entries += 1;
        *match state {
            State::Exact(_) => &mut self.exact,
            State::Empty => &mut self.empty,
            State::NoFormat => &mut self.no_format,
            State::Failed(_) => &mut self.failed,
        } += 1;
    }
}

/// Checks the `chosen` ones of `assets`. Calls `done` after each.
pub fn check<'a>(assets: &'a Assets, chosen: &[Asset<'a>], done: impl Fn() + Sync) -> Report<'a> {
    let catalog = assets.catalog();
    let exams: Vec<_> = chosen.par_iter().map(|&asset| Exam::of(asset)).inspect(|_| done()).collect();

    let mut total = Counts::default();
    let mut rows = BTreeMap::new();
    for Exam { asset, pick, state } in &exams {
        let (type_name, reason) = (asset.type_name(), pick.map(|pick| pick.reason));
        let layout = pick.map(|pick| catalog[pick.layout].name.as_str());
        let blank = Row { type_name, counts: Counts::default(), layout, reason };
        rows.entry((type_name, layout, reason.map(|reason| reason as u8))).or_insert(blank).counts.add(state);
        total.add(state);
    }
    let findings = findings::gather(catalog, &exams, search::cures(catalog, &exams));
    Report { total, types: rows.into_values().collect(), findings }
}
