//! The two ways to open a file as an [`Input`]: mapped into memory, or read with a check for changes.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{SystemTime, UNIX_EPOCH};

use super::input::{Input, Memory, ReadError, buffer_len};
use super::limits;

/// [`open_mapped`] or [`open_checked`].
pub type Opener = fn(&Path) -> io::Result<Box<dyn Input>>;

/// Maps the file at `path`. What cannot be mapped, such as a pipe, is read whole.
pub fn open_mapped(path: &Path) -> io::Result<Box<dyn Input>> {
    let file = File::open(path)?;
    // SAFETY: the map is only read, through checked slices. Nothing can stop another process from truncating
    // the file meanwhile, which ends this one with SIGBUS. `Options::mmap` documents that risk, and a caller
    // who cannot take it uses `open_checked`.
    #[allow(unsafe_code)]
    match unsafe { memmap2::Mmap::map(&file) } {
        Ok(map) if !map.is_empty() => Ok(Box::new(Memory(map))),
        _ => read_whole(file),
    }
}

/// Opens the file at `path` so that every read fails once the file has changed. A map would then give a mix
/// of old and new bytes, or SIGBUS. What is not a regular file, such as a pipe, is read whole.
pub fn open_checked(path: &Path) -> io::Result<Box<dyn Input>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return read_whole(file);
    }
    Ok(Box::new(CheckedFile {
        file,
        version: FileVersion::of(&metadata),
        has_changed: AtomicBool::new(false),
    }))
}

fn read_whole(stream: impl Read) -> io::Result<Box<dyn Input>> {
    let mut bytes = Vec::new();
    let len = stream.take(limits::ENTRY_SIZE + 1).read_to_end(&mut bytes)?;
    buffer_len(len as u64)?;
    Ok(Box::new(Memory(bytes)))
}

/// When a file was last written, in Unix seconds.
pub fn modified(metadata: &Metadata) -> i64 {
    let since = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_secs().cast_signed())
}

/// What a write changes about a file. The ctime is left out, because it also changes when the file is renamed
/// or replaced, and then an open file keeps its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FileVersion {
    pub size: u64,
    modified: Option<SystemTime>,
}

impl FileVersion {
    pub fn of(metadata: &Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok() }
    }
}

struct CheckedFile {
    file: File,
    version: FileVersion,
    /// Once this is set it stays set, even if the old size and time come back.
    has_changed: AtomicBool,
}

impl Input for CheckedFile {
    fn size(&self) -> u64 {
        self.version.size
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        let mut bytes = vec![0; len];
        let outcome = ReaderAt { file: &self.file, offset }.read_exact(&mut bytes);
        // A write sets the file's time before it changes a byte, so a check after the read misses no write.
        if self.has_changed.load(Relaxed) || FileVersion::of(&self.file.metadata()?) != self.version {
            self.has_changed.store(true, Relaxed);
            return Err(ReadError::Changed);
        }
        outcome?;
        Ok(bytes.into())
    }
}

/// Reads from an offset of its own, so that threads can share one file without a lock.
struct ReaderAt<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for ReaderAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let len = std::os::unix::fs::FileExt::read_at(self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let len = std::os::windows::fs::FileExt::seek_read(self.file, buffer, self.offset)?;
        self.offset += len as u64;
        Ok(len)
    }
}
