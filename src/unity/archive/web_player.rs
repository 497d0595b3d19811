//! UnityWeb and UnityRaw, the bundles of Unity 2 to 5.2. They differ only in that the first is compressed.
//!
//! The fields are those that UnityPy reads. Behind the header lies one body, which starts with the directory.

use std::sync::Arc;

use super::blocks::{Block, Blocks};
use super::{Archive, BundleStart, Codec, Row, UNITY_WEB};
use crate::base::cache::Cache;
use crate::base::input::Input;
use crate::base::{limits, text};
use crate::unity::OpenError;
use crate::unity::cursor::{ByteOrder, Cursor};
use crate::unity::open_error::at_most;

/// From this version on, the header has a hash and a checksum, which are not checked.
const HASHED_VERSION: u32 = 4;
const HASH_AND_CHECKSUM_SIZE: u64 = 20;

/// Each level has a stored size and a size.
const LEVEL_SIZE: u64 = 8;

/// The body does not say how long its directory is. The first of these is nearly always enough.
const DIRECTORY_SEARCH_LENGTHS: [u64; 2] = [64 << 10, 8 << 20];

/// Reads on from the `start` of the `header`.
pub(super) fn read(
    input: Arc<dyn Input>,
    start: &BundleStart,
    header: &mut Cursor<'_>,
    cache: &Arc<Cache>,
) -> Result<Archive, OpenError> {
    if start.version >= HASHED_VERSION {
        header.take(HASH_AND_CHECKSUM_SIZE, "the hash")?;
    }
    header.u32("the bytes to stream first")?;
    let offset = u64::from(header.u32("the header's size")?);
    header.u32("the levels to stream first")?;
    let level_count = u64::from(header.u32("the level count")?);

    // The sizes of the levels are running totals, so the last ones are those of the whole body.
    let last_level = header.offset as u64 + level_count.saturating_sub(1) * LEVEL_SIZE;
    let sizes = input.read_up_to(last_level, LEVEL_SIZE)?;
    let mut sizes = Cursor::new("header", &sizes, ByteOrder::Big).starting_at(last_level as usize);
    let stored_size = sizes.u32("the body's stored size")?.into();
    let (codec, size) = match start.signature {
        UNITY_WEB => (Codec::LzmaFile, sizes.u32("the body's size")?.into()),
        _ => (Codec::None, stored_size),
    };
    let max_count = input.size().min(limits::ENTRIES);
    let body = Blocks::new(input, vec![Block { start: 0, size, offset, stored_size, codec }], cache.clone());

    let [short, long] = DIRECTORY_SEARCH_LENGTHS;
    let rows = match read_directory(&body, short, max_count) {
        Err(OpenError::EndsEarly { .. }) => read_directory(&body, long, max_count),
        rows => rows,
    };
    let end = offset + stored_size;
    Ok(start.archive(super::files(body, rows?)?, 1, end, end))
}

fn read_directory(body: &Blocks, max_len: u64, max_count: u64) -> Result<Vec<Row>, OpenError> {
    // Of a compressed body that is cut short nothing can be read, and trying gives the error that says so.
    let len = Some(body.readable_size()).filter(|&size| size > 0).map_or(max_len, |size| size.min(max_len));
    let bytes = <dyn Input>::read_up_to(body, 0, len)?;
    let mut directory = Cursor::new("directory", &bytes, ByteOrder::Big);
    let mut rows = Vec::new();
    for _ in 0..at_most(max_count, "files", directory.u32("the file count")?)? {
        let name = text::decode(directory.string("a file's name")?).into();
        let (offset, size) =
            (directory.u32("a file's offset")?.into(), directory.u32("a file's size")?.into());
        rows.push(Row { name, offset, size, is_marked_serialized: false });
    }
    Ok(rows)
}
