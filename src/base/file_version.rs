//! Tells whether a file has changed, and whether a program is still writing it.

use std::fs::{self, Metadata};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::platform::{self, ChangeStamp};

/// FAT stores times in steps of this length, and no filesystem has longer ones. A second write within one
/// step may leave the file's time as it was.
const COARSEST_TIME_STEP: Duration = Duration::from_secs(2);

/// A program that keeps a file open, but has not written to it for this long, is taken to have finished.
const LONGEST_PAUSE_OF_WRITER: Duration = Duration::from_secs(5);

/// What to say of a file that is not [at rest](FileVersion::is_at_rest).
pub const STILL_WRITTEN: &str = "a program is still writing it";

/// What a write changes about a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileVersion {
    pub size: u64,
    modified: Option<SystemTime>,
    stamp: ChangeStamp,
}

impl FileVersion {
    pub fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok(), stamp: ChangeStamp::of(metadata) }
    }

    /// The version that the file at `path` has now, if it is there.
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::of)
    }

    /// Whether the file that had this version at `path` has the same bytes in the `later` one.
    pub fn lasts_until(&self, later: &Self, path: &Path) -> bool {
        (self.size, self.modified) == (later.size, later.modified)
            && !self.stamp.shows_change(&later.stamp, path)
    }

    /// Whether any write from now on will give the file another version. Ask this before reading the file.
    pub fn will_show_changes(&self) -> bool {
        !self.is_younger_than(COARSEST_TIME_STEP)
    }

    /// Whether the file at `path` still has this version, and no program is in the midst of writing it. If
    /// this holds after a read, that read has seen a whole save.
    pub fn is_at_rest(&self, path: &Path) -> bool {
        let has_writer = self.is_younger_than(LONGEST_PAUSE_OF_WRITER) && platform::is_open_for_writing(path);
        !has_writer && Self::at(path) == Some(*self)
    }

    fn is_younger_than(&self, age: Duration) -> bool {
        // The clock of a network drive may be ahead of ours.
        let distance = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        self.modified.is_none_or(|time| distance(time) < age)
    }
}
