//! The index of a package, in its two forms.

use std::iter;

use foldhash::HashSet;

use super::{Compression, Flaw, Header, Key, OpenError, Record, refpack};
use crate::base::input::{Input, ReadError, Reader};
use crate::base::limits;

/// The length word before a 1.x RefPack stream. Writers disagree on what it counts, so it is ignored.
pub const PREFIX: usize = 4;

/// Set in a stored size to announce the record's trailer.
pub const HAS_TRAILER: u32 = 1 << 31;

/// The type of the 1.x entry that lists the compressed ones.
const DIRECTORY_TYPE: u32 = 0xE86B_1EEF;

/// The longest record of any form, plus the words that may precede the first.
const MAX_RECORD: u64 = 36 + 16;

/// Reads as many records as are there.
pub fn read(input: &dyn Input, header: &Header) -> Result<(Vec<Record>, Vec<Flaw>), OpenError> {
    let Header { count, index_offset: offset, index_size: len, .. } = *header;
    let size = input.size();
    if u64::from(count) > limits::ENTRIES {
        return Err(OpenError::TooManyEntries(count));
    }
    let bytes = input.read_up_to(offset, len.min((u64::from(count) + 1) * MAX_RECORD))?;
    let mut index = Reader(&bytes);
    let mut records = Vec::with_capacity((count as usize).min(bytes.len() / 16));
    let long_keys = header.index_minor == 2;
    if header.major == 1 {
        records.extend(iter::from_fn(|| old_record(&mut index, long_keys)).take(count as usize));
    } else if let Some(form) = Form::read(&mut index, header)? {
        records.extend(iter::from_fn(|| form.record(&mut index)).take(count as usize));
    }

    let mut flaws = Vec::new();
    if records.is_empty() && count > 0 {
        return Err(OpenError::NoIndex { count, offset, len, size });
    } else if records.len() < count as usize {
        flaws.push(Flaw::Missing { missing: count - records.len() as u32, count });
    } else if index.0.len() >= 16 && index.0.iter().any(|&byte| byte != 0) {
        let read = bytes.len() - index.0.len();
        flaws.push(Flaw::Uncounted { bytes: (len.min(size - offset) as usize) - read });
    }

    let inside =
        records.iter().filter(|record| input.holds(record.offset, record.stored_size.into()).is_ok());
    let claimed = inside.map(|record| u64::from(record.stored_size)).sum();
    if claimed > limits::claimed(size) {
        return Err(OpenError::SharedBodies { claimed, size });
    }
    if header.major == 1 {
        // Without a whole index or directory, every entry may be one that the directory lists.
        let listed = match compressed_keys(input, &records, long_keys) {
            Ok(keys) => flaws.is_empty().then_some(keys),
            Err(flaw) => {
                flaws.push(flaw);
                None
            }
        };
        for record in &mut records {
            if listed.as_ref().is_none_or(|keys| keys.contains(&record.key)) {
                find_stream(input, record)?;
            }
        }
    }
    Ok((records, flaws))
}

fn old_key(words: &mut Reader<'_>, long: bool) -> Option<Key> {
    let (type_id, group, low) = (words.u32()?, words.u32()?, words.u32()?);
    let high = if long { words.u32()? } else { 0 };
    Some(Key { type_id, group, instance: u64::from(high) << 32 | u64::from(low) })
}

fn old_record(index: &mut Reader<'_>, long_keys: bool) -> Option<Record> {
    let (key, offset, size) = (old_key(index, long_keys)?, index.u32()?, index.u32()?);
    Some(Record { key, offset: offset.into(), stored_size: size, size, compression: Compression::None })
}

/// The keys in the directory of a 1.x package.
fn compressed_keys(input: &dyn Input, records: &[Record], long_keys: bool) -> Result<HashSet<Key>, Flaw> {
    let mut keys = HashSet::default();
    for directory in records.iter().filter(|record| record.key.type_id == DIRECTORY_TYPE) {
        let bytes = input
            .read(directory.offset, directory.stored_size.into())
            .map_err(|error| Flaw::Directory(error.to_string()))?;
        let mut rows = Reader(&bytes);
        while !rows.0.is_empty() {
            let row = old_key(&mut rows, long_keys).zip(rows.u32());
            keys.insert(row.ok_or_else(|| Flaw::Directory("it ends inside a row".into()))?.0);
        }
    }
    Ok(keys)
}

/// The directory cannot tell two copies of a key apart, and lists some plain entries: the bytes decide.
fn find_stream(input: &dyn Input, record: &mut Record) -> Result<(), ReadError> {
    let head = input.read_up_to(record.offset, record.stored_size.min(16).into())?;
    if let Some(stream @ [0x10, 0xFB, ..]) = head.get(PREFIX..)
        && let Ok(stream) = refpack::Stream::new(stream)
    {
        record.compression = Compression::PrefixedRefPack;
        record.size = stream.size() as u32;
    }
    Ok(())
}

/// What the records of a 2.x or 3.x index look like.
struct Form {
    /// The type, the group and the upper half of the instance, where all records share them.
    shared: [Option<u32>; 3],
    wide: bool,
    /// Real DBBF files have trailers that no bit announces, so the index's size decides.
    always_trailer: bool,
}

impl Form {
    fn read(index: &mut Reader<'_>, header: &Header) -> Result<Option<Self>, OpenError> {
        let Some(flags) = index.u32() else { return Ok(None) };
        if flags > 7 {
            return Err(OpenError::IndexFlags { offset: header.index_offset, flags });
        }
        let shared = [1, 2, 4].map(|bit| if flags & bit == 0 { None } else { index.u32() });
        let shared_len = 4 * u64::from(flags.count_ones());
        let short = 12 - shared_len + if header.wide { 20 } else { 16 };
        let (count, room) = (u64::from(header.count), header.index_size.saturating_sub(4 + shared_len));
        // Any other size of a DBBF index is more likely a wrong count than a mix of both kinds of record.
        let mixed = !header.wide && (count * short..count * (short + 4)).contains(&room);
        let always_trailer = room != count * short && !mixed;
        Ok(Some(Self { shared, wide: header.wide, always_trailer }))
    }

    fn record(&self, index: &mut Reader<'_>) -> Option<Record> {
        let [type_id, group, high] = self.shared.map(|shared| shared.or_else(|| index.u32()));
        let instance = u64::from(high?) << 32 | u64::from(index.u32()?);
        let key = Key { type_id: type_id?, group: group?, instance };
        let offset = if self.wide { index.u64()? } else { index.u32()?.into() };
        let (stored, size) = (index.u32()?, index.u32()?);
        let mut compression = Compression::None;
        if self.always_trailer || stored & HAS_TRAILER != 0 {
            compression = Compression::from_mark(index.u16()?);
            let _committed = index.u16()?;
        }
        Some(Record { key, offset, stored_size: stored & !HAS_TRAILER, size, compression })
    }
}
