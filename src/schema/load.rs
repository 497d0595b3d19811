//! Finds the files of a catalog, and lays a user's definitions over the built-in ones.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::error::CatalogText;
use super::file::{EnumTable, File, StructTable};
use super::{Catalog, CatalogError, Location, resolve, unused, validate};
use crate::base::{text, walk};

const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));

pub enum Table {
    Struct(StructTable),
    Enum(EnumTable),
}

/// A struct or enum as its file gives it.
pub struct Definition {
    pub table: Table,
    pub source: Arc<CatalogText>,
    pub location: Location,
}

/// Structs and enums share one space of names.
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

    /// The built-in catalog under one more file.
    #[cfg(test)]
    pub fn with_text(text: &str) -> Result<Self, CatalogError> {
        Self::with_files(vec![CatalogText { path: "mine.toml".into(), text: text.into() }])
    }

    /// The built-in format of the name table, and no other.
    pub(super) fn of_name_table() -> Result<Self, CatalogError> {
        Self::of(define(built_in(|path| path.ends_with("/name_catalog.toml")))?)
    }

    fn with_files(files: Vec<CatalogText>) -> Result<Self, CatalogError> {
        let mut definitions = define(built_in(|_| true))?;
        let own = define(files)?;
        let added = own.keys().filter(|&name| !definitions.contains_key(name)).cloned().collect();
        definitions.extend(own);
        let catalog = Self::of(definitions)?;
        Ok(Self { unused_warnings: unused::warnings(&catalog, &added), ..catalog })
    }

    fn of(definitions: Definitions) -> Result<Self, CatalogError> {
        let catalog = resolve::catalog(definitions)?;
        validate::catalog(&catalog)?;
        Ok(catalog)
    }
}

fn built_in(wanted: fn(&str) -> bool) -> impl Iterator<Item = CatalogText> {
    let files = BUILT_IN.iter().filter(move |(path, _)| wanted(path));
    files.map(|&(path, text)| CatalogText { path: path.into(), text: text.into() })
}

fn read_dir(dir: &Path, warnings: &mut Vec<String>) -> Result<Vec<CatalogText>, CatalogError> {
    let mut mistakes = CatalogError::default();
    let mut sources = Vec::new();
    for file in walk::files(dir) {
        let Ok(path) = file.map_err(|obstacle| mistakes.add(obstacle.path.display(), obstacle.cause)) else {
            continue;
        };
        if path == dir || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            match fs::read(&path) {
                Ok(bytes) => {
                    let decoded = text::decode_file(&bytes);
                    warnings
                        .extend(decoded.warning().map(|warning| format!("{}: {warning}", path.display())));
                    let text = text::unix_lines(&decoded.text);
                    sources.push(CatalogText { path: path.display().to_string(), text });
                }
                Err(error) => mistakes.add(path.display(), error),
            }
        }
    }
    mistakes.stop_if_any()?;
    if sources.is_empty() {
        mistakes.add(dir.display(), "there is no .toml file in this catalog folder");
    }
    mistakes.stop_if_any().map(|()| sources)
}

fn define(sources: impl IntoIterator<Item = CatalogText>) -> Result<Definitions, CatalogError> {
    let mut mistakes = CatalogError::default();
    let mut definitions = Definitions::new();
    for source in sources.into_iter().map(Arc::new) {
        let Some(file) = File::parse(&source, &mut mistakes) else { continue };
        let structs = file.structs.into_iter().map(|(name, table)| (name, Table::Struct(table)));
        let enums = file.enums.into_iter().map(|(name, table)| (name, Table::Enum(table)));
        for (name, table) in structs.chain(enums) {
            let location = Location::new(&source, name.span().start);
            let name = name.into_inner();
            if let Some(first) = definitions.get(&name) {
                mistakes.add(&location, format_args!("{name} is also defined at {}", first.location));
            }
            definitions.insert(name, Definition { table, source: source.clone(), location });
        }
    }
    mistakes.stop_if_any().map(|()| definitions)
}
