//! A bundle's compressed blocks, as one stream that can be read at any offset.

use std::borrow::Cow;
use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lzma_rust2::LzmaReader;

use super::damage::{BundleDamage, CodecError};
use super::fits;
use crate::base::cache::{Cache, CacheKey, Purpose, Weigh};
use crate::base::input::{Input, ReadError, buffer_len};
use crate::base::memory::{self, OutOfMemory};

/// The bits that give the codec, in the flags of a block or of the header. The numbers are those of UnityPy.
const CODEC_MASK: u32 = 0x3F;

/// One byte of LZ4 yields at most this many, because each further byte of a match's length adds 255.
const LZ4_MAX_RATIO: u64 = 255;
/// One byte of LZMA yields less than this many, even in a run of one value.
const LZMA_MAX_RATIO: u64 = 8192;

/// Unity's LZMA header is one byte of properties and the size of the dictionary. It lacks the decoded size
/// that the header of an `.lzma` file has.
const LZMA_HEADER_SIZE: usize = 5;
/// The decoder's tables double with each literal bit. Unity uses three, and liblzma allows four.
const LZMA_MAX_LITERAL_BITS: u8 = 4;

/// Unity writes LZMA as one block, with the objects first and the far larger resources behind them. A read
/// that ends within one of these lengths decodes only that much of it.
const LZMA_PREFIXES: [u64; 3] = [128 << 10, 1 << 20, 8 << 20];

/// Every block that this process opens has a number of its own, from which its cache keys are made.
static NEXT_KEY: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    None,
    Lzma,
    Lz4,
    /// LZ4 from the high-compression encoder. It decodes like any other LZ4.
    Lz4Hc,
    Unknown(u8),
}

impl Codec {
    pub fn from_flags(flags: u32) -> Self {
        match (flags & CODEC_MASK) as u8 {
            0 => Self::None,
            1 => Self::Lzma,
            2 => Self::Lz4,
            3 => Self::Lz4Hc,
            other => Self::Unknown(other),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Lzma => "lzma",
            Self::Lz4 => "lz4",
            Self::Lz4Hc => "lz4hc",
            Self::Unknown(_) => "unknown",
        }
    }

    /// The most that `stored` bytes can decode to.
    fn max_decoded_size(self, stored: u64) -> u64 {
        match self {
            Self::None | Self::Unknown(_) => stored,
            Self::Lz4 | Self::Lz4Hc => stored * LZ4_MAX_RATIO,
            Self::Lzma => stored * LZMA_MAX_RATIO,
        }
    }

    /// Exactly `size` bytes, or the reason why not.
    pub fn decode(self, stored: &[u8], size: usize) -> Result<Vec<u8>, CodecError> {
        self.decode_start(stored, size as u64, size)
    }

    /// The first `len` of `size` bytes. Only LZMA can stop early.
    fn decode_start(self, stored: &[u8], size: u64, len: usize) -> Result<Vec<u8>, CodecError> {
        let bytes = match self {
            Self::Unknown(number) => return Err(CodecError::Unknown(number)),
            _ if size > self.max_decoded_size(stored.len() as u64) => {
                return Err(CodecError::ImpossibleSize { stored: stored.len(), size });
            }
            Self::None => memory::owned(stored)?,
            Self::Lz4 | Self::Lz4Hc => {
                let mut bytes = memory::zeroed(len)?;
                let found = lz4_flex::block::decompress_into(stored, &mut bytes);
                bytes.truncate(found.map_err(|error| CodecError::Lz4(Arc::new(error)))?);
                bytes
            }
            Self::Lzma => decode_lzma(stored, size, len).map_err(|error| match error.kind() {
                io::ErrorKind::OutOfMemory => CodecError::OutOfMemory(OutOfMemory { size: len }),
                _ => CodecError::Lzma(Arc::new(error)),
            })?,
        };
        if bytes.len() != len {
            return Err(CodecError::WrongSize { found: bytes.len(), size });
        }
        Ok(bytes)
    }
}

/// Decodes the first `len` bytes of an LZMA block that holds `size`, or as many as there are.
fn decode_lzma(stored: &[u8], size: u64, len: usize) -> io::Result<Vec<u8>> {
    let (&[properties, dictionary @ ..], stream) =
        stored.split_first_chunk::<LZMA_HEADER_SIZE>().ok_or_else(|| io::Error::other("no properties"))?;
    // The LZMA specification packs three numbers into this byte, as `(pb * 5 + lp) * 9 + lc`.
    let (literal_context_bits, literal_position_bits) = (properties % 9, properties / 9 % 5);
    if literal_context_bits + literal_position_bits > LZMA_MAX_LITERAL_BITS {
        return Err(io::Error::other("more than four literal bits"));
    }
    // The reader's window grows with its output, up to this.
    let dictionary = u32::from_le_bytes(dictionary).min(size as u32);
    memory::check(len + len.min(dictionary as usize))?;
    let reader = LzmaReader::new_with_props(stream, size, properties, dictionary, None)?;
    let mut bytes = Vec::new();
    memory::read_up_to(reader, len, &mut bytes)?;
    Ok(bytes)
}

pub struct Block {
    /// Where its bytes lie in the stream.
    pub start: u64,
    pub size: u32,
    /// Where it is stored in the bundle.
    pub offset: u64,
    pub stored_size: u32,
    pub codec: Codec,
}

impl Block {
    fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }

    fn is_plain(&self) -> bool {
        self.codec == Codec::None && self.size == self.stored_size
    }
}

/// The outcome of decoding a block. Damage is cached too: finding it may have taken as long.
struct Decoded(Result<Vec<u8>, CodecError>);

impl Weigh for Decoded {
    fn weight(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::capacity)
    }
}

/// The blocks that the file holds whole. They are all of them, unless the bundle was cut short.
pub struct PresentBlocks {
    /// Where the last of them ends in the stream.
    pub end: u64,
    /// The most that they can decode to. It is less than `end` if their stated sizes are impossible.
    pub max_size: u64,
}

pub struct Blocks {
    input: Box<dyn Input>,
    list: Vec<Block>,
    cache: Arc<Cache>,
    first_key: u64,
}

impl Blocks {
    pub fn new(input: Box<dyn Input>, list: Vec<Block>, cache: Arc<Cache>) -> Self {
        let first_key = NEXT_KEY.fetch_add(list.len() as u64, Ordering::Relaxed);
        Self { input, list, cache, first_key }
    }

    /// The codec of the first block that is compressed.
    pub fn codec(&self) -> Codec {
        self.list.iter().map(|block| block.codec).find(|&codec| codec != Codec::None).unwrap_or(Codec::None)
    }

    pub fn present(&self) -> PresentBlocks {
        let mut present = PresentBlocks { end: 0, max_size: 0 };
        for block in &self.list {
            let stored_size = u64::from(block.stored_size);
            if !fits(block.offset, stored_size, self.input.size()) {
                break;
            }
            present.end = block.end();
            present.max_size += block.codec.max_decoded_size(stored_size).min(block.size.into());
        }
        present
    }

    /// How much of the stream can be read. A block that is cut off counts in part only if it is not
    /// compressed.
    pub fn readable_size(&self) -> u64 {
        let file_size = self.input.size();
        match self.list.iter().find(|block| !fits(block.offset, block.stored_size.into(), file_size)) {
            Some(cut) if cut.is_plain() => cut.start + file_size.saturating_sub(cut.offset),
            Some(cut) => cut.start,
            None => self.size(),
        }
    }

    /// Hands `range` of a block's bytes to `sink`.
    fn read_block(
        &self,
        index: usize,
        range: Range<u64>,
        sink: impl FnOnce(&[u8]) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let Block { size, offset, stored_size, codec, .. } = self.list[index];
        if self.list[index].is_plain() {
            return sink(&self.input.read(offset + range.start, range.end - range.start)?);
        }
        // A block has one cache key for each prefix, and a last one for all of its bytes.
        let size = u64::from(size);
        let covers_range = |&prefix: &u64| codec == Codec::Lzma && range.end <= prefix && prefix < size;
        let step = LZMA_PREFIXES.iter().position(covers_range).unwrap_or(LZMA_PREFIXES.len());
        let key = (self.first_key + index as u64) * (LZMA_PREFIXES.len() as u64 + 1) + step as u64;
        let decoded = self.cache.get_or_make(CacheKey::new("unity block", key), Purpose::Reading, || {
            let stored = self.input.read(offset, stored_size.into())?;
            let len = LZMA_PREFIXES.get(step).copied().unwrap_or(size);
            match codec.decode_start(&stored, size, buffer_len(len)?) {
                Err(CodecError::OutOfMemory(error)) => Err(ReadError::from(error)),
                outcome => Ok(Decoded(outcome)),
            }
        })?;
        let bytes = decoded.0.as_ref().map_err(|error| ReadError::damaged(error.clone()))?;
        sink(&bytes[range.start as usize..range.end as usize])
    }
}

impl Input for Blocks {
    fn size(&self) -> u64 {
        self.list.last().map_or(0, Block::end)
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        let end = offset + len as u64;
        let first = self.list.partition_point(|block| block.end() <= offset);
        let mut bytes = Vec::new();
        for (index, block) in (first..).zip(&self.list[first..]).take_while(|(_, block)| block.start < end) {
            let range = offset.saturating_sub(block.start)..end.min(block.end()) - block.start;
            let append = |piece: &[u8]| {
                // The buffer is not allocated whole, because the stated sizes may be false.
                memory::reserve(&mut bytes, piece.len(), len)?;
                bytes.extend_from_slice(piece);
                Ok(())
            };
            self.read_block(index, range, append).map_err(|error| match error {
                ReadError::Changed | ReadError::Io(_) => error,
                cause => ReadError::damaged(BundleDamage::Block { index, offset: block.offset, cause }),
            })?;
        }
        Ok(bytes.into())
    }
}
