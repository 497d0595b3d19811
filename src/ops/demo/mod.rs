//! The demo package: the invented assets of `demo/`, through the encoder and the writer of `pack`.
//! [`game`] adds the packages that make a whole game of it.

pub mod game;
mod picture;

use serde_json::json;

use crate::assets::name_table;
use crate::dbpf::{self, Body};
use crate::name::{AssetName, BIN, Key};
use crate::parser::encode;
use crate::render::read::{Omitted, Syntax, read};
use crate::schema::{Build, Catalog, Format, StructId};

/// The path and the text of each file under `demo/`.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/demo.rs"));

/// 2011-04-01, 09:00 UTC. Each asset was "compiled" a minute after the one before it.
const FIRST_COMPILE_TIME: usize = 1_301_648_400;

/// Each is `demo/Name.Type.json`, in which a field that is left out is zero.
fn asset_files() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    FILES.iter().filter(|(path, _)| !path.starts_with(game::FOLDER))
}

/// A package of build 127, with a name table. It has the same bytes each time.
pub fn package() -> Vec<u8> {
    let catalog = Catalog::load(None).expect("the built-in catalog is valid");
    let (mut bodies, mut rows) = (Vec::new(), Vec::new());
    for (index, (path, json)) in asset_files().enumerate() {
        let name = path.trim_start_matches("demo/").trim_end_matches(".json");
        bodies.push(body(&catalog, name, json));
        rows.push(json!({
            "assetNameWType": name,
            "compileTime": FIRST_COMPILE_TIME + 60 * index,
            "sourceFileNameWType": name,
            "typeCrc": catalog.type_crc(layout_of(&catalog, name).1),
            "version": 1,
        }));
    }
    bodies.push(body(
        &catalog,
        &format!("{}.{BIN}", name_table::GAME_STEM),
        &json!({ "entries": rows }).to_string(),
    ));
    package_of(&bodies)
}

fn package_of(bodies: &[Body<'_>]) -> Vec<u8> {
    let mut package = Vec::new();
    dbpf::write(&mut package, bodies).expect("the demo is small");
    package
}

/// The format and the root struct of the asset `name`.
fn layout_of<'a>(catalog: &'a Catalog, name: &str) -> (&'a Format, StructId) {
    let extension = AssetName::parse(name).extension;
    let format = catalog.format_named(extension).expect("a demo asset has a built-in format");
    (format, catalog.layout(format, Build::V127))
}

fn body(catalog: &Catalog, name: &str, json: &str) -> Body<'static> {
    let (format, root) = layout_of(catalog, name);
    let rendering = read(catalog, root, Syntax::Json, Omitted::Zero, json.as_bytes())
        .unwrap_or_else(|mistakes| panic!("the demo's {name} has mistakes: {mistakes:?}"));
    let encoded = encode(catalog, root, &rendering.document, None).expect("the demo is small");
    let key = Key { type_id: format.type_id, group: 0, instance: AssetName::parse(name).stem.instance() };
    Body::new(key, encoded.data)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::input::Memory;
    use crate::dbpf::Package;
    use crate::parser::{decode, walk_fields};
    use crate::schema::Ty;

    #[test]
    fn every_asset_fits_and_one_reference_dangles() {
        let catalog = Catalog::load(None).unwrap();
        let package = Package::open(Box::new(Memory(package()))).unwrap();
        assert_eq!(package.records.len(), asset_files().count() + 1);
        let mut dangling = Vec::new();
        for record in &package.records {
            let root = catalog.layout(catalog.format(record.key.type_id).unwrap(), Build::V127);
            let document = decode(&catalog, root, package.data(record).unwrap());
            assert_eq!(document.misfit(), None);
            walk_fields(&catalog, root, &document, |visit| {
                assert_eq!(visit.anomaly(), None);
                if let (Ty::Asset, Some(name)) = (visit.ty, visit.node.text())
                    && !FILES.iter().any(|(path, _)| path.eq_ignore_ascii_case(&format!("demo/{name}.json")))
                {
                    dangling.push(name.into_owned());
                }
            });
        }
        assert_eq!(dangling, ["FenLantern.Noun"]);
    }
}
