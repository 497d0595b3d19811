//! A serialized file: a big-endian header, then metadata that lists the types and the objects.

use std::borrow::Cow;

use super::cursor::{Cursor, at_most};
use super::type_tree::TypeTree;
use super::{Object, OpenError, check_sharing, fits, names};
use crate::base::text;

/// The class whose types also carry the hash of their script.
const MONO_BEHAVIOUR: i32 = 114;

/// Whether a file of `size` bytes starts as a serialized file does. It has no signature, so the header must
/// agree with itself, and either give the true size or be followed by an engine version.
pub fn is_plausible(head: &[u8], size: u64) -> bool {
    Header::read(head).is_ok_and(|header| {
        let year = head[header.len..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let has_engine = matches!(year, 1 | 4) && head.get(header.len + year) == Some(&b'.');
        (9..64).contains(&header.version)
            && matches!(header.byte_order, [0 | 1, 0, 0, 0])
            && (header.len as u64) < header.metadata_end
            && (header.metadata_end..=header.size).contains(&header.data_offset)
            && (header.size == size || has_engine)
    })
}

pub struct Header {
    pub version: u32,
    pub metadata_end: u64,
    len: usize,
    /// Of the whole file.
    size: u64,
    data_offset: u64,
    /// Zero for little-endian, and three reserved bytes.
    byte_order: [u8; 4],
}

pub struct Type {
    pub class: Cow<'static, str>,
    pub tree: Option<TypeTree>,
}

/// What a file's metadata lists.
pub struct Table {
    pub types: Vec<Type>,
    pub objects: Vec<Object>,
    pub flaws: Vec<String>,
}

impl Header {
    pub fn read(head: &[u8]) -> Result<Self, OpenError> {
        let mut header = Cursor::new("header", head);
        let mut metadata = header.be32("the metadata's size")?;
        let mut size = header.be32("the file's size")?.into();
        let version = header.be32("the version")?;
        let mut data_offset = header.be32("the data's offset")?.into();
        let byte_order = header.array("the byte order")?;
        if version >= 22 {
            metadata = header.be32("the metadata's size")?;
            size = header.be64("the file's size")?;
            data_offset = header.be64("the data's offset")?;
            header.take(8, "the reserved bytes")?;
        }
        let metadata_end = header.at as u64 + u64::from(metadata);
        Ok(Self { version, metadata_end, len: header.at, size, data_offset, byte_order })
    }

    pub fn check_supported(&self) -> Result<(), OpenError> {
        match (self.version, self.byte_order) {
            (17..=22, [0, ..]) => Ok(()),
            (17..=22, _) => Err(OpenError::BigEndian),
            (other, _) => Err(OpenError::SerializedVersion(other)),
        }
    }

    /// Reads at most `room` types and objects of file number `file`, which has `size` bytes and begins with `start`.
    pub fn table(&self, start: &[u8], file: usize, size: u64, room: u64) -> Result<Table, OpenError> {
        let mut metadata = Cursor::new("metadata", start);
        metadata.at = self.len;
        metadata.string("the engine version")?;
        metadata.take(4, "the platform")?;
        let has_trees = metadata.array("the type tree flag")? != [0];

        let count = at_most(room, "types", metadata.le32("the type count")?)?;
        let mut types: Vec<_> =
            (0..count).map(|_| self.read_type(&mut metadata, has_trees)).collect::<Result<_, _>>()?;
        let count = at_most(room - types.len() as u64, "objects", metadata.le32("the object count")?)?;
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
        let listed = types.len();
        let untyped = objects.iter_mut().filter(|object| object.type_index >= listed);
        let untyped = untyped.map(|object| object.type_index = listed).count();
        if untyped > 0 {
            types.push(Type { class: "Unknown".into(), tree: None });
            flaws.push(format!("the type of {} is not listed", text::count(untyped, "object", "objects")));
        }
        Ok(Table { types, objects, flaws })
    }

    fn read_type(&self, metadata: &mut Cursor<'_>, has_trees: bool) -> Result<Type, OpenError> {
        let class_id = i32::from_le_bytes(metadata.array("a type's class")?);
        metadata.take(3, "a type's script")?;
        metadata.take(if class_id == MONO_BEHAVIOUR { 32 } else { 16 }, "a type's hash")?;
        let tree = if has_trees { TypeTree::read(metadata, self.version)? } else { None };
        if has_trees && self.version >= 21 {
            let count = metadata.le32("a type's dependency count")?;
            metadata.take(4 * u64::from(count), "a type's dependencies")?;
        }
        let stated = tree.as_ref().map(|tree| tree.type_name(0)).filter(|name| !name.is_empty());
        let class = stated.map_or_else(|| names::class(class_id), |name| name.into_owned().into());
        Ok(Type { class, tree })
    }

    fn read_object(&self, metadata: &mut Cursor<'_>, file: usize) -> Result<Object, OpenError> {
        metadata.at = metadata.at.next_multiple_of(4);
        let path_id = i64::from_le_bytes(metadata.array("an object's path id")?);
        let offset = match self.version {
            22.. => u64::from_le_bytes(metadata.array("an object's offset")?),
            _ => metadata.le32("an object's offset")?.into(),
        };
        let size = metadata.le32("an object's size")?.into();
        let type_index = metadata.le32("an object's type")? as usize;
        Ok(Object { file, path_id, size, offset: self.data_offset.saturating_add(offset), type_index })
    }
}
