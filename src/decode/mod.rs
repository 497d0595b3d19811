//! Turns the bytes of an entry into a [`Document`], and says what those bytes mean.
//!
//! Each family of formats has one [`Decoder`]. An entry gets its decoder in the first of three ways that
//! applies:
//!
//! 1. Its container supplies one, because the container holds a description of the entry. Unity's do.
//! 2. The catalog has a format for its type. [`CatalogDecoder`] reads all of those.
//! 3. The row of its type in [`known_types`] names one. This is the way for a format that needs code.
//!
//! An entry without a decoder has only its bytes, and perhaps [files for desktop programs](desktop_file).

mod catalog;
mod desktop_file;
mod hidden;
mod in_order;
mod known_types;
mod object;
mod property_list;
mod reference;
mod span;
pub mod string_table;
mod texture;
mod types;
#[cfg(feature = "unity")]
mod unity;

pub use catalog::CatalogDecoder;
pub use desktop_file::{DesktopFile, DesktopFiles, Extent, FileContent, FileKind, HEAD_SIZE, LUA_BYTECODE};
pub use hidden::{HiddenBytes, HiddenKind};
pub use object::{FileRole, LinkedObjects, ListKeys, ObjectDecoder, ProjectPath};
pub use reference::{Pointer, Presence, ReferenceField, Referent};
pub use span::{Role, Span};
pub use texture::{Image, Picture, PngCompression, PngError, Texture};
pub use types::TypeTable;
#[cfg(feature = "unity")]
pub use unity::UnityDecoder;

use crate::render::read::{Diagnostic, SyntaxFile};
use crate::value::{Document, Node};

/// Reads the entries of one format.
///
/// Only [`Decoder::decode`] is required. The other methods suit a format that stores its values one after the
/// other, and that refers to no other asset. Each takes a document that this decoder made.
pub trait Decoder {
    /// Bytes that do not fit the format are no error here. They give a document that holds what was read, and
    /// a [misfit](Document::misfit).
    fn decode(&self, data: Vec<u8>) -> Document;

    /// What each byte is, for `explain`. The spans are in order, and every byte lies in exactly one.
    fn spans(&self, document: &Document) -> Vec<Span> {
        in_order::spans(document, Node::range)
    }

    /// The bytes that no value shows, so that `diff` can compare them too.
    fn hidden_bytes<'a>(&'a self, document: &'a Document) -> HiddenBytes<'a> {
        in_order::hidden_bytes(document, Node::range)
    }

    /// Whether [`Decoder::visit_references`] knows the format's references. Only then does an entry appear
    /// under `refs/`.
    fn finds_references(&self) -> bool {
        false
    }

    /// Calls `found` with each field that refers to an asset, in the order of the fields.
    fn visit_references<'a>(
        &'a self,
        _document: &'a Document,
        _found: &mut dyn FnMut(ReferenceField<'a, '_>),
    ) {
    }

    /// What `check` warns of in a document that has no misfit. Each kind of remark is given once.
    fn remarks(&self, _document: &Document) -> Vec<Remark> {
        Vec::new()
    }

    /// The structs that stand for a text in a string table, in the order of the fields.
    fn localized_strings(&self, _document: &Document) -> Vec<LocalizedString> {
        Vec::new()
    }

    /// What lets `pack` take the JSON and XML of the format. The catalog's formats have their own way.
    fn encoder(&self) -> Option<&dyn Encoder> {
        None
    }

    /// What it can do beyond this, if it reads the objects of an inner file.
    fn for_objects(&self) -> Option<&dyn ObjectDecoder> {
        None
    }
}

/// Something in an entry that can be read, but is most likely not what its author meant.
pub struct Remark {
    /// The field, from the root. It is empty for the entry as a whole.
    pub path: String,
    pub offset: usize,
    pub what: &'static str,
}

/// A struct that stands for the string `id` of the string table whose instance is `table`.
pub struct LocalizedString {
    /// The [index](Node::index) of the struct.
    pub struct_index: usize,
    pub table: u32,
    pub id: u32,
}

/// Makes the entries of one format of their renderings.
pub trait Encoder {
    /// The entry that `file` renders, or the file's mistakes. What no rendering shows is taken from `base`,
    /// which is the entry that it replaces, and has no misfit.
    fn encode(&self, file: &SyntaxFile<'_>, base: Option<&Document>) -> Result<Encoded, Vec<Diagnostic>>;
}

pub struct Encoded {
    pub data: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}
