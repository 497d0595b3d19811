//! The stored bytes of an entry without its record, so that they alone tell whether they are compressed.

use flate2::{Decompress, FlushDecompress, Status};

use super::{Compression, index, refpack};
use crate::base::input::{ReadError, in_memory};

/// The bytes that [`may_be_compressed`] looks at.
pub const HEAD: u64 = 16;

pub fn may_be_compressed(head: &[u8]) -> bool {
    refpack_streams(head).next().is_some() || starts_as_zlib(head)
}

/// How `stored` is compressed, and what it holds, if it is one whole stream. Plain bytes may start like a
/// stream by chance, but will not go on like one. So an error, which says where RefPack breaks off, may also
/// mean that the bytes are plain.
pub fn decompress(stored: &[u8]) -> Result<Option<(Compression, Vec<u8>)>, ReadError> {
    if let Some(data) = inflate(stored) {
        return Ok(Some((Compression::Zlib, data)));
    }
    let mut outcome = Ok(None);
    for (compression, stream) in refpack_streams(stored) {
        match in_memory(stream.size() as u64).and_then(|_| stream.decode().map_err(ReadError::damaged)) {
            Ok(data) => return Ok(Some((compression, data))),
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

fn refpack_streams(bytes: &[u8]) -> impl Iterator<Item = (Compression, refpack::Stream<'_>)> {
    [(Compression::RefPack, 0), (Compression::PrefixedRefPack, index::PREFIX)]
        .into_iter()
        .filter_map(|(compression, skip)| Some((compression, refpack::Stream::new(bytes.get(skip..)?).ok()?)))
}

fn starts_as_zlib(bytes: &[u8]) -> bool {
    bytes
        .first_chunk()
        .is_some_and(|&header| header[0] & 0x8F == 8 && u16::from_be_bytes(header).is_multiple_of(31))
}

fn inflate(stored: &[u8]) -> Option<Vec<u8>> {
    let mut stream = starts_as_zlib(stored).then(|| Decompress::new(true))?;
    let mut data = Vec::new();
    loop {
        data.reserve(stored.len());
        let rest = &stored[stream.total_in() as usize..];
        let status = stream.decompress_vec(rest, &mut data, FlushDecompress::None).ok()?;
        in_memory(stream.total_out()).ok()?;
        match status {
            Status::Ok => {}
            Status::StreamEnd if stream.total_in() == stored.len() as u64 => return Some(data),
            Status::StreamEnd | Status::BufError => return None,
        }
    }
}
