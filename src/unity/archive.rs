//! The UnityFS header and block info, which lists the blocks and the files. All of it is big-endian.

use std::sync::Arc;

use super::blocks::{Block, Blocks, Codec};
use super::cursor::{Cursor, at_most};
use super::{File, OpenError, check_sharing, fits};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::base::{limits, text};

const SIGNATURES: [&str; 4] = ["UnityFS", "UnityWeb", "UnityRaw", "UnityArchive"];

/// More than any header takes, with its two version strings.
const HEADER_ROOM: u64 = 512;
const ALIGNMENT: u64 = 16;

const INFO_AT_END: u32 = 0x80;
/// The blocks start on a boundary. Before Unity gave it that meaning, the bit marked encryption.
const PADDED: u32 = 0x200;
const ENCRYPTED: u32 = 0x1400;

/// In the flags of a file.
const SERIALIZED: u32 = 4;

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
        let header = Header::read(&input.read_up_to(0, HEADER_ROOM)?)?;
        let info = header.block_info(&*input)?;
        let mut info = Cursor::new("block info", &info);
        info.take(16, "the hash")?;
        let most = size.min(limits::ENTRIES);

        let mut list = Vec::new();
        let (mut start, mut offset) = (0, header.blocks_offset());
        for _ in 0..at_most(most, "blocks", info.be32("the block count")?)? {
            let (size, stored) = (info.be32("a block's size")?, info.be32("a block's stored size")?);
            let codec = Codec::from_flags(u16::from_be_bytes(info.array("a block's flags")?).into());
            list.push(Block { start, size, offset, stored, codec });
            start += u64::from(size);
            offset += u64::from(stored);
        }
        let blocks = Blocks::new(input, list, cache);

        let mut files = Vec::new();
        for _ in 0..at_most(most, "files", info.be32("the file count")?)? {
            let (offset, size) = (info.be64("a file's offset")?, info.be64("a file's size")?);
            let marked = info.be32("a file's flags")? & SERIALIZED != 0;
            files.push(File {
                name: text::decode(info.string("a file's name")?).into(),
                size,
                offset,
                marked,
            });
        }
        let readable = files.iter().filter(|file| fits(file.offset, file.size, blocks.size()));
        let (end, capacity) = blocks.present();
        let claims = readable.map(|file| file.size.min(end.saturating_sub(file.offset)).min(capacity));
        check_sharing("files", claims, capacity)?;

        let flaw = (size < header.size).then(|| {
            format!("the header gives {} bytes and the file has {size}; was it cut short?", header.size)
        });
        Ok(Self { version: header.version, blocks, files, flaw })
    }
}

struct Header {
    version: u32,
    /// Of the whole bundle.
    size: u64,
    info_stored: u32,
    info_size: u32,
    flags: u32,
    /// Where the header and its padding end.
    end: u64,
}

impl Header {
    fn read(bytes: &[u8]) -> Result<Self, OpenError> {
        if let Some(other) = signature(bytes).filter(|&name| name != "UnityFS") {
            return Err(OpenError::Signature(other));
        }
        let mut header = Cursor::new("header", bytes);
        header.string("the signature")?;
        let version = header.be32("the version")?;
        if !(6..=8).contains(&version) {
            return Err(OpenError::ArchiveVersion(version));
        }
        header.string("the player version")?;
        let engine = engine_version(header.string("the engine version")?);
        let size = header.be64("the bundle's size")?;
        let info_stored = header.be32("the block info's stored size")?;
        let info_size = header.be32("the block info's size")?;
        let flags = header.be32("the flags")?;

        let knows_padding = match engine {
            [0, ..] => version >= 7, // The build left its version out.
            [2020, ..] => engine >= [2020, 3, 34],
            [2021, ..] => engine >= [2021, 3, 2],
            _ => engine >= [2022, 1, 1],
        };
        if flags & ENCRYPTED != 0 || (flags & PADDED != 0 && !knows_padding) {
            return Err(OpenError::Encrypted);
        }
        // Late builds of 2019.4 pad the header as version 7 does, and may still call it 6.
        let aligned = version >= 7 || (engine[0] == 2019 && engine >= [2019, 4, 15]);
        let end = (header.at as u64).next_multiple_of(if aligned { ALIGNMENT } else { 1 });
        Ok(Self { version, size, info_stored, info_size, flags, end })
    }

    fn block_info(&self, input: &dyn Input) -> Result<Vec<u8>, OpenError> {
        let stored = u64::from(self.info_stored);
        let offset = if self.flags & INFO_AT_END == 0 { self.end } else { self.size.saturating_sub(stored) };
        let refuse = |reason| OpenError::BlockInfo { offset, reason };
        let limit = limits::claimed(input.size()).min(limits::ENTRY_SIZE);
        if u64::from(self.info_size) > limit {
            return Err(refuse(format!("its {} bytes pass the limit of {limit}", self.info_size)));
        }
        let bytes = input.read(offset, stored).map_err(|error| refuse(error.to_string()))?;
        Codec::from_flags(self.flags)
            .decode(&bytes, self.info_size as usize)
            .map_err(|error| refuse(error.to_string()))
    }

    fn blocks_offset(&self) -> u64 {
        let offset = self.end + if self.flags & INFO_AT_END == 0 { self.info_stored.into() } else { 0 };
        if self.flags & PADDED == 0 { offset } else { offset.next_multiple_of(ALIGNMENT) }
    }
}

/// `2020.3.34f1` as `[2020, 3, 34]`. What is missing is zero.
fn engine_version(text: &[u8]) -> [u32; 3] {
    let text = text::decode(text);
    let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(|digits| digits.parse().unwrap_or(0));
    std::array::from_fn(|_| numbers.next().unwrap_or(0))
}
