//! The name lists that a user gives with `--registry`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::dbpf::names;
use crate::decode::TypeTable;
use crate::error::Error;
use crate::name::extension_of_hashed_name;

/// What SporeModder-FX calls its lists of groups and instances, of types, and of properties.
const LIST_FILES: [&str; 3] = ["reg_file.txt", "reg_type.txt", "reg_property.txt"];

#[derive(Default)]
pub struct UserLists {
    /// The text of each list of groups and instances. They stay text, because they name far more ids than any
    /// package has.
    texts: Vec<String>,
    /// They tell of encodings that had to be guessed, and of lines that cannot be read.
    pub warnings: Vec<String>,
}

/// How the user has given a list.
#[derive(PartialEq)]
enum Origin {
    Named,
    Folder,
}

impl UserLists {
    /// Reads the files and folders at `paths`. What they say about types and properties goes into `types`.
    pub fn read(paths: &[PathBuf], types: &mut TypeTable) -> Result<Self, Error> {
        let mut lists = Self::default();
        for path in paths {
            if path.is_dir() {
                for file in lists_in_folder(path)? {
                    lists.read_file(&file, Origin::Folder, types)?;
                }
            } else {
                lists.read_file(path, Origin::Named, types)?;
            }
        }
        Ok(lists)
    }

    fn read_file(&mut self, path: &Path, origin: Origin, types: &mut TypeTable) -> Result<(), Error> {
        let bytes = fs::read(path).map_err(|error| Error::io(error, path))?;
        let list = text::decode_file(&bytes);
        if let Some(line) = names::line_in_other_format(&list.text) {
            let why = format!(
                "no id in this name list can be read: write a name, a tab and the id, not `{line:.80}`"
            );
            return Err(Error::bad_source(path, why));
        }
        if let Some(warning) = list.warning() {
            self.warnings.push(format!("{}: {warning}", path.display()));
        }
        let about_lines = names::warnings(&list.text);
        self.warnings.extend(about_lines.iter().map(|warning| format!("{}: {warning}", path.display())));
        // Nothing in a list says what its ids are, so the name of its file must.
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let names_properties = file_name.contains("propert");
        if names_properties {
            types.property_names.add_list(&list.text);
        }
        if file_name.contains("type") {
            // SporeModder-FX lists Darkspore's types as `Noun.bin`, because that is what their ids are the
            // hash of.
            names::read(&list.text, |id, name| types.add_listed(id, extension_of_hashed_name(name)));
        } else if !names_properties || origin == Origin::Named {
            // Users have paths that a list has given, whatever its own name is.
            self.texts.push(list.text.into_owned());
        }
        Ok(())
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }
}

fn lists_in_folder(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut lists = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Error::io(error, folder))? {
        let entry = entry.map_err(|error| Error::io(error, folder))?;
        if LIST_FILES.iter().any(|name| entry.file_name().eq_ignore_ascii_case(name)) {
            lists.push(entry.path());
        }
    }
    if lists.is_empty() {
        return Err(Error::bad_source(
            folder,
            "this folder holds neither reg_file.txt nor reg_type.txt nor reg_property.txt",
        ));
    }
    Ok(lists)
}
