//! What the decoder of an object can do beyond that of an entry that stands by itself.
//!
//! An object's pixels may lie in another file, and another object may say what it is called. So its decoder
//! is given the [other entries](LinkedObjects) of the load. It knows each by its position there.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::{DesktopFiles, Pointer};
use crate::error::Error;
use crate::name::FileLink;
use crate::value::{Document, Node};

/// In each method, `own` is the position of the object that this decoder is for.
pub trait ObjectDecoder {
    /// Where `node`, which is in one of its documents, leads, if it is a pointer and not null.
    fn pointer(&self, node: Node<'_>) -> Option<Pointer<'_>>;

    /// A hash of the list of other files, which its pointers know by their positions there.
    fn linked_files(&self) -> u64;

    /// Like [`Decoder::decode`](super::Decoder::decode), but each pointer shows the name of its file, so that
    /// it can be compared with one that has other [linked files](Self::linked_files).
    fn decode_naming_files(&self, data: Vec<u8>) -> Document;

    /// Whether [`Self::complete`] may add anything.
    fn is_completed_by_others(&self) -> bool;

    /// Adds to `document` what the renderings show of other objects.
    fn complete(&self, document: Document, own: u32, others: &dyn LinkedObjects) -> Result<Document, Error>;

    /// What the object is to a desktop program, if it may be anything.
    fn file_role(&self) -> Option<FileRole>;

    /// It has one file at most. This decodes no pixels.
    fn desktop_files(&self, own: u32, others: &dyn LinkedObjects) -> Result<DesktopFiles, Error>;

    /// Whether [`Self::project_paths`] may give any.
    fn lists_project_paths(&self) -> bool;

    /// Where in their project the objects came from that `document` lists.
    fn project_paths(&self, document: &Document) -> Vec<ProjectPath<'_>>;
}

/// Of the objects that share a project path, the one whose role comes first here is shown under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FileRole {
    /// It holds a file as it is, most likely one with this extension.
    Bytes(&'static str),
    Texture,
    PartOfTexture,
}

impl FileRole {
    pub fn likely_extension(self) -> &'static str {
        match self {
            Self::Bytes(extension) => extension,
            Self::Texture | Self::PartOfTexture => "png",
        }
    }
}

pub struct ProjectPath<'a> {
    /// It is any text that the archive holds.
    pub path: String,
    /// If this is not set, a dot in its last part is a part of the name.
    pub may_have_extension: bool,
    pub object: Pointer<'a>,
}

/// Gives the keys of a map in a document, each with the [index](Node::index) of its value.
pub type ListKeys = fn(&Document) -> Vec<(Vec<u8>, usize)>;

/// The entries of a load, as the decoder of an object sees them.
pub trait LinkedObjects {
    fn class(&self, object: u32) -> &str;

    /// It is an error unless every byte is accounted for.
    fn document(&self, object: u32) -> Result<Arc<Document>, Error>;

    fn desktop_files(&self, object: u32) -> Result<DesktopFiles, Error>;

    /// A range within the bytes of an object or an inner file.
    fn read(&self, entry: u32, range: Range<u64>) -> Result<Cow<'_, [u8]>, Error>;

    /// The object that `node`, which is in the document of `from`, leads to, unless it is a null pointer. The
    /// error says what no source has.
    fn follow(&self, from: u32, node: Node<'_>) -> Result<Option<u32>, Box<str>>;

    /// The object of this class and name that lies nearest to `from`.
    fn find_by_name(&self, from: u32, class: &str, name: &str) -> Option<u32>;

    /// The [index](Node::index) of the value that has `key` in the document of `object`. What `list_keys`
    /// gives is kept, so it must always be the same for one object.
    fn find_by_key(&self, object: u32, key: &[u8], list_keys: ListKeys) -> Result<Option<usize>, Error>;

    /// The position and the size of the inner file that `from` means by `link`.
    fn file(&self, from: u32, link: &FileLink) -> Option<(u32, u64)>;
}
