//! Asks every place that knows names, in the order in which they count.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::rows::{RecordedName, RecordedNames};
use super::{EmbeddedNames, UserLists, embedded};
use crate::assets::name_table;
use crate::dbpf::names;
use crate::decode::TypeTable;
use crate::name::{Key, Stem, group_id, hash};
use crate::source::SourceEntry;

/// The names that the path of a loose asset gives. A part that only spells an id is no name, and is left out.
#[derive(Clone, Copy, Default)]
pub struct NamesInPath<'a> {
    group: Option<&'a str>,
    stem: Option<&'a str>,
    extension: Option<&'a str>,
}

impl<'a> NamesInPath<'a> {
    pub fn new(group: Option<&'a str>, stem: &'a str, extension: &'a str) -> Self {
        let unless_id = |name: &'a str| if hash::is_hex_id(name) { None } else { Some(name) };
        let group = group.or(Stem(stem).prefix()).and_then(unless_id);
        Self { group, stem: unless_id(stem), extension: unless_id(extension) }
    }
}

pub struct Names<'a> {
    types: &'a TypeTable,
    recorded: &'a RecordedNames<'a>,
    /// What the name lists call the groups and instances that occur.
    listed: HashMap<u32, String>,
}

impl<'a> Names<'a> {
    pub fn new(
        types: &'a TypeTable,
        recorded: &'a RecordedNames<'a>,
        user_lists: &UserLists,
        embedded: &EmbeddedNames,
        entries: &[SourceEntry],
    ) -> Self {
        Self { types, recorded, listed: listed_names(user_lists, embedded, entries) }
    }

    pub fn of_type(&self, id: u32, from_path: NamesInPath<'_>) -> Cow<'a, str> {
        if let Some(name) = self.types.format_name(id) {
            name.into()
        } else if let Some(name) = self.recorded.type_name(id) {
            name
        } else if let Some(name) = from_path.extension {
            name.to_owned().into()
        } else if let Some(name) = self.types.listed_or_known_name(id) {
            name.into()
        } else {
            hash::spell_id(id).into()
        }
    }

    pub fn of_group<'n>(&'n self, id: u32, from_path: NamesInPath<'n>) -> Cow<'n, str> {
        // Group 0 is always shown as an id. SporeModder-FX's `reg_file.txt` calls it `animations~`, which
        // would mislead here.
        if id != 0 {
            if let Some(name) = self.recorded.prefix(id) {
                return name;
            }
            // A loose asset may have taken the group of the entry that it overrides, which its path does not
            // name.
            if let Some(name) = from_path.group
                && group_id(name) == id
            {
                return name.into();
            }
            if let Some(name) = self.listed.get(&id) {
                return name.into();
            }
        }
        hash::spell_id(id).into()
    }

    pub fn of_instance<'n>(
        &'n self,
        key: Key,
        recorded: Option<RecordedName<'n>>,
        from_path: NamesInPath<'n>,
    ) -> Option<Cow<'n, str>> {
        if let Some(recorded) = recorded {
            return Some(recorded.stem.into());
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
        // A name list holds only ids of 32 bits.
        let id = u32::try_from(key.instance).ok()?;
        self.listed.get(&id).map(Cow::from)
    }
}

/// What the name lists call the groups and instances of `entries`. The lists name far more ids than that.
fn listed_names(
    user_lists: &UserLists,
    embedded: &EmbeddedNames,
    entries: &[SourceEntry],
) -> HashMap<u32, String> {
    let mut names = HashMap::default();
    // The last line for an id wins, so the lists that count most come last.
    let lists: Vec<_> = user_lists.texts().chain(embedded.list_texts()).collect();
    if lists.is_empty() {
        return names;
    }
    let keys = entries.iter().filter_map(|source_entry| source_entry.entry.address.key());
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
