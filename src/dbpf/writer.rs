//! Writes a DBPF 3.0 package.

use std::borrow::Cow;
use std::io::{self, Write};

use super::index::{HAS_TRAILER, PREFIX};
use super::{Compression, Header, Key, Record, header, refpack};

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
        let packed = refpack::compress(&data);
        let (stored, compression) = if packed.len() < data.len() {
            (packed, Compression::RefPack)
        } else {
            (data, Compression::None)
        };
        Self { key, stored: stored.into(), size, compression }
    }

    /// An entry of another package, as it is stored there.
    pub fn copied(record: &Record, mut stored: Cow<'a, [u8]>) -> Self {
        if record.compression == Compression::PrefixedRefPack {
            stored.to_mut().drain(..PREFIX);
        }
        Self { key: record.key, stored, size: record.size, compression: record.compression }
    }
}

/// Writes the header, the bodies in order, and the index.
pub fn write(out: &mut impl Write, bodies: &[Body<'_>]) -> io::Result<()> {
    // Like the game's own packages, share the upper half of the instance where it is always zero.
    let short_ids = bodies.iter().all(|body| body.key.instance >> 32 == 0);
    let mut index: Vec<u32> = if short_ids { vec![4, 0] } else { vec![0] };
    let mut offset = header::LEN as u32;
    for Body { key, stored, size, compression } in bodies {
        let len = stored.len() as u32;
        index.extend([key.type_id, key.group]);
        index.extend((!short_ids).then_some((key.instance >> 32) as u32));
        let committed = 1 << 16;
        index.extend([
            key.instance as u32,
            offset,
            len | HAS_TRAILER,
            *size,
            u32::from(compression.mark()) | committed,
        ]);
        offset = offset.checked_add(len).ok_or_else(|| io::Error::other("a package cannot pass 4 GiB"))?;
    }
    out.write_all(&Header::write(bodies.len() as u32, offset, 4 * index.len() as u32))?;
    bodies.iter().try_for_each(|body| out.write_all(&body.stored))?;
    index.iter().try_for_each(|word| out.write_all(&word.to_le_bytes()))
}
