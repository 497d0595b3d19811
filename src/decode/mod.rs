//! Turns the bytes of an entry into a [`Document`], and says what those bytes mean.
//!
//! Each family of formats has one [`Decoder`]. An entry gets its decoder in the first of three ways that
//! applies:
//!
//! 1. Its container supplies one, because the container holds a description of the entry. Unity's do.
//! 2. The catalog has a format for its type. [`CatalogDecoder`] reads all of those.
//! 3. The row of its type in [`KNOWN_TYPES`] names one. This is the way for a format that needs code.
//!
//! An entry without a decoder has only its bytes.

mod catalog;
mod hidden;
mod in_order;
mod reference;
mod span;
mod types;
#[cfg(feature = "unity")]
mod unity;

pub use catalog::CatalogDecoder;
pub use hidden::{HiddenBytes, HiddenKind};
pub use reference::{ReferenceField, Referent};
pub use span::{Role, Span};
use types::KnownType;
pub use types::TypeTable;
#[cfg(feature = "unity")]
pub use unity::UnityDecoder;

use crate::name::{PROP, PROP_TYPE_ID};
use crate::value::{Document, Node};

/// The types that assetfs knows without a catalog or a name list. The ids are Spore's, as SporeModder-FX
/// lists them in its `reg_type.txt`.
static KNOWN_TYPES: &[KnownType] = &[
    KnownType::with_id("png", 0x2F7D_0004),
    KnownType::with_id(PROP, PROP_TYPE_ID),
    KnownType::with_id("rw4", 0x2F4E_681B),
    KnownType::with_id("raster", 0x2F4E_681C),
    KnownType::hashed("bin"),
    KnownType::hashed("css"),
    KnownType::hashed("htm"),
    KnownType::hashed("html"),
    KnownType::hashed("js"),
    KnownType::hashed("json"),
    KnownType::hashed("locale"),
    KnownType::hashed("lua"),
    KnownType::hashed("txt"),
    KnownType::hashed("xml"),
];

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
}
