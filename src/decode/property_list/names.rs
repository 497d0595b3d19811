//! The names of properties. Most ids are no hashes, so only a user's `reg_property.txt` knows them.

use std::collections::BTreeSet;

use foldhash::HashMap;

use crate::base::limits;
use crate::dbpf::names;
use crate::name::hash;

#[derive(Clone, Default)]
pub struct PropertyNames {
    by_id: HashMap<u32, String>,
    /// The ids that have had each name, by the name in lower case.
    by_name: HashMap<String, BTreeSet<u32>>,
}

impl PropertyNames {
    /// Adds the text of a name list. For one id, the last line wins.
    pub fn add_list(&mut self, list: &str) {
        names::read(list, |id, name| {
            if can_be_shown(name) {
                self.by_id.insert(id, name.into());
                self.by_name.entry(name.to_ascii_lowercase()).or_default().insert(id);
            }
        });
    }

    /// The name of `id`, unless it has none of its own.
    pub fn name_of(&self, id: u32) -> Option<&str> {
        let name = self.by_id.get(&id)?;
        let is_shared = self.ids_of(name).any(|other| other != id && self.is_named(other, name));
        (!is_shared).then_some(name)
    }

    /// The ids that `name` may stand for. If some still have that name, those that a later line has renamed
    /// are not among them.
    pub fn candidates(&self, name: &str) -> Vec<u32> {
        let mut ids = Vec::from_iter(self.ids_of(name));
        if ids.iter().any(|&id| self.is_named(id, name)) {
            ids.retain(|&id| self.is_named(id, name));
        }
        ids
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.by_id.values()
    }

    fn ids_of(&self, name: &str) -> impl Iterator<Item = u32> {
        self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten().copied()
    }

    fn is_named(&self, id: u32, name: &str) -> bool {
        self.by_id[&id].eq_ignore_ascii_case(name)
    }
}

/// Whether a rendering can show `name` as it is, and no reader would take it for an id, a path, a repeated
/// property or a member such as `$error`.
fn can_be_shown(name: &str) -> bool {
    let is_special = |c: char| c.is_control() || "\"\\$@[=".contains(c);
    !name.is_empty() && name.len() <= limits::NAME && !name.contains(is_special) && !hash::is_hex_id(name)
}
