//! Reads every entry, on all cores, and says how well the catalog fits. `docs/mending.md` is the guide.
//!
//! [`entry_check`] checks one entry. [`search`] looks for small edits to the catalog that would make the
//! failing entries fit, and [`findings`] groups all that is wrong into one finding for each cause. [`proof`]
//! compares the catalog with the hashes that the game has recorded of its own layouts.

mod candidates;
mod entry_check;
mod findings;
mod layout_edit;
mod proof;
mod search;
mod source_files;
mod trial;

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use self::entry_check::{EntryCheck, Verdict};
pub use self::findings::Finding;
use self::proof::Evidence;
pub use self::proof::{Comparison, Mend, Proof};
pub use self::source_files::{CheckedFile, source_files};
use crate::assets::{Asset, Assets};
use crate::error::Error;
pub use crate::parser::LayoutReason;
use crate::schema::Catalog;

#[derive(Serialize)]
pub struct CheckReport<'a> {
    pub total: Counts,
    /// They are sorted by name. A type has several rows if its sources are read with different layouts.
    pub types: Vec<TypeRow<'a>>,
    /// Those with failed assets come before those with only doubtful ones. Among each, those with a remedy
    /// come first, and then the most frequent.
    pub findings: Vec<Finding>,
    /// The values in the name tables, sorted by type.
    pub type_crcs: Vec<Comparison<'a>>,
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
    /// What the name tables say about that layout, if they have a value for the type.
    pub type_crc: Option<Proof>,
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
pub fn check<'a>(
    assets: &'a Assets,
    chosen: &[Asset<'a>],
    on_progress: impl Fn() + Sync,
) -> Result<CheckReport<'a>, Error> {
    let catalog = assets.catalog();
    let checks: Vec<_> =
        chosen.par_iter().map(|&asset| EntryCheck::of(asset)).inspect(|_| on_progress()).collect();
    let evidence = Evidence::gather(assets)?;

    let mut total = Counts::default();
    checks.iter().for_each(|check| total.add(&check.verdict));
    let layouts_in_use = checks.iter().filter_map(|check| Some(check.choice?.layout)).collect();
    Ok(CheckReport {
        total,
        types: type_rows(catalog, &checks, &evidence),
        findings: findings::gather(catalog, &checks, search::suggestions(catalog, &checks)),
        type_crcs: evidence.compare(assets, chosen, &layouts_in_use),
    })
}

fn type_rows<'a>(
    catalog: &'a Catalog,
    checks: &[EntryCheck<'a>],
    evidence: &Evidence<'_>,
) -> Vec<TypeRow<'a>> {
    // A type has several rows if its sources are of different builds.
    let mut groups: BTreeMap<_, Vec<&EntryCheck<'a>>> = BTreeMap::new();
    for check in checks {
        let layout_name = check.choice.map(|choice| catalog[choice.layout].name.as_str());
        let reason = check.choice.map(|choice| choice.reason);
        groups.entry((check.asset.type_name(), layout_name, reason)).or_default().push(check);
    }
    let mut rows = Vec::new();
    for ((type_name, layout, reason), group) in groups {
        let mut counts = Counts::default();
        group.iter().for_each(|check| counts.add(&check.verdict));
        let sources = group.iter().map(|check| check.asset.location().source).collect();
        let type_crc = group[0].choice.and_then(|choice| evidence.proof(choice.layout, &sources));
        rows.push(TypeRow { type_name, counts, layout, reason, type_crc });
    }
    rows
}
