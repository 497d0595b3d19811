//! Enters new assets in the name table.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use super::target::Target;
use super::{Base, Change};
use crate::assets::name_table::{self, Row};
use crate::assets::{Asset, Error, ErrorKind};
use crate::base::{hash, text};
use crate::dbpf::Key;
use crate::parser;
use crate::render::Rendering;
use crate::render::read::{Omitted, Syntax, read};
use crate::schema::{self, Catalog, NAME_TABLE_TYPE};
use crate::value::Document;

/// Adds the rows that are missing to the catalog among `changes`, or else to that of the base, or else to a
/// new one.
pub fn enter<'a>(base: &'a Base, targets: &[Target<'a>], changes: &mut Vec<Change<'a>>) -> Result<(), Error> {
    let bin = schema::type_id(NAME_TABLE_TYPE);
    let is_catalog = |target: &Target<'_>| target.key.type_id == bin && target.format.is_some();
    let has_new_name = |target: &&Target<'_>| {
        target.replaces.is_none()
            && !is_catalog(target)
            && hash::literal(target.name.stem.as_bytes()).is_none()
            && name_table::ids(&target.name.stem).1 == target.key.instance
    };
    let newcomers: Vec<_> = targets.iter().filter(has_new_name).collect();
    if newcomers.is_empty() && base.is_given() {
        return Ok(());
    }

    let usual = Key { type_id: bin, group: 0, instance: name_table::ids(name_table::USUAL).1 };
    let in_base = base.assets.iter().filter(|asset| asset.key().type_id == bin && asset.format().is_some());
    let replaces = in_base.min_by_key(|asset| asset.key() != usual);
    let in_folder = targets.iter().find(|target| is_catalog(target));
    let key = replaces.map(Asset::key).or(in_folder.map(|target| target.key)).unwrap_or(usual);
    let edited = changes.iter().position(|change| change.key == key);
    let data = match (edited, replaces) {
        (Some(index), _) => changes[index].data.clone(),
        (None, Some(asset)) => asset.data()?,
        (None, None) => Vec::new(),
    };

    let catalog = base.assets.catalog();
    let refusal = |why: String| {
        let error =
            Error::new(ErrorKind::Misfit, format_args!("the name catalog cannot take new names: {why}"));
        let file = in_folder.map(|target| &*target.file.path).or(replaces.map(Asset::file));
        file.into_iter().fold(error, Error::in_file)
    };
    let old = name_table::parse(catalog, data).ok_or_else(|| refusal("no format describes it".into()))?;
    let rows = new_rows(&old, &newcomers);
    if rows.is_empty() && !old.data().is_empty() {
        return Ok(());
    }
    let data = extended(catalog, &old, rows).map_err(refusal)?;
    match edited {
        Some(index) => changes[index].data = data,
        None => changes.push(Change { key, replaces, data }),
    }
    Ok(())
}

/// A row for each of `newcomers` that has none in `old`.
fn new_rows(old: &Document, newcomers: &[&Target<'_>]) -> Vec<Value> {
    let mut named = HashSet::default();
    let mut of_type: HashMap<u32, Row<'_>> = HashMap::default();
    for (row, name) in name_table::rows(old).filter_map(|row| Some((row, text::decode(row.name()?)))) {
        let (stem, extension) = name_table::split(&name);
        named.insert(format!("{stem}.{extension}").to_ascii_lowercase());
        of_type.entry(schema::type_id(extension)).or_insert(row);
    }
    let row = |target: &&Target<'_>| {
        let extension = target.format.map_or(&target.name.extension, |format| &format.name);
        let name = format!("{}.{extension}", target.name.stem);
        let like = |field| of_type.get(&target.key.type_id).and_then(|row| row.number(field));
        named.insert(name.to_ascii_lowercase()).then(|| {
            json!({
                "assetNameWType": name,
                "sourceFileNameWType": name,
                "typeCrc": like("typeCrc").unwrap_or(0),
                "version": like("version").unwrap_or(1),
            })
        })
    };
    newcomers.iter().filter_map(row).collect()
}

/// The catalog is edited as a user would edit it, so that its layout stays a matter of `catalog/` alone.
fn extended(catalog: &Catalog, old: &Document, rows: Vec<Value>) -> Result<Vec<u8>, String> {
    if let Some(misfit) = old.misfit() {
        return Err(misfit.to_string());
    }
    let mut json = Vec::new();
    Rendering::Json.render(old, &mut json).map_err(|error| error.to_string())?;
    let mut table: Value = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    match &mut table["entries"] {
        Value::Array(entries) => entries.extend(rows),
        absent => *absent = rows.into(),
    }
    let root = catalog.format_named(NAME_TABLE_TYPE).expect("the catalog was parsed").layouts[0];
    let json = table.to_string();
    let reading = read(catalog, root, Syntax::Json, Omitted::Zero, json.as_bytes());
    let reading = reading.map_err(|mistakes| format!("{}: {}", mistakes[0].path, mistakes[0].message))?;
    let encoded = parser::encode(catalog, root, &reading.document, Some(old));
    Ok(encoded.map_err(|error| error.to_string())?.data)
}
