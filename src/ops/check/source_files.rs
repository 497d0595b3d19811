//! Says which files a report is about.

use std::collections::BTreeMap;
use std::fs;

use rayon::prelude::*;
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::assets::Assets;
use crate::base::input::{Input, ReadError};
use crate::error::Error;

const PART_SIZE: usize = 128 << 10;

#[derive(Serialize)]
pub struct CheckedFile {
    path: String,
    /// Such as `DBPF 3.0`.
    container: String,
    /// A pipe has none, because it is no file that someone else could compare with.
    sha256: Option<String>,
}

/// Every archive, and every loose asset that was checked, in the order of the stack. A file in a folder that
/// a later one overrides is not among them.
pub fn source_files(assets: &Assets) -> Result<Vec<CheckedFile>, Error> {
    // A source of loose assets has the path of their folder, so the second loop finds their files.
    let mut slots = BTreeMap::new();
    for (index, source) in assets.sources().iter().enumerate().filter(|(_, source)| !source.path.is_dir()) {
        slots.insert((index, source.file_of(0)), 0);
    }
    for asset in assets.iter() {
        slots.insert((asset.location().source as usize, asset.file()), asset.slot());
    }
    let files = slots.into_par_iter().map(|((index, path), slot)| {
        let source = &assets.sources()[index];
        let is_pipe = fs::metadata(path).is_ok_and(|metadata| !metadata.is_file());
        // The path may lead to another file by now, so the hash is taken of what the check has read.
        let input = source.container.own_input(slot).or(source.archive.as_deref()).filter(|_| !is_pipe);
        let sha256 = input.map(sha256).transpose();
        Ok(CheckedFile {
            path: path.display().to_string(),
            container: source.container.description(),
            sha256: sha256.map_err(|error| Error::from_read_error(error).in_file(path))?,
        })
    });
    files.collect()
}

fn sha256(input: &dyn Input) -> Result<String, ReadError> {
    let mut hasher = Sha256::new();
    for offset in (0..input.size()).step_by(PART_SIZE) {
        hasher.update(input.read_up_to(offset, PART_SIZE as u64)?);
    }
    Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
}
