//! What every kind of source offers once it is open.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::input::{Input, ReadError};
use crate::dbpf::Package;
use crate::decode::Decoder;

/// One package, one bundle, or the loose assets that follow each other in a folder.
#[derive(Clone)]
pub struct Source {
    /// As the user gave it. For loose assets, this is their folder, unless the user named the file itself.
    pub path: PathBuf,
    /// The path below that which the user gave. It is empty if that was the file itself.
    pub path_in_argument: PathBuf,
    /// Which of the paths that the user gave has led to it, counted from 0. A folder leads to many sources.
    pub argument: usize,
    pub container: Arc<dyn Container>,
    /// The bytes of the whole file, if it is an archive.
    pub archive: Option<Arc<dyn Input>>,
}

impl Source {
    /// The file on disk that holds the entry in `slot`.
    pub fn file_of(&self, slot: usize) -> &Path {
        self.container.own_file(slot).unwrap_or(&self.path)
    }
}

/// Yields the bytes of entries. It knows each by its *slot*: the number under which it listed the entry.
pub trait Container: Send + Sync {
    /// Its format and version, such as `DBPF 3.0`.
    fn description(&self) -> String;

    /// A part of an entry as it is stored. The caller sees to it that the range lies within the stored size.
    fn stored(&self, slot: usize, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, ReadError>;

    /// If the end of the file cuts an entry off, how many of its stored bytes are there.
    fn cut_off_after(&self, _slot: usize) -> Option<u64> {
        None
    }

    /// A whole entry, decompressed.
    fn data(&self, slot: usize) -> Result<Vec<u8>, ReadError>;

    fn compression(&self, _slot: usize) -> Compression {
        Compression::None
    }

    /// The decoder of an entry that the container itself describes.
    fn decoder(&self, _slot: usize) -> Option<Box<dyn Decoder + '_>> {
        None
    }

    /// Why not all of an object's fields can be shown, if that is so although nothing is wrong with it.
    fn undescribed(&self, _slot: usize) -> Option<Undescribed> {
        None
    }

    /// What version 0.1.0 called the class of an object, if it could not read the object's fields.
    fn former_class(&self, _slot: usize) -> Option<Cow<'static, str>> {
        None
    }

    /// The name by which a [link](crate::name::FileLink) finds an inner file. It has no copy number.
    fn link_name(&self, _slot: usize) -> Option<Box<str>> {
        None
    }

    /// Which of the archives in its file on disk an entry lies in, if there may be several.
    fn inner_archive(&self, _slot: usize) -> Option<u32> {
        None
    }

    /// The names of the files that belong to this one, if they lie beside it.
    fn companions(&self) -> Vec<String> {
        Vec::new()
    }

    /// Which parts of its file are not read, although nothing seems wrong with them.
    fn warnings(&self) -> &[String] {
        &[]
    }

    /// The file on disk that holds an entry, if each entry has its own.
    fn own_file(&self, _slot: usize) -> Option<&Path> {
        None
    }

    /// The bytes of [that file](Self::own_file).
    fn own_input(&self, _slot: usize) -> Option<&dyn Input> {
        None
    }

    /// Whether a live mount has laid an edit over the entry.
    fn is_edited(&self, _slot: usize) -> bool {
        false
    }

    /// What the container noticed about an entry that may explain why it does not fit its format.
    fn misfit_hint(&self, _slot: usize) -> Option<&str> {
        None
    }

    /// The DBPF package, if this is one. `pack` copies its records.
    fn as_package(&self) -> Option<&Package> {
        None
    }
}

/// What nothing describes of an object, and why.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undescribed {
    /// It has only its bytes.
    Whole(&'static str),
    /// Its renderings show the first fields, and then bytes.
    Rest(&'static str),
    /// Its renderings follow a layout that may be wrong.
    Guessed(&'static str),
}

/// Whether an entry is compressed. Only its container needs to know more than that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    /// With the method of this name, such as `refpack`.
    Named(&'static str),
}

impl Compression {
    /// How listings show it.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Named(name) => name,
        }
    }
}
