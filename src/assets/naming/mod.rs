//! Finds a name for each type, group and instance. `docs/tree.md` gives the rules.

mod keys;
mod lists;
mod rows;
mod tables;

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt, HashSet};

pub use keys::{Keys, rekey};
pub use lists::NameLists;
pub use tables::{NAMES, Tables};

use self::rows::{Recorded, Rows};
use super::directory::{Directory, DirectoryBuilder, FolderId};
use super::formats::Formats;
use super::source::{Content, Entry, Listed, SourceName};
use super::{name_table, types};
use crate::base::hash;
use crate::dbpf::{Key, names};
use crate::schema::{self, Catalog, NAME_TABLE_TYPE};

struct Namer<'a> {
    catalog: &'a Catalog,
    lists: &'a NameLists,
    rows: Rows<'a>,
    /// What the name lists call the groups and instances that occur.
    listed: HashMap<u32, String>,
}

/// The entries, and the path of each.
pub fn name(
    formats: &Formats,
    tables: &Tables,
    lists: &NameLists,
    listed: Vec<Listed>,
) -> (Vec<Entry>, Directory) {
    let namer = Namer::new(formats, tables, lists, &listed);
    let mut directory = DirectoryBuilder::new(listed.len());
    let mut places: HashMap<(u32, u32), (FolderId, Cow<'_, str>)> = HashMap::new();
    // Looked up in a loop of their own, the rows wait for memory together and not in turn.
    let rows: Vec<_> = listed.iter().map(|listed| namer.rows.get(listed.entry.key)).collect();
    let name = |(Listed { mut entry, given, .. }, recorded)| {
        let Key { type_id, group, .. } = entry.key;
        let has_format =
            || namer.catalog.format(type_id).is_some_and(|format| format.name != NAME_TABLE_TYPE);
        if entry.content == Content::Bytes && has_format() {
            entry.content = Content::Asset;
        }
        let views = entry.content.views();
        let (given_group, given_stem, given_type) = match given.map(|given| *given) {
            Some(SourceName::Path { class, file, stem, extension }) => {
                let folder = directory.folder(class.iter().flat_map(|class| [&**class, &*file]));
                directory.file(folder, &stem, &extension, views);
                return Entry { named: true, ..entry };
            }
            Some(SourceName::Loose { group, stem, extension }) => (group, Some(stem), Some(extension)),
            None => (None, None, None),
        };
        let (folder, extension) = places.entry((type_id, group)).or_insert_with(|| {
            let prefix = given_stem.as_ref().and_then(|stem| Some(stem.rsplit_once('!')?.0.to_owned()));
            let extension = namer.type_name(type_id, given_type);
            (directory.folder([&*extension, &namer.group_name(group, given_group.or(prefix))]), extension)
        });
        let stem = namer.stem(&mut entry, recorded, given_stem);
        directory.file(*folder, &stem, extension, views);
        entry
    };
    // Collected like this, the entries take over the memory of the list.
    let mut entries: Vec<_> = listed.into_iter().zip(rows).map(name).collect();
    entries.shrink_to_fit();
    (entries, directory.finish())
}

/// A name from a path, unless it only spells an id.
fn real(given: Option<String>) -> Option<Cow<'static, str>> {
    given.filter(|name| hash::literal(name.as_bytes()).is_none()).map(Cow::from)
}

impl<'a> Namer<'a> {
    fn new(formats: &'a Formats, tables: &'a Tables, lists: &'a NameLists, listed: &[Listed]) -> Self {
        let rows = Rows::new(tables);
        let mut namer = Self { catalog: formats.all(), lists, rows, listed: HashMap::new() };

        // The last line for an id wins, so the lists that count most come last.
        let texts: Vec<_> = lists.files.iter().chain(tables.lists()).collect();
        if !texts.is_empty() {
            let ids = |Listed { entry, .. }: &Listed| [entry.key.group, entry.key.instance as u32];
            let wanted: HashSet<u32> = listed.iter().flat_map(ids).collect();
            for text in texts {
                names::read(text, |id, name| {
                    if wanted.contains(&id) {
                        namer.listed.insert(id, name.into());
                    }
                });
            }
        }
        namer
    }

    fn type_name(&self, id: u32, given: Option<String>) -> Cow<'a, str> {
        (self.catalog.format(id).map(|format| Cow::from(&format.name)))
            .or_else(|| self.rows.type_name(id))
            .or_else(|| real(given))
            .or_else(|| self.lists.type_name(id).or(types::common_name(id)).map(Cow::from))
            .unwrap_or_else(|| format!("0x{id:08X}").into())
    }

    fn group_name(&self, id: u32, given: Option<String>) -> Cow<'_, str> {
        let known = || {
            (self.rows.prefix(id))
                .or_else(|| real(given).filter(|name| name_table::ids(name).1 == u64::from(id)))
                .or_else(|| self.listed.get(&id).map(Cow::from))
        };
        (id != 0).then(known).flatten().unwrap_or_else(|| format!("0x{id:08X}").into())
    }

    /// The name of `entry` without its type. Also notes in `entry` what its catalog row says.
    fn stem<'s>(
        &'s self,
        entry: &mut Entry,
        recorded: Option<(&Recorded, &'s str)>,
        given: Option<String>,
    ) -> Cow<'s, str> {
        let Key { type_id, instance, .. } = entry.key;
        let short = u32::try_from(instance).ok();
        if let Some((Recorded { index, date, .. }, _)) = recorded {
            entry.row = Some(*index);
            entry.modified = date.map_or(entry.modified, |date| date.get().into());
        }
        let of_catalog = || {
            let number =
                (type_id == schema::type_id(NAME_TABLE_TYPE)).then(|| tables::catalog_number(instance));
            Some(format!("catalog_{}", number??).into())
        };
        let name = (recorded.map(|(_, stem)| stem.into()))
            .or_else(|| real(given))
            .or_else(of_catalog)
            .or_else(|| self.listed.get(&short?).map(Cow::from));
        entry.named = name.is_some();
        let digits = if short.is_some() { 8 } else { 16 };
        name.unwrap_or_else(|| format!("0x{instance:0digits$X}").into())
    }
}
