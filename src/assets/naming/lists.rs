//! The name lists that a user gives with `--registry`.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::assets::{Error, ErrorKind};
use crate::base::text;
use crate::dbpf::names;

#[derive(Default)]
pub struct NameLists {
    /// The bytes of each `reg_file.txt`. They name far more ids than any package has.
    pub(super) files: Vec<Vec<u8>>,
    types: HashMap<u32, String>,
    /// By lower-case name.
    type_ids: HashMap<String, u32>,
}

impl NameLists {
    pub fn read(paths: &[PathBuf]) -> Result<Self, Error> {
        let mut lists = Self::default();
        for path in paths {
            if path.is_dir() { lists.add_folder(path)? } else { lists.add_file(path)? }
        }
        lists.type_ids.retain(|name, id| lists.types[id].eq_ignore_ascii_case(name));
        Ok(lists)
    }

    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let io = |error| Error::io(error, folder);
        let mut found = false;
        for entry in fs::read_dir(folder).map_err(io)? {
            let entry = entry.map_err(io)?;
            if ["reg_file.txt", "reg_type.txt"]
                .iter()
                .any(|name| entry.file_name().eq_ignore_ascii_case(name))
            {
                self.add_file(&entry.path())?;
                found = true;
            }
        }
        let nothing = "this folder holds neither reg_file.txt nor reg_type.txt";
        if found { Ok(()) } else { Err(Error::new(ErrorKind::Source, nothing).in_file(folder)) }
    }

    /// A list names types if the name of its file says so.
    fn add_file(&mut self, path: &Path) -> Result<(), Error> {
        let bytes = fs::read(path).map_err(|error| Error::io(error, path))?;
        if let Some(line) = names::foreign_line(&bytes) {
            let why = format!(
                "no id in this name list can be read: write a name, a tab and the id, not `{line:.80}`"
            );
            return Err(Error::new(ErrorKind::Source, why).in_file(path));
        }
        if !path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("type")) {
            self.files.push(bytes);
            return Ok(());
        }
        names::read(&bytes, |id, name| {
            let name = text::strip_suffix(name, ".bin").unwrap_or(name);
            self.type_ids.insert(name.to_ascii_lowercase(), id);
            self.types.insert(id, name.into());
        });
        Ok(())
    }

    pub fn type_name(&self, id: u32) -> Option<&str> {
        self.types.get(&id).map(String::as_str)
    }

    pub fn type_id(&self, name: &str) -> Option<u32> {
        self.type_ids.get(&name.to_ascii_lowercase()).copied()
    }
}
