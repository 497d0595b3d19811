//! Walks a folder that a user gives.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// A file or folder that the walk could not look at.
pub struct WalkError {
    pub path: PathBuf,
    /// It does not repeat the path.
    pub cause: io::Error,
}

/// Editors and version control keep their own files under names that start with a dot.
pub fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Each file below `folder` in path order, through symlinks. [Hidden](is_hidden) names are left out.
pub fn files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, WalkError>> {
    files_outside(folder, |_| false)
}

/// Like [`files`], but without the subfolders for which `is_left_out` holds.
pub fn files_outside(
    folder: &Path,
    is_left_out: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = Result<PathBuf, WalkError>> {
    let is_wanted = move |entry: &DirEntry| {
        entry.depth() == 0
            || !(is_hidden(entry.file_name()) || entry.file_type().is_dir() && is_left_out(entry.path()))
    };
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(is_wanted).filter_map(move |entry| match entry {
        Ok(entry) if entry.file_type().is_file() => Some(Ok(entry.into_path())),
        Ok(_) => None,
        Err(error) => {
            let path = error.path().unwrap_or(folder).to_owned();
            // A symlink loop is the only error of `walkdir` that is not an I/O error.
            let cause = error.into_io_error().unwrap_or_else(|| io::Error::other("it is a symlink loop"));
            Some(Err(WalkError { path, cause }))
        }
    })
}
