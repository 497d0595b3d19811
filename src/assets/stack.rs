//! Stacks sources: a later one wins by key, as a mod does over the game.

use foldhash::HashMap;

use super::source::{Listed, SourceName};
use crate::dbpf::Key;

/// Leaves in `listed` only what is neither deleted nor hidden.
pub fn resolve(listed: &mut Vec<Listed>) {
    let layer = |listed: &Listed| (listed.entry.source, listed.layer);
    if listed.iter().any(|other| layer(other) != layer(&listed[0])) {
        adopt_groups(listed);
        let top: HashMap<_, _> = listed.iter().map(|listed| (identity(listed), layer(listed))).collect();
        let shown: Vec<bool> = listed.iter().map(|listed| top[&identity(listed)] == layer(listed)).collect();
        let mut shown = shown.into_iter();
        listed.retain(|_| shown.next() == Some(true));
    }
    listed.retain(|listed| !listed.deleted);
}

/// What an entry hides, and is hidden, as. Objects go with their file, which its name identifies.
fn identity(listed: &Listed) -> (Key, String) {
    match listed.given.as_deref() {
        Some(SourceName::Path { file, .. }) => (Key::default(), file.to_ascii_lowercase()),
        _ => (listed.entry.key, String::new()),
    }
}

/// A loose asset whose path gives no group takes that of the entry that it is meant to replace.
fn adopt_groups(listed: &mut [Listed]) {
    let groupless =
        |listed: &Listed| matches!(listed.given.as_deref(), Some(SourceName::Loose { group: None, .. }));
    if !listed.iter().any(groupless) {
        return;
    }
    let mut groups: HashMap<(u32, u64), Vec<u32>> = HashMap::default();
    for listed in listed {
        let adopts = groupless(listed);
        let key = &mut listed.entry.key;
        let earlier = groups.entry((key.type_id, key.instance)).or_default();
        if !adopts {
            earlier.push(key.group);
        } else if !earlier.contains(&key.group) {
            // So far, `a!x` is in the group `a`. It may replace an entry in group 0, but none in group `b`.
            let fits = |group: &&u32| key.group == 0 || **group == 0;
            key.group = earlier.iter().find(fits).copied().unwrap_or(key.group);
        }
    }
}
