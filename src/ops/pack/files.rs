//! Finds the files of a folder, and what their paths say about them.

use std::fs;
use std::path::{Path, PathBuf};

use super::Notes;
use crate::base::{text, walk};
use crate::error::Error;
use crate::render::read::Syntax;
use crate::source::LooseName;

pub struct InputFile {
    pub path: PathBuf,
    /// It is `None` if the file is not named `Name.Type`, apart from the suffix of a view.
    pub name: Option<LooseName>,
    /// It is `None` if the file holds the bytes of an entry, and not a rendering.
    pub syntax: Option<Syntax>,
}

/// Each file below `folder`, in path order. Dot files and JSON Schemas are left out, because they are there
/// for the user's editor.
pub fn find(folder: &Path, notes: &mut Notes) -> Result<Vec<InputFile>, Error> {
    // The names of the folders above this one say whether it is part of an extracted tree.
    let real_folder = fs::canonicalize(folder).map_err(|error| Error::io(error, folder))?;
    if !real_folder.is_dir() {
        return Err(Error::bad_source(folder, "not a folder; give the folder that holds it"));
    }
    let mut files = Vec::new();
    for file in walk::files(folder) {
        match file {
            Ok(path) if text::strip_suffix(&path.to_string_lossy(), ".schema.json").is_some() => {}
            Ok(path) => {
                let real_path = real_folder.join(path.strip_prefix(folder).unwrap_or(&path));
                let (name, syntax) = LooseName::of_file_to_pack(&real_path);
                files.push(InputFile { path, name, syntax });
            }
            Err(error) => notes.mistake(&error.path, error.cause),
        }
    }
    files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(files)
}
