//! An asset on which the search tests its edits, and how well it fits under one of them.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::entry_check::{EntryCheck, Verdict};
use crate::parser::{decode, walk_fields};
use crate::schema::{Catalog, StructId};
use crate::value::{Value, align};

/// What a parse costs apart from its bytes, counted as this many more bytes.
const PARSE_OVERHEAD: usize = 1 << 10;

/// How well an asset fits a layout, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    /// It ends early, or bytes are left over.
    Misfit,
    /// It ends exactly, but has an anomaly.
    Doubtful,
    /// It ends exactly, and has no anomaly.
    Clean,
}

/// An asset on which the search tests its edits.
#[derive(Clone, Copy)]
pub struct TrialAsset {
    /// The position of its [`EntryCheck`].
    pub check_position: usize,
    pub layout: StructId,
    /// The work of parsing it once, in bytes.
    pub cost: usize,
    /// Its fit under the edits that the search has accepted so far.
    pub fit: Fit,
    /// Whether an edit must leave its values as they are.
    pub must_keep_values: bool,
}

impl TrialAsset {
    /// Only an asset that can be read, is not empty and has a layout in the catalog can be tested.
    pub fn new(position: usize, check: &EntryCheck<'_>) -> Option<Self> {
        let fit = match &check.verdict {
            Verdict::Exact(anomalies) if anomalies.is_empty() => Fit::Clean,
            Verdict::Exact(_) => Fit::Doubtful,
            Verdict::Failed(error) if error.misfit().is_some() => Fit::Misfit,
            Verdict::Failed(_) | Verdict::Empty | Verdict::NoFormat => return None,
        };
        let cost = check.asset.size() as usize + PARSE_OVERHEAD;
        Some(Self {
            check_position: position,
            layout: check.choice?.layout,
            cost,
            fit,
            must_keep_values: false,
        })
    }

    /// Whether it fits and has no anomaly.
    pub fn is_clean(&self) -> bool {
        self.fit == Fit::Clean
    }
}

/// What parsing an asset under some catalog shows.
pub struct Rating {
    pub fit: Fit,
    /// How many of its bools are true.
    pub true_bools: usize,
}

/// Parses `data` as `layout`, and tells how well it fits.
pub fn rate(catalog: &Catalog, layout: StructId, data: &[u8]) -> Rating {
    let document = decode(catalog, layout, data.into());
    if document.misfit().is_some() {
        return Rating { fit: Fit::Misfit, true_bools: 0 };
    }
    let mut rating = Rating { fit: Fit::Clean, true_bools: 0 };
    walk_fields(catalog, layout, &document, |visit| {
        if visit.anomaly().is_some() {
            rating.fit = Fit::Doubtful;
        }
        if visit.node.value() == Value::Bool(true) {
            rating.true_bools += 1;
        }
    });
    rating
}

/// A hash of an asset's values, each with the name of its field.
///
/// It is a sum, so that it stays the same if an edit only changes the order of the fields.
pub fn hash_of_values(catalog: &Catalog, layout: StructId, data: &[u8]) -> u64 {
    let mut sum = 0u64;
    walk_fields(catalog, layout, &decode(catalog, layout, data.into()), |visit| {
        // The fields of a struct get visits of their own.
        if visit.ty.target().is_none() {
            sum = sum
                .wrapping_add(FixedState::default().hash_one((&visit.field.name, align::digest(visit.node))));
        }
    });
    sum
}
