//! The header of a DBPF or DBBF file.

use std::fmt;

use super::OpenError;
use crate::base::input::{Input, bytes_at, u32_at};

pub const LEN: usize = 96;
const WIDE_LEN: usize = 120;

/// Whether a file that starts with `head` is a package.
pub fn is_package(head: &[u8]) -> bool {
    head.starts_with(b"DBPF") || head.starts_with(b"DBBF")
}

#[derive(Debug)]
pub struct Header {
    /// DBBF, whose offsets have 64 bits.
    pub wide: bool,
    pub major: u32,
    pub minor: u32,
    pub index_minor: u32,
    pub count: u32,
    pub index_offset: u64,
    pub index_size: u64,
}

impl Header {
    pub fn read(input: &dyn Input) -> Result<Self, OpenError> {
        let bytes = input.read_up_to(0, WIDE_LEN as u64)?;
        let wide = bytes.starts_with(b"DBBF");
        if bytes.len() < if wide { WIDE_LEN } else { LEN } {
            return Err(OpenError::ShortHeader(bytes.len()));
        }
        let word = |at| u32_at(&bytes, at);
        let long = |at| u64::from_le_bytes(bytes_at(&bytes, at));
        let (major, minor) = (word(4), word(8));
        let (index_minor, index_offset, index_size) = match (wide, major) {
            (true, 2 | 3) => (word(52), long(56), long(40)),
            (false, 2 | 3) if long(64) != 0 => (word(60), long(64), word(44).into()),
            (false, 1..=3) => (word(60), word(40).into(), word(44).into()),
            _ => return Err(OpenError::Version { major, minor }),
        };
        Ok(Self { wide, major, minor, index_minor, count: word(36), index_offset, index_size })
    }

    /// Whether this is of the version that [`Self::write`] gives.
    pub fn is_as_written(&self) -> bool {
        (self.wide, self.major, self.minor) == (false, 3, 0)
    }

    /// The header of a DBPF 3.0 file.
    pub fn write(count: u32, index_offset: u32, index_size: u32) -> [u8; LEN] {
        let mut bytes = [0; LEN];
        let magic = u32::from_le_bytes(*b"DBPF");
        for (at, word) in [(0, magic), (4, 3), (36, count), (44, index_size), (60, 3), (64, index_offset)] {
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
        }
        bytes
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}.{}", if self.wide { "DBBF" } else { "DBPF" }, self.major, self.minor)
    }
}
