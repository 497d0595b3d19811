//! The temporary file through which an output appears whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::mem;
use std::path::{Path, PathBuf};

use parking_lot::{Mutex, RwLock};
use tempfile::NamedTempFile;

use crate::base::platform;

/// The temporary files that exist.
static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

/// Threads share this while they make or give up a temporary file. [`remove_all`] takes it for good, so that
/// no file is made behind it, and no thread reports the loss of its file as an error.
static GOING_ON: RwLock<()> = RwLock::new(());

/// Has the temporary files removed if a signal ends the program. Call this before any thread is started.
pub fn remove_on_signal() -> io::Result<()> {
    platform::on_ending_signal(remove_all)
}

fn remove_all() {
    mem::forget(GOING_ON.write());
    for path in PATHS.lock().iter() {
        // The file is gone if it has just got its final name.
        let _ = fs::remove_file(path);
    }
}

/// Writes a small file, for a command that has one thread and so needs no [`remove_on_signal`].
pub fn write_small(target: &Path, replaces: Option<Metadata>, bytes: &[u8]) -> io::Result<Placed> {
    platform::without_interruption(|| {
        let temporary = TempFile::new(target, replaces)?;
        temporary.as_file().write_all(bytes)?;
        temporary.put_in_place()
    })
}

/// A file whose name starts with a dot, in the folder of its target. Dropping it deletes it.
pub struct TempFile<'a> {
    file: NamedTempFile,
    /// This field is dropped after `file`, so that a file is listed for as long as it exists.
    _listing: Listing,
    target: &'a Path,
    replaces: Option<Metadata>,
}

/// A file that has got its final name.
pub struct Placed {
    /// Whether the file that it replaced had an owner or a mode that could not be kept.
    pub lost_owner_or_mode: bool,
}

impl<'a> TempFile<'a> {
    /// `replaces` is the metadata of what lies at `target`, if that may be replaced.
    pub fn new(target: &'a Path, replaces: Option<Metadata>) -> io::Result<Self> {
        // A file that will take another's mode is private until then. Any other gets the mode of every new
        // file, which `tempfile` would not give it.
        let is_private = replaces.as_ref().is_some_and(Metadata::is_file);
        let create =
            |path: &Path| if is_private { platform::create_private(path) } else { File::create_new(path) };
        let _going_on = GOING_ON.read();
        let file = tempfile::Builder::new().prefix(".assetfs-").make_in(target.with_file_name(""), create)?;
        Ok(Self { _listing: Listing::new(file.path()), file, target, replaces })
    }

    pub fn as_file(&self) -> &File {
        self.file.as_file()
    }

    /// Its temporary name.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// Renames it to its target. That fails with `AlreadyExists` if a file is there that it is not to
    /// replace.
    pub fn put_in_place(self) -> io::Result<Placed> {
        let Some(old) = &self.replaces else {
            self.file.persist_noclobber(self.target)?;
            return Ok(Placed { lost_owner_or_mode: false });
        };
        let lost_owner_or_mode = old.is_file() && !platform::copy_owner_and_mode(old, self.file.as_file())?;
        self.file.persist(self.target)?;
        Ok(Placed { lost_owner_or_mode })
    }
}

/// Keeps a path in [`PATHS`].
struct Listing(PathBuf);

impl Listing {
    fn new(path: &Path) -> Self {
        PATHS.lock().insert(path.into());
        Self(path.into())
    }
}

impl Drop for Listing {
    fn drop(&mut self) {
        let _going_on = GOING_ON.read();
        PATHS.lock().remove(&self.0);
    }
}
