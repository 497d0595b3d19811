//! The temporary file through which an output appears whole or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// A file whose name starts with a dot, in the folder of `target`. Unlike the default of `tempfile`, it has
/// the mode of any new file.
pub fn beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".assetfs-")
        .make_in(target.with_file_name(""), |path| File::create_new(path))
}
