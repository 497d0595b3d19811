//! The demo as a game's `Data` folder.
//!
//! Each file `demo/game/PACKAGE/group/Name.Type` becomes an entry of `PACKAGE.package`. A property list is
//! given as `Name.prop.json`, and a [picture] as `Name.raster.txt`.

use std::collections::BTreeMap;

use super::{FILES, package, package_of, picture};
use crate::assets::Options;
use crate::dbpf::Body;
use crate::decode::TypeTable;
use crate::name::{AssetName, Key, Stem, hash};
use crate::ops::live::AddSources;
use crate::render::read::{Syntax, SyntaxFile};
use crate::schema::LazyCatalog;
use crate::source::language_of;

pub const FOLDER: &str = "demo/game/";

const PROPERTY_NAMES_FILE: &str = "reg_property.txt";
const PROPERTY_NAMES: &str = include_str!("../../../demo/game/reg_property.txt");

/// The language that is shown unless the user chooses one.
const FIRST_LANGUAGE: &str = "en-us";

/// The path and the bytes of each file of the folder.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let mut files = packages();
    files.push((PROPERTY_NAMES_FILE.into(), PROPERTY_NAMES.into()));
    files
}

/// Gives `options` the folder's names, and returns what opens the folder without writing it. `has_language`
/// says whether `options` have one.
pub fn sources(options: &mut Options, has_language: bool) -> AddSources {
    options.property_names(PROPERTY_NAMES);
    Box::new(move |discovery| {
        let mut packages = packages();
        if !has_language {
            packages.retain(|(path, _)| language_of(path.as_ref()).is_none_or(|own| own == FIRST_LANGUAGE));
        }
        for (path, _) in &mut packages {
            path.insert_str(0, "built-in demo/");
        }
        discovery.add_folder_in_memory(packages)
    })
}

fn packages() -> Vec<(String, Vec<u8>)> {
    let mut types = TypeTable::new(LazyCatalog::BuiltIn);
    types.property_names.add_list(PROPERTY_NAMES);
    let body = |group: &str, name: AssetName<'_>, data| {
        Body::new(Key::from_names(types.id_of_file(name.extension), Some(group), name.stem, |_| None), data)
    };

    let mut by_package: BTreeMap<&str, (Vec<Body<'_>>, String)> = BTreeMap::new();
    for (path, text) in FILES {
        let Some((folder, file_name)) = path.strip_prefix(FOLDER).and_then(|path| path.rsplit_once('/'))
        else {
            continue;
        };
        let (package, group) = folder.rsplit_once('/').expect("an entry of the demo lies in a group");
        let whole_name = AssetName::parse(file_name);
        let name = whole_name.without_suffix().unwrap_or(whole_name);
        let data = match whole_name.extension {
            "json" => encoded(&types, name, text),
            "txt" => picture::raster(text),
            _ => text.as_bytes().into(),
        };
        let (bodies, names) = by_package.entry(package).or_default();
        bodies.push(body(group, name, data));
        for real_name in [group, name.stem.0].into_iter().filter(|name| !hash::is_hex_id(name)) {
            names.extend([real_name, "\n"]);
        }
    }

    let mut packages = vec![("AssetData_Binary.package".into(), package())];
    for (package, (mut bodies, names)) in by_package {
        let list = AssetName { stem: Stem("names"), extension: "txt" };
        bodies.push(body("sporemaster", list, (names + "sporemaster\nnames\n").into()));
        packages.push((format!("{package}.package"), package_of(&bodies)));
    }
    packages
}

fn encoded(types: &TypeTable, name: AssetName<'_>, json: &str) -> Vec<u8> {
    let decoder = types.known_decoder(types.id_of_file(name.extension)).expect("its type has a decoder");
    let encoder = decoder.encoder().expect("its type has an encoder");
    let encoded =
        SyntaxFile::parse(Syntax::Json, json.as_bytes()).and_then(|file| encoder.encode(&file, None));
    encoded.unwrap_or_else(|mistakes| panic!("the demo's {name} has mistakes: {mistakes:?}")).data
}
