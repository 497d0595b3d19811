//! The header and block info of UnityFS, which lists the blocks and the files.
//!
//! The fields, the flags and the engine versions at which they change are those that UnityPy reads.

use std::sync::Arc;

use super::blocks::{Block, Blocks};
use super::{Archive, BundleStart, Codec, Row, UNITY_FS};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::base::{limits, text};
use crate::unity::OpenError;
use crate::unity::cursor::{ByteOrder, Cursor};
use crate::unity::engine::Engine;
use crate::unity::open_error::at_most;

/// From this version on, the header is padded to [`ALIGNMENT`].
const PADDED_HEADER_VERSION: u32 = 7;
/// From this engine on, most builds of 2019 pad the header too, and still call it version 6.
const PADDED_HEADER_ENGINE: Engine = Engine([2019, 4, 15]);

// The first engine of each year in which `BLOCKS_PADDED` has that meaning.
const PADDED_BLOCKS_ENGINE_2020: Engine = Engine([2020, 3, 34]);
const PADDED_BLOCKS_ENGINE_2021: Engine = Engine([2021, 3, 2]);
const PADDED_BLOCKS_ENGINE_2022: Engine = Engine([2022, 1, 1]);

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

/// Reads on from the `start` of the `header`.
pub(super) fn read(
    input: Arc<dyn Input>,
    start: &BundleStart,
    header: &mut Cursor<'_>,
    cache: &Arc<Cache>,
) -> Result<Archive, OpenError> {
    let header = Header::read(start, header)?;
    let BlockInfo { blocks, rows, end } = header.find_block_info(start, &*input)?;
    let block_count = blocks.len();
    let files = super::files(Blocks::new(input, blocks, cache.clone()), rows)?;
    Ok(start.archive(files, block_count, header.size, end.max(header.size)))
}

struct Header {
    /// The size of the whole bundle.
    size: u64,
    info_stored_size: u32,
    info_size: u32,
    flags: u32,
    /// Where the header ends, before any padding.
    end: u64,
}

struct BlockInfo {
    blocks: Vec<Block>,
    rows: Vec<Row>,
    /// The size of the header, the block info and the blocks together.
    end: u64,
}

impl Header {
    fn read(start: &BundleStart, header: &mut Cursor<'_>) -> Result<Self, OpenError> {
        let size = header.u64("the bundle's size")?;
        let info_stored_size = header.u32("the block info's stored size")?;
        let info_size = header.u32("the block info's size")?;
        let flags = header.u32("the flags")?;
        if start.signature != UNITY_FS {
            header.u8("the byte behind the flags")?;
        }
        let engine = start.engine;
        let has_padding_flag = match engine.major() {
            0 => start.version >= PADDED_HEADER_VERSION,
            2020 => engine >= PADDED_BLOCKS_ENGINE_2020,
            2021 => engine >= PADDED_BLOCKS_ENGINE_2021,
            _ => engine >= PADDED_BLOCKS_ENGINE_2022,
        };
        if flags & ENCRYPTED != 0 || (flags & BLOCKS_PADDED != 0 && !has_padding_flag) {
            return Err(OpenError::Encrypted);
        }
        Ok(Self { size, info_stored_size, info_size, flags, end: header.offset as u64 })
    }

    /// Version 6 exists with and without padding behind the header, and the engine's version only says which
    /// is likelier. So the other is taken if the sizes add up with that alone.
    fn find_block_info(&self, start: &BundleStart, input: &dyn Input) -> Result<BlockInfo, OpenError> {
        let padded_end = self.end.next_multiple_of(ALIGNMENT);
        if start.version >= PADDED_HEADER_VERSION {
            return self.read_block_info(input, padded_end);
        }
        let is_likely_padded =
            start.engine.major() == PADDED_HEADER_ENGINE.major() && start.engine >= PADDED_HEADER_ENGINE;
        let [likely_end, other_end] =
            if is_likely_padded { [padded_end, self.end] } else { [self.end, padded_end] };
        let likely = self.read_block_info(input, likely_end);
        let adds_up = |info: &BlockInfo| info.end == self.size;
        if likely.as_ref().is_ok_and(adds_up) {
            return likely;
        }
        self.read_block_info(input, other_end).ok().filter(adds_up).map_or(likely, Ok)
    }

    /// Reads the block info on the assumption that the header and its padding end at `header_end`.
    fn read_block_info(&self, input: &dyn Input, header_end: u64) -> Result<BlockInfo, OpenError> {
        let stored = u64::from(self.info_stored_size);
        let (info_offset, mut offset, size_behind_blocks) = match self.flags & INFO_AT_END {
            0 => (header_end, header_end + stored, 0),
            _ => (self.size.saturating_sub(stored), header_end, stored),
        };
        if self.flags & BLOCKS_PADDED != 0 {
            offset = offset.next_multiple_of(ALIGNMENT);
        }
        let info = self.decode_block_info(input, info_offset)?;
        let mut info = Cursor::new("block info", &info, ByteOrder::Big);
        info.take(HASH_SIZE, "the hash")?;
        let max_count = input.size().min(limits::ENTRIES);

        let (mut blocks, mut start) = (Vec::new(), 0);
        for _ in 0..at_most(max_count, "blocks", info.u32("the block count")?)? {
            let (size, stored_size) = (info.u32("a block's size")?, info.u32("a block's stored size")?);
            let codec = Codec::from_flags(info.u16("a block's flags")?.into());
            blocks.push(Block { start, size: size.into(), offset, stored_size: stored_size.into(), codec });
            start += u64::from(size);
            offset += u64::from(stored_size);
        }
        let mut rows = Vec::new();
        for _ in 0..at_most(max_count, "files", info.u32("the file count")?)? {
            let (offset, size) = (info.u64("a file's offset")?, info.u64("a file's size")?);
            let is_marked_serialized = info.u32("a file's flags")? & SERIALIZED != 0;
            let name = text::decode(info.string("a file's name")?).into();
            rows.push(Row { name, offset, size, is_marked_serialized });
        }
        Ok(BlockInfo { blocks, rows, end: offset + size_behind_blocks })
    }

    fn decode_block_info(&self, input: &dyn Input, offset: u64) -> Result<Vec<u8>, OpenError> {
        let refuse = |reason| OpenError::BlockInfo { offset, reason };
        let limit = limits::total_stored(input.size()).min(limits::ENTRY_SIZE);
        if u64::from(self.info_size) > limit {
            return Err(refuse(format!("its {} bytes pass the limit of {limit}", self.info_size)));
        }
        let bytes =
            input.read(offset, self.info_stored_size.into()).map_err(|error| refuse(error.to_string()))?;
        Codec::from_flags(self.flags)
            .decode(&bytes, self.info_size as usize)
            .map_err(|error| refuse(error.to_string()))
    }
}
