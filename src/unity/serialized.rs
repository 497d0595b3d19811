//! A serialized file: a big-endian header, then metadata that lists the types and the objects.
//!
//! The fields, and the versions at which they change, are those that UnityPy reads. `docs/unity.md` says
//! which versions assetfs supports.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

use super::cursor::{Cursor, at_most};
use super::type_tree::{ROOT, TypeTree};
use super::{Object, OpenError, check_sharing, fits, names};
use crate::base::text;

const SUPPORTED_VERSIONS: RangeInclusive<u32> = 17..=22;
/// The header has held the byte order since version 9. The upper end leaves room for versions to come, so
/// that they are refused by their number.
const PLAUSIBLE_VERSIONS: Range<u32> = 9..64;
/// From this version on, a type lists the types that it depends on.
const DEPENDENCIES_VERSION: u32 = 21;
/// From this version on, offsets and the size of the file have 64 bits.
const LARGE_FILES_VERSION: u32 = 22;

const LITTLE_ENDIAN: u8 = 0;
const BIG_ENDIAN: u8 = 1;

/// The class whose types also carry the hash of their script.
const MONO_BEHAVIOUR: i32 = 114;

// The sizes of the fields that are skipped.
const RESERVED_SIZE: u64 = 8;
const PLATFORM_SIZE: u64 = 4;
/// One byte says whether the type is stripped, and two give the index of its script.
const SCRIPT_FIELDS_SIZE: u64 = 3;
const HASH_SIZE: u64 = 16;
const DEPENDENCY_SIZE: u64 = 4;

/// Each row of the object table starts at a multiple of this.
const OBJECT_ALIGNMENT: usize = 4;

/// Whether a file of `size` bytes starts as a serialized file does. It has no signature, so the header must
/// agree with itself, and either give the true size or be followed by an engine version.
pub fn is_plausible(head: &[u8], size: u64) -> bool {
    let Ok(header) = Header::read(head) else { return false };
    PLAUSIBLE_VERSIONS.contains(&header.version)
        && matches!(header.byte_order, [LITTLE_ENDIAN | BIG_ENDIAN, 0, 0, 0])
        && (header.len as u64) < header.metadata_end
        && (header.metadata_end..=header.size).contains(&header.data_offset)
        && (header.size == size || starts_as_engine_version(&head[header.len..]))
}

/// An engine version starts with one digit or four, and a dot: `5.6.7f1`, `2020.3.34f1`.
fn starts_as_engine_version(bytes: &[u8]) -> bool {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(digits, 1 | 4) && bytes.get(digits) == Some(&b'.')
}

pub struct Header {
    pub version: u32,
    pub metadata_end: u64,
    /// The length of the header itself.
    len: usize,
    /// The size of the whole file.
    size: u64,
    data_offset: u64,
    /// The byte order of all that follows the header, and then three reserved bytes.
    byte_order: [u8; 4],
}

pub struct Type {
    pub class: Cow<'static, str>,
    pub tree: Option<TypeTree>,
}

/// What a file's metadata lists.
pub struct Metadata {
    pub types: Vec<Type>,
    pub objects: Vec<Object>,
    pub flaws: Vec<String>,
}

impl Header {
    pub fn read(head: &[u8]) -> Result<Self, OpenError> {
        let mut header = Cursor::new("header", head);
        let mut metadata_size = header.be32("the metadata's size")?;
        let mut size = header.be32("the file's size")?.into();
        let version = header.be32("the version")?;
        let mut data_offset = header.be32("the data's offset")?.into();
        let byte_order = header.array("the byte order")?;
        if version >= LARGE_FILES_VERSION {
            // The sizes and the offset above are unused in these versions, and follow again.
            metadata_size = header.be32("the metadata's size")?;
            size = header.be64("the file's size")?;
            data_offset = header.be64("the data's offset")?;
            header.take(RESERVED_SIZE, "the reserved bytes")?;
        }
        let metadata_end = header.offset as u64 + u64::from(metadata_size);
        Ok(Self { version, metadata_end, len: header.offset, size, data_offset, byte_order })
    }

    pub fn check_supported(&self) -> Result<(), OpenError> {
        if !SUPPORTED_VERSIONS.contains(&self.version) {
            return Err(OpenError::SerializedVersion(self.version));
        }
        if self.byte_order[0] != LITTLE_ENDIAN {
            return Err(OpenError::BigEndian);
        }
        Ok(())
    }

    /// Reads the metadata of file number `file`, which has `size` bytes and begins with `start`. It may list
    /// at most `limit` types and objects together.
    pub fn read_metadata(
        &self,
        start: &[u8],
        file: usize,
        size: u64,
        limit: u64,
    ) -> Result<Metadata, OpenError> {
        let mut metadata = Cursor::new("metadata", start);
        metadata.offset = self.len;
        metadata.string("the engine version")?;
        metadata.take(PLATFORM_SIZE, "the platform")?;
        let has_trees = metadata.array("the type tree flag")? != [0];

        let count = at_most(limit, "types", metadata.le32("the type count")?)?;
        let mut types: Vec<_> =
            (0..count).map(|_| self.read_type(&mut metadata, has_trees)).collect::<Result<_, _>>()?;
        let count = at_most(limit - types.len() as u64, "objects", metadata.le32("the object count")?)?;
        let mut objects: Vec<_> =
            (0..count).map(|_| self.read_object(&mut metadata, file)).collect::<Result<_, _>>()?;
        let readable = objects.iter().filter(|object| fits(object.offset, object.size, size));
        check_sharing("objects", readable.map(|object| object.size), size)?;

        let mut flaws = Vec::new();
        if size < self.size {
            flaws.push(format!(
                "the header gives {} bytes and the file has {size}; was it cut short?",
                self.size
            ));
        }
        // An object whose type is not listed gets one without a type tree, so that its bytes can still be
        // read.
        let unknown_type = types.len();
        let mut untyped = 0_usize;
        for object in &mut objects {
            if object.type_index >= unknown_type {
                object.type_index = unknown_type;
                untyped += 1;
            }
        }
        if untyped > 0 {
            types.push(Type { class: "Unknown".into(), tree: None });
            flaws.push(format!("the type of {} is not listed", text::count(untyped, "object", "objects")));
        }
        Ok(Metadata { types, objects, flaws })
    }

    fn read_type(&self, metadata: &mut Cursor<'_>, has_trees: bool) -> Result<Type, OpenError> {
        let class_id = i32::from_le_bytes(metadata.array("a type's class")?);
        metadata.take(SCRIPT_FIELDS_SIZE, "a type's script")?;
        let hash_count = if class_id == MONO_BEHAVIOUR { 2 } else { 1 };
        metadata.take(hash_count * HASH_SIZE, "a type's hash")?;
        let tree = if has_trees { TypeTree::read(metadata, self.version)? } else { None };
        if has_trees && self.version >= DEPENDENCIES_VERSION {
            let count = metadata.le32("a type's dependency count")?;
            metadata.take(DEPENDENCY_SIZE * u64::from(count), "a type's dependencies")?;
        }
        let class = match tree.as_ref().map(|tree| tree.type_name(ROOT)) {
            Some(name) if !name.is_empty() => name.into_owned().into(),
            _ => names::class(class_id),
        };
        Ok(Type { class, tree })
    }

    fn read_object(&self, metadata: &mut Cursor<'_>, file: usize) -> Result<Object, OpenError> {
        metadata.offset = metadata.offset.next_multiple_of(OBJECT_ALIGNMENT);
        let path_id = i64::from_le_bytes(metadata.array("an object's path id")?);
        let offset = match self.version {
            LARGE_FILES_VERSION.. => u64::from_le_bytes(metadata.array("an object's offset")?),
            _ => metadata.le32("an object's offset")?.into(),
        };
        let size = metadata.le32("an object's size")?.into();
        let type_index = metadata.le32("an object's type")? as usize;
        Ok(Object { file, path_id, size, offset: self.data_offset.saturating_add(offset), type_index })
    }
}
