//! The header of a DBPF or DBBF file.
//!
//! The fields are those of the table under "The container" in `docs/formats.md`, which credits dbpf_unpacker
//! and SporeModder-FX for them.

use std::fmt;

use super::OpenError;
use crate::base::input::{Input, bytes_at, u32_at};

const DBPF_MAGIC: [u8; 4] = *b"DBPF";
const DBBF_MAGIC: [u8; 4] = *b"DBBF";

pub const DBPF_HEADER_SIZE: usize = 96;
const DBBF_HEADER_SIZE: usize = 120;

// The offsets of the fields that DBPF and DBBF have in common.
const MAGIC: usize = 0;
const MAJOR_VERSION: usize = 4;
const MINOR_VERSION: usize = 8;
const ENTRY_COUNT: usize = 36;

// The offsets of the other fields in DBPF.
const INDEX_OFFSET_V1: usize = 40;
const INDEX_SIZE: usize = 44;
const INDEX_MINOR_VERSION: usize = 60;
const INDEX_OFFSET: usize = 64;

// The offsets of the other fields in DBBF, where the size and the offset of the index have 64 bits.
const DBBF_INDEX_SIZE: usize = 40;
const DBBF_INDEX_MINOR_VERSION: usize = 52;
const DBBF_INDEX_OFFSET: usize = 56;

// The versions that assetfs writes.
const WRITTEN_MAJOR_VERSION: u32 = 3;
const WRITTEN_MINOR_VERSION: u32 = 0;
const WRITTEN_INDEX_MINOR_VERSION: u32 = 3;

/// Whether a file that starts with `head` is a package.
pub fn is_package(head: &[u8]) -> bool {
    head.starts_with(&DBPF_MAGIC) || head.starts_with(&DBBF_MAGIC)
}

#[derive(Debug)]
pub struct Header {
    /// Whether this is DBBF, the variant whose offsets have 64 bits.
    pub is_dbbf: bool,
    pub major: u32,
    pub minor: u32,
    pub index_minor: u32,
    /// The number of records in the index.
    pub count: u32,
    pub index_offset: u64,
    pub index_size: u64,
}

impl Header {
    pub fn read(input: &dyn Input) -> Result<Self, OpenError> {
        let bytes = input.read_up_to(0, DBBF_HEADER_SIZE as u64)?;
        let is_dbbf = bytes.starts_with(&DBBF_MAGIC);
        let header_size = if is_dbbf { DBBF_HEADER_SIZE } else { DBPF_HEADER_SIZE };
        if bytes.len() < header_size {
            return Err(OpenError::ShortHeader(bytes.len()));
        }
        let word = |offset| u32_at(&bytes, offset);
        let long = |offset| u64::from_le_bytes(bytes_at(&bytes, offset));
        let (major, minor) = (word(MAJOR_VERSION), word(MINOR_VERSION));
        let (index_minor, index_offset, index_size) = match (is_dbbf, major) {
            (true, 2 | 3) => (word(DBBF_INDEX_MINOR_VERSION), long(DBBF_INDEX_OFFSET), long(DBBF_INDEX_SIZE)),
            (false, 2 | 3) if long(INDEX_OFFSET) != 0 => {
                (word(INDEX_MINOR_VERSION), long(INDEX_OFFSET), word(INDEX_SIZE).into())
            }
            // No index can start at offset 0, so a later version that says so is read by the field of 1.x.
            (false, 1..=3) => {
                (word(INDEX_MINOR_VERSION), word(INDEX_OFFSET_V1).into(), word(INDEX_SIZE).into())
            }
            _ => return Err(OpenError::Version { major, minor }),
        };
        Ok(Self { is_dbbf, major, minor, index_minor, count: word(ENTRY_COUNT), index_offset, index_size })
    }

    /// Whether the package has the version that [`Self::write`] gives.
    pub fn has_written_version(&self) -> bool {
        !self.is_dbbf && self.major == WRITTEN_MAJOR_VERSION && self.minor == WRITTEN_MINOR_VERSION
    }

    /// The header of a DBPF 3.0 file.
    pub fn write(count: u32, index_offset: u32, index_size: u32) -> [u8; DBPF_HEADER_SIZE] {
        let fields = [
            (MAGIC, u32::from_le_bytes(DBPF_MAGIC)),
            (MAJOR_VERSION, WRITTEN_MAJOR_VERSION),
            (MINOR_VERSION, WRITTEN_MINOR_VERSION),
            (ENTRY_COUNT, count),
            (INDEX_SIZE, index_size),
            (INDEX_MINOR_VERSION, WRITTEN_INDEX_MINOR_VERSION),
            (INDEX_OFFSET, index_offset),
        ];
        let mut bytes = [0; DBPF_HEADER_SIZE];
        for (offset, value) in fields {
            bytes[offset..][..size_of::<u32>()].copy_from_slice(&value.to_le_bytes());
        }
        bytes
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}.{}", if self.is_dbbf { "DBBF" } else { "DBPF" }, self.major, self.minor)
    }
}
