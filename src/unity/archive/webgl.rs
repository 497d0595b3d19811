//! The data of a WebGL build, which may be compressed as a whole with gzip or Brotli.
//!
//! The fields are those that UnityPy reads. Unlike in a bundle, they are little-endian.

use std::io::Read;
use std::sync::Arc;

use super::blocks::Blocks;
use super::{Archive, Codec, Row};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::base::{limits, text};
use crate::unity::cursor::{ByteOrder, Cursor};
use crate::unity::engine::Engine;
use crate::unity::{HEAD_SIZE, OpenError};

/// Each is followed by a version, such as `1.0`, and a NUL. Tuanjie is the engine's edition for China.
const SIGNATURES: [&[u8]; 2] = [b"UnityWebData", b"TuanjieWebData"];

const GZIP_SIGNATURE: &[u8] = b"\x1F\x8B";
/// Brotli has no signature. Unity starts the stream with this comment, behind the three bytes that announce
/// it.
const BROTLI_COMMENT: &[u8] = b"UnityWeb Compressed Content (brotli)";
const BROTLI_COMMENT_OFFSET: usize = 3;

/// A Brotli stream has all of its first code tables before its first byte. This is more than they take.
const COMPRESSED_HEAD_SIZE: u64 = 128 << 10;

/// How much of a file that begins with `start` it takes to recognise it, if it is compressed as a whole.
///
/// A build compresses its program in the same way as its data, so only the decompressed bytes tell.
pub fn compressed_head_size(start: &[u8]) -> Option<u64> {
    (codec_of(start) != Codec::None).then_some(COMPRESSED_HEAD_SIZE)
}

pub fn recognise(head: &[u8]) -> bool {
    let mut start = Vec::new();
    // The head may end, or be damaged, behind the signature. What was read up to there counts.
    drop(codec_of(head).stream(head).take(HEAD_SIZE).read_to_end(&mut start));
    has_signature(&start)
}

fn has_signature(head: &[u8]) -> bool {
    SIGNATURES.iter().any(|signature| head.starts_with(signature))
}

fn codec_of(head: &[u8]) -> Codec {
    if head.starts_with(GZIP_SIGNATURE) {
        Codec::Gzip
    } else if head.get(BROTLI_COMMENT_OFFSET..).is_some_and(|rest| rest.starts_with(BROTLI_COMMENT)) {
        Codec::Brotli
    } else {
        Codec::None
    }
}

/// Whether a file is called as a build calls its compressed data. Only that tells of Brotli that another
/// program than Unity has written.
pub fn is_named_as_compressed(name: &str) -> bool {
    [".data.br", ".data.unityweb"].iter().any(|end| name.ends_with(end))
}

pub(super) fn read(input: Arc<dyn Input>, head: &[u8], cache: &Arc<Cache>) -> Result<Archive, OpenError> {
    let codec = match codec_of(head) {
        Codec::None if !has_signature(head) => Codec::Brotli,
        codec => codec,
    };
    let stored_size = input.size();
    let data = Blocks::of_whole_file(input, codec, cache.clone())?;
    let rows = read_directory(&data, stored_size.min(limits::ENTRIES))?;

    // No header gives the size, but the last file ends with the data.
    let last_end = rows.iter().map(|row| row.offset + row.size).max().filter(|_| codec == Codec::None);
    let end = last_end.unwrap_or(stored_size);
    let (description, files) = ("Unity WebGL data".into(), super::files(data, rows)?);
    Ok(Archive { description, engine: Engine::default(), files, block_count: 1, stated_size: end, end })
}

fn read_directory(data: &dyn Input, limit: u64) -> Result<Vec<Row>, OpenError> {
    let head = data.read_up_to(0, HEAD_SIZE)?;
    if !has_signature(&head) {
        return Err(OpenError::NoWebGlData);
    }
    let mut header = Cursor::new("header", &head, ByteOrder::Little);
    header.string("the signature")?;
    let end = u64::from(header.u32("the end of the directory")?);

    let start = header.offset as u64;
    let bytes = data.read(start, end.saturating_sub(start))?;
    let mut directory = Cursor::new("directory", &bytes, ByteOrder::Little).starting_at(header.offset);
    let mut rows = Vec::new();
    while !directory.is_at_end() {
        if rows.len() as u64 == limit {
            return Err(OpenError::TooMany { what: "files or more", count: limit + 1, limit });
        }
        let (offset, size) =
            (directory.u32("a file's offset")?.into(), directory.u32("a file's size")?.into());
        let name_len = directory.u32("the length of a file's name")?;
        let name = text::decode(directory.take(name_len.into(), "a file's name")?).into();
        rows.push(Row { name, offset, size, is_marked_serialized: false });
    }
    Ok(rows)
}
