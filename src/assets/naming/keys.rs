//! The way back from names to ids, for loose assets and for `pack`.

use foldhash::{HashMap, HashSet};

use super::{NameLists, Tables};
use crate::assets::name_table;
use crate::assets::source::{Listed, SourceName};
use crate::base::hash;
use crate::dbpf::{Key, names};

/// The ids that name lists give outright, by lower-case name. Any other name stands for its hash.
#[derive(Default)]
pub struct Keys(HashMap<String, u32>);

impl Keys {
    /// The last line for a name wins, and the lists in `more` come last.
    pub(in crate::assets) fn new<'a>(
        lists: &'a NameLists,
        more: impl IntoIterator<Item = &'a Vec<u8>>,
    ) -> Self {
        let mut ids = HashMap::default();
        for text in lists.files.iter().chain(more) {
            names::read(text, |id, name| {
                if id != hash::name(name.as_bytes()) {
                    ids.insert(name.to_ascii_lowercase(), id);
                }
            });
        }
        Self(ids)
    }

    /// The key of `[group/][prefix!]Name`.
    pub fn key(&self, type_id: u32, group: Option<&str>, stem: &str) -> Key {
        let id = |name| self.listed(name).map_or_else(|| name_table::ids(name).1, u64::from);
        let (group, name) = parts(group, stem);
        Key { type_id, group: group.map_or(0, |group| id(group) as u32), instance: id(name) }
    }

    /// A part of `[group/][prefix!]Name` that no list explains although it is an alias, whose hash means nothing.
    pub fn unknown_alias<'a>(&self, group: Option<&'a str>, stem: &'a str) -> Option<&'a str> {
        let (group, name) = parts(group, stem);
        group.into_iter().chain([name]).find(|name| name.ends_with('~') && self.listed(name).is_none())
    }

    fn listed(&self, name: &str) -> Option<u32> {
        let is_id = hash::literal(name.as_bytes()).is_some();
        if is_id || self.0.is_empty() { None } else { self.0.get(&name.to_ascii_lowercase()).copied() }
    }
}

/// The names of the group and of the instance.
fn parts<'a>(group: Option<&'a str>, stem: &'a str) -> (Option<&'a str>, &'a str) {
    stem.rsplit_once('!').map_or((group, stem), |(prefix, name)| (group.or(Some(prefix)), name))
}

/// Gives loose assets the ids that the lists have for their names. They are listed by their hashes at first,
/// because a list may be one of them. One that replaces an entry of a package by its hash stays so.
pub fn rekey(lists: &NameLists, tables: &Tables, listed: &mut [Listed]) {
    let (mut keys, mut moves) = (None, Vec::new());
    for (index, Listed { entry, given, .. }) in listed.iter().enumerate() {
        if let Some(SourceName::Loose { group, stem, .. }) = given.as_deref() {
            let keys = keys.get_or_insert_with(|| Keys::new(lists, tables.lists()));
            let key = keys.key(entry.key.type_id, group.as_deref(), stem);
            moves.extend((key != entry.key).then_some((index, key)));
        }
    }
    if !moves.is_empty() {
        let packaged = listed.iter().filter(|listed| listed.given.is_none());
        let packaged: HashSet<Key> = packaged.map(|listed| listed.entry.key).collect();
        for (index, key) in moves {
            let entry = &mut listed[index].entry;
            if !packaged.contains(&entry.key) {
                entry.key = key;
            }
        }
    }
}
