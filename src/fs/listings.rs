//! Keeps a listing of a live mount whole, although the kernel fetches it in parts and the folder may change
//! between them. Each open folder has its own copy, which is made when its reader starts or starts over.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::HashMap;
use fuser::FileHandle;
use parking_lot::Mutex;

use crate::tree::{Listed, Unreadable};

#[derive(Default)]
pub struct Listings {
    count: AtomicU64,
    open: Mutex<HashMap<FileHandle, Arc<Vec<Listed>>>>,
}

impl Listings {
    pub fn open(&self) -> FileHandle {
        FileHandle(self.count.fetch_add(1, Relaxed))
    }

    /// The listing to go on with at `offset`. A new one comes from `list`.
    pub fn get(
        &self,
        handle: FileHandle,
        offset: usize,
        list: impl FnOnce() -> Result<Vec<Listed>, Unreadable>,
    ) -> Result<Arc<Vec<Listed>>, Unreadable> {
        if let Some(listing) = self.open.lock().get(&handle).filter(|_| offset > 0) {
            return Ok(listing.clone());
        }
        let listing = Arc::new(list()?);
        self.open.lock().insert(handle, listing.clone());
        Ok(listing)
    }

    pub fn close(&self, handle: FileHandle) {
        self.open.lock().remove(&handle);
    }
}
