//! The header of a serialized file. It is big-endian, whatever the rest is.

use std::ops::{Range, RangeInclusive};

use crate::unity::OpenError;
use crate::unity::cursor::{ByteOrder, Cursor};

const SUPPORTED_VERSIONS: RangeInclusive<u32> = 5..=23;
/// This leaves room for versions to come, so that they are refused by their number.
const PLAUSIBLE_VERSIONS: Range<u32> = 1..64;
/// From this version on, the metadata follows the header. Before, it ends the file, and starts with the byte
/// order.
const METADATA_FIRST_VERSION: u32 = 9;
/// From this version on, offsets and the size of the file have 64 bits.
pub const LARGE_FILES_VERSION: u32 = 22;

const LITTLE_ENDIAN: u8 = 0;
const BIG_ENDIAN: u8 = 1;

pub struct Header {
    pub version: u32,
    pub metadata: Range<u64>,
    /// The size of the whole file.
    pub size: u64,
    pub data_offset: u64,
    /// The length of the header itself.
    len: usize,
    /// The byte order of all that follows the header, and then three reserved bytes.
    byte_order: [u8; 4],
}

/// Whether a file of `size` bytes starts as a serialized file does. It has no signature, so the header must
/// agree with itself, and either give the true size or be followed by an engine version.
pub fn is_plausible(head: &[u8], size: u64) -> bool {
    let Ok(header) = Header::read(head) else { return false };
    if !PLAUSIBLE_VERSIONS.contains(&header.version) || header.metadata.is_empty() {
        return false;
    }
    let has_true_size = header.size == size && header.data_offset.max(header.metadata.end) <= size;
    if header.version < METADATA_FIRST_VERSION {
        return has_true_size && header.metadata.start >= header.data_offset.max(header.len as u64);
    }
    let has_data_behind_metadata = (header.metadata.end..=header.size).contains(&header.data_offset);
    matches!(header.byte_order, [LITTLE_ENDIAN | BIG_ENDIAN, 0, 0, 0])
        && (has_true_size || has_data_behind_metadata && starts_as_engine_version(&head[header.len..]))
}

/// An engine version starts with one digit or four, and a dot: `5.6.7f1`, `2020.3.34f1`.
fn starts_as_engine_version(bytes: &[u8]) -> bool {
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    matches!(digits, 1 | 4) && bytes.get(digits) == Some(&b'.')
}

impl Header {
    pub fn read(head: &[u8]) -> Result<Self, OpenError> {
        let mut header = Cursor::new("header", head, ByteOrder::Big);
        let mut metadata_size = u64::from(header.u32("the metadata's size")?);
        let mut size = u64::from(header.u32("the file's size")?);
        let version = header.u32("the version")?;
        let mut data_offset = header.u32("the data's offset")?.into();
        if version < METADATA_FIRST_VERSION {
            let metadata = size.saturating_sub(metadata_size)..size;
            return Ok(Self { version, metadata, size, data_offset, len: header.offset, byte_order: [0; 4] });
        }
        let mut byte_order: [u8; 4] = header.array("the byte order")?;
        if version >= LARGE_FILES_VERSION {
            // The sizes and the offset above are unused in these versions, and follow again.
            metadata_size = header.u32("the metadata's size")?.into();
            size = header.u64("the file's size")?;
            data_offset = header.u64("the data's offset")?;
            // UnityPy reads the byte order at its old place, and Unity's own UnityDataTools read it here.
            if let [BIG_ENDIAN, 0, 0, 0, 0, 0, 0, 0] = header.array("the byte order")? {
                byte_order[0] = BIG_ENDIAN;
            }
        }
        let len = header.offset;
        Ok(Self {
            version,
            metadata: len as u64..len as u64 + metadata_size,
            size,
            data_offset,
            len,
            byte_order,
        })
    }

    pub fn check_supported(&self) -> Result<(), OpenError> {
        if SUPPORTED_VERSIONS.contains(&self.version) {
            Ok(())
        } else {
            Err(OpenError::SerializedVersion(self.version))
        }
    }

    /// A cursor at the first field of `metadata`, which is this file's.
    pub fn enter<'a>(&self, metadata: &'a [u8]) -> Result<Cursor<'a>, OpenError> {
        let mut cursor =
            Cursor::new("metadata", metadata, ByteOrder::Little).starting_at(self.metadata.start as usize);
        let byte_order = match self.version {
            METADATA_FIRST_VERSION.. => self.byte_order[0],
            _ => cursor.u8("the byte order")?,
        };
        if byte_order != LITTLE_ENDIAN {
            cursor.order = ByteOrder::Big;
        }
        Ok(cursor)
    }
}
