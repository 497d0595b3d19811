//! Says which files a report is about.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::assets::Assets;
use crate::error::Error;

const READ_BUFFER_SIZE: usize = 64 << 10;

#[derive(Serialize)]
pub struct CheckedFile {
    path: String,
    /// Such as `DBPF 3.0`.
    container: String,
    /// A pipe has none, because it cannot be read twice.
    sha256: Option<String>,
}

/// Every archive, and every loose asset that was checked, in the order of the stack. A file in a folder that
/// a later one overrides is not among them.
pub fn source_files(assets: &Assets) -> Result<Vec<CheckedFile>, Error> {
    // A source of loose assets has the path of their folder, so the second loop finds their files.
    let mut files = BTreeMap::new();
    for (index, source) in assets.sources().iter().enumerate().filter(|(_, source)| !source.path.is_dir()) {
        files.insert((index, source.path.as_path()), source);
    }
    for asset in assets.iter() {
        let index = asset.location().source as usize;
        files.insert((index, asset.file()), &assets.sources()[index]);
    }
    let files = files.into_par_iter().map(|((_, path), source)| {
        let sha256 = sha256(path).map_err(|error| Error::io(error, path))?;
        Ok(CheckedFile {
            path: path.display().to_string(),
            container: source.container.description(),
            sha256,
        })
    });
    files.collect()
}

fn sha256(path: &Path) -> io::Result<Option<String>> {
    if !fs::metadata(path)?.is_file() {
        return Ok(None);
    }
    let (mut file, mut hasher) =
        (BufReader::with_capacity(READ_BUFFER_SIZE, File::open(path)?), Sha256::new());
    while let part @ [_, ..] = file.fill_buf()? {
        hasher.update(part);
        let len = part.len();
        file.consume(len);
    }
    Ok(Some(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()))
}
