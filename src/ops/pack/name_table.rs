//! Gives each new asset a row in the name table. Without one, its name would be lost, and only its id would
//! remain.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::assign::AssetFile;
use super::{BasePackage, ChangedEntry};
use crate::assets::Asset;
use crate::assets::name_table::{self, Row};
use crate::base::text;
use crate::decode::TypeTable;
use crate::error::{Error, ErrorKind};
use crate::name::{AssetName, Key, hash};
use crate::parser;
use crate::render::Rendering;
use crate::render::read::{Omitted, Syntax, read};
use crate::schema::{Catalog, Format};
use crate::value::Document;

/// The `version` of a new row, if no other row of its type gives one.
const DEFAULT_VERSION: i64 = 1;

/// The name table that the new rows go into.
struct TableToExtend<'a, 'f> {
    key: Key,
    in_base: Option<Asset<'a>>,
    /// The file that a message about it should name.
    path: Option<&'f Path>,
}

impl<'a: 'f, 'f> TableToExtend<'a, 'f> {
    /// The table of the base, or else one in the folder, or else a new one with the game's own name.
    fn choose(base: &'a BasePackage, files: &'f [AssetFile<'a>]) -> Self {
        let tables_in_base =
            || base.assets.iter().filter(|asset| asset.format().is_some_and(Format::is_name_table));
        let games_own = tables_in_base().find(|asset| asset.key() == name_table::game_key());
        let in_base = games_own.or_else(|| tables_in_base().next());
        match (in_base, files.iter().find(|file| file.format.is_some_and(Format::is_name_table))) {
            (Some(asset), Some(file)) if file.key == asset.key() => {
                Self { key: asset.key(), in_base, path: Some(&file.path) }
            }
            (Some(asset), _) => Self { key: asset.key(), in_base, path: Some(asset.file()) },
            (None, Some(file)) => Self { key: file.key, in_base, path: Some(&file.path) },
            (None, None) => Self { key: name_table::game_key(), in_base, path: None },
        }
    }

    fn error(&self, kind: ErrorKind, why: &str) -> Error {
        let error = Error::new(kind, format_args!("the name catalog cannot take new names: {why}"));
        match self.path {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

/// Adds the missing rows to a name table, and puts that among `changes`.
pub fn add_new_names<'a>(
    base: &'a BasePackage,
    files: &[AssetFile<'a>],
    changes: &mut Vec<ChangedEntry<'a>>,
) -> Result<(), Error> {
    let new_assets: Vec<_> = files.iter().filter(|file| needs_row(file)).collect();
    if new_assets.is_empty() && base.is_given() {
        return Ok(());
    }
    let table = TableToExtend::choose(base, files);
    // The user may have edited the table too, and those edits must stay.
    let edited = changes.iter_mut().find(|change| change.key == table.key);
    let old_data = match (&edited, table.in_base) {
        (Some(change), _) => change.data.clone(),
        (None, Some(asset)) => asset.data()?,
        (None, None) => Vec::new(),
    };

    let catalog = base.assets.catalog();
    let old_table = name_table::parse(catalog, old_data)
        .ok_or_else(|| table.error(ErrorKind::NoFormat, "no format describes it"))?;
    let rows = new_rows(base.assets.types(), &old_table, &new_assets);
    if rows.is_empty() && !old_table.data().is_empty() {
        return Ok(());
    }
    let data = with_rows(catalog, &old_table, rows).map_err(|why| table.error(ErrorKind::Misfit, &why))?;
    match edited {
        Some(change) => change.data = data,
        None => changes.push(ChangedEntry { key: table.key, replaces: table.in_base, data }),
    }
    Ok(())
}

/// A row leads to its entry by the hash of its name. So a name whose id comes from a name list can have none.
fn needs_row(file: &AssetFile<'_>) -> bool {
    let stem = file.name.stem();
    let is_named_by_hash = !hash::is_hex_id(stem.0) && stem.instance() == file.key.instance;
    file.replaces.is_none() && !file.format.is_some_and(Format::is_name_table) && is_named_by_hash
}

/// A row, as JSON, for each of `new_assets` that has none in `old_table`.
fn new_rows(types: &TypeTable, old_table: &Document, new_assets: &[&AssetFile<'_>]) -> Vec<Value> {
    let mut known_names = HashSet::default();
    let mut first_of_type: HashMap<u32, Row<'_>> = HashMap::default();
    for row in name_table::rows(old_table) {
        let Some(recorded) = row.name().map(text::decode) else { continue };
        let name = AssetName::parse(&*recorded);
        known_names.insert(name.to_string().to_ascii_lowercase());
        first_of_type.entry(types.possible_ids(name.extension).preferred).or_insert(row);
    }

    let mut rows = Vec::new();
    for file in new_assets {
        let extension = file.format.map_or(&file.name.extension, |format| &format.name);
        let name = AssetName { stem: file.name.stem(), extension }.to_string();
        if known_names.insert(name.to_ascii_lowercase()) {
            // How the game makes these two is not known for sure, so they follow another row of the same
            // type. See "The name catalog" in `docs/editing.md`.
            let same_type = first_of_type.get(&file.key.type_id).copied();
            rows.push(json!({
                "assetNameWType": name,
                "sourceFileNameWType": name,
                "typeCrc": same_type.and_then(Row::type_crc).unwrap_or(0),
                "version": same_type.and_then(Row::version).unwrap_or(DEFAULT_VERSION),
            }));
        }
    }
    rows
}

/// The bytes of `old_table` with `rows` at its end, or why there are none.
///
/// The table is edited as a user would edit it, through JSON, so that only the catalog needs to know its
/// layout.
fn with_rows(catalog: &Catalog, old_table: &Document, rows: Vec<Value>) -> Result<Vec<u8>, String> {
    if let Some(misfit) = old_table.misfit() {
        return Err(misfit.to_string());
    }
    let mut json = Vec::new();
    Rendering::Json.render(old_table, &mut json).map_err(|error| error.to_string())?;
    let mut table: Value = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    match &mut table["entries"] {
        Value::Array(entries) => entries.extend(rows),
        absent => *absent = rows.into(),
    }
    let layout = name_table::layout(catalog).expect("the old table was parsed with it");
    let json = table.to_string();
    let rendering = read(catalog, layout, Syntax::Json, Omitted::Zero, json.as_bytes())
        .map_err(|mistakes| format!("{}: {}", mistakes[0].path, mistakes[0].message))?;
    let encoded = parser::encode(catalog, layout, &rendering.document, Some(old_table));
    Ok(encoded.map_err(|error| error.to_string())?.data)
}
