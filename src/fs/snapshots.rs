//! Keeps `status.json` fresh and whole, although the kernel caches sizes and pages.
//!
//! Each lookup gets a new node, which holds the file as it was at that moment and never changes. A reader
//! therefore sees one size and one content, by `read`, `mmap` or `sendfile`, whatever other readers do.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use fuser::INodeNo;
use parking_lot::Mutex;

/// The tree's own inodes lie below this.
const FIRST: u64 = 1 << 40;

#[derive(Default)]
pub struct Snapshots {
    taken: AtomicU64,
    held: Mutex<HashMap<INodeNo, Arc<[u8]>>>,
}

impl Snapshots {
    /// Holds `bytes` until the kernel forgets their node.
    pub fn keep(&self, bytes: Vec<u8>) -> INodeNo {
        let node = INodeNo(FIRST + self.taken.fetch_add(1, Relaxed));
        self.held.lock().insert(node, bytes.into());
        node
    }

    pub fn get(&self, node: INodeNo) -> Option<Arc<[u8]>> {
        if node.0 >= FIRST { self.held.lock().get(&node).cloned() } else { None }
    }

    /// A node is given out once, so the first `forget` is the last.
    pub fn forget(&self, node: INodeNo) {
        if node.0 >= FIRST {
            self.held.lock().remove(&node);
        }
    }
}
