//! What every kind of container offers to the rest. A new kind implements [`Container`], lists its entries,
//! and is recognised in [`discover`].

#[cfg(feature = "unity")]
mod bundle;
mod discover;
mod loose;
mod name;
mod package;
mod sniff;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use discover::{Discovery, Found};
#[cfg(feature = "fuse")]
pub use discover::{HEAD, is_archive};
pub use name::LooseName;

use super::{View, Views};
use crate::base::input::ReadError;
use crate::dbpf::{Key, Package};
use crate::value::Document;

/// Yields the bytes of entries, which it knows by their `slot`.
pub trait Container: Send + Sync {
    /// Such as `DBPF 3.0`.
    fn description(&self) -> String;

    /// A part of an entry as it is stored. The range lies within its stored size.
    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError>;

    /// A whole entry, decompressed.
    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError>;

    /// Parses an entry that it listed as [`Content::SelfDescribed`].
    fn parse(&self, _slot: usize, _data: Vec<u8>) -> Option<Document> {
        None
    }

    /// The file that holds an entry, if each has its own.
    fn file(&self, _slot: usize) -> Option<&Path> {
        None
    }

    /// What may explain why an entry does not fit its format.
    fn suspicion(&self, _slot: usize) -> Option<&str> {
        None
    }

    fn package(&self) -> Option<&Package> {
        None
    }
}

/// One package, one bundle, or loose assets that follow each other in a folder.
pub struct Source {
    pub path: PathBuf,
    pub container: Box<dyn Container>,
}

/// What can be done with an entry.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "unity"), allow(dead_code))]
pub enum Content {
    /// Bytes whose type has no format.
    Bytes,
    /// An asset that the catalog has a format for.
    Asset,
    /// An object that its container can parse.
    SelfDescribed,
    /// An object that is not stored on its own, and that nothing describes.
    Undescribed,
    /// A file that the container is made of, which keeps its own name.
    File,
}

impl Content {
    pub fn is_object(self) -> bool {
        matches!(self, Self::SelfDescribed | Self::Undescribed)
    }

    pub fn views(self) -> Views {
        let (data, raw) = (Views::of(View::Data), Views::of(View::Raw));
        match self {
            Self::Bytes => data.and(raw),
            Self::Asset => data.and(raw).and(Views::RENDERINGS).and(Views::REFS),
            Self::SelfDescribed => data.and(Views::RENDERINGS),
            Self::Undescribed => data,
            Self::File => raw,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub key: Key,
    pub source: u32,
    pub slot: u32,
    pub size: u64,
    pub stored_size: u64,
    pub compression: &'static str,
    pub content: Content,
    /// In Unix seconds.
    pub modified: i64,
    /// Its row among those of all name name_tables.
    pub row: Option<u32>,
    /// Whether its path shows a name, and not an id.
    pub named: bool,
}

impl Entry {
    /// An entry that is stored as it is. [`Discovery`] fills in its source.
    pub fn plain(key: Key, slot: usize, size: u64, content: Content, modified: i64) -> Self {
        let (slot, compression) = (slot as u32, "none");
        Self {
            key,
            source: 0,
            slot,
            size,
            stored_size: size,
            compression,
            content,
            modified,
            row: None,
            named: false,
        }
    }
}

/// An entry as its container lists it, before sources are stacked and names are found.
pub struct Listed {
    pub entry: Entry,
    /// Entries of one layer never hide each other. They count from 0 in each container.
    pub layer: u32,
    pub deleted: bool,
    pub given: Option<Box<SourceName>>,
}

/// The name that a container has for an entry.
#[cfg_attr(not(feature = "unity"), allow(dead_code))]
pub enum SourceName {
    /// From the path of a loose asset. A catalog's spelling goes before it.
    Loose { group: Option<String>, stem: String, extension: String },
    /// An object, at `class/file/stem.extension`. Without a class, the file itself, at `stem.extension`.
    Path { class: Option<Arc<str>>, file: Arc<str>, stem: String, extension: String },
}
