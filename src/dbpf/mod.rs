//! The DBPF container: header, index, compression, name lists and the writer. It yields bytes and knows
//! no format. `docs/formats.md` describes the container, and credits the projects whose research it rests on.

mod damage;
mod header;
mod index;
pub mod names;
pub mod refpack;
pub mod stream;
mod writer;

use std::borrow::Cow;
use std::fmt;
use std::io;

use damage::{BadEntry, EntryProblem};
pub use header::{Header, is_package};
pub use writer::{Body, WriteError, store, write};

use crate::base::input::{Input, ReadError, buffer_len};
use crate::base::memory;
use crate::name::Key;

/// One byte of a zlib stream yields at most this many: a copy of 258 bytes can take as little as two bits.
const ZLIB_MAX_RATIO: u64 = 1032;

/// The buffer for a zlib stream starts at no more than this multiple of the stored size.
const ZLIB_EXPECTED_RATIO: usize = 8;

// The compression marks of an index record, from "The container" in `docs/formats.md`.
const MARK_NONE: u16 = 0x0000;
const MARK_REFPACK: u16 = 0xFFFF;
const MARK_ZLIB: u16 = 0x5A42;
const MARK_DELETED: u16 = 0xFFE0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    RefPack,
    /// RefPack behind the length word of a 1.x package.
    PrefixedRefPack,
    Zlib,
    Deleted,
    Unknown(u16),
}

impl Compression {
    fn from_mark(mark: u16) -> Self {
        match mark {
            MARK_NONE => Self::None,
            MARK_REFPACK => Self::RefPack,
            MARK_ZLIB => Self::Zlib,
            MARK_DELETED => Self::Deleted,
            other => Self::Unknown(other),
        }
    }

    fn mark(self) -> u16 {
        match self {
            Self::None => MARK_NONE,
            Self::RefPack | Self::PrefixedRefPack => MARK_REFPACK,
            Self::Zlib => MARK_ZLIB,
            Self::Deleted => MARK_DELETED,
            Self::Unknown(mark) => mark,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::RefPack | Self::PrefixedRefPack => "refpack",
            Self::Zlib => "zlib",
            Self::Deleted => "deleted",
            Self::Unknown(_) => "unknown",
        }
    }
}

/// One row of the index. Nothing in it has been checked against the file.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    pub key: Key,
    pub offset: u64,
    pub stored_size: u32,
    pub size: u32,
    /// What the index says. [`Self::actual_compression`] may know better.
    pub compression: Compression,
}

impl Record {
    /// How the entry is compressed, given that its stored bytes start with `head`.
    ///
    /// Editors do not keep the marks right: s4pe marks every compressed entry as zlib, also the RefPack that
    /// it only copies, and a record without a trailer has no mark at all. No zlib stream starts like RefPack,
    /// so the bytes decide. Where they are neither, the mark stands, and reading the entry reports the
    /// damage.
    pub fn actual_compression(&self, head: &[u8]) -> Compression {
        if !self.may_be_mismarked() {
            self.compression
        } else if refpack::Stream::new(head).is_ok() {
            Compression::RefPack
        } else if stream::starts_as_zlib(head) {
            Compression::Zlib
        } else {
            self.compression
        }
    }

    fn may_be_mismarked(&self) -> bool {
        match self.compression {
            Compression::RefPack | Compression::Zlib => true,
            // A plain entry may well be a compressed file, but then its two sizes are equal.
            Compression::None => self.stored_size != self.size,
            Compression::PrefixedRefPack | Compression::Deleted | Compression::Unknown(_) => false,
        }
    }
}

/// Why a file cannot be opened as a package.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("the file ends inside its DBPF header, after {0} bytes")]
    ShortHeader(usize),
    #[error("the header gives version {major}.{minor}; known are DBPF 1 to 3 and DBBF 2 and 3")]
    Version { major: u32, minor: u32 },
    #[error("the header counts {0} entries, past the limit of {limit}", limit = crate::base::limits::ENTRIES)]
    TooManyEntries(u32),
    #[error("the index at offset {offset:#x} starts with unknown flags {flags:#x}")]
    IndexFlags { offset: u64, flags: u32 },
    #[error(
        "the index at offset {offset:#x} cannot be divided into records: its {len} bytes do not fit the \
         header's count of {count}, and most records make no sense with or without a compression mark"
    )]
    RecordSize { offset: u64, len: u64, count: u32 },
    #[error(
        "none of its {count} index records can be read: the header puts {len} bytes of index at offset \
         {offset:#x}, and the file has {size} bytes; was it cut short?"
    )]
    NoIndex { count: u32, offset: u64, len: u64, size: u64 },
    #[error("its records share their bodies past the limit: they claim {total} bytes of a file of {size}")]
    SharedBodies { total: u64, size: u64 },
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl OpenError {
    /// The offset in the file that the error is about, if there is one.
    pub fn offset(&self) -> Option<u64> {
        match self {
            Self::IndexFlags { offset, .. }
            | Self::RecordSize { offset, .. }
            | Self::NoIndex { offset, .. } => Some(*offset),
            Self::Read(error) => error.offset(),
            _ => None,
        }
    }
}

/// Something wrong with the index that leaves the listed entries readable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// The index holds fewer records than the header counts.
    Missing { missing: u32, count: u32 },
    /// The index goes on after the records that the header counts.
    Uncounted { bytes: usize },
    /// The list of compressed entries in a 1.x package cannot be read, for this reason.
    Directory(String),
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { missing, count } => {
                write!(f, "the index is cut short: {missing} of its {count} entries are missing")
            }
            Self::Uncounted { bytes } => {
                write!(f, "the index holds {bytes} bytes after the records that the header counts")
            }
            Self::Directory(why) => write!(f, "its list of compressed entries is damaged: {why}"),
        }
    }
}

impl std::error::Error for Flaw {}

/// An open package.
pub struct Package {
    input: Box<dyn Input>,
    pub header: Header,
    pub records: Vec<Record>,
    pub flaws: Vec<Flaw>,
}

impl Package {
    /// Reads the header and the index, and decompresses nothing.
    pub fn open(input: Box<dyn Input>) -> Result<Self, OpenError> {
        let header = Header::read(&*input)?;
        let (records, flaws) = index::read(&*input, &header)?;
        Ok(Self { input, header, records, flaws })
    }

    pub fn input(&self) -> &dyn Input {
        &*self.input
    }

    /// The bytes of an entry as they are stored.
    pub fn stored(&self, record: &Record) -> Result<Cow<'_, [u8]>, ReadError> {
        self.input().read(record.offset, record.stored_size.into())
    }

    /// How an entry is compressed. If its first bytes cannot be read, this is what the index says.
    pub fn compression(&self, record: &Record) -> Compression {
        if !record.may_be_mismarked() {
            return record.compression;
        }
        let head = self.input().read(record.offset, stream::HEAD_SIZE.min(record.stored_size.into()));
        head.map_or(record.compression, |head| record.actual_compression(&head))
    }

    /// The decompressed bytes of an entry, which are exactly as many as its record says.
    pub fn data(&self, record: &Record) -> Result<Vec<u8>, ReadError> {
        let stored = self.stored(record)?;
        let damaged = |problem| ReadError::damaged(BadEntry { offset: record.offset, problem });
        let size = u64::from(record.size);
        let wrong_size = |found: usize| damaged(EntryProblem::WrongSize { found, size });
        let data = match record.actual_compression(&stored) {
            Compression::None | Compression::Deleted => memory::owned(stored)?,
            // Some writers mark an entry as compressed although there was nothing to compress.
            _ if stored.is_empty() => Vec::new(),
            Compression::RefPack | Compression::PrefixedRefPack => {
                let prefix_size = if record.compression == Compression::PrefixedRefPack {
                    index::LENGTH_PREFIX_SIZE
                } else {
                    0
                };
                let stream =
                    refpack::Stream::new(&stored[prefix_size..]).map_err(|error| damaged(error.into()))?;
                if stream.size() as u64 != size {
                    return Err(wrong_size(stream.size()));
                }
                buffer_len(size)?;
                let buffer = memory::zeroed(stream.buffer_len().map_err(|error| damaged(error.into()))?)?;
                stream.decode_into(buffer).map_err(|error| damaged(error.into()))?
            }
            Compression::Zlib => {
                if size > stored.len() as u64 * ZLIB_MAX_RATIO {
                    return Err(damaged(EntryProblem::ImpossibleZlibSize { stored: stored.len(), size }));
                }
                memory::check(buffer_len(size)?)?;
                // One byte more than the stated size is asked for, to notice a stream that is too long.
                let len = size as usize + 1;
                let mut data = memory::with_capacity(len.min(stored.len() * ZLIB_EXPECTED_RATIO))?;
                let stream = flate2::bufread::ZlibDecoder::new(&*stored);
                memory::read_up_to(stream, len, &mut data).map_err(|error| match error.kind() {
                    io::ErrorKind::OutOfMemory => ReadError::Io(error),
                    _ => damaged(EntryProblem::Zlib(error)),
                })?;
                if data.len() as u64 > size {
                    return Err(damaged(EntryProblem::TooLong { size }));
                }
                data
            }
            Compression::Unknown(mark) => return Err(damaged(EntryProblem::UnknownCompression(mark))),
        };
        if data.len() as u64 == size { Ok(data) } else { Err(wrong_size(data.len())) }
    }
}

#[cfg(test)]
pub mod tests;
