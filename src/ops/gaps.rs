//! The bytes of each struct that no field covers.

use std::ops::Range;

use foldhash::HashMap;

use crate::schema::{Catalog, Struct, StructId};

struct Gap<'a> {
    /// The field before it, by which it is found in another build's layout. Empty at the start of the struct.
    after: &'a str,
    range: Range<usize>,
}

pub struct Gaps<'a> {
    pub catalog: &'a Catalog,
    by_struct: HashMap<StructId, Vec<Gap<'a>>>,
}

impl<'a> Gaps<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self { catalog, by_struct: catalog.structs().map(|(id, def)| (id, find(catalog, def))).collect() }
    }

    pub fn of(&self, id: StructId) -> impl Iterator<Item = Range<usize>> {
        self.by_struct[&id].iter().map(|gap| gap.range.clone())
    }

    /// The gaps of two layouts that stand for each other.
    pub fn paired(&self, [old, new]: [StructId; 2]) -> impl Iterator<Item = [Range<usize>; 2]> {
        self.by_struct[&new].iter().filter_map(move |gap| {
            let alike = |other: &&Gap<'_>| other.after == gap.after && other.range.len() == gap.range.len();
            let other = if old == new { gap } else { self.by_struct[&old].iter().find(alike)? };
            Some([other.range.clone(), gap.range.clone()])
        })
    }
}

fn find<'a>(catalog: &Catalog, def: &'a Struct) -> Vec<Gap<'a>> {
    let size = def.min_size.unwrap_or(def.size);
    let owned = def.fields.iter().flat_map(|field| catalog.ranges(field).map(|range| (range, &*field.name)));
    let mut owned: Vec<_> = owned.chain([(0..0, ""), (size..size, "")]).collect();
    owned.sort_by_key(|(range, _)| (range.start, range.end));
    let between = owned.windows(2).map(|two| Gap { after: two[0].1, range: two[0].0.end..two[1].0.start });
    between.filter(|gap| !gap.range.is_empty()).collect()
}
