//! Walks a folder that a user gives.

use std::io;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// A file or folder that the walk could not look at.
pub struct Obstacle {
    pub path: PathBuf,
    /// It does not repeat the path.
    pub cause: io::Error,
}

/// Each file below `folder` in path order, through symlinks. Names that start with a dot are left out, because
/// editors and version control keep their own files under them.
pub fn files(folder: &Path) -> impl Iterator<Item = Result<PathBuf, Obstacle>> {
    let shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let obstacle = move |error: walkdir::Error| Obstacle {
        path: error.path().unwrap_or(folder).to_owned(),
        cause: error.into_io_error().unwrap_or_else(|| io::Error::other("it is a symlink loop")),
    };
    (WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown))
        .filter(|entry| entry.as_ref().map_or(true, |entry| entry.file_type().is_file()))
        .map(move |entry| entry.map(DirEntry::into_path).map_err(obstacle))
}
