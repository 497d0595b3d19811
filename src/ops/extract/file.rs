//! Puts one file in its place: whole or not at all, and never through a symlink.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use tempfile::NamedTempFile;

use super::IfDifferent;
use crate::ops::temp_file;

const COMPARE_BUFFER_SIZE: usize = 64 << 10;

/// What became of one file.
pub enum Outcome {
    Written {
        bytes: u64,
    },
    /// It was there already, with the same bytes.
    Unchanged,
    /// It was there already with other bytes, and was left as it is.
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

/// A file that is being written. Until it is finished it has a temporary name, and dropping it deletes it.
pub struct OutputFile<'a> {
    path: &'a Path,
    /// It is made at the first write, so that an asset which cannot be read costs no file.
    temporary: Option<NamedTempFile>,
    len: u64,
}

impl<'a> OutputFile<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, temporary: None, len: 0 }
    }

    fn take_temporary(&mut self) -> io::Result<NamedTempFile> {
        match self.temporary.take() {
            Some(temporary) => Ok(temporary),
            None => temp_file::beside(self.path),
        }
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        let temporary = self.take_temporary()?;
        self.len += bytes.len() as u64;
        self.temporary.insert(temporary).as_file_mut().write_all(bytes)
    }

    /// Gives the file its name, and the time `modified` in Unix seconds.
    pub fn finish(mut self, modified: i64, if_different: IfDifferent) -> io::Result<Outcome> {
        let temporary = self.take_temporary()?;
        temporary
            .as_file()
            .set_modified(UNIX_EPOCH + Duration::from_secs(modified.max(0).cast_unsigned()))?;
        let temporary = match temporary.persist_noclobber(self.path) {
            Ok(_) => return Ok(Outcome::Written { bytes: self.len }),
            Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => refusal.file,
            Err(refusal) => return Err(refusal.error),
        };
        let existing = fs::symlink_metadata(self.path)?;
        if existing.is_file() && existing.len() == self.len && same_bytes(temporary.path(), self.path)? {
            Ok(Outcome::Unchanged)
        } else if if_different == IfDifferent::Replace {
            temporary.persist(self.path)?;
            Ok(Outcome::Written { bytes: self.len })
        } else {
            Ok(Outcome::Kept)
        }
    }
}

fn same_bytes(a: &Path, b: &Path) -> io::Result<bool> {
    let open = |path| File::open(path).map(|file| BufReader::with_capacity(COMPARE_BUFFER_SIZE, file));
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
