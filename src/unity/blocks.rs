//! A bundle's compressed blocks, as one stream that can be read at any offset.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lzma_rust2::LzmaReader;

use super::damage::{BundleDamage, CodecError};
use super::fits;
use crate::base::cache::{Cache, CacheKey, Weigh};
use crate::base::input::{Input, ReadError, in_memory};

/// The least that a buffer grows by, on its way to a size that is so far only claimed.
const GROWTH: usize = 256 << 10;

/// Unity writes LZMA as one block, with the objects first and the far larger resources behind them. A read that
/// ends within one of these lengths decodes only that much of it.
const LZMA_PREFIXES: [u64; 3] = [128 << 10, 1 << 20, 8 << 20];

/// Every block that this process opens has a number of its own, from which its cache keys are made.
static NEXT_KEY: AtomicU64 = AtomicU64::new(0);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    None,
    Lzma,
    Lz4,
    /// LZ4 from a more patient compressor.
    Lz4Hc,
    Unknown(u8),
}

impl Codec {
    pub fn from_flags(flags: u32) -> Self {
        match (flags & 0x3F) as u8 {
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
    fn capacity(self, stored: u64) -> u64 {
        match self {
            Self::None | Self::Unknown(_) => stored,
            Self::Lz4 | Self::Lz4Hc => stored * 255,
            Self::Lzma => stored * 8192,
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
            _ if size > self.capacity(stored.len() as u64) => {
                return Err(CodecError::ImpossibleSize { stored: stored.len(), size });
            }
            Self::None => stored.to_vec(),
            Self::Lz4 | Self::Lz4Hc => {
                lz4_flex::block::decompress(stored, len).map_err(|error| CodecError::Lz4(Arc::new(error)))?
            }
            Self::Lzma => lzma(stored, size, len).map_err(|error| CodecError::Lzma(error.into()))?,
        };
        if bytes.len() != len {
            return Err(CodecError::WrongSize { found: bytes.len(), size });
        }
        Ok(bytes)
    }
}

/// Up to `len` bytes of a raw LZMA stream of `size`, behind its five bytes of properties.
fn lzma(stored: &[u8], size: u64, len: usize) -> Result<Vec<u8>, Box<dyn std::error::Error + Send + Sync>> {
    let (&[properties, dictionary @ ..], stream) = stored.split_first_chunk::<5>().ok_or("no properties")?;
    // The decoder's tables double with each of these bits. Unity uses three; liblzma allows four.
    if properties % 9 + properties / 9 % 5 > 4 {
        return Err("more than four literal bits".into());
    }
    // The reader's window grows with its output, up to this.
    let dictionary = u32::from_le_bytes(dictionary).min(size as u32);
    let mut reader = LzmaReader::new_with_props(stream, size, properties, dictionary, None)?;
    let mut bytes = Vec::new();
    while bytes.len() < len {
        grow(&mut bytes, 1, len);
        let room = bytes.capacity() - bytes.len();
        if reader.by_ref().take(room as u64).read_to_end(&mut bytes)? < room {
            break;
        }
    }
    Ok(bytes)
}

/// Makes room for `more` bytes. The buffer doubles, so a false claim costs little, and ends at `total`.
fn grow(bytes: &mut Vec<u8>, more: usize, total: usize) {
    if bytes.capacity() - bytes.len() < more {
        bytes.reserve_exact(more.max(bytes.len()).max(GROWTH).min(total - bytes.len()));
    }
}

pub struct Block {
    /// Where its bytes lie in the stream.
    pub start: u64,
    pub size: u32,
    /// Where it is stored in the bundle.
    pub offset: u64,
    pub stored: u32,
    pub codec: Codec,
}

impl Block {
    fn end(&self) -> u64 {
        self.start + u64::from(self.size)
    }
}

/// The outcome of decoding a block. A failure is cached too: finding it may have taken as long.
struct Decoded(Result<Vec<u8>, CodecError>);

impl Weigh for Decoded {
    fn weight(&self) -> usize {
        self.0.as_ref().map_or(0, Vec::capacity)
    }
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

    /// That of the first block that is compressed.
    pub fn codec(&self) -> Codec {
        self.list.iter().map(|block| block.codec).find(|&codec| codec != Codec::None).unwrap_or(Codec::None)
    }

    /// Where the stream ends if the bundle was cut short, and the most that its blocks can truly yield.
    pub fn present(&self) -> (u64, u64) {
        let present =
            self.list.iter().take_while(|block| fits(block.offset, block.stored.into(), self.input.size()));
        present.fold((0, 0), |(_, capacity), block| {
            (block.end(), capacity + block.codec.capacity(block.stored.into()).min(block.size.into()))
        })
    }

    /// Hands `range` of a block's bytes to `sink`.
    fn read_block(&self, index: usize, range: Range<u64>, sink: impl FnOnce(&[u8])) -> Result<(), ReadError> {
        let Block { size, offset, stored, codec, .. } = self.list[index];
        if codec == Codec::None && size == stored {
            sink(&self.input.read(offset + range.start, range.end - range.start)?);
            return Ok(());
        }
        let size = u64::from(size);
        let serves = |&prefix: &u64| codec == Codec::Lzma && range.end <= prefix && prefix < size;
        let step = LZMA_PREFIXES.iter().position(serves).unwrap_or(LZMA_PREFIXES.len());
        let key = (self.first_key + index as u64) * (LZMA_PREFIXES.len() as u64 + 1) + step as u64;
        let decoded = self.cache.get_or_make(CacheKey("unity block", key), || {
            let stored = self.input.read(offset, stored.into())?;
            let len = LZMA_PREFIXES.get(step).copied().unwrap_or(size);
            Ok::<_, ReadError>(Decoded(codec.decode_start(&stored, size, in_memory(len)?)))
        })?;
        let bytes = decoded.0.as_ref().map_err(|error| ReadError::damaged(error.clone()))?;
        sink(&bytes[range.start as usize..range.end as usize]);
        Ok(())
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
                grow(&mut bytes, piece.len(), len);
                bytes.extend_from_slice(piece);
            };
            self.read_block(index, range, append).map_err(|error| match error {
                ReadError::Changed | ReadError::Io(_) => error,
                cause => ReadError::damaged(BundleDamage::Block { index, offset: block.offset, cause }),
            })?;
        }
        Ok(bytes.into())
    }
}
