//! The ids and names of types that have no format.

use super::naming::NameLists;
use crate::base::hash;
use crate::schema::{self, Catalog};

const fn hashed(name: &str) -> (u32, &str) {
    (hash::name(name.as_bytes()), name)
}

const COMMON: [(u32, &str); 14] = [
    (0x2F7D_0004, "png"),
    (0x00B1_B104, "prop"),
    (0x2F4E_681B, "rw4"),
    (0x2F4E_681C, "raster"),
    hashed("bin"),
    hashed("css"),
    hashed("htm"),
    hashed("html"),
    hashed("js"),
    hashed("json"),
    hashed("locale"),
    hashed("lua"),
    hashed("txt"),
    hashed("xml"),
];

pub fn common_name(type_id: u32) -> Option<&'static str> {
    COMMON.iter().find(|(id, _)| *id == type_id).map(|(_, name)| *name)
}

pub fn common_id(extension: &str) -> Option<u32> {
    COMMON.iter().find(|(_, name)| name.eq_ignore_ascii_case(extension)).map(|(id, _)| *id)
}

fn literal(extension: &str) -> Option<u32> {
    hash::literal(extension.as_bytes())?.try_into().ok()
}

/// The type id of a file that is named `Name.{extension}`.
pub fn id(catalog: &Catalog, lists: &NameLists, extension: &str) -> u32 {
    literal(extension)
        .or_else(|| catalog.format_named(extension).map(|format| format.type_id))
        .or_else(|| lists.type_id(extension))
        .or_else(|| common_id(extension))
        .unwrap_or_else(|| schema::type_id(extension))
}

/// Every type id that someone who writes `extension` may mean.
pub fn candidates(extension: &str) -> [u32; 2] {
    match literal(extension) {
        Some(id) => [id; 2],
        None => {
            [schema::type_id(extension), common_id(extension).unwrap_or(hash::name(extension.as_bytes()))]
        }
    }
}
