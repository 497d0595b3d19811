//! The UnityFS header and block info, which lists the blocks and the files. All of it is big-endian.
//!
//! The fields, the flags and the engine versions at which they change are those that UnityPy reads.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::blocks::{Block, Blocks, Codec, PresentBlocks};
use super::cursor::{Cursor, at_most};
use super::{File, OpenError, check_sharing, fits};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::base::{limits, text};

const UNITY_FS: &str = "UnityFS";
/// Only the first is read. The others are recognised so that the error can name them.
const SIGNATURES: [&str; 4] = [UNITY_FS, "UnityWeb", "UnityRaw", "UnityArchive"];

const SUPPORTED_VERSIONS: RangeInclusive<u32> = 6..=8;
/// From this version on, the header is padded to [`ALIGNMENT`].
const PADDED_HEADER_VERSION: u32 = 7;
/// From this engine on, builds of 2019 pad the header too, and may still call it version 6.
const PADDED_HEADER_ENGINE: EngineVersion = [2019, 4, 15];

// The first engine of each year in which `BLOCKS_PADDED` has that meaning.
const PADDED_BLOCKS_ENGINE_2020: EngineVersion = [2020, 3, 34];
const PADDED_BLOCKS_ENGINE_2021: EngineVersion = [2021, 3, 2];
const PADDED_BLOCKS_ENGINE_2022: EngineVersion = [2022, 1, 1];

/// This is more than any header takes, with its two version strings.
const MAX_HEADER_SIZE: u64 = 512;
const ALIGNMENT: u64 = 16;
/// The block info starts with a hash, which is not checked.
const HASH_SIZE: u64 = 16;

// The flags of the header. Its lowest bits give the codec of the block info.
/// The block info lies at the end of the bundle, and not behind the header.
const INFO_AT_END: u32 = 0x80;
/// The blocks start at a multiple of [`ALIGNMENT`]. Before Unity gave it that meaning, the bit marked
/// encryption.
const BLOCKS_PADDED: u32 = 0x200;
/// Either of these two bits marks encryption.
const ENCRYPTED: u32 = 0x1400;

/// This flag of a file in the directory marks it as a serialized file.
const SERIALIZED: u32 = 4;

/// The three numbers of a version such as `2020.3.34f1`. Arrays compare in the order of the releases.
type EngineVersion = [u32; 3];

/// The signature that `head` starts with. The NUL behind it counts, so a longer word does not match.
pub fn signature(head: &[u8]) -> Option<&'static str> {
    let starts = |name: &&str| head.strip_prefix(name.as_bytes()).is_some_and(|rest| rest.starts_with(&[0]));
    SIGNATURES.into_iter().find(starts)
}

pub struct Archive {
    pub version: u32,
    pub blocks: Blocks,
    pub files: Vec<File>,
    pub flaw: Option<String>,
}

impl Archive {
    pub fn read(input: Box<dyn Input>, cache: Arc<Cache>) -> Result<Self, OpenError> {
        let size = input.size();
        let header = Header::read(&input.read_up_to(0, MAX_HEADER_SIZE)?)?;
        let info = header.block_info(&*input)?;
        let mut info = Cursor::new("block info", &info);
        info.take(HASH_SIZE, "the hash")?;
        let max_count = size.min(limits::ENTRIES);

        let mut list = Vec::new();
        let (mut start, mut offset) = (0, header.blocks_offset());
        for _ in 0..at_most(max_count, "blocks", info.be32("the block count")?)? {
            let (size, stored_size) = (info.be32("a block's size")?, info.be32("a block's stored size")?);
            let codec = Codec::from_flags(u16::from_be_bytes(info.array("a block's flags")?).into());
            list.push(Block { start, size, offset, stored_size, codec });
            start += u64::from(size);
            offset += u64::from(stored_size);
        }
        let blocks = Blocks::new(input, list, cache);

        let mut files = Vec::new();
        for _ in 0..at_most(max_count, "files", info.be32("the file count")?)? {
            let (offset, size) = (info.be64("a file's offset")?, info.be64("a file's size")?);
            let is_marked_serialized = info.be32("a file's flags")? & SERIALIZED != 0;
            files.push(File {
                name: text::decode(info.string("a file's name")?).into(),
                size,
                offset,
                is_marked_serialized,
            });
        }
        // Only bytes that can be read count, so that a bundle that is cut short is not refused for its
        // missing part.
        let readable = files.iter().filter(|file| fits(file.offset, file.size, blocks.size()));
        let PresentBlocks { end, max_size } = blocks.present();
        let sizes = readable.map(|file| file.size.min(end.saturating_sub(file.offset)).min(max_size));
        check_sharing("files", sizes, max_size)?;

        let flaw = (size < header.size).then(|| {
            format!("the header gives {} bytes and the file has {size}; was it cut short?", header.size)
        });
        Ok(Self { version: header.version, blocks, files, flaw })
    }
}

struct Header {
    version: u32,
    /// The size of the whole bundle.
    size: u64,
    info_stored_size: u32,
    info_size: u32,
    flags: u32,
    /// Where the header and its padding end.
    end: u64,
}

impl Header {
    fn read(bytes: &[u8]) -> Result<Self, OpenError> {
        if let Some(other) = signature(bytes).filter(|&name| name != UNITY_FS) {
            return Err(OpenError::Signature(other));
        }
        let mut header = Cursor::new("header", bytes);
        header.string("the signature")?;
        let version = header.be32("the version")?;
        if !SUPPORTED_VERSIONS.contains(&version) {
            return Err(OpenError::ArchiveVersion(version));
        }
        header.string("the player version")?;
        let engine = engine_version(header.string("the engine version")?);
        let size = header.be64("the bundle's size")?;
        let info_stored_size = header.be32("the block info's stored size")?;
        let info_size = header.be32("the block info's size")?;
        let flags = header.be32("the flags")?;

        let has_padding_flag = match engine {
            [0, ..] => version >= PADDED_HEADER_VERSION, // The build left its version out.
            [2020, ..] => engine >= PADDED_BLOCKS_ENGINE_2020,
            [2021, ..] => engine >= PADDED_BLOCKS_ENGINE_2021,
            _ => engine >= PADDED_BLOCKS_ENGINE_2022,
        };
        if flags & ENCRYPTED != 0 || (flags & BLOCKS_PADDED != 0 && !has_padding_flag) {
            return Err(OpenError::Encrypted);
        }
        let is_padded = version >= PADDED_HEADER_VERSION
            || (engine[0] == PADDED_HEADER_ENGINE[0] && engine >= PADDED_HEADER_ENGINE);
        let end = (header.offset as u64).next_multiple_of(if is_padded { ALIGNMENT } else { 1 });
        Ok(Self { version, size, info_stored_size, info_size, flags, end })
    }

    fn block_info(&self, input: &dyn Input) -> Result<Vec<u8>, OpenError> {
        let stored = u64::from(self.info_stored_size);
        let offset = if self.flags & INFO_AT_END == 0 { self.end } else { self.size.saturating_sub(stored) };
        let refuse = |reason| OpenError::BlockInfo { offset, reason };
        let limit = limits::total_stored(input.size()).min(limits::ENTRY_SIZE);
        if u64::from(self.info_size) > limit {
            return Err(refuse(format!("its {} bytes pass the limit of {limit}", self.info_size)));
        }
        let bytes = input.read(offset, stored).map_err(|error| refuse(error.to_string()))?;
        Codec::from_flags(self.flags)
            .decode(&bytes, self.info_size as usize)
            .map_err(|error| refuse(error.to_string()))
    }

    fn blocks_offset(&self) -> u64 {
        let offset = self.end + if self.flags & INFO_AT_END == 0 { self.info_stored_size.into() } else { 0 };
        if self.flags & BLOCKS_PADDED == 0 { offset } else { offset.next_multiple_of(ALIGNMENT) }
    }
}

/// `2020.3.34f1` as `[2020, 3, 34]`. What is missing is zero.
fn engine_version(text: &[u8]) -> EngineVersion {
    let text = text::decode(text);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse().unwrap_or(0));
    std::array::from_fn(|_| numbers.next().unwrap_or(0))
}
