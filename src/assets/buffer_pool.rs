//! A few large buffers that wait to be used again. Fresh memory costs a page fault for every 4 KiB, which takes
//! as long as rendering into it.

use parking_lot::Mutex;

/// Smaller buffers are left to the allocator.
pub const WORTHWHILE: usize = 128 << 10;

/// The most that waits here, in bytes.
const ROOM: usize = 5 << 20;

static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

pub fn take() -> Vec<u8> {
    SPARE.lock().pop().unwrap_or_else(|| Vec::with_capacity(WORTHWHILE))
}

pub fn give(buffer: Vec<u8>) {
    if buffer.capacity() >= WORTHWHILE {
        let mut buffer_pool = SPARE.lock();
        if buffer_pool.iter().chain([&buffer]).map(Vec::capacity).sum::<usize>() <= ROOM {
            buffer_pool.push(buffer);
        }
    }
}
