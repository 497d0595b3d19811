//! Files and signals on Windows. `unix.rs` says what each item is for.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::FileExt;
use std::path::Path;

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

/// A process may have millions of handles.
pub fn may_keep_open(_file: &File) -> bool {
    true
}

pub fn is_out_of_descriptors(_error: &io::Error) -> bool {
    false
}

/// assetfs cannot mount here.
pub fn is_mount_point(_folder: &Path) -> bool {
    false
}

/// The standard library gives no counterpart of the ctime, so only the size and the modification time count.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ChangeStamp;

impl ChangeStamp {
    pub fn of(_metadata: &Metadata) -> Self {
        Self
    }

    pub fn shows_change(&self, _later: &Self, _path: &Path) -> bool {
        false
    }
}

/// Only a mount asks this.
pub fn is_open_for_writing(_path: &Path) -> bool {
    false
}

/// A new file gets the access rights of its folder.
pub fn create_private(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// Only the read-only attribute is copied.
pub fn copy_owner_and_mode(model: &Metadata, file: &File) -> io::Result<bool> {
    file.set_permissions(model.permissions())?;
    Ok(true)
}

/// Ctrl-C is not caught on Windows, so it can leave a temporary file behind.
pub fn on_ending_signal(_clean_up: fn()) -> io::Result<()> {
    Ok(())
}

pub fn without_interruption<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    work()
}
