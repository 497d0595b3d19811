//! Remembers the size of each file that had to be made to learn its size.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::assets::Asset;
use crate::view::ViewId;

// What is kept for a file is one of these two, or else the size plus one. Four bytes will do, because no file
// that is held in memory reaches 4 GiB.
const UNKNOWN: u32 = 0;
const UNREADABLE: u32 = u32::MAX;

/// Why a file could not be made.
pub enum NoSize {
    /// It never can be. That is remembered.
    Unreadable,
    /// A later try may succeed.
    OutOfMemory,
}

/// It keeps one number for each asset and view.
pub struct KnownSizes(Vec<[KnownSize; ViewId::COUNT]>);

impl KnownSizes {
    pub fn new(assets: usize) -> Self {
        Self((0..assets).map(|_| std::array::from_fn(|_| KnownSize::unknown())).collect())
    }

    pub fn of(&self, asset: Asset<'_>, view: ViewId) -> &KnownSize {
        &self.0[asset.index()][view.position()]
    }

    /// Gives the asset with the index `to` the sizes that the asset `from` has in `other`.
    pub fn copy(&self, to: u32, other: &Self, from: u32) {
        self.0[to as usize].iter().zip(&other.0[from as usize]).for_each(|(size, other)| size.copy(other));
    }
}

/// The size of one file.
pub struct KnownSize(AtomicU32);

impl KnownSize {
    pub fn unknown() -> Self {
        Self(AtomicU32::new(UNKNOWN))
    }

    pub fn is_known(&self) -> bool {
        self.0.load(Relaxed) != UNKNOWN
    }

    pub fn copy(&self, other: &Self) {
        self.0.store(other.0.load(Relaxed), Relaxed);
    }

    /// The remembered size, which `find` gives if there is none yet.
    pub fn get_or_find(&self, find: impl FnOnce() -> Result<u64, NoSize>) -> Result<u64, NoSize> {
        let known = &self.0;
        if known.load(Relaxed) == UNKNOWN {
            let found = match find() {
                Ok(size) => u32::try_from(size + 1).expect("a cached file is smaller than 4 GiB"),
                Err(NoSize::Unreadable) => UNREADABLE,
                Err(NoSize::OutOfMemory) => return Err(NoSize::OutOfMemory),
            };
            // If two threads get here, the first answer stands. The kernel may have that size already, and
            // would cut a file of another size down to it.
            let _ = known.compare_exchange(UNKNOWN, found, Relaxed, Relaxed);
        }
        match known.load(Relaxed) {
            UNREADABLE => Err(NoSize::Unreadable),
            size_plus_one => Ok(u64::from(size_plus_one) - 1),
        }
    }
}
