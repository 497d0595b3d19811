//! The name table, `catalog_131.bin`: the one format that the code knows by name.

use std::borrow::Cow;
use std::num::NonZeroU32;

use super::{Assets, Error};
use crate::base::{hash, text};
use crate::parser;
use crate::schema::{Catalog, NAME_TABLE_TYPE};
use crate::value::{Document, Node, Value};

/// The name of the game's own catalog.
pub const USUAL: &str = "catalog_131";

pub fn is_catalog_name(stem: &str) -> bool {
    let number = stem.split_at_checked(8).filter(|(start, _)| start.eq_ignore_ascii_case("catalog_"));
    number.is_some_and(|(_, number)| number.split('@').all(|part| part.parse::<u32>().is_ok()))
}

/// The stem and the extension of a recorded name, without its leading folder.
pub fn split(name: &str) -> (&str, &str) {
    let name = name.rfind(['/', '\\']).map_or(name, |slash| &name[slash + 1..]);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// The hash of the prefix, and the instance id, of the stem `[prefix!]Name`.
pub fn ids(stem: &str) -> (Option<u32>, u64) {
    ids_of_bytes(&text::encode(stem))
}

/// Like [`ids`], for a stem as it is stored.
pub fn ids_of_bytes(stem: &[u8]) -> (Option<u32>, u64) {
    let bang = memchr::memrchr(b'!', stem);
    let name = bang.map_or(stem, |bang| &stem[bang + 1..]);
    let instance = hash::literal(name).unwrap_or_else(|| hash::name(name).into());
    (bang.map(|bang| hash::id(&stem[..bang])), instance)
}

pub fn parse(catalog: &Catalog, data: Vec<u8>) -> Option<Document> {
    Some(parser::decode(catalog, catalog.format_named(NAME_TABLE_TYPE)?.layouts[0], data))
}

/// One row of a catalog.
#[derive(Clone, Copy)]
pub struct Row<'a>(pub Node<'a>);

pub fn rows(catalog: &Document) -> impl Iterator<Item = Row<'_>> {
    catalog.root().get("entries").into_iter().flat_map(Node::children).map(Row)
}

impl<'a> Row<'a> {
    /// The full recorded name, as it is stored.
    pub fn name(self) -> Option<&'a [u8]> {
        match self.0.get("assetNameWType")?.value() {
            Value::Text(name) => Some(name),
            _ => None,
        }
    }

    pub fn number(self, field: &str) -> Option<i64> {
        match self.0.get(field)?.value() {
            Value::Int(number) | Value::I64(number) => Some(number),
            _ => None,
        }
    }

    /// The compile time in Unix seconds, if that gives a date between 2000 and 2100.
    pub fn date(self) -> Option<NonZeroU32> {
        let time = self.number("compileTime").filter(|time| (946_684_800..4_102_444_800).contains(time))?;
        NonZeroU32::new(time as u32)
    }

    pub fn source_file(self) -> Option<Cow<'a, str>> {
        self.0.get("sourceFileNameWType")?.text()
    }

    pub fn tags(self) -> impl Iterator<Item = Cow<'a, str>> {
        self.0.get("tags").into_iter().flat_map(Node::children).filter_map(Node::text)
    }
}

/// The name name_tables of all sources, parsed. They are large and seldom needed, so [`Assets`] keeps none.
pub struct NameTables(Vec<Document>);

impl NameTables {
    /// Every row, so that [`Asset::row`](super::Asset::row) is an index.
    pub fn rows(&self) -> Vec<Row<'_>> {
        self.0.iter().flat_map(rows).collect()
    }
}

impl Assets {
    pub(crate) fn name_tables(&self) -> Result<NameTables, Error> {
        let mut documents = Vec::new();
        for entry in &self.name_tables {
            let source = &self.sources[entry.source as usize];
            let data = source.container.data(entry.slot as usize);
            let data = data.map_err(|error| Error::unreadable(error).in_file(&source.path))?;
            documents.extend(parse(&self.catalog, data));
        }
        Ok(NameTables(documents))
    }
}
