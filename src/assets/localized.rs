//! Looks up the localized strings of an asset in the string tables of the user's language.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::{Asset, Assets};
use crate::decode::{LocalizedString, string_table};
use crate::error::{Error, ErrorKind};
use crate::name::LOCALE_TYPE_ID;
use crate::source::{EntryLocation, SourceEntry};
use crate::value::Document;

pub struct StringTables {
    /// By their instance, which is how a localized string names its table.
    by_instance: HashMap<u64, StringTable>,
    pub warning: Option<String>,
}

struct StringTable {
    location: EntryLocation,
    /// They are read on first need and then kept, because all texts of a language take about a megabyte.
    texts: OnceLock<HashMap<u32, Box<str>>>,
}

impl StringTables {
    /// Of the tables that have one instance in several groups, the last of `entries` counts.
    pub fn new(language: &str, entries: &[SourceEntry]) -> Self {
        let mut by_instance = HashMap::default();
        for SourceEntry { entry, .. } in entries {
            if let Some(key) = entry.address.key().filter(|key| key.type_id == LOCALE_TYPE_ID) {
                by_instance
                    .insert(key.instance, StringTable { location: entry.location, texts: OnceLock::new() });
            }
        }
        let warning = by_instance.is_empty().then(|| {
            format!(
                "--locale {language} finds no string table; give the game's whole Data folder as a source"
            )
        });
        Self { by_instance, warning }
    }
}

impl Assets {
    fn texts_of<'a>(&self, table: &'a StringTable) -> Result<&'a HashMap<u32, Box<str>>, Error> {
        if let Some(texts) = table.texts.get() {
            return Ok(texts);
        }
        let data = match self.data_at(table.location).map_err(Error::from_read_error) {
            Ok(data) => data,
            // A damaged table is reported where it is read itself, and must not harm the assets that use it.
            Err(error) if error.kind() == ErrorKind::Damaged => Vec::new(),
            Err(error) => return Err(error.in_file(&self.source_of(table.location).path)),
        };
        Ok(table.texts.get_or_init(|| string_table::texts(&data)))
    }
}

impl Asset<'_> {
    /// Like [`Self::decode`], with the texts of the user's language if they have chosen one.
    pub(super) fn decode_for_rendering(self) -> Result<Document, Error> {
        let document = self.decode()?;
        let Some(tables) = &self.assets.string_tables else { return Ok(document) };
        let mut found = Vec::new();
        for LocalizedString { struct_index, table, id } in self.decoder()?.localized_strings(&document) {
            if let Some(table) = tables.by_instance.get(&table.into())
                && let Some(text) = self.assets.texts_of(table)?.get(&id)
            {
                found.push((struct_index, text.clone()));
            }
        }
        Ok(document.with_localized(found))
    }
}
