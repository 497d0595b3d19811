//! Keeps `status.json` fresh and whole, although the kernel caches sizes and pages.
//!
//! Each lookup gets a new node, which holds the file as it was at that moment and never changes. A reader
//! therefore sees one size and one content, by `read`, `mmap` or `sendfile`, whatever other readers do.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use foldhash::HashMap;
use fuser::INodeNo;
use parking_lot::Mutex;

/// The tree's own inodes lie below this.
const FIRST: u64 = 1 << 40;

pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub taken: SystemTime,
}

#[derive(Default)]
pub struct Snapshots {
    count: AtomicU64,
    held: Mutex<HashMap<INodeNo, Arc<Snapshot>>>,
}

impl Snapshots {
    /// Holds `snapshot` until the kernel forgets its node.
    pub fn keep(&self, snapshot: Snapshot) -> INodeNo {
        let node = INodeNo(FIRST + self.count.fetch_add(1, Relaxed));
        self.held.lock().insert(node, snapshot.into());
        node
    }

    pub fn get(&self, node: INodeNo) -> Option<Arc<Snapshot>> {
        if node.0 >= FIRST { self.held.lock().get(&node).cloned() } else { None }
    }

    /// A node is given out once, so the first `forget` is the last.
    pub fn forget(&self, node: INodeNo) {
        if node.0 >= FIRST {
            self.held.lock().remove(&node);
        }
    }
}
