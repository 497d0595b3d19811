//! Puts one file in its place: whole or not at all, and never through a symlink.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use tempfile::NamedTempFile;

use super::Existing;
use crate::ops::temp_file;

pub enum Placed {
    /// With this many bytes.
    Written(u64),
    Same,
    Kept,
}

/// Makes a folder, unless it is there. A symlink would lead outside the output, so it will not do.
pub fn make_folder(path: &Path) -> io::Result<()> {
    // A trailing slash would have the symlink followed.
    let path = path.components().as_path();
    match fs::create_dir(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => match fs::symlink_metadata(path)? {
            found if found.is_dir() => Ok(()),
            found if found.is_symlink() => {
                Err(io::Error::other("it is a symlink, which could lead outside the output"))
            }
            _ => Err(io::Error::other("a file is in the way of this folder")),
        },
        outcome => outcome,
    }
}

/// A file that is being written under a temporary name, which goes away if it is dropped.
pub struct Target<'a> {
    path: &'a Path,
    existing: Existing,
    modified: i64,
    temporary: Option<NamedTempFile>,
    len: u64,
}

impl<'a> Target<'a> {
    pub fn new(path: &'a Path, existing: Existing, modified: i64) -> Self {
        Self { path, existing, modified, temporary: None, len: 0 }
    }

    /// The temporary file, which is made only when there is something to put in it.
    fn temporary(&mut self) -> io::Result<NamedTempFile> {
        self.temporary.take().map_or_else(|| temp_file::beside(self.path), Ok)
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let temporary = self.temporary()?;
        self.len += bytes.len() as u64;
        self.temporary.insert(temporary).as_file_mut().write_all(bytes)
    }

    pub fn finish(mut self) -> io::Result<Placed> {
        let temporary = self.temporary()?;
        temporary
            .as_file()
            .set_modified(UNIX_EPOCH + Duration::from_secs(self.modified.max(0).cast_unsigned()))?;
        let temporary = match temporary.persist_noclobber(self.path) {
            Ok(_) => return Ok(Placed::Written(self.len)),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => refusal.file,
            Err(refusal) => return Err(refusal.error),
        };
        let there = fs::symlink_metadata(self.path)?;
        if there.is_file() && there.len() == self.len && same_bytes(temporary.path(), self.path)? {
            Ok(Placed::Same)
        } else if self.existing == Existing::Replace {
            temporary.persist(self.path)?;
            Ok(Placed::Written(self.len))
        } else {
            Ok(Placed::Kept)
        }
    }
}

fn same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(1 << 16, file));
    let (mut a, mut b) = (open(a)?, open(b)?);
    loop {
        let (ours, theirs) = (a.fill_buf()?, b.fill_buf()?);
        let len = ours.len().min(theirs.len());
        if len == 0 || ours[..len] != theirs[..len] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        a.consume(len);
        b.consume(len);
    }
}
