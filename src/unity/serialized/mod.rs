//! A serialized file: a [`header`], and [`metadata`] that lists the types, the objects and the other files
//! that those point into.
//!
//! The fields, and the versions at which they change, are those that UnityPy and Unity's UnityDataTools read.

mod header;
mod metadata;

use std::sync::Arc;

use foldhash::HashMap;

pub use self::header::{Header, is_plausible};
pub use self::metadata::read;
use super::cursor::ByteOrder;
use super::engine::Engine;
use super::object::TypeTree;
use crate::name::FileLink;

/// The class of every object that a script defines.
pub const MONO_BEHAVIOUR: i32 = 114;

/// What a file says that matters for reading any of its objects.
pub struct SerializedFile {
    pub name: Box<str>,
    pub byte_order: ByteOrder,
    pub engine: Engine,
    /// The number of the system that it was built for.
    pub platform: u32,
    /// The files that its pointers lead into. The first has the file id 1.
    pub externals: Vec<FileLink>,
    /// It is equal for two files that list the same externals in the same order.
    pub externals_hash: u64,
    /// The type trees of the values behind managed references, by [`referenced_type_key`].
    pub referenced_types: HashMap<Vec<u8>, Arc<TypeTree>>,
    /// Whether it is a file on disk, and not one in an archive.
    pub is_loose: bool,
}

impl SerializedFile {
    /// The other file that a pointer with this `file_id` leads into.
    pub fn external(&self, file_id: i64) -> Option<&FileLink> {
        self.externals.get(usize::try_from(file_id).ok()?.checked_sub(1)?)
    }
}

/// Joins the names of a class, its namespace and its assembly.
pub fn referenced_type_key(names: [&[u8]; 3]) -> Vec<u8> {
    names.join(&0)
}

/// One row of a file's types.
pub struct TypeRow {
    /// It is `None` for the row that stands in for types that are not listed.
    pub class_id: Option<i32>,
    /// It tells which of its class's layouts the type has, even if the file has no type trees. A hash of
    /// zeros counts as none.
    pub hash: Option<[u8; 16]>,
    pub tree: Option<Arc<TypeTree>>,
}

/// One row of a file's objects.
pub struct ObjectRow {
    pub path_id: i64,
    /// Where it starts in its file.
    pub offset: u64,
    pub size: u32,
    pub type_index: u32,
}

pub struct Metadata {
    pub file: SerializedFile,
    pub types: Vec<TypeRow>,
    pub objects: Vec<ObjectRow>,
    /// What is wrong but leaves the objects readable.
    pub flaws: Vec<String>,
}
