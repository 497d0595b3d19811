//! Finds a name for each type, group and instance. "Names" in `docs/tree.md` gives the rules.
//!
//! A package stores only ids. Their names come from the [`embedded`] name tables and name lists of the sources,
//! from the paths of loose assets, and from the [user's lists](user_lists).

mod embedded;
mod listed_ids;
mod rows;
mod user_lists;

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

pub use embedded::EmbeddedNames;
pub use listed_ids::{ListedIds, apply_listed_ids};
pub use user_lists::UserLists;

use self::rows::{RecordedName, RecordedNames};
use super::directory::{Child, Directory, DirectoryBuilder, FolderId};
use super::{NamedEntry, decoding, name_table};
use crate::dbpf::names;
use crate::decode::TypeTable;
use crate::name::{Key, Stem, hash};
use crate::source::{ListedEntry, Source, SourceName};

/// Gives each entry its place in a new directory.
pub(super) fn name_entries(
    types: &TypeTable,
    sources: &[Source],
    user_lists: &UserLists,
    embedded: &EmbeddedNames,
    entries: Vec<ListedEntry>,
) -> (Vec<NamedEntry>, Directory) {
    let recorded = RecordedNames::new(embedded, types);
    let names = Names { types, recorded: &recorded, listed: listed_names(user_lists, embedded, &entries) };
    // The rows are looked up in a loop of their own, because that lets the processor's cache misses overlap.
    let rows: Vec<_> = entries.iter().map(|listed| recorded.get(listed.entry.address.key()?)).collect();

    let mut directory = DirectoryBuilder::new(entries.len());
    // The folder and the extension for each type and group. Many entries share them.
    let mut folders: HashMap<(u32, u32), (FolderId, Cow<'_, str>)> = HashMap::default();
    let name_entry = |(ListedEntry { mut entry, name, .. }, row): (ListedEntry, Option<RecordedName<'_>>)| {
        let source = &sources[entry.origin.source as usize];
        let (decoded_by, views) = decoding::classify(&entry, source, types, embedded.is_name_table(&entry));
        let from_path = match name.as_deref() {
            Some(SourceName::Fixed { folders, stem, extension }) => {
                let folder = directory.folder(folders.iter().flatten().map(|name| &**name));
                directory.add_file(folder, stem, extension, views);
                return NamedEntry { entry, decoded_by, row: None, has_name: true };
            }
            Some(SourceName::Loose { group, stem, extension }) => {
                NamesInPath::new(group.as_deref(), stem, extension)
            }
            None => NamesInPath::default(),
        };

        let key = entry.address.listed_ids();
        let (folder, extension) = folders.entry((key.type_id, key.group)).or_insert_with(|| {
            let extension = names.of_type(key.type_id, from_path);
            (directory.folder([&*extension, &names.of_group(key.group, from_path)]), extension)
        });
        let stem = names.of_instance(key, row, from_path);
        let has_name = stem.is_some();
        directory.add_file(
            *folder,
            &stem.unwrap_or_else(|| hash::spell_id(key.instance).into()),
            extension,
            views,
        );

        if let Some(date) = row.and_then(|row| row.date) {
            entry.modified = date.get().into();
        }
        NamedEntry { entry, decoded_by, row: row.map(|row| row.position), has_name }
    };
    // A `collect` from a `Vec` reuses that `Vec`'s memory, which a loop that pushes would not.
    let mut named: Vec<_> = entries.into_iter().zip(rows).map(name_entry).collect();
    named.shrink_to_fit();
    (named, directory.finish())
}

/// Tells `types` which ids the tree shows under each type's name.
pub(super) fn add_type_folders(types: &mut TypeTable, entries: &[NamedEntry], directory: &Directory) {
    for type_folder in directory.subfolders(Directory::ROOT) {
        let mut seen = HashSet::default();
        for group in directory.subfolders(type_folder) {
            let Some(&Child::File(first)) = directory.children(group).first() else { continue };
            let type_id = entries[first as usize].entry.address.listed_ids().type_id;
            if seen.insert(type_id) {
                types.add_folder(type_id, directory.name(Child::Folder(type_folder)));
            }
        }
    }
}

/// What the name lists call the groups and instances of `entries`. The lists name far more ids than that.
fn listed_names(
    user_lists: &UserLists,
    embedded: &EmbeddedNames,
    entries: &[ListedEntry],
) -> HashMap<u32, String> {
    let mut names = HashMap::default();
    // The last line for an id wins, so the lists that count most come last.
    let lists: Vec<_> = user_lists.texts().chain(embedded.list_texts()).collect();
    if lists.is_empty() {
        return names;
    }
    let keys = entries.iter().filter_map(|listed| listed.entry.address.key());
    let wanted: HashSet<u32> = keys.flat_map(|key| [key.group, key.instance as u32]).collect();
    for list in lists {
        names::read(list, |id, name| {
            if wanted.contains(&id) {
                names.insert(id, name.into());
            }
        });
    }
    names
}

/// The names that the path of a loose asset gives. A part that only spells an id is no name, and is left out.
#[derive(Clone, Copy, Default)]
struct NamesInPath<'a> {
    group: Option<&'a str>,
    stem: Option<&'a str>,
    extension: Option<&'a str>,
}

impl<'a> NamesInPath<'a> {
    fn new(group: Option<&'a str>, stem: &'a str, extension: &'a str) -> Self {
        let unless_id = |name: &'a str| if hash::is_hex_id(name) { None } else { Some(name) };
        let group = group.or(Stem(stem).prefix()).and_then(unless_id);
        Self { group, stem: unless_id(stem), extension: unless_id(extension) }
    }
}

/// Every place that knows names. Each method asks them in the order in which they count.
struct Names<'a> {
    types: &'a TypeTable,
    recorded: &'a RecordedNames<'a>,
    listed: HashMap<u32, String>,
}

impl<'a> Names<'a> {
    fn of_type(&self, id: u32, from_path: NamesInPath<'_>) -> Cow<'a, str> {
        if let Some(name) = self.types.decoded_name(id) {
            name.into()
        } else if let Some(name) = self.recorded.type_name(id) {
            name
        } else if let Some(name) = from_path.extension {
            name.to_owned().into()
        } else if let Some(name) = self.types.listed_name(id) {
            name.into()
        } else {
            hash::spell_id(id).into()
        }
    }

    fn of_group<'n>(&'n self, id: u32, from_path: NamesInPath<'n>) -> Cow<'n, str> {
        // Group 0 is always shown as an id. Spore's lists call it `animations~`, which would mislead here.
        if id != 0 {
            if let Some(name) = self.recorded.prefix(id) {
                return name;
            }
            // A loose asset may have taken the group of the entry that it replaces, which its path does not name.
            if let Some(name) = from_path.group
                && Stem(name).instance() == u64::from(id)
            {
                return name.into();
            }
            if let Some(name) = self.listed.get(&id) {
                return name.into();
            }
        }
        hash::spell_id(id).into()
    }

    fn of_instance<'n>(
        &'n self,
        key: Key,
        row: Option<RecordedName<'n>>,
        from_path: NamesInPath<'n>,
    ) -> Option<Cow<'n, str>> {
        if let Some(row) = row {
            return Some(row.stem.into());
        }
        if let Some(stem) = from_path.stem {
            return Some(stem.into());
        }
        // A name table has no row for itself.
        if key.type_id == name_table::TYPE_ID
            && let Some(number) = embedded::name_table_number(key.instance)
        {
            return Some(Stem::of_name_table(number).into());
        }
        Some(self.listed.get(&u32::try_from(key.instance).ok()?)?.into())
    }
}
