//! Follows the references that a decoder finds to the assets that they lead to.

use super::objects::Missing;
use super::{Asset, Assets};
use crate::decode::{Presence, ReferenceField, Referent};
use crate::error::Error;
use crate::name::{AssetName, Key, hash};
use crate::render;
use crate::value::Document;

/// A field of one asset that refers to another. [`Asset::references`] gives these.
#[derive(Clone, Debug)]
pub struct Reference<'a> {
    field: String,
    name: String,
    /// The name with its type, which the field may leave out. It is kept only if there is no target.
    missing_name: Option<String>,
    /// If it leads into an inner file that no source has, the name of that.
    missing_file: Option<Box<str>>,
    target: Option<Asset<'a>>,
    presence: Presence,
}

impl<'a> Reference<'a> {
    /// The path of the field, from the root: `markers[3].nounDef`.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The name as the field spells it. For a field that holds only ids, it is the name of the target.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The asset that it leads to, or `None` if no source has that asset.
    pub fn target(&self) -> Option<Asset<'a>> {
        self.target
    }

    /// The name of the asset that it would lead to, if no source has that asset.
    pub(crate) fn missing_name(&self) -> Option<AssetName<'_>> {
        self.missing_name.as_deref().map(AssetName::parse_reference)
    }

    /// The inner file that it would lead into, if no source has that file.
    pub(crate) fn missing_file(&self) -> Option<&str> {
        self.missing_file.as_deref()
    }

    /// Whether no source has the asset, which belongs in another package than the one that refers to it.
    pub(crate) fn is_external(&self) -> bool {
        self.target.is_none() && self.presence == Presence::External
    }

    /// The name of its asset in full, if no source has that asset. Otherwise it is [`Self::name`].
    pub(crate) fn whole_name(&self) -> &str {
        self.missing_name.as_deref().unwrap_or(&self.name)
    }

    pub(crate) fn new(holder: Asset<'_>, field: &ReferenceField<'_, '_>, target: Option<Asset<'a>>) -> Self {
        let mut missing_file = None;
        let missing_name = match &field.referent {
            Referent::Object(pointer) if target.is_none() => holder.follow(pointer).err().map(|missing| {
                if let Missing::File(link) = missing {
                    missing_file = Some(link.name.clone());
                }
                missing.spell(pointer.object_id)
            }),
            Referent::Name(name) if target.is_none() => Some(name.to_string()),
            Referent::Key(key) if target.is_none() => Some(holder.assets.spell_key(*key)),
            _ => None,
        };
        let name = match (field.node.text(), target, &missing_name) {
            (Some(text), ..) => text.into_owned(),
            (None, Some(target), _) => target.name().into(),
            (None, None, Some(name)) => name.clone(),
            (None, None, None) => render::value_text(field.node),
        };
        Self {
            field: field.path.to_string(),
            name,
            missing_name,
            missing_file,
            target,
            presence: field.presence,
        }
    }
}

impl<'a> Asset<'a> {
    /// Decodes it, without the cache, and [follows](Self::follow_references) its references. If it does not
    /// fit its format, this is an error, but `found` has still got the references before the misfit.
    pub(crate) fn scan_references(
        self,
        found: impl FnMut(&ReferenceField<'_, '_>, Option<Asset<'a>>),
    ) -> Result<(), Error> {
        let document = self.decode()?;
        self.follow_references(&document, found);
        self.check_fit(&document)
    }

    /// Calls `found` with each reference in `document`, which is this asset's, and with the asset that it
    /// leads to.
    pub(super) fn follow_references(
        self,
        document: &Document,
        mut found: impl FnMut(&ReferenceField<'_, '_>, Option<Asset<'a>>),
    ) {
        let Some(decoder) = self.find_decoder() else { return };
        decoder.visit_references(document, &mut |field| {
            let target = match &field.referent {
                Referent::Object(pointer) => self.follow(pointer).ok(),
                referent => self.assets.resolve(referent),
            };
            if target.is_some() || field.presence != Presence::Uncertain {
                found(&field, target);
            }
        });
    }
}

impl Assets {
    /// The asset that a reference leads to, unless that depends on which asset has the reference.
    pub(crate) fn resolve(&self, referent: &Referent<'_>) -> Option<Asset<'_>> {
        match *referent {
            Referent::Name(ref name) => self.resolve_name(AssetName::parse_reference(name)),
            Referent::Ids { type_id, instance } => self.with_instance(type_id, instance).next(),
            Referent::Key(key) => self.with_key(key).next(),
            Referent::Object(_) => None,
        }
    }

    /// `group!instance.Type`, as SporeModder-FX writes a key.
    fn spell_key(&self, Key { type_id, group, instance }: Key) -> String {
        let type_name = self.types.format_name(type_id).or_else(|| self.types.listed_or_known_name(type_id));
        let type_name = type_name.map_or_else(|| hash::spell_id(type_id), String::from);
        format!("{}!{}.{type_name}", hash::spell_id(group), hash::spell_id(instance))
    }

    /// Nobody knows for sure which group the game gives `prefix!Name`. So this prefers the group of the
    /// prefix, or group 0 if there is no prefix, and otherwise takes any group.
    fn resolve_name(&self, name: AssetName<'_>) -> Option<Asset<'_>> {
        let type_ids = self.types.possible_ids(name.extension).all();
        let (group, instance) = (name.stem.prefix_id().unwrap_or(0), name.stem.instance());
        let first = type_ids.into_iter().find_map(|type_id| self.with_instance(type_id, instance).next())?;
        if first.key().group == group {
            return Some(first);
        }
        let in_group =
            type_ids.into_iter().find_map(|type_id| self.with_key(Key { type_id, group, instance }).next());
        Some(in_group.unwrap_or(first))
    }
}
