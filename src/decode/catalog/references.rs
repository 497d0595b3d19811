//! Which fields of an asset are references: each `asset`, and each `key` that gives a type or names a
//! script.

use crate::base::text;
use crate::decode::{Presence, ReferenceField, Referent};
use crate::name::{AssetName, LUA, hash};
use crate::parser::FieldVisit;
use crate::schema::{Catalog, Ty};
use crate::value::{Kind, Value};

/// The game's loader takes this name to mean that there is no asset, according to ReCap.Server's notes on it.
const NO_ASSET: &str = "[null]";

/// The reference that a field holds, if it holds one.
#[inline]
pub fn in_field<'a, 'p>(catalog: &Catalog, visit: FieldVisit<'a, 'p>) -> Option<ReferenceField<'a, 'p>> {
    let FieldVisit { node, path, .. } = visit;
    match (visit.ty, node.kind()) {
        (Ty::Asset, Kind::Text) => Some(ReferenceField {
            node,
            path,
            referent: in_asset_field(visit)?,
            presence: Presence::Required,
        }),
        (Ty::Key(_), Kind::Text) => in_key_string(catalog, visit),
        (Ty::Key(_), Kind::Ids) => {
            let referent = in_key_hashes(catalog, visit)?;
            Some(ReferenceField { node, path, referent, presence: Presence::Uncertain })
        }
        _ => None,
    }
}

fn stands_for_no_asset(name: AssetName<'_>) -> bool {
    name.stem.0.is_empty() || name.stem.0.eq_ignore_ascii_case(NO_ASSET)
}

fn in_asset_field<'a>(visit: FieldVisit<'a, '_>) -> Option<Referent<'a>> {
    let written = text::decode(visit.node.bytes());
    let name = AssetName::parse(&*written);
    if stands_for_no_asset(name) {
        return None;
    }
    if name.extension.is_empty()
        && let Some(implied_type) = &visit.field.refers_to
    {
        return Some(Referent::Name(format!("{written}.{implied_type}").into()));
    }
    Some(Referent::Name(written))
}

fn in_key_string<'a, 'p>(catalog: &Catalog, visit: FieldVisit<'a, 'p>) -> Option<ReferenceField<'a, 'p>> {
    let written = text::decode(visit.node.bytes());
    // A package lists the asset without a leading folder, so this uses `parse` and not `parse_key`.
    let name = AssetName::parse(&*written);
    if stands_for_no_asset(name) {
        return None;
    }
    // A key field may name a model, a sound or a script. The catalog has no format for those, because they
    // are not in the package that it describes.
    let is_in_package = catalog.format_named(name.extension).is_some_and(|format| !format.is_name_table());
    let presence = if is_in_package { Presence::Required } else { Presence::External };
    let whole_name = if name.extension.is_empty() {
        let group = visit.field.script_group.as_deref()?;
        format!("{}!{}.{LUA}", name.stem.prefix().unwrap_or(group), name.stem.without_prefix()).into()
    } else {
        written
    };
    Some(ReferenceField {
        node: visit.node,
        path: visit.path,
        referent: Referent::Name(whole_name),
        presence,
    })
}

fn in_key_hashes(catalog: &Catalog, visit: FieldVisit<'_, '_>) -> Option<Referent<'static>> {
    let mut words = visit.node.children().map(|word| word.value());
    let (Value::Id(instance), Value::Id(type_word)) = (words.next()?, words.next()?) else { return None };
    if type_word == 0 && visit.field.script_group.is_some() {
        return Some(Referent::Ids { type_id: hash::name(LUA.as_bytes()), instance: instance.into() });
    }
    // A key field stores the hash of the bare type, whereas a package lists the asset under that of
    // `Type.bin`. See "Types" in `docs/catalog.md`, and "Names" in `docs/formats.md`.
    let format = catalog.formats().iter().find(|format| hash::name(format.name.as_bytes()) == type_word);
    Some(Referent::Ids {
        type_id: format.map_or(type_word, |format| format.type_id),
        instance: instance.into(),
    })
}
