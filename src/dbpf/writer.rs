//! Writes a DBPF 3.0 package, as `docs/formats.md` describes it under "The container".

use std::borrow::Cow;
use std::io::{self, Write};

use super::index::{HAS_TRAILER, LENGTH_PREFIX_SIZE, SHARED_INSTANCE_HIGH};
use super::{Compression, Header, Key, Record, header, refpack};

/// The commit flag of a record, in the upper half of the word whose lower half is the compression mark.
const COMMITTED: u32 = 1 << 16;

/// An entry as it will be stored.
pub struct Body<'a> {
    pub key: Key,
    stored: Cow<'a, [u8]>,
    size: u32,
    compression: Compression,
}

impl<'a> Body<'a> {
    /// Compresses `data`, unless that would not make it smaller.
    pub fn new(key: Key, data: Vec<u8>) -> Self {
        let size = data.len() as u32;
        let compressed = refpack::compress(&data);
        let (stored, compression) = if compressed.len() < data.len() {
            (compressed, Compression::RefPack)
        } else {
            (data, Compression::None)
        };
        Self { key, stored: stored.into(), size, compression }
    }

    /// An entry of another package, as it is stored there.
    pub fn copied(record: &Record, mut stored: Cow<'a, [u8]>) -> Self {
        if record.compression == Compression::PrefixedRefPack {
            // Only 1.x packages have the prefix.
            stored.to_mut().drain(..LENGTH_PREFIX_SIZE);
        }
        let compression = record.actual_compression(&stored);
        Self { key: record.key, stored, size: record.size, compression }
    }
}

/// Writes the header, the bodies in order, and the index.
pub fn write(out: &mut impl Write, bodies: &[Body<'_>]) -> io::Result<()> {
    // Like the game's own packages, share the upper half of the instance where it is always zero.
    let shares_high_half = bodies.iter().all(|body| body.key.instance >> 32 == 0);
    let mut index: Vec<u32> = if shares_high_half { vec![SHARED_INSTANCE_HIGH, 0] } else { vec![0] };
    let mut offset = header::DBPF_HEADER_SIZE as u32;
    for Body { key, stored, size, compression } in bodies {
        let stored_size = stored.len() as u32;
        let trailer = u32::from(compression.mark()) | COMMITTED;
        index.extend([key.type_id, key.group]);
        if !shares_high_half {
            index.push((key.instance >> 32) as u32);
        }
        index.extend([key.instance as u32, offset, stored_size | HAS_TRAILER, *size, trailer]);
        offset =
            offset.checked_add(stored_size).ok_or_else(|| io::Error::other("a package cannot pass 4 GiB"))?;
    }

    let index_size = size_of_val(index.as_slice()) as u32;
    out.write_all(&Header::write(bodies.len() as u32, offset, index_size))?;
    for body in bodies {
        out.write_all(&body.stored)?;
    }
    for word in index {
        out.write_all(&word.to_le_bytes())?;
    }
    Ok(())
}
