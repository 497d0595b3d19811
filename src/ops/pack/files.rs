//! Finds the files of a folder, and what their paths say about them.

use std::path::{Path, PathBuf};

use super::Notes;
use crate::base::text;
use crate::base::walk::{self, ResolvedFolder};
use crate::error::Error;
use crate::render::read::Syntax;
use crate::source::LooseName;

pub struct InputFile {
    pub path: PathBuf,
    /// It is `None` if the file is not named `Name.Type`, apart from the suffix of a view.
    pub name: Option<LooseName>,
    /// It is `None` if the file holds the bytes of an entry, and not a rendering.
    pub syntax: Option<Syntax>,
    /// Whether its own folder is named like its type, as in `png/icon.png`.
    pub is_in_type_folder: bool,
}

/// Each file below `folder`, in path order. Dot files and JSON Schemas are left out, because they are there
/// for the user's editor.
pub fn find(folder: &Path, notes: &mut Notes) -> Result<Vec<InputFile>, Error> {
    let resolved = ResolvedFolder::new(folder).map_err(|error| Error::io(error, folder))?;
    if !folder.is_dir() {
        return Err(Error::bad_source(folder, "not a folder; give the folder that holds it"));
    }
    let mut files = Vec::new();
    for file in walk::files(folder) {
        match file {
            Ok(path) if text::strip_suffix(&path.to_string_lossy(), ".schema.json").is_some() => {}
            Ok(path) => {
                let real_path = resolved.real_path(&path);
                let (name, syntax) = LooseName::of_file_to_pack(&real_path);
                // Either path may show that folder: `.` hides it, and a symlink may lead out of it.
                let is_in_type_folder = name
                    .as_ref()
                    .is_some_and(|name| name.is_in_type_folder(&path) || name.is_in_type_folder(&real_path));
                files.push(InputFile { path, name, syntax, is_in_type_folder });
            }
            Err(error) => notes.mistake(&error.path, error.cause),
        }
    }
    files.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(files)
}
