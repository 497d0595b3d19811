//! The index of a package, in the form of DBPF 1.x and in that of all later versions.
//!
//! `docs/formats.md` describes both under "The container", and names the sources.

mod v1;
mod v2;

use std::iter;

pub use v2::{HAS_TRAILER, SHARED_INSTANCE_HIGH};

use super::{Flaw, Header, OpenError, Record};
use crate::base::input::{Input, Reader};
use crate::base::limits;

/// The size of the length that precedes a RefPack stream in 1.x. Writers disagree on what it counts, so a
/// stream is decoded without it.
pub const LENGTH_PREFIX_SIZE: usize = 4;

/// Reads as many records as are there.
pub fn read(input: &dyn Input, header: &Header) -> Result<(Vec<Record>, Vec<Flaw>), OpenError> {
    let Header { count, index_offset: offset, index_size: len, .. } = *header;
    let size = input.size();
    if u64::from(count) > limits::ENTRIES {
        return Err(OpenError::TooManyEntries(count));
    }
    // The count bounds the read, because the index size may be false. Room for one more record shows whether
    // the count is too low.
    let useful_len = (u64::from(count) + 1) * (v2::MAX_PREAMBLE_SIZE + v2::MAX_RECORD_SIZE) as u64;
    let bytes = input.read_up_to(offset, len.min(useful_len))?;
    let mut index = Reader(&bytes);
    let mut records = Vec::with_capacity((count as usize).min(bytes.len() / v2::MIN_RECORD_SIZE));
    let mut min_record_size = v1::MIN_RECORD_SIZE;
    if header.major == 1 {
        records.extend(iter::from_fn(|| v1::read_record(&mut index, header)).take(count as usize));
    } else if let Some(form) = v2::RecordForm::read(&mut index, header, size)? {
        records.extend(iter::from_fn(|| form.read_record(&mut index)).take(count as usize));
        min_record_size = form.size_without_trailer();
    }
    if records.is_empty() && count > 0 {
        return Err(OpenError::NoIndex { count, offset, len, size });
    }

    let mut flaws = Vec::new();
    let unread = index.0;
    if records.len() < count as usize {
        flaws.push(Flaw::Missing { missing: count - records.len() as u32, count });
    } else if unread.len() >= min_record_size && unread.iter().any(|&byte| byte != 0) {
        let read = bytes.len() - unread.len();
        flaws.push(Flaw::Uncounted { bytes: (len.min(size - offset) as usize) - read });
    }

    check_shared_bodies(input, &records)?;
    if header.major == 1 {
        v1::mark_compression(input, header, &mut records, &mut flaws)?;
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
