//! Finds what a folder holds under a name, as the game would: in any letter case, and by the hash of the
//! name.

use super::{Asset, Assets, Child, FolderId, PathTable};
use crate::name::{AssetName, group_id, hash};
use crate::view::{Grouping, TreePath};

impl Assets {
    /// What `folder` holds under `name`, or under an id that `name` stands for.
    pub(crate) fn lookup(&self, grouping: Grouping, folder: FolderId, name: &str) -> Option<Child> {
        self.lookup_in(self.paths(grouping), folder, name)
    }

    /// Like [`Self::lookup`], for a folder of `paths`.
    pub(super) fn lookup_in(&self, paths: &PathTable, folder: FolderId, name: &str) -> Option<Child> {
        if let Some(child) = paths.get(folder, name) {
            return Some(child);
        }
        let files = self.with_hash_of(name).into_iter().chain(self.with_object_id_in(name));
        if let Some(file) = files.map(Asset::as_child).find(|&file| paths.holds(folder, file)) {
            return Some(file);
        }
        self.unnamed_folder(paths, folder, name)
    }

    /// The asset at `path`, which must give every folder. It is a flat path if it gives no group.
    pub(crate) fn lookup_path(&self, path: TreePath<'_>) -> Option<Asset<'_>> {
        self.asset_of(self.lookup(path.grouping(), self.lookup_folder(path)?, path.name)?)
    }

    /// The folder that the last part of such a path lies in.
    fn lookup_folder(&self, path: TreePath<'_>) -> Option<FolderId> {
        let mut folder = PathTable::ROOT;
        for name in [path.type_folder, path.group].into_iter().flatten() {
            let Child::Folder(subfolder) = self.lookup(path.grouping(), folder, name)? else { return None };
            folder = subfolder;
        }
        Some(folder)
    }

    pub(super) fn asset_of(&self, child: Child) -> Option<Asset<'_>> {
        match child {
            Child::File(index) => Some(self.at(index as usize)),
            Child::Folder(_) => None,
        }
    }

    /// The assets, in any group, whose type and instance are the hashes of `name`, or are spelled out in it.
    pub(super) fn with_hash_of(&self, name: &str) -> Vec<Asset<'_>> {
        let Some(AssetName { stem, extension }) = AssetName::parse_file_name(name) else { return Vec::new() };
        let mut type_ids = Vec::from(self.types.possible_ids(extension).all());
        type_ids.dedup();
        // A name list may give a type any name, so the folder of that name counts too.
        type_ids.extend(self.types.folder_ids(extension));

        let (is_id, instance) = (hash::is_hex_id(stem.0), stem.instance());
        let mut found = Vec::new();
        for type_id in type_ids {
            for asset in self.with_instance(type_id, instance) {
                // Two names can have one hash. So a name never finds an asset that is known to have another.
                if is_id || !asset.has_name() || asset.stem().0.eq_ignore_ascii_case(stem.0) {
                    found.push(asset);
                }
            }
        }
        found
    }

    /// The assets whose object id `name` spells.
    pub(super) fn with_object_id_in(&self, name: &str) -> impl Iterator<Item = Asset<'_>> {
        name.parse().into_iter().flat_map(|id| self.with_object_id(id))
    }

    /// The name of the class of objects whose id is the hash of `name`. Version 0.1.0 had no names for most
    /// classes, and showed `Class11`, which has remained their id.
    fn class_with_id_of(&self, name: &str) -> Option<&str> {
        Some(self.objects_of_type(hash::name(name.as_bytes())).next()?.type_name())
    }

    /// The type or group in `parent` that is shown as an id, if `name` stands for that id. A type that is
    /// shown by name also answers to its id.
    fn unnamed_folder(&self, paths: &PathTable, parent: FolderId, name: &str) -> Option<Child> {
        let with_id = |id: u32| paths.get(parent, &hash::spell_id(id));
        let child = if parent == PathTable::ROOT {
            let named = || paths.get(parent, self.types.folder_of_id(name)?);
            let of_class = || paths.get(parent, self.class_with_id_of(name)?);
            self.types.possible_ids(name).all().into_iter().find_map(with_id).or_else(named).or_else(of_class)
        } else {
            with_id(group_id(name))
        };
        child.filter(|child| matches!(child, Child::Folder(_)))
    }
}
