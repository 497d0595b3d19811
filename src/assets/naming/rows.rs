//! The rows of all name tables, by the ids that they name.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Range;

use foldhash::HashMap;

use super::EmbeddedNames;
use crate::assets::name_table;
use crate::base::text;
use crate::decode::TypeTable;
use crate::name::{AssetName, Key, Stem, group_id};

/// What a row says about the entry that it names.
#[derive(Clone, Copy)]
pub struct RecordedName<'a> {
    pub stem: &'a str,
    /// The position of the row among the rows of all name tables.
    pub position: u32,
    pub date: Option<NonZeroU32>,
}

/// A [`RecordedName`] whose stem is a range of [`RecordedNames::stems`].
#[derive(Clone)]
struct PackedName {
    stem: Range<u32>,
    position: u32,
    date: Option<NonZeroU32>,
}

/// A row whose type is not resolved yet.
struct ParsedRow {
    /// A position in [`ParsedRows::extensions`].
    extension_position: usize,
    instance: u64,
    name: PackedName,
}

#[derive(Default)]
struct ParsedRows<'a> {
    rows: Vec<ParsedRow>,
    /// Each spelling of a type once, in the order in which they occur.
    extensions: Vec<&'a [u8]>,
}

#[derive(Default)]
pub struct RecordedNames<'a> {
    /// All stems side by side. The entries ask for them in another order than that of the rows, and in one
    /// string they stay in the processor's cache.
    stems: String,
    /// By type and instance alone, because nobody knows for sure which group the game gives `prefix!Name`.
    by_instance: HashMap<(u32, u64), PackedName>,
    /// The rows that share their type and instance with another, by their whole key.
    by_key: HashMap<Key, PackedName>,
    type_names: HashMap<u32, &'a [u8]>,
    prefixes: HashMap<u32, &'a [u8]>,
}

impl<'a> RecordedNames<'a> {
    /// Of two rows for one key, the later one wins.
    pub fn new(embedded: &'a EmbeddedNames, types: &TypeTable) -> Self {
        let mut names = Self::default();
        // The first step does not need `types`, so it runs while the catalog is still loading.
        let parsed = names.parse_rows(embedded);
        names.index_rows(parsed, types);
        names
    }

    fn parse_rows(&mut self, embedded: &'a EmbeddedNames) -> ParsedRows<'a> {
        let mut parsed = ParsedRows::default();
        let mut extension_positions: HashMap<&[u8], usize> = HashMap::default();
        let rows = embedded.tables.iter().flat_map(|(_, table)| name_table::rows(table));
        for (position, row) in (0..).zip(rows) {
            let Some(AssetName { stem, extension }) = row.name().map(AssetName::parse) else { continue };
            if extension.is_empty() {
                continue;
            }
            let extension_position = *extension_positions.entry(extension).or_insert_with(|| {
                parsed.extensions.push(extension);
                parsed.extensions.len() - 1
            });
            if let Some(prefix) = stem.prefix() {
                self.prefixes.entry(group_id(prefix)).or_insert(prefix);
            }
            let start = self.stems.len();
            self.stems.push_str(&text::decode(stem.0));
            // The ranges have 32 bits, so rows after the first 4 GiB of names give no name.
            let (Ok(start), Ok(end)) = (start.try_into(), self.stems.len().try_into()) else { break };
            let name = PackedName { stem: start..end, position, date: row.date() };
            parsed.rows.push(ParsedRow { extension_position, instance: stem.instance(), name });
        }
        parsed
    }

    fn index_rows(&mut self, parsed: ParsedRows<'a>, types: &TypeTable) {
        let mut type_ids = Vec::new();
        for extension in parsed.extensions {
            let ids = types.ids_of_table_row(&text::decode(extension));
            self.type_names.entry(ids[0]).or_insert(extension);
            type_ids.push(ids);
        }
        self.by_instance.reserve(parsed.rows.len());
        for ParsedRow { extension_position, instance, name } in parsed.rows {
            for &type_id in &type_ids[extension_position] {
                if let Some(earlier) = self.by_instance.insert((type_id, instance), name.clone()) {
                    // `a!x` and `b!x` have the same instance, so only their groups tell them apart.
                    for name in [earlier, name.clone()] {
                        let group = Stem(self.stem(&name)).prefix_id().unwrap_or(0);
                        self.by_key.insert(Key { type_id, group, instance }, name);
                    }
                }
            }
        }
    }

    /// The row that names `key`.
    #[inline]
    pub fn get(&self, key: Key) -> Option<RecordedName<'_>> {
        let name = self.by_key.get(&key).or_else(|| self.by_instance.get(&(key.type_id, key.instance)))?;
        Some(RecordedName { stem: self.stem(name), position: name.position, date: name.date })
    }

    /// How the first row of a type spells it.
    pub fn type_name(&self, id: u32) -> Option<Cow<'a, str>> {
        self.type_names.get(&id).map(|name| text::decode(name))
    }

    /// The `prefix` of a `prefix!Name` that hashes to `id`.
    pub fn prefix(&self, id: u32) -> Option<Cow<'a, str>> {
        self.prefixes.get(&id).map(|name| text::decode(name))
    }

    #[inline]
    fn stem(&self, name: &PackedName) -> &str {
        &self.stems[name.stem.start as usize..name.stem.end as usize]
    }
}
