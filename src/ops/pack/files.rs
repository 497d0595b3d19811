//! Finds the files of a folder, and what their paths say about them.

use std::fs;
use std::path::{Path, PathBuf};

use super::Notes;
use crate::assets::{Error, ErrorKind, LooseName};
use crate::base::{text, walk};
use crate::render::read::Syntax;

pub struct File {
    pub path: PathBuf,
    /// `None` for the bytes of an entry.
    pub syntax: Option<Syntax>,
}

/// Each file below `folder` in path order, with its name if that has the form `Name.Type`. Hidden files and
/// JSON Schemas belong to the editor.
pub fn find(folder: &Path, notes: &mut Notes) -> Result<Vec<(File, Option<LooseName>)>, Error> {
    // The names of the folders above say whether this is part of an extracted tree.
    let real = fs::canonicalize(folder).map_err(|error| Error::io(error, folder))?;
    if !real.is_dir() {
        return Err(
            Error::new(ErrorKind::Source, "not a folder; give the folder that holds it").in_file(folder)
        );
    }
    let mut files = Vec::new();
    for file in walk::files(folder) {
        match file {
            Ok(path) if text::strip_suffix(&path.to_string_lossy(), ".schema.json").is_none() => {
                let mut named = real.join(path.strip_prefix(folder).unwrap_or(&path));
                let syntax = [("json", Syntax::Json), ("xml", Syntax::Xml)].into_iter().find_map(
                    |(suffix, syntax)| named.extension()?.eq_ignore_ascii_case(suffix).then_some(syntax),
                );
                // In an extracted tree, `xml/group/Name.xml` holds the bytes of an entry of type `xml`.
                let as_bytes =
                    LooseName::of(&named).filter(|name| name.group.is_some() && !name.stem.contains('.'));
                let syntax = syntax.filter(|_| as_bytes.is_none());
                if syntax.is_some() {
                    named.set_extension("");
                }
                files.push((File { path, syntax }, LooseName::of(&named)));
            }
            Ok(_) => {}
            Err(obstacle) => notes.mistake(&obstacle.path, obstacle.cause),
        }
    }
    files.sort_unstable_by(|(a, _), (b, _)| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(files)
}
