//! Finds an asset by name, as the game does: in any letter case, and by the hash of the name.

use std::collections::BTreeSet;
use std::iter;

use foldhash::{HashMap, HashMapExt};

use super::select::is_of_type;
use super::source::Entry;
use super::{Asset, Assets, Child, Directory, Error, ErrorKind, FolderId, View, name_table, types};
use crate::base::{hash, text};
use crate::dbpf::Key;
use crate::schema::NAME_TABLE_TYPE;

/// The entries of each type and instance, as chains of indexes.
pub struct ById {
    first: HashMap<(u32, u64), u32>,
    next: Vec<Option<u32>>,
}

impl ById {
    fn new(entries: &[Entry]) -> Self {
        let (mut first, mut next) = (HashMap::with_capacity(entries.len()), vec![None; entries.len()]);
        for (index, Entry { key, .. }) in entries.iter().enumerate().rev() {
            next[index] = first.insert((key.type_id, key.instance), index as u32);
        }
        Self { first, next }
    }
}

impl Assets {
    /// The asset named `[Type/][group/]Name[@n].Type`, as in the tree, in any letter case, with or without the
    /// suffix of a view. Hex ids work for any part, and so does a full name as the package records it. A Unity
    /// object also answers to its path id alone.
    pub fn get(&self, name: &str) -> Result<Asset<'_>, Error> {
        Ok(self.get_with_view(name)?.0)
    }

    /// Like [`Self::get`], and the view whose suffix `name` has.
    pub(crate) fn get_with_view(&self, name: &str) -> Result<(Asset<'_>, Option<View>), Error> {
        let (mut found, mut view) = (self.named(name)?, None);
        let bare =
            |view: View| Some((text::strip_suffix(name, view.suffix()).filter(|&bare| bare != name)?, view));
        if let Some((bare, by_suffix)) = View::ALL.into_iter().find_map(bare).filter(|_| found.is_empty()) {
            (found, view) = (self.named(bare)?, Some(by_suffix));
        }
        let file = name.rsplit('/').next().unwrap_or(name);
        let why = match found[..] {
            [asset] => return Ok((asset, view)),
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

    /// Every asset that `name` may mean.
    fn named(&self, name: &str) -> Result<Vec<Asset<'_>>, Error> {
        let mut parts = name.rsplit('/');
        let (file, folder, above) = (parts.next().unwrap_or(name), parts.next(), parts.next());
        let mut found = self.in_any_folder(file);
        let Some(folder) = folder.filter(|folder| !folder.is_empty()) else { return Ok(found) };
        let in_group = |&asset: &Asset<'_>| {
            (asset.group_name().eq_ignore_ascii_case(folder)
                || asset.key().group == hash::id(folder.as_bytes()))
                && above.is_none_or(|name| is_of_type(asset, name))
        };
        if found.iter().any(in_group) {
            found.retain(in_group);
        } else if !found.is_empty() {
            let name_tables = self.name_tables()?;
            let rows = name_tables.rows();
            let recorded = |asset: &Asset<'_>| Some(text::decode(rows.get(asset.row()?)?.name()?));
            found.retain(|asset| recorded(asset).is_some_and(|own| own.eq_ignore_ascii_case(name)));
        }
        if found.is_empty() {
            found.extend(self.in_flat_tree(folder, file));
        }
        Ok(found)
    }

    fn in_flat_tree(&self, type_name: &str, name: &str) -> Option<Asset<'_>> {
        let flat = self.lookup(&self.directory, Directory::ROOT, type_name).map(|_| self.directory.flat())?;
        let Child::Folder(folder) = self.lookup(&flat, Directory::ROOT, type_name)? else { return None };
        self.file(self.lookup(&flat, folder, name)?)
    }

    /// What `folder` of `directory` holds under `name`, or under the id that `name` stands for.
    pub(crate) fn lookup(&self, directory: &Directory, folder: FolderId, name: &str) -> Option<Child> {
        (directory.get(folder, name))
            .or_else(|| self.file_by_id(directory, folder, name))
            .or_else(|| self.folder_by_id(directory, folder, name))
    }

    /// What [`Self::lookup`] finds in each folder, in one pass, because all folders may hold one id.
    fn in_any_folder(&self, name: &str) -> Vec<Asset<'_>> {
        let directory = &self.directory;
        let by_name = directory.folders().filter_map(|folder| self.file(directory.get(folder, name)?));
        let mut found: Vec<_> = by_name.collect();
        // An id has the same name in every group, so the index of ids is needed only on a miss.
        if found.is_empty() {
            found.extend(self.files_by_id(directory, directory.folders(), name));
            found.sort_by_key(|asset| directory.parent(asset.child()));
            found.dedup_by_key(|asset| directory.parent(asset.child()));
        }
        let objects = self.objects_by_id(directory, directory.folders(), name);
        found.extend(objects.filter(|object| object.name() != name));
        found
    }

    /// The Unity objects whose path id is `name`, among the classes that `folders` hold.
    fn objects_by_id(
        &self,
        directory: &Directory,
        folders: impl IntoIterator<Item = FolderId>,
        name: &str,
    ) -> impl Iterator<Item = Asset<'_>> {
        let found = name.parse::<i64>().ok().map(|path_id| {
            let firsts = folders.into_iter().filter_map(|folder| self.first_in(directory, folder));
            let objects = firsts.filter(|first| first.content().is_object());
            let classes: BTreeSet<u32> = objects.map(|object| object.key().type_id).collect();
            classes.into_iter().flat_map(move |class| self.with_id(class, path_id.cast_unsigned()))
        });
        found.into_iter().flatten()
    }

    fn file_by_id(&self, directory: &Directory, folder: FolderId, name: &str) -> Option<Child> {
        let files =
            self.files_by_id(directory, [folder], name).chain(self.objects_by_id(directory, [folder], name));
        files.map(Asset::child).find(|&file| directory.parent(file) == folder)
    }

    /// A hex id finds any entry. A name finds only those that have none, so that it never finds another's.
    fn files_by_id(
        &self,
        directory: &Directory,
        folders: impl IntoIterator<Item = FolderId>,
        name: &str,
    ) -> impl Iterator<Item = Asset<'_>> {
        let parts = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty());
        let found = parts.map(|(stem, extension)| {
            // A name list may give a type any name, so the folders' own entries say which ids it has.
            let own: BTreeSet<u32> = (folders.into_iter())
                .filter_map(|folder| self.first_in(directory, folder))
                .filter(|first| first.type_name().eq_ignore_ascii_case(extension))
                .map(|first| first.key().type_id)
                .collect();
            let (literal, instance) = (hash::literal(stem.as_bytes()).is_some(), name_table::ids(stem).1);
            let same_stem =
                move |asset: Asset<'_>| name_table::split(asset.name()).0.eq_ignore_ascii_case(stem);
            (types::candidates(extension).into_iter().chain(own))
                .flat_map(move |type_id| self.with_id(type_id, instance))
                .filter(move |&asset| literal || !asset.is_named() || same_stem(asset))
        });
        found.into_iter().flatten()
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
        shown().map_or_else(|| types::id(&self.catalog, &self.lists, extension), |first| first.key().type_id)
    }

    fn first_in(&self, directory: &Directory, folder: FolderId) -> Option<Asset<'_>> {
        self.file(*directory.children(folder).first()?)
    }

    fn file(&self, child: Child) -> Option<Asset<'_>> {
        match child {
            Child::File(index) => Some(self.at(index as usize)),
            Child::Folder(_) => None,
        }
    }

    /// The entries of one type and instance, in any group.
    pub(crate) fn with_id(&self, type_id: u32, instance: u64) -> impl Iterator<Item = Asset<'_>> + Clone {
        let ById { first, next } = self.by_id.get_or_init(|| ById::new(&self.entries));
        let indexes =
            iter::successors(first.get(&(type_id, instance)).copied(), |&index| next[index as usize]);
        indexes.map(|index| self.at(index as usize))
    }

    /// The asset that a reference to `[folder/][prefix!]Name.Type` leads to.
    pub(crate) fn resolve(&self, reference: &str) -> Option<Asset<'_>> {
        let (stem, extension) = name_table::split(reference);
        // `Name.Type.bin` is how the game's own files are named.
        let (stem, extension) = match stem.rsplit_once('.') {
            Some(inner) if extension.eq_ignore_ascii_case(NAME_TABLE_TYPE) => inner,
            _ => (stem, extension),
        };
        let (prefix, instance) = name_table::ids(stem);
        let (type_ids, group) = (types::candidates(extension), prefix.unwrap_or(0));
        let first = type_ids.into_iter().find_map(|type_id| self.with_id(type_id, instance).next())?;
        if first.key().group == group {
            return Some(first);
        }
        let by_key = self.by_key.get_or_init(|| {
            self.entries.iter().enumerate().rev().map(|(index, entry)| (entry.key, index)).collect()
        });
        let in_group = type_ids.into_iter().find_map(|type_id| by_key.get(&Key { type_id, group, instance }));
        Some(in_group.map_or(first, |&index| self.at(index)))
    }
}
