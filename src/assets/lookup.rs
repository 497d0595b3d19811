//! Finds what a folder holds under a name, as the game would: in any letter case, and by the hash of the name.

use super::{Asset, Assets, Child, Directory, FolderId};
use crate::name::{AssetName, hash};
use crate::view::{Grouping, TreePath};

impl Assets {
    /// What `folder` holds under `name`, or under an id that `name` stands for.
    pub(crate) fn lookup(&self, grouping: Grouping, folder: FolderId, name: &str) -> Option<Child> {
        let directory = self.directory(grouping);
        if let Some(child) = directory.get(folder, name) {
            return Some(child);
        }
        let files = self.with_id_of_name(name).chain(self.with_number_in_name(name));
        if let Some(file) = files.map(Asset::as_child).find(|&file| directory.parent(file) == folder) {
            return Some(file);
        }
        self.unnamed_folder(directory, folder, name)
    }

    /// The asset at `path`, which must give every folder. It is a flat path if it gives no group.
    pub(crate) fn lookup_path(&self, path: TreePath<'_>) -> Option<Asset<'_>> {
        let grouping = if path.group.is_some() { Grouping::Grouped } else { Grouping::Flat };
        let mut folder = Directory::ROOT;
        for name in [path.type_folder, path.group].into_iter().flatten() {
            let Child::Folder(subfolder) = self.lookup(grouping, folder, name)? else { return None };
            folder = subfolder;
        }
        self.asset_of(self.lookup(grouping, folder, path.name)?)
    }

    pub(super) fn asset_of(&self, child: Child) -> Option<Asset<'_>> {
        match child {
            Child::File(index) => Some(self.at(index as usize)),
            Child::Folder(_) => None,
        }
    }

    /// The assets, in any group, whose type and instance `name` stands for.
    pub(super) fn with_id_of_name(&self, name: &str) -> impl Iterator<Item = Asset<'_>> {
        let found = AssetName::parse_file_name(name).map(|AssetName { stem, extension }| {
            let mut type_ids = Vec::from(self.types.candidate_ids(extension));
            type_ids.dedup();
            // A name list may give a type any name, so the folder of that name counts too.
            type_ids.extend(self.types.folder_ids(extension));

            // Two names can have one hash. So a name never finds an asset that is known to have another.
            let is_id = hash::is_hex_id(stem.0);
            let may_be_meant = move |asset: &Asset<'_>| {
                is_id || !asset.has_name() || asset.stem().0.eq_ignore_ascii_case(stem.0)
            };
            let instance = stem.instance();
            type_ids
                .into_iter()
                .flat_map(move |type_id| self.with_instance(type_id, instance))
                .filter(may_be_meant)
        });
        found.into_iter().flatten()
    }

    /// The assets that answer to `name` as a plain number.
    pub(super) fn with_number_in_name(&self, name: &str) -> impl Iterator<Item = Asset<'_>> {
        name.parse().into_iter().flat_map(|number| self.with_number(number))
    }

    /// The type or group in `parent` that is shown as an id, if `name` stands for that id.
    fn unnamed_folder(&self, directory: &Directory, parent: FolderId, name: &str) -> Option<Child> {
        let with_id = |id: u32| directory.get(parent, &hash::spell_id(id));
        let child = if parent == Directory::ROOT {
            self.types.candidate_ids(name).into_iter().find_map(with_id)
        } else {
            with_id(hash::id(name.as_bytes()))
        };
        child.filter(|child| matches!(child, Child::Folder(_)))
    }
}
