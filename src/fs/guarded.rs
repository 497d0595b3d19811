//! How the daemon reads its sources. It must outlive a file that is overwritten or truncated, where a map
//! would give it a mix of old and new bytes, or SIGBUS.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::base::input::{self, Input, ReadError};

/// What a write changes. Not ctime, which also changes when the file is renamed or replaced, and its bytes stay.
#[derive(PartialEq, Eq)]
struct Stamp {
    size: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: (metadata.mtime(), metadata.mtime_nsec()) }
    }
}

struct Guarded {
    file: File,
    stamp: Stamp,
    /// Once set it stays, also if the old size and time come back.
    changed: AtomicBool,
}

/// The daemon's [`Opener`](input::Opener). What is no regular file, such as a pipe, is read whole.
pub fn open(path: &Path) -> io::Result<Box<dyn Input>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return input::read_whole(file);
    }
    Ok(Box::new(Guarded { file, stamp: Stamp::of(&metadata), changed: AtomicBool::new(false) }))
}

impl Input for Guarded {
    fn size(&self) -> u64 {
        self.stamp.size
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        let mut bytes = vec![0; len];
        let read = self.file.read_exact_at(&mut bytes, offset);
        // A write sets the time before it changes a byte, so a look after the read misses none.
        if self.changed.load(Relaxed) || Stamp::of(&self.file.metadata()?) != self.stamp {
            self.changed.store(true, Relaxed);
            return Err(ReadError::Changed);
        }
        read?;
        Ok(bytes.into())
    }
}
