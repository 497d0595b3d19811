//! The gaps of each struct: the bytes that none of its fields covers.

use std::ops::Range;

use foldhash::HashMap;

use crate::schema::{Catalog, StructId};

#[derive(Clone)]
pub struct Gap {
    owner: StructId,
    /// The name of the field before it, or nothing at the start of the struct.
    after: String,
    /// Where it lies in its struct.
    pub range: Range<usize>,
}

impl Gap {
    /// Whether `other` is the same gap, in the same struct or in the layout that another build has for it.
    pub fn corresponds_to(&self, other: &Self) -> bool {
        if self.owner == other.owner {
            self.range == other.range
        } else {
            self.after == other.after && self.range.len() == other.range.len()
        }
    }
}

#[derive(Clone)]
pub struct Gaps(HashMap<StructId, Vec<Gap>>);

impl Gaps {
    pub fn new(catalog: &Catalog) -> Self {
        Self(catalog.structs().map(|(id, _)| (id, find(catalog, id))).collect())
    }

    pub fn of(&self, id: StructId) -> &[Gap] {
        &self.0[&id]
    }
}

fn find(catalog: &Catalog, owner: StructId) -> Vec<Gap> {
    let def = &catalog[owner];
    let mut covered = Vec::new();
    for field in &def.fields {
        covered.extend(catalog.field_ranges(field).map(|range| (range, field.name.as_str())));
    }
    covered.sort_by_key(|(range, _)| range.start);
    // An empty range at the end of the struct lets the loop find the last gap too.
    let size = def.min_size.unwrap_or(def.size);
    covered.push((size..size, ""));

    let mut gaps = Vec::new();
    let (mut end, mut after) = (0, "");
    for (range, field) in covered {
        if end < range.start {
            gaps.push(Gap { owner, after: after.into(), range: end..range.start });
        }
        (end, after) = (range.end, field);
    }
    gaps
}
