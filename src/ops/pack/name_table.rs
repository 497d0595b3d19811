//! Gives each new asset a row in the name table. Without one, its name would be lost, and only its id would remain.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::assign::AssetFile;
use super::{Base, ChangedEntry};
use crate::assets::Asset;
use crate::assets::name_table::{self, Row};
use crate::base::text;
use crate::decode::TypeTable;
use crate::error::{Error, ErrorKind};
use crate::name::{AssetName, BIN, Stem, hash};
use crate::parser;
use crate::render::Rendering;
use crate::render::read::{Omitted, Syntax, read};
use crate::schema::Catalog;
use crate::value::Document;

/// Adds the missing rows to the name table among `changes`, or else to that of the base, or else to a new one.
pub fn add_new_names<'a>(
    base: &'a Base,
    files: &[AssetFile<'a>],
    changes: &mut Vec<ChangedEntry<'a>>,
) -> Result<(), Error> {
    let new_assets: Vec<_> = files.iter().filter(|file| needs_row(file)).collect();
    if new_assets.is_empty() && base.is_given() {
        return Ok(());
    }

    let tables_in_base = base
        .assets
        .iter()
        .filter(|asset| asset.key().type_id == name_table::TYPE_ID && asset.format().is_some());
    // Of several tables in the base, the game's own is preferred.
    let in_base = tables_in_base.min_by_key(|asset| asset.key() != name_table::game_key());
    let in_folder = files.iter().find(|file| is_name_table(file));
    let key = match (in_base, in_folder) {
        (Some(asset), _) => asset.key(),
        (None, Some(file)) => file.key,
        (None, None) => name_table::game_key(),
    };
    let changed = changes.iter_mut().find(|change| change.key == key);
    let old_data = match (&changed, in_base) {
        (Some(change), _) => change.data.clone(),
        (None, Some(asset)) => asset.data()?,
        (None, None) => Vec::new(),
    };

    let refusal = |why: String| {
        let error =
            Error::new(ErrorKind::Misfit, format_args!("the name catalog cannot take new names: {why}"));
        match in_folder.map(|file| &*file.path).or(in_base.map(Asset::file)) {
            Some(path) => error.in_file(path),
            None => error,
        }
    };
    let catalog = base.assets.catalog();
    let old_table =
        name_table::parse(catalog, old_data).ok_or_else(|| refusal("no format describes it".into()))?;
    let rows = new_rows(base.assets.types(), &old_table, &new_assets);
    if rows.is_empty() && !old_table.data().is_empty() {
        return Ok(());
    }
    let data = with_rows(catalog, &old_table, rows).map_err(refusal)?;
    match changed {
        Some(change) => change.data = data,
        None => changes.push(ChangedEntry { key, replaces: in_base, data }),
    }
    Ok(())
}

fn is_name_table(file: &AssetFile<'_>) -> bool {
    file.key.type_id == name_table::TYPE_ID && file.format.is_some()
}

/// A row leads to its entry by the hash of its name. So a name whose id comes from a name list can have none.
fn needs_row(file: &AssetFile<'_>) -> bool {
    let Stem(stem) = file.name.stem();
    let is_named_by_hash = !hash::is_hex_id(stem) && Stem(stem).instance() == file.key.instance;
    file.replaces.is_none() && !is_name_table(file) && is_named_by_hash
}

/// A row, as JSON, for each of `new_assets` that has none in `old_table`.
fn new_rows(types: &TypeTable, old_table: &Document, new_assets: &[&AssetFile<'_>]) -> Vec<Value> {
    let mut known_names = HashSet::default();
    let mut first_of_type: HashMap<u32, Row<'_>> = HashMap::default();
    for row in name_table::rows(old_table) {
        let Some(recorded) = row.name().map(text::decode) else { continue };
        let name = AssetName::parse(&*recorded);
        known_names.insert(name.to_string().to_ascii_lowercase());
        let [type_id, ..] = types.candidate_ids(name.extension);
        first_of_type.entry(type_id).or_insert(row);
    }

    let mut rows = Vec::new();
    for file in new_assets {
        let extension = file.format.map_or(&file.name.extension, |format| &format.name);
        let name = AssetName { stem: file.name.stem(), extension }.to_string();
        if known_names.insert(name.to_ascii_lowercase()) {
            // These two columns describe the type, and not the asset.
            let same_type = first_of_type.get(&file.key.type_id).copied();
            rows.push(json!({
                "assetNameWType": name,
                "sourceFileNameWType": name,
                "typeCrc": same_type.and_then(Row::type_crc).unwrap_or(0),
                "version": same_type.and_then(Row::version).unwrap_or(1),
            }));
        }
    }
    rows
}

/// The bytes of `old_table` with `rows` at its end, or why there are none.
///
/// The table is edited as a user would edit it, through JSON, so that only the catalog needs to know its layout.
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
    let layout = catalog.format_named(BIN).expect("the old table was parsed with this format").layouts[0];
    let json = table.to_string();
    let rendering = read(catalog, layout, Syntax::Json, Omitted::Zero, json.as_bytes())
        .map_err(|mistakes| format!("{}: {}", mistakes[0].path, mistakes[0].message))?;
    let encoded = parser::encode(catalog, layout, &rendering.document, Some(old_table));
    Ok(encoded.map_err(|error| error.to_string())?.data)
}
