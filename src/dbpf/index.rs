//! The index of a package, in the form of DBPF 1.x and in that of all later versions.
//!
//! `docs/formats.md` describes both under "The container", and names the sources.

use std::iter;

use foldhash::HashSet;

use super::{Compression, Flaw, Header, Key, OpenError, Record, refpack, stream};
use crate::base::input::{Input, ReadError, Reader};
use crate::base::limits;

/// The size of the length that precedes a RefPack stream in 1.x. Writers disagree on what it counts, so it is
/// ignored.
pub const LENGTH_PREFIX_SIZE: usize = 4;

/// This bit of a stored size says that the record ends in a trailer: a compression mark and a commit flag.
pub const HAS_TRAILER: u32 = 1 << 31;

// An index of 2.x or later starts with these flags. Each says that all records share one word of the key,
// which then follows the flags and is left out of the records.
const SHARED_TYPE: u32 = 1;
const SHARED_GROUP: u32 = 2;
pub const SHARED_INSTANCE_HIGH: u32 = 4;
const KNOWN_FLAGS: u32 = SHARED_TYPE | SHARED_GROUP | SHARED_INSTANCE_HIGH;

/// In a 1.x index of this minor version, an instance has two words.
const LONG_KEYS_INDEX_MINOR: u32 = 2;

/// The type of the *directory*, the entry of a 1.x package that lists the keys of the compressed entries.
const DIRECTORY_TYPE: u32 = 0xE86B_1EEF;

/// How a RefPack stream starts in a 1.x package. Other flags are not accepted there.
const V1_REFPACK_START: [u8; 2] = [refpack::BASE_FLAGS, refpack::MAGIC];

const WORD_SIZE: u64 = 4;
/// The type, the group and the upper half of the instance.
const SHAREABLE_SIZE: u64 = 3 * WORD_SIZE;
/// What every record has: the lower half of the instance, the offset, the stored size and the size.
const MIN_RECORD_SIZE: u64 = 4 * WORD_SIZE;
/// The offset takes one more word in DBBF.
const MIN_DBBF_RECORD_SIZE: u64 = MIN_RECORD_SIZE + WORD_SIZE;
const TRAILER_SIZE: u64 = 4;
const MAX_RECORD_SIZE: u64 = SHAREABLE_SIZE + MIN_DBBF_RECORD_SIZE + TRAILER_SIZE;
/// The flags and the shared words, which precede the first record.
const MAX_PREAMBLE_SIZE: u64 = WORD_SIZE + SHAREABLE_SIZE;

/// Reads as many records as are there.
pub fn read(input: &dyn Input, header: &Header) -> Result<(Vec<Record>, Vec<Flaw>), OpenError> {
    let Header { count, index_offset: offset, index_size: len, .. } = *header;
    let size = input.size();
    if u64::from(count) > limits::ENTRIES {
        return Err(OpenError::TooManyEntries(count));
    }
    // The count bounds the read, because the index size may be false. Room for one more record shows whether
    // the count is too low.
    let useful_len = (u64::from(count) + 1) * (MAX_PREAMBLE_SIZE + MAX_RECORD_SIZE);
    let bytes = input.read_up_to(offset, len.min(useful_len))?;
    let mut index = Reader(&bytes);
    let mut records = Vec::with_capacity((count as usize).min(bytes.len() / MIN_RECORD_SIZE as usize));
    let long_keys = header.index_minor == LONG_KEYS_INDEX_MINOR;
    if header.major == 1 {
        records.extend(iter::from_fn(|| read_v1_record(&mut index, long_keys)).take(count as usize));
    } else if let Some(form) = RecordForm::read(&mut index, header)? {
        records.extend(iter::from_fn(|| form.read_record(&mut index)).take(count as usize));
    }
    if records.is_empty() && count > 0 {
        return Err(OpenError::NoIndex { count, offset, len, size });
    }

    let mut flaws = Vec::new();
    let unread = index.0;
    if records.len() < count as usize {
        flaws.push(Flaw::Missing { missing: count - records.len() as u32, count });
    } else if unread.len() >= MIN_RECORD_SIZE as usize && unread.iter().any(|&byte| byte != 0) {
        let read = bytes.len() - unread.len();
        flaws.push(Flaw::Uncounted { bytes: (len.min(size - offset) as usize) - read });
    }

    check_shared_bodies(input, &records)?;
    if header.major == 1 {
        mark_v1_compression(input, &mut records, long_keys, &mut flaws)?;
    }
    Ok((records, flaws))
}

/// Refuses records that point to the same bytes so often that a small file would cause endless work.
fn check_shared_bodies(input: &dyn Input, records: &[Record]) -> Result<(), OpenError> {
    let mut total = 0;
    for record in records {
        let stored_size = u64::from(record.stored_size);
        if input.check_range(record.offset, stored_size).is_ok() {
            total += stored_size;
        }
    }
    let size = input.size();
    if total > limits::total_stored(size) {
        return Err(OpenError::SharedBodies { total, size });
    }
    Ok(())
}

fn read_v1_key(words: &mut Reader<'_>, long_keys: bool) -> Option<Key> {
    let (type_id, group, low) = (words.u32()?, words.u32()?, words.u32()?);
    let high = if long_keys { words.u32()? } else { 0 };
    Some(Key { type_id, group, instance: u64::from(high) << 32 | u64::from(low) })
}

fn read_v1_record(index: &mut Reader<'_>, long_keys: bool) -> Option<Record> {
    let (key, offset, size) = (read_v1_key(index, long_keys)?, index.u32()?, index.u32()?);
    Some(Record { key, offset: offset.into(), stored_size: size, size, compression: Compression::None })
}

/// Finds the compressed entries of a 1.x package, whose records have no compression mark.
fn mark_v1_compression(
    input: &dyn Input,
    records: &mut [Record],
    long_keys: bool,
    flaws: &mut Vec<Flaw>,
) -> Result<(), ReadError> {
    let listed = read_directory(input, records, long_keys).unwrap_or_else(|flaw| {
        flaws.push(flaw);
        HashSet::default()
    });
    // Without a whole index and a whole directory, any entry may be one that the directory would list.
    let is_list_complete = flaws.is_empty();
    for record in records {
        if !is_list_complete || listed.contains(&record.key) {
            mark_if_refpack(input, record)?;
        }
    }
    Ok(())
}

/// The keys in the directory of a 1.x package. Each row is a key and a decompressed size.
fn read_directory(input: &dyn Input, records: &[Record], long_keys: bool) -> Result<HashSet<Key>, Flaw> {
    let mut keys = HashSet::default();
    for directory in records.iter().filter(|record| record.key.type_id == DIRECTORY_TYPE) {
        let bytes = input
            .read(directory.offset, directory.stored_size.into())
            .map_err(|error| Flaw::Directory(error.to_string()))?;
        let mut rows = Reader(&bytes);
        while !rows.0.is_empty() {
            let (Some(key), Some(_size)) = (read_v1_key(&mut rows, long_keys), rows.u32()) else {
                return Err(Flaw::Directory("it ends inside a row".into()));
            };
            keys.insert(key);
        }
    }
    Ok(keys)
}

/// The directory cannot tell two copies of a key apart, and it may list plain entries. So an entry counts as
/// compressed only if its bytes start like a RefPack stream.
fn mark_if_refpack(input: &dyn Input, record: &mut Record) -> Result<(), ReadError> {
    let head = input.read_up_to(record.offset, stream::HEAD_SIZE.min(record.stored_size.into()))?;
    if let Some(bytes) = head.get(LENGTH_PREFIX_SIZE..)
        && bytes.starts_with(&V1_REFPACK_START)
        && let Ok(stream) = refpack::Stream::new(bytes)
    {
        record.compression = Compression::PrefixedRefPack;
        record.size = stream.size() as u32;
    }
    Ok(())
}

/// What the records of a 2.x or 3.x index look like.
struct RecordForm {
    /// The type, the group and the upper half of the instance, where all records share them.
    shared: [Option<u32>; 3],
    is_dbbf: bool,
    /// Real DBBF files have trailers without the bit [`HAS_TRAILER`], so the size of the index decides this.
    always_has_trailer: bool,
}

impl RecordForm {
    /// Reads the flags and the shared words. An index that ends before its flags has no form.
    fn read(index: &mut Reader<'_>, header: &Header) -> Result<Option<Self>, OpenError> {
        let Some(flags) = index.u32() else { return Ok(None) };
        if flags & !KNOWN_FLAGS != 0 {
            return Err(OpenError::IndexFlags { offset: header.index_offset, flags });
        }
        let shared = [SHARED_TYPE, SHARED_GROUP, SHARED_INSTANCE_HIGH]
            .map(|flag| if flags & flag == 0 { None } else { index.u32() });
        let shared_size = WORD_SIZE * u64::from(flags.count_ones());
        let min_record_size = if header.is_dbbf { MIN_DBBF_RECORD_SIZE } else { MIN_RECORD_SIZE };
        let record_size = SHAREABLE_SIZE - shared_size + min_record_size;

        let size_without_trailers = u64::from(header.count) * record_size;
        let size_with_trailers = u64::from(header.count) * (record_size + TRAILER_SIZE);
        let size = header.index_size.saturating_sub(WORD_SIZE + shared_size);
        // In DBBF, a size between the two is more likely a wrong count than a mix of both kinds of record.
        let is_mixed = !header.is_dbbf && (size_without_trailers..size_with_trailers).contains(&size);
        let always_has_trailer = size != size_without_trailers && !is_mixed;
        Ok(Some(Self { shared, is_dbbf: header.is_dbbf, always_has_trailer }))
    }

    fn read_record(&self, index: &mut Reader<'_>) -> Option<Record> {
        let [type_id, group, high] = self.shared.map(|shared| shared.or_else(|| index.u32()));
        let instance = u64::from(high?) << 32 | u64::from(index.u32()?);
        let key = Key { type_id: type_id?, group: group?, instance };
        let offset = if self.is_dbbf { index.u64()? } else { index.u32()?.into() };
        let (stored_size, size) = (index.u32()?, index.u32()?);
        let mut compression = Compression::None;
        if self.always_has_trailer || stored_size & HAS_TRAILER != 0 {
            compression = Compression::from_mark(index.u16()?);
            let _committed = index.u16()?;
        }
        Some(Record { key, offset, stored_size: stored_size & !HAS_TRAILER, size, compression })
    }
}
