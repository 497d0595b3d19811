//! The shape of a catalog file.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};
use toml::Spanned;

use super::error::CatalogText;
use super::{Build, CatalogError, Confidence, Location};

/// The version of the format of catalog files.
pub const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    version: u32,
    #[serde(default, rename = "struct")]
    pub structs: BTreeMap<Spanned<String>, StructTable>,
    #[serde(default, rename = "enum")]
    pub enums: BTreeMap<Spanned<String>, EnumTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructTable {
    pub extension: Option<String>,
    pub type_id: Option<u32>,
    #[serde(default, deserialize_with = "build")]
    pub build: Option<Build>,
    pub size: u32,
    pub min_size: Option<u32>,
    pub confidence: Option<Confidence>,
    /// The confidence of the fields that give none. It defaults to the struct's.
    pub field_confidence: Option<Confidence>,
    pub note: Option<String>,
    pub fields: Vec<FieldRow>,
}

fn build<'de, D: Deserializer<'de>>(number: D) -> Result<Option<Build>, D::Error> {
    Build::from_number(u32::deserialize(number)?).map(Some).map_err(de::Error::custom)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldRow {
    pub offset: u32,
    pub name: Spanned<String>,
    #[serde(rename = "type")]
    pub ty: String,
    pub count_offset: Option<u32>,
    pub repeat: Option<u32>,
    pub refers_to: Option<String>,
    #[serde(default)]
    pub xml_flatten: bool,
    #[serde(default)]
    pub aliases: Vec<String>,
    pub confidence: Option<Confidence>,
    pub note: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EnumTable {
    pub note: Option<String>,
    pub values: Vec<ValueRow>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ValueRow {
    pub value: u32,
    pub name: String,
}

impl File {
    pub fn parse(source: &Arc<CatalogText>, mistakes: &mut CatalogError) -> Option<Self> {
        #[derive(Deserialize)]
        struct Head {
            version: u32,
        }

        let parsed = toml::from_str::<Self>(&source.text);
        // A later version may have any shape, so its number is the mistake to report.
        let version = match &parsed {
            Ok(file) => file.version,
            Err(_) => toml::from_str(&source.text).map_or(VERSION, |head: Head| head.version),
        };
        let (offset, mistake) = match parsed {
            _ if version != VERSION => (
                source.text.find("version").unwrap_or(0),
                format!("this assetfs reads catalog files of version {VERSION}, not {version}"),
            ),
            Ok(file) => return Some(file),
            Err(error) => (error.span().map_or(0, |span| span.start), error.message().to_owned()),
        };
        mistakes.add(Location::new(source, offset), mistake);
        None
    }
}
