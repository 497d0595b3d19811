//! The tables of names that the sources carry: name name_tables and `sporemaster/names`.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::assets::source::{Content, Entry, Listed, SourceName};
use crate::assets::{Error, ErrorKind, Source, name_table};
use crate::base::input::ReadError;
use crate::base::{hash, limits};
use crate::schema::{self, Catalog, NAME_TABLE_TYPE};
use crate::value::Document;

/// The group and instance of `sporemaster/names`.
pub const NAMES: (u32, u64) = (hash::name(b"sporemaster"), hash::name(b"names") as u64);

/// How many entries of type `bin` are tried in a source that has no `catalog_N`.
const GUESSES: usize = 16;

/// The `N` of `catalog_N`, if `instance` is the hash of such a name.
pub fn catalog_number(instance: u64) -> Option<u32> {
    static NUMBERS: LazyLock<HashMap<u64, u32>> = LazyLock::new(|| {
        let id = |n: u32| hash::extend(hash::name(b"catalog_"), itoa::Buffer::new().format(n).as_bytes());
        (0..1000).map(|n| (id(n).into(), n)).collect()
    });
    NUMBERS.get(&instance).copied()
}

/// Reads tables of `source` until they pass their limit together.
fn reader(source: &Source) -> impl FnMut(&Entry) -> Result<Vec<u8>, ReadError> {
    let limit = source.container.package().map_or(u64::MAX, |package| limits::tables(package.input().size()));
    let mut room = limit;
    move |entry| {
        let full = || ReadError::Damaged(format!("its tables of names pass the limit of {limit} bytes"));
        let left = room.checked_sub(entry.size).ok_or_else(full)?;
        source.container.data(entry.slot as usize).inspect(|_| room = left)
    }
}

#[derive(Default)]
pub struct Tables {
    pub(super) name_tables: Vec<(Entry, Document)>,
    /// Each `sporemaster/names`, and its bytes.
    lists: Vec<(Entry, Vec<u8>)>,
}

impl Tables {
    /// Reads the tables of every source, hidden or not, so that a mod never takes names away. Also marks the
    /// name name_tables as assets: no other entry of their type is one.
    pub fn read(
        catalog: &Catalog,
        sources: &[Source],
        listed: &mut [Listed],
        flaws: &mut Vec<Error>,
    ) -> Self {
        let bin = schema::type_id(NAME_TABLE_TYPE);
        let mut tables = Self::default();
        for listed in listed.chunk_by_mut(|a, b| a.entry.source == b.entry.source) {
            let source = &sources[listed[0].entry.source as usize];
            let mut lost = |table: &str, why: &dyn std::fmt::Display| {
                let why = format!("names are missing, because {table} cannot be read whole: {why}");
                let flaw = Error::new(ErrorKind::Source, why).in_file(&source.path);
                if flaws.last().is_none_or(|last| last.to_string() != flaw.to_string()) {
                    flaws.push(flaw);
                }
            };
            let mut data = reader(source);
            let mut others = Vec::new();
            let mut has_catalog = false;
            for Listed { entry, given, .. } in listed.iter_mut().filter(|listed| !listed.deleted) {
                let named_so = || match given.as_deref() {
                    Some(SourceName::Loose { stem, .. }) if name_table::is_catalog_name(stem) => true,
                    _ => catalog_number(entry.key.instance).is_some(),
                };
                let is_list = (entry.key.group, entry.key.instance) == NAMES;
                if entry.content != Content::Bytes || !(is_list || entry.key.type_id == bin) {
                    continue;
                }
                if is_list {
                    match data(entry) {
                        Ok(bytes) => tables.lists.push((*entry, bytes)),
                        Err(error) => lost("sporemaster/names", &error),
                    }
                } else if named_so() {
                    has_catalog = true;
                    match data(entry).map(|data| name_table::parse(catalog, data)) {
                        Ok(Some(document)) => {
                            document.misfit().into_iter().for_each(|misfit| lost("its name catalog", misfit));
                            tables.add_catalog(entry, document);
                        }
                        Ok(None) => {}
                        Err(error) => {
                            entry.content = Content::Asset;
                            lost("its name catalog", &error);
                        }
                    }
                } else {
                    others.push(entry);
                }
            }
            for entry in others.into_iter().take(if has_catalog { 0 } else { GUESSES }) {
                let document = data(entry).ok().and_then(|data| name_table::parse(catalog, data));
                let fits = |document: &Document| {
                    document.misfit().is_none() && name_table::rows(document).any(|row| row.name().is_some())
                };
                document.filter(fits).into_iter().for_each(|document| tables.add_catalog(entry, document));
            }
        }
        tables
    }

    fn add_catalog(&mut self, entry: &mut Entry, document: Document) {
        entry.content = Content::Asset;
        self.name_tables.push((*entry, document));
    }

    pub fn lists(&self) -> impl Iterator<Item = &Vec<u8>> {
        self.lists.iter().map(|(_, bytes)| bytes)
    }

    /// The entries of the name_tables and of the lists.
    pub fn into_entries(self) -> (Vec<Entry>, Vec<Entry>) {
        let name_tables = self.name_tables.into_iter().map(|(entry, _)| entry).collect();
        (name_tables, self.lists.into_iter().map(|(entry, _)| entry).collect())
    }
}
