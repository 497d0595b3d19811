//! What a row of the table of archive formats says. An archive is a file that holds many entries.

use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;

use super::{ARCHIVE_FORMATS, Container, ListedEntry};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::decode::TypeTable;
use crate::error::Error;
use crate::name::{AssetName, Stem};

/// How many bytes at the start of a file are read to recognise it.
pub const HEAD_SIZE: u64 = 64;

/// One row of [`ARCHIVE_FORMATS`].
pub struct ArchiveFormat {
    /// Whether a file that starts with `head`, and that has `size` bytes, is of this format.
    pub recognises: fn(head: &[u8], size: u64) -> bool,
    /// Reads the file's index. It fails only if no entry can be served. Its errors need not name the file.
    pub open: fn(ArchiveFile<'_>) -> Result<OpenArchive, Error>,
}

impl ArchiveFormat {
    pub fn recognise(head: &[u8], size: u64) -> Option<&'static Self> {
        ARCHIVE_FORMATS.iter().find(|format| (format.recognises)(head, size))
    }
}

/// Whether a file that starts with `head`, and that has `size` bytes, is an archive.
pub fn is_archive(head: &[u8], size: u64) -> bool {
    ArchiveFormat::recognise(head, size).is_some()
}

/// A file that was recognised as an archive, and what its format may need to open it.
pub struct ArchiveFile<'a> {
    pub path: &'a Path,
    pub input: Box<dyn Input>,
    /// In Unix seconds.
    pub modified: i64,
    /// For an archive that gives the types of its entries by name.
    #[allow(dead_code, reason = "the built-in formats store ids; tests/recipes.rs uses this")]
    pub types: &'a TypeTable,
    /// For what is costly to decompress and that several entries share.
    pub cache: &'a Arc<Cache>,
    /// The names that the container files of earlier archives in the same folder have taken.
    pub file_names: &'a mut UniqueNames,
}

pub struct OpenArchive {
    pub container: Box<dyn Container>,
    pub entries: Vec<ListedEntry>,
    /// What is wrong with the archive, but leaves its listed entries readable.
    pub flaws: Vec<Error>,
}

/// Gives out file names that differ in more than letter case.
///
/// A container file hides an earlier one of its name. That is right for a mod, but one game has many bundles with
/// a file `level0`. So within one folder, each gets a name of its own.
#[derive(Default)]
pub struct UniqueNames {
    /// By each name in lower case, the last copy number that was tried for it.
    last_copies: HashMap<String, u32>,
}

impl UniqueNames {
    /// `name`, or else the first of `name@2`, `name@3` and so on that is free.
    pub fn claim(&mut self, name: &str) -> Arc<str> {
        let stem = split_file_name(name).0;
        let dot_and_extension = &name[stem.len()..];
        let mut free_name = name.to_owned();
        while self.last_copies.contains_key(&free_name.to_ascii_lowercase()) {
            let copy = self.last_copies.entry(name.to_ascii_lowercase()).or_insert(1);
            *copy += 1;
            free_name = Stem(stem).with_copy(*copy) + dot_and_extension;
        }
        self.last_copies.insert(free_name.to_ascii_lowercase(), 1);
        free_name.into()
    }
}

/// The stem and the extension of a container file. A name that ends in a dot has no extension, and keeps the dot.
pub fn split_file_name(name: &str) -> (&str, &str) {
    match AssetName::parse_file_name(name) {
        Some(parsed) if !parsed.extension.is_empty() => (parsed.stem.0, parsed.extension),
        _ => (name, ""),
    }
}
