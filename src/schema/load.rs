//! Finds the files of a catalog, and lays a user's definitions over the built-in ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::error::CatalogText;
use super::file::{EnumTable, FileTables, StructTable};
use super::{Catalog, CatalogError, Location, resolve, unused, validate};
use crate::base::{text, walk};

/// The path and the text of each file under `catalog/`, as the build script lists them.
pub const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

/// The built-in files in this folder hold no formats, but the layouts of servers' folders.
pub const SERVER_FOLDER: &str = "catalog/servers/";

pub enum Table {
    Struct(StructTable),
    Enum(EnumTable),
}

/// A struct or enum as its file gives it.
pub struct Definition {
    pub table: Table,
    pub file: Arc<CatalogText>,
    pub location: Location,
}

/// The definitions by name. A struct and an enum cannot have the same name.
pub type Definitions = BTreeMap<String, Definition>;

impl Catalog {
    /// The built-in catalog, with the definitions under `dir` in place of those of the same name.
    pub fn load(dir: Option<&Path>) -> Result<Self, CatalogError> {
        let mut encoding_warnings = Vec::new();
        let files = match dir {
            Some(dir) => read_dir(dir, &mut encoding_warnings)?,
            None => Vec::new(),
        };
        Ok(Self { encoding_warnings, ..Self::with_files(files)? })
    }

    /// The built-in catalog, with `text` laid over it as a file of the user's.
    #[cfg(test)]
    pub fn with_text(text: &str) -> Result<Self, CatalogError> {
        Self::with_files(vec![CatalogText { path: "mine.toml".into(), text: text.into() }])
    }

    /// The built-in format of the name table, and no other.
    pub(super) fn of_name_table() -> Result<Self, CatalogError> {
        let files = built_in_files(|path| path.ends_with("/name_catalog.toml"));
        Self::from_definitions(parse_definitions(files)?)
    }

    fn with_files(files: Vec<CatalogText>) -> Result<Self, CatalogError> {
        let mut definitions = parse_definitions(built_in_files(|path| !path.starts_with(SERVER_FOLDER)))?;
        let from_user = parse_definitions(files)?;
        let added = from_user.keys().filter(|&name| !definitions.contains_key(name)).cloned().collect();
        definitions.extend(from_user);
        let catalog = Self::from_definitions(definitions)?;
        Ok(Self { unused_warnings: unused::warnings(&catalog, &added), ..catalog })
    }

    fn from_definitions(definitions: Definitions) -> Result<Self, CatalogError> {
        let catalog = resolve::catalog(definitions)?;
        validate::catalog(&catalog)?;
        Ok(catalog)
    }
}

fn built_in_files(wanted: fn(&str) -> bool) -> impl Iterator<Item = CatalogText> {
    let files = BUILT_IN.iter().filter(move |(path, _)| wanted(path));
    files.map(|&(path, text)| CatalogText { path: path.into(), text: text.into() })
}

/// Reads every `.toml` file under `dir`. If `dir` is itself a file, it is read whatever its name.
fn read_dir(dir: &Path, warnings: &mut Vec<String>) -> Result<Vec<CatalogText>, CatalogError> {
    let mut mistakes = CatalogError::default();
    let mut files = Vec::new();
    for found in walk::files(dir) {
        let path = match found {
            Ok(path) => path,
            Err(error) => {
                mistakes.add(error.path.display(), error.cause);
                continue;
            }
        };
        let is_toml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
        if !is_toml && path != dir {
            continue;
        }
        match fs::read(&path) {
            Ok(bytes) => {
                let decoded = text::decode_file(&bytes);
                if let Some(warning) = decoded.warning() {
                    warnings.push(format!("{}: {warning}", path.display()));
                }
                let text = text::unix_lines(&decoded.text);
                files.push(CatalogText { path: path.display().to_string(), text });
            }
            Err(error) => mistakes.add(path.display(), error),
        }
    }
    mistakes.stop_if_any()?;
    if files.is_empty() {
        mistakes.add(dir.display(), "there is no .toml file in this catalog folder");
    }
    mistakes.stop_if_any()?;
    Ok(files)
}

fn parse_definitions(files: impl IntoIterator<Item = CatalogText>) -> Result<Definitions, CatalogError> {
    let mut mistakes = CatalogError::default();
    let mut definitions = Definitions::new();
    for file in files.into_iter().map(Arc::new) {
        let Some(tables) = FileTables::parse(&file, &mut mistakes) else { continue };
        let structs = tables.structs.into_iter().map(|(name, table)| (name, Table::Struct(table)));
        let enums = tables.enums.into_iter().map(|(name, table)| (name, Table::Enum(table)));
        for (name, table) in structs.chain(enums) {
            let location = Location::new(&file, name.span().start);
            let name = name.into_inner();
            if let Some(first) = definitions.get(&name) {
                mistakes.add(&location, format_args!("{name} is also defined at {}", first.location));
            }
            definitions.insert(name, Definition { table, file: file.clone(), location });
        }
    }
    mistakes.stop_if_any()?;
    Ok(definitions)
}
