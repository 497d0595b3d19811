//! Takes memory whose amount the input decides, so that a lack of it fails one entry and not the process.

mod available;

use std::borrow::Cow;
use std::io::{self, Read};
use std::mem::MaybeUninit;

use parking_lot::Mutex;

pub use self::available::available;

/// The system is asked before a buffer of at least this size is taken. Asking means reading several files,
/// which would cost more than filling a much smaller buffer.
const LARGE: usize = 4 << 20;

/// A large buffer must leave this much, for the many small allocations that abort the process if they fail.
const HEADROOM: usize = 8 << 20;

/// A buffer of this size is one of those small allocations.
const SMALL: usize = 256 << 10;

/// A buffer doubles up to this size. Beyond it, it grows by a quarter, so that little of it goes unused.
const DOUBLING_LIMIT: usize = 16 << 20;

/// A stream is read into a buffer that grows by at least this much.
const MIN_READ: usize = 256 << 10;

/// Memory counts as scarce if fewer buffers than this, of the size that is asked for, would fit.
const SCARCE_BELOW: usize = 32;

/// No system that assetfs runs on has smaller pages.
const PAGE_SIZE: usize = 4096;

/// Held from asking the system until the buffer is taken, so that two threads do not count on the same room.
static TAKING_LARGE_BUFFER: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("there is not enough memory for {size} bytes")]
pub struct OutOfMemory {
    pub size: usize,
}

impl From<OutOfMemory> for io::Error {
    fn from(error: OutOfMemory) -> Self {
        Self::new(io::ErrorKind::OutOfMemory, error)
    }
}

/// An error that may be for lack of memory. That says nothing about the input, so it is never remembered.
pub trait MayLackMemory {
    fn is_out_of_memory(&self) -> bool;
}

/// Fails if `size` more bytes cannot be had now. It is for memory that a library takes, and for giving up
/// before long work.
pub fn check(size: usize) -> Result<(), OutOfMemory> {
    if size < LARGE || size.saturating_add(HEADROOM) <= available() {
        Ok(())
    } else {
        Err(OutOfMemory { size })
    }
}

/// Makes room for exactly `more` further elements.
pub fn reserve_exact<T>(buffer: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    let size = buffer.len().saturating_add(more).saturating_mul(size_of::<T>());
    let refusal = OutOfMemory { size };
    let growth = size.saturating_sub(buffer.capacity() * size_of::<T>());
    if size < LARGE || growth == 0 {
        return buffer.try_reserve_exact(more).or(Err(refusal));
    }

    // Linux grants more memory than it has, and kills the process when it is used. So it is not enough that
    // the allocation succeeds.
    let _turn = TAKING_LARGE_BUFFER.lock();
    let room = available().saturating_sub(HEADROOM);
    if growth > room {
        return Err(refusal);
    }
    buffer.try_reserve_exact(more).or(Err(refusal))?;
    if room / SCARCE_BELOW < growth {
        // A page counts as used only once it is written to, and the next thread must see these as used.
        for page in buffer.spare_capacity_mut().chunks_mut((PAGE_SIZE / size_of::<T>()).max(1)) {
            page[0] = MaybeUninit::zeroed();
        }
    }
    Ok(())
}

/// Makes room for at least `more` further elements, in steps that keep appending cheap. The buffer does not
/// grow past `most` elements, unless `more` demands it.
pub fn reserve<T>(buffer: &mut Vec<T>, more: usize, most: usize) -> Result<(), OutOfMemory> {
    let len = buffer.len();
    if more <= buffer.capacity() - len {
        return Ok(());
    }
    let step = len.min(DOUBLING_LIMIT / size_of::<T>()).max(len / 4);
    reserve_exact(buffer, step.min(most.saturating_sub(len)).max(more))
}

pub fn with_capacity(capacity: usize) -> Result<Vec<u8>, OutOfMemory> {
    let mut buffer = Vec::new();
    reserve_exact(&mut buffer, capacity)?;
    Ok(buffer)
}

pub fn zeroed(len: usize) -> Result<Vec<u8>, OutOfMemory> {
    if len <= SMALL {
        return Ok(vec![0; len]);
    }
    let mut buffer = with_capacity(len)?;
    // Unlike `resize`, this is fast in an unoptimised build too.
    io::repeat(0).take(len as u64).read_to_end(&mut buffer).or(Err(OutOfMemory { size: len }))?;
    Ok(buffer)
}

/// The bytes as a vector. They are copied only if they are borrowed.
pub fn owned<'a>(bytes: impl Into<Cow<'a, [u8]>>) -> Result<Vec<u8>, OutOfMemory> {
    match bytes.into() {
        Cow::Owned(bytes) => Ok(bytes),
        Cow::Borrowed(bytes) => {
            let mut copy = with_capacity(bytes.len())?;
            copy.extend_from_slice(bytes);
            Ok(copy)
        }
    }
}

/// Appends to `buffer` until it has `len` bytes or the stream ends. The buffer grows as the stream yields
/// bytes, so that a false `len` costs little.
pub fn read_up_to(mut stream: impl Read, len: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
    while buffer.len() < len {
        let missing = len - buffer.len();
        if buffer.len() == buffer.capacity() {
            reserve(buffer, missing.min(MIN_READ), len)?;
        }
        let room = missing.min(buffer.capacity() - buffer.len());
        if stream.by_ref().take(room as u64).read_to_end(buffer)? < room {
            break;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_the_machine_has_is_refused() {
        let size = usize::MAX / 4;
        assert_eq!(zeroed(size), Err(OutOfMemory { size }));
    }

    #[test]
    fn a_stream_fills_no_more_than_it_yields_or_is_asked_for() {
        for (yields, asked, capacity) in [(10, 1 << 30, MIN_READ), (1 << 20, 700_000, 700_000)] {
            let mut buffer = Vec::new();
            read_up_to(io::repeat(7).take(yields as u64), asked, &mut buffer).unwrap();
            assert_eq!((buffer.len(), buffer.capacity()), (asked.min(yields), capacity));
        }
    }
}
