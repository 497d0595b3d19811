//! Reads every entry, on all cores, and says how well the catalog fits. `docs/mending.md` is the guide.
//!
//! [`entry_check`] checks one entry. [`search`] looks for small edits to the catalog that would make the
//! failing entries fit, and [`findings`] groups all that is wrong into one finding for each cause.

mod candidates;
mod entry_check;
mod findings;
mod layout_edit;
mod search;
mod source_files;
mod trial;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::entry_check::{EntryCheck, Verdict};
pub use self::findings::Finding;
pub use self::source_files::{CheckedFile, source_files};
use crate::assets::{Asset, Assets};
pub use crate::parser::LayoutReason;

#[derive(Serialize)]
pub struct CheckReport<'a> {
    pub total: Counts,
    /// They are sorted by name. A type has several rows if its sources are read with different layouts.
    pub types: Vec<TypeRow<'a>>,
    /// Those with failed assets come before those with only doubtful ones. Among each, those with a remedy
    /// come first, and then the most frequent.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct TypeRow<'a> {
    #[serde(rename = "type")]
    pub type_name: &'a str,
    #[serde(flatten)]
    pub counts: Counts,
    /// The root struct, if the catalog has one.
    pub layout: Option<&'a str>,
    /// Why that layout was chosen.
    pub reason: Option<LayoutReason>,
}

/// Each entry counts in `entries`, and in one of the other four.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub entries: usize,
    pub exact: usize,
    pub empty: usize,
    pub no_format: usize,
    pub failed: usize,
}

impl Counts {
    fn add(&mut self, verdict: &Verdict) {
        self.entries += 1;
        match verdict {
            Verdict::Exact(_) => self.exact += 1,
            Verdict::Empty => self.empty += 1,
            Verdict::NoFormat => self.no_format += 1,
            Verdict::Failed(_) => self.failed += 1,
        }
    }
}

/// Checks the `chosen` ones of `assets`. Calls `on_progress` after each.
pub fn check<'a>(assets: &'a Assets, chosen: &[Asset<'a>], on_progress: impl Fn() + Sync) -> CheckReport<'a> {
    let catalog = assets.catalog();
    let checks: Vec<_> =
        chosen.par_iter().map(|&asset| EntryCheck::of(asset)).inspect(|_| on_progress()).collect();

    let mut total = Counts::default();
    let mut rows = BTreeMap::new();
    for EntryCheck { asset, choice, verdict } in &checks {
        let type_name = asset.type_name();
        let layout = choice.map(|choice| catalog[choice.layout].name.as_str());
        let reason = choice.map(|choice| choice.reason);
        let new_row = TypeRow { type_name, counts: Counts::default(), layout, reason };
        rows.entry((type_name, layout, reason)).or_insert(new_row).counts.add(verdict);
        total.add(verdict);
    }
    let findings = findings::gather(catalog, &checks, search::suggestions(catalog, &checks));
    CheckReport { total, types: rows.into_values().collect(), findings }
}
