//! What a row of the table of archive kinds says. An archive is a file that holds many entries.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{ARCHIVE_KINDS, Container, SourceEntry, split};
use crate::base::cache::Cache;
use crate::base::input::{Input, ReadError};
use crate::decode::TypeTable;
use crate::error::Error;
use crate::name::{AssetName, Stem};
#[cfg(feature = "unity")]
use crate::unity::compressed_head_size;

/// How many bytes at the start of a file are read to recognise it, unless it is compressed as a whole.
const HEAD_SIZE: u64 = 64;

/// The first bytes of `input`, as many as it takes to recognise it.
pub fn read_head(input: &dyn Input) -> Result<Vec<u8>, ReadError> {
    input.read_head(HEAD_SIZE, compressed_head_size)
}

/// Only Unity has files that are compressed as a whole.
#[cfg(not(feature = "unity"))]
fn compressed_head_size(_start: &[u8]) -> Option<u64> {
    None
}

/// One row of [`ARCHIVE_KINDS`].
pub struct ArchiveKind {
    /// What its files are usually called. A file with such an extension that no row recognises is reported,
    /// whereas other files in a folder are skipped.
    pub extensions: &'static [&'static str],
    /// Whether a file that starts with `head`, and that has `size` bytes, is of this kind.
    pub recognises: fn(head: &[u8], size: u64) -> bool,
    /// Reads the file's index. It fails only if no entry can be served. Its errors need not name the file.
    pub open: fn(ArchiveFile<'_>) -> Result<OpenArchive, Error>,
}

impl ArchiveKind {
    pub fn recognise(head: &[u8], size: u64) -> Option<&'static Self> {
        ARCHIVE_KINDS.iter().find(|kind| (kind.recognises)(head, size))
    }

    /// The kind of a file that may have no header, so that only its name can tell.
    #[cfg_attr(not(feature = "unity"), allow(unused_variables, reason = "only Unity has such files"))]
    pub fn by_name(path: &Path) -> Option<&'static Self> {
        #[cfg(feature = "unity")]
        if super::unity_names::is_resource(path) {
            return Some(&super::resource::KIND);
        } else if crate::unity::is_named_as_compressed(&path.to_string_lossy()) {
            return Some(&super::bundle::KIND);
        }
        None
    }
}

/// These count without the feature `unity` too, so that a bundle is then reported, and not skipped.
pub const UNITY_EXTENSIONS: &[&str] = &["bundle", "unity3d", "assetbundle", "assets"];

pub fn is_archive_extension(extension: &str) -> bool {
    let mut known = ARCHIVE_KINDS.iter().flat_map(|kind| kind.extensions).chain(UNITY_EXTENSIONS);
    known.any(|known| known.eq_ignore_ascii_case(extension))
}

pub fn is_named_as_archive(path: &Path) -> bool {
    let path = split::whole_path(path);
    path.extension().is_some_and(|extension| is_archive_extension(&extension.to_string_lossy()))
}

/// What it takes to recognise a file on disk. Reading this costs less than opening the file as a source.
pub struct FileHead {
    pub bytes: Vec<u8>,
    pub metadata: Metadata,
}

impl FileHead {
    pub fn read(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        (&file).take(HEAD_SIZE).read_to_end(&mut bytes)?;
        if let Some(size) = compressed_head_size(&bytes) {
            (&file).take(size - bytes.len() as u64).read_to_end(&mut bytes)?;
        }
        Ok(Self { bytes, metadata: file.metadata()? })
    }

    pub fn is_archive(&self) -> bool {
        ArchiveKind::recognise(&self.bytes, self.metadata.len()).is_some()
    }
}

/// A file that was recognised as an archive, and what its kind may need to open it.
pub struct ArchiveFile<'a> {
    pub path: &'a Path,
    pub input: Box<dyn Input>,
    /// In Unix seconds.
    pub modified: i64,
    /// For an archive that gives the types of its entries by name.
    #[allow(dead_code, reason = "the built-in kinds store ids; tests/recipes.rs uses this")]
    pub types: &'a TypeTable,
    /// For what is costly to decompress and that several entries share.
    pub cache: &'a Arc<Cache>,
    /// The names that the inner files of earlier archives in the same folder have taken.
    pub file_names: &'a mut UniqueNames,
}

pub struct OpenArchive {
    pub container: Box<dyn Container>,
    pub entries: Vec<SourceEntry>,
    /// What is wrong with the archive, but leaves its listed entries readable.
    pub flaws: Vec<Error>,
}

/// Gives out names for inner files that differ in more than letter case.
///
/// An inner file overrides an earlier one of its name. That is right for a mod, but one game has many bundles
/// with a file `level0`. So within one folder, each gets a name of its own.
#[derive(Default)]
pub struct UniqueNames {
    /// The names that were given out, in lower case.
    taken: HashSet<String>,
    /// The last copy number that was tried for each name in lower case. Going on from there keeps the work
    /// linear.
    last_copy: HashMap<String, u32>,
}

impl UniqueNames {
    /// `name`, or else the first of `name@2`, `name@3` and so on that is free.
    pub fn take(&mut self, name: &str) -> Arc<str> {
        let AssetName { stem, extension } = AssetName::parse_inner_file(name);
        let mut candidate = name.to_owned();
        while !self.taken.insert(candidate.to_ascii_lowercase()) {
            let copy = self.last_copy.entry(name.to_ascii_lowercase()).or_insert(1);
            *copy += 1;
            candidate = AssetName { stem: Stem(stem.with_copy(*copy).as_str()), extension }.to_string();
        }
        candidate.into()
    }
}
