//! The two ways to open a file as an [`Input`]: mapped into memory, or read with a check for changes.

use std::borrow::Cow;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::UNIX_EPOCH;

use parking_lot::Mutex;

use super::file_version::FileVersion;
use super::input::{Input, Memory, ReadError, buffer_len};
use super::{limits, memory, platform};

/// [`open_mapped`] or [`open_checked`].
pub type Opener = fn(&Path, &ChangeNotice) -> io::Result<Box<dyn Input>>;

/// Names the first file that a read has found to have changed. All files of one load share one.
#[derive(Clone, Default)]
pub struct ChangeNotice(Arc<Mutex<Option<PathBuf>>>);

impl ChangeNotice {
    pub fn changed_file(&self) -> Option<PathBuf> {
        self.0.lock().clone()
    }

    /// The next read of a changed file names it again.
    pub fn clear(&self) {
        *self.0.lock() = None;
    }
}

/// Maps the file at `path`. What cannot be mapped, such as a pipe, is read whole.
pub fn open_mapped(path: &Path, _notice: &ChangeNotice) -> io::Result<Box<dyn Input>> {
    let file = File::open(path)?;
    // SAFETY: the map is only read, through checked slices. Nothing can stop another process from truncating
    // the file meanwhile, which ends this one with SIGBUS. `Options::mmap` documents that risk, and a caller
    // who cannot take it uses `open_checked`.
    #[allow(unsafe_code)]
    match unsafe { memmap2::Mmap::map(&file) } {
        Ok(map) if !map.is_empty() => Ok(Box::new(Memory(map))),
        _ => Ok(Box::new(Memory(read_to_end(&file)?))),
    }
}

/// Opens the file at `path` so that every read fails once the file has changed. A map would then give a mix
/// of old and new bytes, or SIGBUS. What is not a regular file, such as a pipe, is read whole.
pub fn open_checked(path: &Path, notice: &ChangeNotice) -> io::Result<Box<dyn Input>> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Ok(Box::new(Memory(read_to_end(&file)?)));
    }
    let kept_open = platform::may_keep_open(&file).then_some(file);
    Ok(Box::new(CheckedFile { kept_open, ..CheckedFile::closed(path, &metadata, notice)? }))
}

/// All bytes of the file at `path`. It is an error if the file is written to meanwhile.
pub fn read_checked(path: &Path) -> Result<Vec<u8>, ReadError> {
    let input = open_checked(path, &ChangeNotice::default())?;
    Ok(input.read_all()?.into_owned())
}

fn read_to_end(file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let len = file.take(limits::ENTRY_SIZE + 1).read_to_end(&mut bytes)?;
    buffer_len(len as u64)?;
    Ok(bytes)
}

/// When a file was last written, in Unix seconds.
pub fn modified(metadata: &Metadata) -> i64 {
    let since = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_secs().cast_signed())
}

/// A regular file of which every read gives the bytes that it had at first, or else an error.
pub struct CheckedFile {
    /// A file that is kept open keeps its bytes even if it is replaced, moved or deleted. Any other is opened
    /// for each read, because a folder may hold more files than a process may keep open.
    kept_open: Option<File>,
    /// A daemon leaves its working directory, so it needs this path.
    absolute_path: PathBuf,
    given_path: PathBuf,
    version: FileVersion,
    /// Once this is set it stays set, even if the old size and time come back.
    has_changed: AtomicBool,
    notice: ChangeNotice,
}

impl CheckedFile {
    /// The file at `path`, which has this `metadata` now, without opening it.
    pub fn closed(path: &Path, metadata: &Metadata, notice: &ChangeNotice) -> io::Result<Self> {
        Ok(Self {
            kept_open: None,
            absolute_path: std::path::absolute(path)?,
            given_path: path.into(),
            version: FileVersion::of(metadata),
            has_changed: AtomicBool::new(false),
            notice: notice.clone(),
        })
    }

    fn fetch_from(&self, file: &File, offset: u64, len: usize) -> Result<Vec<u8>, ReadError> {
        let mut bytes = memory::zeroed(len)?;
        let outcome = ReaderAt { file, offset }.read_exact(&mut bytes);
        // A write sets the file's time before it changes a byte, so the check must come after the read.
        let now = FileVersion::of(&file.metadata()?);
        if self.has_changed.load(Relaxed) || !self.version.lasts_until(&now, &self.absolute_path) {
            return Err(self.record_change());
        }
        outcome?;
        Ok(bytes)
    }

    fn record_change(&self) -> ReadError {
        self.has_changed.store(true, Relaxed);
        self.notice.0.lock().get_or_insert_with(|| self.given_path.clone());
        ReadError::Changed
    }
}

impl Input for CheckedFile {
    fn size(&self) -> u64 {
        self.version.size
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        if let Some(file) = &self.kept_open {
            return Ok(self.fetch_from(file, offset, len)?.into());
        }
        match File::open(&self.absolute_path) {
            Ok(file) => Ok(self.fetch_from(&file, offset, len)?.into()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(self.record_change()),
            Err(error) => Err(error.into()),
        }
    }
}

/// Reads from an offset of its own, so that threads can share one file without a lock.
struct ReaderAt<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for ReaderAt<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = platform::read_at(self.file, buffer, self.offset)?;
        self.offset += len as u64;
        Ok(len)
    }
}
