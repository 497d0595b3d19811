//! Keeps a string table from landing where the game does not look for it.

use foldhash::HashMap;

use super::assign::AssetFile;
use super::{Base, Notes};
use crate::base::input::Memory;
use crate::dbpf::Package;
use crate::decode::string_table;
use crate::name::{Key, LOCALE_GROUP, LOCALE_TYPE_ID, hash};
use crate::source::{language_packages, language_with_hash};

/// The string tables in the packages that a Spore mod holds for its languages. `extract --locale` writes them
/// like any entry, but `pack` cannot reach into those packages.
#[derive(Default)]
pub struct InnerTables(HashMap<Key, Vec<InnerTable>>);

struct InnerTable {
    /// The instance of its package.
    language: u64,
    data: Vec<u8>,
}

impl InnerTables {
    /// Reads the base's inner packages only if one of `files` is a new table. What cannot be read is passed
    /// over, because `extract` has not written it either.
    pub fn read(base: &Base, files: &[AssetFile<'_>]) -> Self {
        let mut tables = Self::default();
        if !files.iter().any(is_new_table) {
            return tables;
        }
        let packages = base.assets.sources().iter().filter_map(|source| source.container.as_package());
        let inner_packages =
            packages.flat_map(|outer| language_packages(outer).map(move |inner| (outer, inner)));
        for (outer, language) in inner_packages {
            let Some(inner) =
                outer.data(language).ok().and_then(|data| Package::open(Box::new(Memory(data))).ok())
            else {
                continue;
            };
            for record in
                inner.records.iter().filter(|record| files.iter().any(|file| file.key == record.key))
            {
                let table =
                    inner.data(record).map(|data| InnerTable { language: language.key.instance, data });
                tables.0.entry(record.key).or_default().extend(table.ok());
            }
        }
        tables
    }

    /// Whether `file`, which gives `data`, is a table of an inner package, and so must not be added to the
    /// base. It is a mistake if it was edited. Any other new table gets a warning if it is in the wrong
    /// group.
    pub fn claim(&self, file: &AssetFile<'_>, data: &[u8], notes: &mut Notes) -> bool {
        if !is_new_table(file) {
            return false;
        }
        let Some(tables @ [first, ..]) = self.0.get(&file.key).map(Vec::as_slice) else {
            if file.key.group != LOCALE_GROUP {
                let group = hash::spell_id(LOCALE_GROUP);
                notes.warn(
                    &file.path,
                    format_args!(
                        "the game's string tables are in the group {group}; put it in locale/{group}/"
                    ),
                );
            }
            return false;
        };
        let (texts, _) = string_table::texts(data);
        if tables.iter().all(|table| string_table::texts(&table.data).0 != texts) {
            let problem = format!(
                "the base has this table in the package of a language, such as {}, which would hide this one",
                language_with_hash(first.language)
            );
            let cure = "copy that package out of data/0x06EFC6AA, pack the table over it, and then pack that \
                        package";
            notes.mistake(&file.path, format_args!("{problem}; {cure}"));
        }
        true
    }
}

fn is_new_table(file: &AssetFile<'_>) -> bool {
    file.replaces.is_none() && file.key.type_id == LOCALE_TYPE_ID
}
