//! Picks between the layouts that a type has in two builds.
//!
//! An exact end does not prove a layout: a root of the wrong length may cut the first string and fall back
//! into step. But a source is of one build, so its entries vote. "Two builds" in `docs/formats.md` lists
//! the steps.

use std::cmp::Reverse;

use serde::Serialize;

use super::{Anomaly, decode, walk_fields};
use crate::schema::{Build, Catalog, Format, StructId};
use crate::value::Kind;

/// Why a layout was picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LayoutReason {
    /// The type has no other.
    Only,
    /// The user named the build.
    Given,
    /// The source's name table has its `typeCrc`, and not that of another layout.
    TypeCrc,
    /// More entries of the type end exactly under it.
    TypeVote,
    /// More entries of all types with two layouts end exactly under its build.
    BuildVote,
    /// Both votes were tied, so it is the one with fewer bad keys and strings, or else the shorter.
    Plausibility,
}

/// How the entries of one type fare under one layout.
#[derive(Clone, Copy)]
struct Score {
    layout: StructId,
    build: Option<Build>,
    /// The number of entries that end exactly.
    exact: usize,
    /// The number of keys whose hashes disagree with their string.
    bad_keys: usize,
    /// The number of strings that hold control bytes.
    control_strings: usize,
}

/// How the entries of one type in one source fare under each of its layouts, shortest first.
pub struct LayoutScores(Vec<Score>);

impl LayoutScores {
    pub fn new(catalog: &Catalog, format: &Format, entries: impl Iterator<Item = Vec<u8>>) -> Self {
        let zero_score = |&layout: &StructId| {
            let build = catalog[layout].build;
            Score { layout, build, exact: 0, bad_keys: 0, control_strings: 0 }
        };
        let mut scores: Vec<_> = format.layouts.iter().map(zero_score).collect();
        for mut data in entries {
            for score in &mut scores {
                let document = decode(catalog, score.layout, data);
                score.exact += usize::from(document.misfit().is_none());
                walk_fields(catalog, score.layout, &document, |visit| {
                    let text = if visit.node.kind() == Kind::Text { visit.node.bytes() } else { &[] };
                    score.control_strings += usize::from(text.iter().any(u8::is_ascii_control));
                    score.bad_keys += usize::from(visit.anomaly() == Some(Anomaly::KeyHash));
                });
                data = document.into_data();
            }
        }
        Self(scores)
    }

    /// The layout that fits best, and why. `all_types` gives the scores of every type with two layouts. It is
    /// called only on a tie, because it has to decode their entries.
    pub fn best<'a>(&self, all_types: impl FnOnce() -> Vec<&'a Self>) -> (StructId, LayoutReason) {
        if let Some(layout) = self.sole_best(|score| score.exact) {
            return (layout, LayoutReason::TypeVote);
        }
        let all_types = all_types();
        let exact_in_build = |score: &Score| -> usize {
            let all_scores = all_types.iter().flat_map(|of_type| &of_type.0);
            all_scores.filter(|other| other.build == score.build).map(|other| other.exact).sum()
        };
        if let Some(layout) = self.sole_best(exact_in_build) {
            return (layout, LayoutReason::BuildVote);
        }
        let plausible = self.sole_best(|score| Reverse((score.bad_keys, score.control_strings)));
        let shortest = self.0[0].layout;
        (plausible.unwrap_or(shortest), LayoutReason::Plausibility)
    }

    /// The layout with the greatest `key`, unless another has the same.
    fn sole_best<T: Ord>(&self, key: impl Fn(&Score) -> T) -> Option<StructId> {
        let greatest = self.0.iter().map(&key).max()?;
        let mut best = self.0.iter().filter(|score| key(score) == greatest);
        match (best.next(), best.next()) {
            (Some(only), None) => Some(only.layout),
            _ => None,
        }
    }
}
