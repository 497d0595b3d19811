//! Picks between the layouts that a type has in two builds.
//!
//! An exact end does not prove a layout: a root of the wrong length may cut the first string and fall back
//! into step. But a source is of one build, so its entries vote.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Anomaly, decode, walk_fields};
use crate::schema::{Build, Catalog, Format, StructId};
use crate::value::Kind;

/// Why a layout was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The type has no other.
    Only,
    /// The user named the build.
    Given,
    /// More entries of the type end exactly under it.
    TypeVote,
    /// More entries of all types with two layouts end exactly under its build.
    BuildVote,
    /// Its keys and strings look no worse, and it is the shorter; or they look better.
    Plausibility,
}

#[derive(Clone, Copy)]
struct Tally {
    layout: StructId,
    build: Option<Build>,
    exact: usize,
    bad_keys: usize,
    control_strings: usize,
}

/// How the entries of one type in one source fare under each of its layouts, shortest first.
pub struct LayoutScores(Vec<Tally>);

impl LayoutScores {
    pub fn new(catalog: &Catalog, format: &Format, entries: impl Iterator<Item = Vec<u8>>) -> Self {
        let blank = |&layout: &StructId| {
            let build = catalog[layout].build;
            Tally { layout, build, exact: 0, bad_keys: 0, control_strings: 0 }
        };
        let mut tallies: Vec<_> = format.layouts.iter().map(blank).collect();
        for data in entries {
            for tally in &mut tallies {
                let document = decode(catalog, tally.layout, data.clone());
                tally.exact += usize::from(document.misfit().is_none());
                walk_fields(catalog, tally.layout, &document, |site| {
                    let text = if site.node.kind() == Kind::Text { site.node.bytes() } else { &[] };
                    tally.control_strings += usize::from(text.iter().any(u8::is_ascii_control));
                    tally.bad_keys += usize::from(site.anomaly() == Some(Anomaly::KeyHash));
                });
            }
        }
        Self(tallies)
    }

    /// The winner. `all` gives the ballots of every type with two layouts, and is called only on a tie.
    pub fn best<'a>(&self, all: impl FnOnce() -> Vec<&'a Self>) -> (StructId, Reason) {
        if let Some(layout) = self.sole_best(|tally| tally.exact) {
            return (layout, Reason::TypeVote);
        }
        let all = all();
        let of_build = |tally: &Tally| -> usize {
            let tallies = all.iter().flat_map(|ballot| &ballot.0);
            tallies.filter(|other| other.build == tally.build).map(|other| other.exact).sum()
        };
        if let Some(layout) = self.sole_best(of_build) {
            return (layout, Reason::BuildVote);
        }
        let plausible = self.sole_best(|tally| Reverse((tally.bad_keys, tally.control_strings)));
        (plausible.unwrap_or(self.0[0].layout), Reason::Plausibility)
    }

    fn sole_best<T: Ord>(&self, score: impl Fn(&Tally) -> T) -> Option<StructId> {
        let best = self.0.iter().map(&score).max()?;
        let mut winners = self.0.iter().filter(|tally| score(tally) == best);
        winners.next().filter(|_| winners.next().is_none()).map(|tally| tally.layout)
    }
}
