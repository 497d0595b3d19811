//! Keeps `status.json` fresh and whole, although the kernel caches sizes and pages.
//!
//! Each lookup gets a new inode, which holds the file as it was at that moment and never changes. A reader
//! therefore sees one size and one content, by `read`, `mmap` or `sendfile`, whatever other readers do.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

use foldhash::HashMap;
use fuser::INodeNo;
use parking_lot::Mutex;

/// The inode of the first snapshot. The tree's own inodes lie below it.
const FIRST_INODE: u64 = 1 << 45;

pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub taken: SystemTime,
    /// The inode that listings give for the file.
    pub listed_inode: u64,
}

#[derive(Default)]
pub struct Snapshots {
    count: AtomicU64,
    held: Mutex<HashMap<INodeNo, Arc<Snapshot>>>,
}

impl Snapshots {
    /// Holds `snapshot` until the kernel forgets its inode.
    pub fn keep(&self, snapshot: Snapshot) -> INodeNo {
        let inode = INodeNo(FIRST_INODE + self.count.fetch_add(1, Relaxed));
        self.held.lock().insert(inode, snapshot.into());
        inode
    }

    pub fn get(&self, inode: INodeNo) -> Option<Arc<Snapshot>> {
        if inode.0 >= FIRST_INODE { self.held.lock().get(&inode).cloned() } else { None }
    }

    /// An inode is given out once, so the first `forget` is the last.
    pub fn forget(&self, inode: INodeNo) {
        if inode.0 >= FIRST_INODE {
            self.held.lock().remove(&inode);
        }
    }
}
