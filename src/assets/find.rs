//! Finds the asset that a user means by a name, or by any end of its path.

use foldhash::HashMap;

use super::{Asset, Assets, Directory};
use crate::base::text;
use crate::error::{Error, ErrorKind};
use crate::name::hash;
use crate::view::{Grouping, TreePath, ViewId};

/// How many assets an error lists when a name fits several.
const LISTED_CHOICES: usize = 5;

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
                let with_group = |asset: &Asset<'_>| format!("{}/{}", asset.group_name(), asset.name());
                let choices: Vec<_> = self.assets.iter().take(LISTED_CHOICES).map(with_group).collect();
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
    /// The asset named `[Type/][group/]Name[@n].Type`, as in the tree, in any letter case, with or without the
    /// suffix of a view. Hex ids work for any part, and so does a full name as the package records it. A Unity
    /// object also answers to its path id alone.
    ///
    /// A name that no asset has costs about as much as one that is found.
    pub fn get(&self, name: &str) -> Result<Asset<'_>, Error> {
        self.find(name)?.single(name)
    }

    /// Like [`Self::get`], but it is no error if `name` fits no asset, or several.
    pub(crate) fn find(&self, name: &str) -> Result<Matches<'_>, Error> {
        let assets = self.find_without_suffix(name)?;
        if assets.is_empty()
            && let Some((asset_name, view)) = ViewId::split_suffix(name)
        {
            return Ok(Matches { assets: self.find_without_suffix(asset_name)?, view: Some(view) });
        }
        Ok(Matches { assets, view: None })
    }

    /// The folder before the name may be a group, a folder that the name table records, or the type in a flat
    /// tree. This tries them in that order.
    fn find_without_suffix(&self, text: &str) -> Result<Vec<Asset<'_>>, Error> {
        let path = TreePath::parse(text, Grouping::Grouped);
        let mut found = self.in_any_folder(path.name);
        let Some(folder) = path.group else { return Ok(found) };

        let folder_id = hash::id(folder.as_bytes());
        let is_in_group = |asset: &Asset<'_>| {
            (asset.group_name().eq_ignore_ascii_case(folder) || asset.key().group == folder_id)
                && path.type_folder.is_none_or(|name| asset.is_of_type(name))
        };
        if found.iter().any(is_in_group) {
            found.retain(is_in_group);
        } else if !found.is_empty() {
            let recorded = self.recorded_paths()?;
            found.retain(|asset| {
                recorded.get(&asset.index()).is_some_and(|own| own.eq_ignore_ascii_case(text))
            });
        }
        // The flat tree is worked out only if the folder is a type at all.
        if found.is_empty() && self.lookup(Grouping::Grouped, Directory::ROOT, folder).is_some() {
            found.extend(self.lookup_path(TreePath::parse(text, Grouping::Flat)));
        }
        Ok(found)
    }

    /// What [`Self::lookup`] would find under `name` in each folder.
    ///
    /// It does not call that for each folder. Every group may hold the same id, and each call would then walk
    /// through all of those assets.
    fn in_any_folder(&self, name: &str) -> Vec<Asset<'_>> {
        let directory = &self.directory;
        let by_name = directory.folders().filter_map(|folder| self.asset_of(directory.get(folder, name)?));
        let mut found: Vec<_> = by_name.collect();
        // An id has the same name in every group, so the search by id adds nothing once the name is found.
        if found.is_empty() {
            found.extend(self.with_id_of_name(name));
            found.sort_by_key(|asset| directory.parent(asset.as_child()));
            found.dedup_by_key(|asset| directory.parent(asset.as_child()));
        }
        // An asset whose whole name is its number was found above.
        found.extend(self.with_number_in_name(name).filter(|asset| asset.name() != name));
        found
    }

    /// The names that the name tables record with a folder, such as `_generated/Sword.LootRigblock`.
    fn recorded_paths(&self) -> Result<&HashMap<usize, String>, Error> {
        if let Some(paths) = self.indexes.recorded_paths.get() {
            return Ok(paths);
        }
        let tables = self.name_tables()?;
        let rows = tables.rows();
        let mut paths = HashMap::default();
        for asset in self.iter() {
            if let Some(name) = asset.row().and_then(|row| rows.get(row)?.name())
                && name.contains(&b'/')
            {
                paths.insert(asset.index(), text::decode(name).into_owned());
            }
        }
        Ok(self.indexes.recorded_paths.get_or_init(|| paths))
    }
}
