//! Which fields of an asset are references: each `asset`, and each `key` that gives a type.

use crate::base::text;
use crate::decode::{ReferenceField, Referent};
use crate::name::{AssetName, BIN, hash};
use crate::parser::FieldVisit;
use crate::schema::{Catalog, Ty};
use crate::value::{Kind, Value};

/// The game's loader takes this name to mean that there is no asset, according to ReCap.Server's notes on it.
const NO_ASSET: &str = "[null]";

/// The reference that a field holds, if it holds one.
#[inline]
pub fn in_field<'a, 'p>(catalog: &Catalog, visit: FieldVisit<'a, 'p>) -> Option<ReferenceField<'a, 'p>> {
    let (referent, is_expected) = match (visit.ty, visit.node.kind()) {
        (Ty::Asset, Kind::Text) => (in_asset_field(visit)?, true),
        (Ty::Key, Kind::Text) => in_key_string(catalog, visit)?,
        (Ty::Key, Kind::Ids) => (in_key_hashes(catalog, visit)?, false),
        _ => return None,
    };
    Some(ReferenceField { node: visit.node, path: visit.path, referent, is_expected })
}

/// Parses the name in a field, unless it stands for no asset.
fn parse(written: &str) -> Option<AssetName<'_>> {
    let name = AssetName::parse(written);
    if name.stem.0.is_empty() || name.stem.0.eq_ignore_ascii_case(NO_ASSET) { None } else { Some(name) }
}

fn in_asset_field<'a>(visit: FieldVisit<'a, '_>) -> Option<Referent<'a>> {
    let written = text::decode(visit.node.bytes());
    let has_type = !parse(&written)?.extension.is_empty();
    match &visit.field.refers_to {
        Some(implied_type) if !has_type => Some(Referent::Name(format!("{written}.{implied_type}").into())),
        _ => Some(Referent::Name(written)),
    }
}

/// The referent, and whether it [is expected](ReferenceField::is_expected).
fn in_key_string<'a>(catalog: &Catalog, visit: FieldVisit<'a, '_>) -> Option<(Referent<'a>, bool)> {
    let written = text::decode(visit.node.bytes());
    let extension = parse(&written)?.extension;
    if extension.is_empty() {
        return None;
    }
    // Most keys name models, sounds and scripts, which other packages hold.
    let is_expected = catalog.format_named(extension).is_some_and(|format| format.name != BIN);
    Some((Referent::Name(written), is_expected))
}

fn in_key_hashes(catalog: &Catalog, visit: FieldVisit<'_, '_>) -> Option<Referent<'static>> {
    let mut words = visit.node.children().map(|word| word.value());
    let (Value::Id(instance), Value::Id(type_word)) = (words.next()?, words.next()?) else { return None };
    // A key stores the hash of the bare extension, whereas a package lists the asset under that of `Type.bin`.
    let format = catalog.formats().iter().find(|format| hash::name(format.name.as_bytes()) == type_word);
    Some(Referent::Ids {
        type_id: format.map_or(type_word, |format| format.type_id),
        instance: instance.into(),
    })
}
