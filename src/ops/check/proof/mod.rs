//! Compares the `typeCrc` values in the sources' name tables with those of the catalog.
//!
//! A match proves a table. A mismatch may be one misspelt label, so it rejects nothing, and [`search`] looks
//! for a single change that would make the two equal. "What the package proves" in `docs/mending.md` is the
//! guide.

mod candidates;
mod change;
mod search;
mod spellings;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

pub use self::search::Mend;
use crate::assets::{Asset, Assets, RecordedTypeCrc};
use crate::error::Error;
use crate::name::hash;
use crate::schema::{Catalog, StructId};

/// What the values of a type say about the layout that it is read with.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Proof {
    Proved,
    Unproved,
}

/// One value that the name tables hold for one type, and how it compares with ours.
#[derive(Serialize)]
pub struct Comparison<'a> {
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(serialize_with = "as_id")]
    pub value: u32,
    pub rows: usize,
    /// The root struct that has this value, or would have it after the mend, or else the one in use.
    pub layout: Option<&'a str>,
    /// The value of that struct as it stands.
    #[serde(serialize_with = "as_optional_id")]
    pub computed: Option<u32>,
    /// A struct or enum in it whose names are known not to be the client's.
    pub placeholder: Option<&'a str>,
    /// How many changes were tried. Each had a chance of one in 2^32 to match although it is wrong.
    pub tried: usize,
    pub mend: Option<Mend>,
}

fn as_id<S: Serializer>(value: &u32, serializer: S) -> Result<S::Ok, S::Error> {
    hash::spell_id(*value).serialize(serializer)
}

fn as_optional_id<S: Serializer>(value: &Option<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    value.map(hash::spell_id).serialize(serializer)
}

impl Comparison<'_> {
    /// Whether there is a table to compare with, and it has another value.
    pub fn is_mismatch(&self) -> bool {
        self.computed.is_some_and(|computed| computed != self.value)
    }

    /// Whether it matches a table whose names the game cannot have. Then the game has not written it.
    pub fn is_from_our_tables(&self) -> bool {
        self.placeholder.is_some() && self.computed == Some(self.value)
    }
}

/// The values in the name tables of all sources.
pub struct Evidence<'a> {
    catalog: &'a Catalog,
    /// By the name of the type in lower case.
    by_type: BTreeMap<String, ValuesOfType>,
}

struct ValuesOfType {
    type_name: String,
    /// How many rows have each value.
    rows: BTreeMap<u32, usize>,
    /// The values that each source has, by its position.
    by_source: BTreeMap<u32, BTreeSet<u32>>,
}

/// A layout with what a [`Comparison`] says of it, so that this is worked out once for all values of its
/// type.
struct HashedLayout<'a> {
    id: StructId,
    computed: u32,
    placeholder: Option<&'a str>,
}

impl<'a> Evidence<'a> {
    pub fn gather(assets: &'a Assets) -> Result<Self, Error> {
        let mut evidence = Self { catalog: assets.catalog(), by_type: BTreeMap::new() };
        for source in assets.sources_with_name_tables() {
            for recorded in assets.recorded_type_crcs(source)? {
                evidence.add(source, recorded);
            }
        }
        Ok(evidence)
    }

    fn add(&mut self, source: u32, recorded: &RecordedTypeCrc) {
        let RecordedTypeCrc { ref extension, value, rows } = *recorded;
        let values = self.by_type.entry(extension.to_ascii_lowercase()).or_insert_with(|| ValuesOfType {
            type_name: self.catalog.format_named(extension).map_or(extension, |format| &format.name).clone(),
            rows: BTreeMap::new(),
            by_source: BTreeMap::new(),
        });
        *values.rows.entry(value).or_default() += rows;
        values.by_source.entry(source).or_default().insert(value);
    }

    /// What the values say about `layout`, with which the entries of `sources` are read. It is `None` if
    /// there is no value on one side or the other.
    pub fn proof(&self, layout: StructId, sources: &HashSet<u32>) -> Option<Proof> {
        let computed = self.catalog.type_crc(layout)?;
        let def = &self.catalog[layout];
        let of_type = self.by_type.get(&def.extension.as_ref()?.to_ascii_lowercase())?;
        // Where the builds differ, another source may be of the other build.
        let applies = |source: &u32| def.build.is_none() || sources.contains(source);
        let of_sources = of_type.by_source.iter().filter(|(source, _)| applies(source));
        let mut values = of_sources.flat_map(|(_, values)| values).peekable();
        values.peek()?;
        // One value that matches is not enough, because `pack` may have computed that one from our own table.
        Some(if values.all(|&value| value == computed) { Proof::Proved } else { Proof::Unproved })
    }

    /// Compares each value of the types of the `chosen` assets, or of all types if those are all of `assets`.
    /// `in_use` has the layouts that they are read with.
    pub fn compare(
        &self,
        assets: &Assets,
        chosen: &[Asset<'_>],
        in_use: &HashSet<StructId>,
    ) -> Vec<Comparison<'a>> {
        let chosen_types: HashSet<_> = chosen.iter().map(|asset| asset.type_name()).collect();
        let chosen_types: HashSet<_> = chosen_types.into_iter().map(str::to_ascii_lowercase).collect();
        let is_all_chosen = chosen.len() == assets.iter().len();
        let wanted = self.by_type.iter().filter(|(name, _)| is_all_chosen || chosen_types.contains(*name));

        let proved = search::ProvedTables::new(self.catalog, &self.proved_layouts());
        let compare = |(_, values)| self.compare_type(values, in_use, &proved);
        let mut comparisons: Vec<_> = Vec::from_iter(wanted).into_par_iter().flat_map_iter(compare).collect();
        comparisons.sort_by(|a, b| a.type_name.cmp(&b.type_name));
        comparisons
    }

    /// The layouts whose value is the only one that their type has.
    fn proved_layouts(&self) -> Vec<StructId> {
        let mut proved = Vec::new();
        for values in self.by_type.values().filter(|values| values.rows.len() == 1) {
            let layouts = self.layouts_of(values).into_iter();
            proved.extend(
                layouts.filter(|layout| values.rows.contains_key(&layout.computed)).map(|layout| layout.id),
            );
        }
        proved
    }

    /// The layouts of a type that have a `typeCrc`.
    fn layouts_of(&self, values: &ValuesOfType) -> Vec<HashedLayout<'a>> {
        let catalog = self.catalog;
        let hashed = |&id: &StructId| {
            let computed = catalog.type_crc(id)?;
            Some(HashedLayout { id, computed, placeholder: catalog.placeholder_in_type_crc(id) })
        };
        let layouts = catalog.format_named(&values.type_name).into_iter().flat_map(|format| &format.layouts);
        layouts.filter_map(hashed).collect()
    }

    /// One comparison for each value of a type, the most frequent first.
    fn compare_type(
        &self,
        values: &ValuesOfType,
        in_use: &HashSet<StructId>,
        proved: &search::ProvedTables,
    ) -> Vec<Comparison<'a>> {
        let catalog = self.catalog;
        let mut layouts = self.layouts_of(values);
        layouts.sort_by_key(|layout| !in_use.contains(&layout.id));
        let mut by_frequency = Vec::from_iter(&values.rows);
        by_frequency.sort_by_key(|&(_, rows)| Reverse(rows));

        let layout_with = |value| layouts.iter().find(|layout| layout.computed == value);
        // Only one value is searched for, because a table from another tool may have a different one in each
        // row.
        let searched =
            by_frequency.iter().map(|&(&value, _)| value).find(|&value| layout_with(value).is_none());

        let mut comparisons = Vec::new();
        for (&value, &rows) in by_frequency {
            let outcome = if searched == Some(value) {
                search::find_mend(catalog, layouts.iter().map(|layout| layout.id), value, proved)
            } else {
                search::Outcome::default()
            };
            let mended = layouts.iter().find(|layout| Some(layout.id) == outcome.layout);
            let layout = layout_with(value).or(mended).or(layouts.first());
            comparisons.push(Comparison {
                type_name: values.type_name.clone(),
                value,
                rows,
                layout: layout.map(|layout| catalog[layout.id].name.as_str()),
                computed: layout.map(|layout| layout.computed),
                placeholder: layout.and_then(|layout| layout.placeholder),
                tried: outcome.tried,
                mend: outcome.mend,
            });
        }
        comparisons
    }
}

#[cfg(test)]
mod tests;
