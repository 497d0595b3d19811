//! Finds an asset by name, as the game does: in any letter case, and by the hash of the name.

use super::naming::Lists;
use super::{Asset, Assets, Child, Directory, Error, ErrorKind, FolderId, catalog, types};
use crate::base::{hash, text};
use crate::schema::NAME_CATALOG;

impl Assets {
    /// The asset named `[group/]Name[@n].Type`, as in the tree, in any letter case. Hex ids work for any
    /// part, and so does a full name as the package records it.
    pub fn get(&self, name: &str) -> Result<Asset<'_>, Error> {
        let (front, file) = name.rsplit_once('/').unwrap_or(("", name));
        let in_folder = |folder| match self.lookup(&self.directory, folder, file)? {
            Child::File(index) => Some(self.at(index as usize)),
            Child::Folder(_) => None,
        };
        let mut found: Vec<_> = self.directory.folders().filter_map(in_folder).collect();
        if !front.is_empty() {
            let group = front.rsplit('/').next().unwrap_or(front);
            let in_group = |asset: &Asset<'_>| {
                asset.group_name().eq_ignore_ascii_case(group)
                    || asset.key().group == hash::id(group.as_bytes())
            };
            if found.iter().any(in_group) {
                found.retain(in_group);
            } else if !found.is_empty() {
                let catalogs = self.catalogs()?;
                let rows = catalogs.rows();
                let recorded = |asset: &Asset<'_>| Some(text::decode(rows.get(asset.row()?)?.name()?));
                found.retain(|asset| recorded(asset).is_some_and(|own| own.eq_ignore_ascii_case(name)));
            }
        }
        let why = match found[..] {
            [asset] => return Ok(asset),
            [] => {
                format!("no asset is named {name}{}", text::did_you_mean(file, self.iter().map(Asset::name)))
            }
            _ => {
                let choice = |asset: &Asset<'_>| format!("{}/{}", asset.group_name(), asset.name());
                let choices: Vec<_> = found.iter().take(5).map(choice).collect();
                format!("{} assets are named {name}; give the group too: {}", found.len(), choices.join(", "))
            }
        };
        Err(Error::new(ErrorKind::NotFound, why))
    }

    /// What `folder` of `directory` holds under `name`, or under the id that `name` stands for.
    pub(crate) fn lookup(&self, directory: &Directory, folder: FolderId, name: &str) -> Option<Child> {
        (directory.get(folder, name))
            .or_else(|| self.file_by_id(directory, folder, name))
            .or_else(|| self.folder_by_id(directory, folder, name))
    }

    /// A hex id finds any entry. A name finds only those that have none, so that it never finds another's.
    fn file_by_id(&self, directory: &Directory, folder: FolderId, name: &str) -> Option<Child> {
        let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?;
        let literal = hash::literal(stem.as_bytes()).is_some();
        let same_stem = |asset: Asset<'_>| catalog::split(asset.name()).0.eq_ignore_ascii_case(stem);
        let instance = catalog::ids(stem).1;
        // A name list may give a type any name, so the folder's own entries say which id it has.
        let own = self
            .first_in(directory, folder)
            .filter(|first| first.type_name().eq_ignore_ascii_case(extension));
        let type_ids = types::candidates(extension).into_iter().chain(own.map(|first| first.key().type_id));
        let mut found = type_ids.flat_map(|type_id| self.with_id(type_id, instance));
        let fits = |&asset: &Asset<'_>| {
            directory.parent(asset.child()) == folder && (literal || !asset.is_named() || same_stem(asset))
        };
        found.find(fits).map(Asset::child)
    }

    /// Finds a type or a group that is shown as an id.
    fn folder_by_id(&self, directory: &Directory, folder: FolderId, name: &str) -> Option<Child> {
        let ids =
            if folder == Directory::ROOT { types::candidates(name) } else { [hash::id(name.as_bytes()); 2] };
        let spelled = ids.into_iter().find_map(|id| directory.get(folder, &format!("0x{id:08X}")));
        spelled.filter(|child| matches!(child, Child::Folder(_)))
    }

    /// The type id of an asset that is named `Name.{extension}`, whether or not there is one.
    pub(crate) fn type_id(&self, extension: &str) -> u32 {
        let shown = || match self.directory.get(Directory::ROOT, extension)? {
            Child::Folder(top) => match *self.directory.children(top).first()? {
                Child::Folder(group) => self.first_in(&self.directory, group),
                Child::File(_) => None,
            },
            Child::File(_) => None,
        };
        shown().map_or_else(
            || types::id(&self.registry, &Lists::default(), extension),
            |first| first.key().type_id,
        )
    }

    fn first_in(&self, directory: &Directory, folder: FolderId) -> Option<Asset<'_>> {
        match *directory.children(folder).first()? {
            Child::File(index) => Some(self.at(index as usize)),
            Child::Folder(_) => None,
        }
    }

    /// The entries of one type and instance, in any group.
    pub(crate) fn with_id(&self, type_id: u32, instance: u64) -> impl Iterator<Item = Asset<'_>> + Clone {
        let id = |&index: &u32| {
            let key = self.entries[index as usize].key;
            (key.type_id, key.instance)
        };
        let sorted = self.by_id.get_or_init(|| {
            let mut indexes: Vec<u32> = (0..self.entries.len() as u32).collect();
            indexes.sort_by_cached_key(id);
            indexes
        });
        let from = &sorted[sorted.partition_point(|index| id(index) < (type_id, instance))..];
        from.iter()
            .take_while(move |index| id(index) == (type_id, instance))
            .map(|&index| self.at(index as usize))
    }

    /// The asset that a reference to `[folder/][prefix!]Name.Type` leads to.
    pub(crate) fn resolve(&self, reference: &str) -> Option<Asset<'_>> {
        let (stem, extension) = catalog::split(reference);
        // `Name.Type.bin` is how the game's own files are named.
        let (stem, extension) = match stem.rsplit_once('.') {
            Some(inner) if extension.eq_ignore_ascii_case(NAME_CATALOG) => inner,
            _ => (stem, extension),
        };
        let (prefix, instance) = catalog::ids(stem);
        let mut found = types::candidates(extension).into_iter().flat_map(|id| self.with_id(id, instance));
        let in_group = found.clone().find(|asset| asset.key().group == prefix.unwrap_or(0));
        in_group.or_else(|| found.next())
    }
}
