//! Finds the asset that a user means by a name, or by any end of its path.

use foldhash::HashMap;

use super::{Asset, Assets, PathTable};
use crate::base::text;
use crate::error::{Error, ErrorKind};
use crate::name::hash;
use crate::view::{Grouping, TreePath, ViewId};

/// How many assets an error lists when a name matches several.
const MAX_CHOICES_SHOWN: usize = 5;

/// Every asset that a name may mean.
pub struct Matches<'a> {
    pub assets: Vec<Asset<'a>>,
    /// The view whose suffix the name ends in, unless that is part of the asset's own name.
    pub view: Option<ViewId>,
}

impl<'a> Matches<'a> {
    /// The one asset that `name` means. It is an error if there is none, or more than one.
    pub fn single(&self, name: &str) -> Result<Asset<'a>, Error> {
        let description = match self.assets[..] {
            [asset] => return Ok(asset),
            [] => format!("no asset is named {name}"),
            _ => {
                let with_group = |asset: &Asset<'_>| asset.path_from_group().to_string();
                let choices: Vec<_> = self.assets.iter().take(MAX_CHOICES_SHOWN).map(with_group).collect();
                format!(
                    "{} assets are named {name}; give the group too: {}",
                    self.assets.len(),
                    choices.join(", ")
                )
            }
        };
        Err(Error::new(ErrorKind::NotFound, description))
    }
}

impl Assets {
    /// The asset named `[Type/][group/]Name[@n].Type`, as in the tree, in any letter case, with or without
    /// the suffix of a view. Hex ids work for any part, and so does a full name as the package records it. A
    /// Unity object also answers to its path id alone.
    ///
    /// After the first, a name that no asset has costs about as much as one that is found.
    pub fn get(&self, name: &str) -> Result<Asset<'_>, Error> {
        self.find(name)?.single(name)
    }

    /// Like [`Self::get`], but it is no error if `name` matches no asset, or several.
    pub(crate) fn find(&self, name: &str) -> Result<Matches<'_>, Error> {
        let assets = self.find_without_suffix(name)?;
        if assets.is_empty()
            && let Some((asset_name, view)) = ViewId::split_suffix(name)
        {
            return Ok(Matches { assets: self.find_without_suffix(asset_name)?, view: Some(view) });
        }
        Ok(Matches { assets, view: None })
    }

    /// A folder before the name may be a group, a folder that the name table records, or the type in a flat
    /// tree.
    fn find_without_suffix(&self, query: &str) -> Result<Vec<Asset<'_>>, Error> {
        let path = TreePath::parse(query, Grouping::Grouped);
        let with_name = self.in_any_folder(path.name);
        let Some(folder) = path.group else { return Ok(with_name) };

        let in_group = in_group(&with_name, path.type_folder, folder);
        if !in_group.is_empty() {
            return Ok(in_group);
        }
        let recorded = self.recorded_as(with_name, query)?;
        if !recorded.is_empty() {
            return Ok(recorded);
        }
        // The flat tree is worked out only if the folder is a type at all.
        if self.lookup(Grouping::Grouped, PathTable::ROOT, folder).is_none() {
            return Ok(Vec::new());
        }
        Ok(Vec::from_iter(self.lookup_path(TreePath::parse(query, Grouping::Flat))))
    }

    /// Those of `assets` whose name table records them as `query`.
    fn recorded_as<'a>(&self, mut assets: Vec<Asset<'a>>, query: &str) -> Result<Vec<Asset<'a>>, Error> {
        if !assets.is_empty() {
            let recorded = self.recorded_paths()?;
            assets.retain(|asset| {
                recorded.get(&asset.index()).is_some_and(|own| own.eq_ignore_ascii_case(query))
            });
        }
        Ok(assets)
    }

    /// What [`Self::lookup`] would find under `name` in each folder.
    ///
    /// It does not call that for each folder. Every group may hold the same id, and each call would then walk
    /// through all of those assets.
    fn in_any_folder(&self, name: &str) -> Vec<Asset<'_>> {
        let paths = &self.paths;
        let by_name = paths.folders().filter_map(|folder| self.asset_of(paths.get(folder, name)?));
        let mut found: Vec<_> = by_name.collect();
        // The search by hash needs a map of all assets, so it is left out when the name itself is found.
        if found.is_empty() {
            found.extend(self.with_hash_of(name));
            found.sort_by_key(|asset| paths.parent(asset.as_child()));
            found.dedup_by_key(|asset| paths.parent(asset.as_child()));
        }
        // An asset whose whole name is its object id was found above.
        found.extend(self.with_object_id_in(name).filter(|asset| asset.name() != name));
        found
    }

    /// The names that the name tables record with a folder, such as `_generated/Sword.LootRigblock`.
    fn recorded_paths(&self) -> Result<&HashMap<usize, String>, Error> {
        if let Some(paths) = self.id_maps.recorded_paths.get() {
            return Ok(paths);
        }
        let tables = self.name_tables()?;
        let rows = tables.rows();
        let mut paths = HashMap::default();
        for asset in self.iter() {
            if let Some(name) = asset.row_position().and_then(|row| rows.get(row)?.name())
                && name.contains(&b'/')
            {
                paths.insert(asset.index(), text::decode(name).into_owned());
            }
        }
        Ok(self.id_maps.recorded_paths.get_or_init(|| paths))
    }
}

/// Those of `assets` that are in `group`, and of the type `type_name` if one is given. Either may be an id.
fn in_group<'a>(assets: &[Asset<'a>], type_name: Option<&str>, group: &str) -> Vec<Asset<'a>> {
    let group_id = hash::id(group.as_bytes());
    let is_in_group =
        |asset: &Asset<'_>| asset.group_name().eq_ignore_ascii_case(group) || asset.key().group == group_id;
    let has_type = |asset: &Asset<'_>| type_name.is_none_or(|name| asset.is_of_type(name));
    assets.iter().copied().filter(is_in_group).filter(has_type).collect()
}
