//! Stacks the sources: an entry of a later source hides those of its address in earlier ones, as a mod's does.

use foldhash::HashMap;

use crate::name::Address;
use crate::source::{ListedEntry, SourceName};

/// Removes the entries that are hidden or deleted.
pub fn keep_visible(entries: &mut Vec<ListedEntry>) {
    let level = |listed: &ListedEntry| (listed.entry.origin.source, listed.layer);
    // Most loads have one package, in which nothing can be hidden.
    if entries.iter().any(|listed| level(listed) != level(&entries[0])) {
        adopt_groups(entries);
        // The entries are in the order of the stack, so the level that stays in the map is the topmost.
        let mut top_levels = HashMap::default();
        for listed in entries.iter() {
            top_levels.insert(listed.entry.address.replaced_by(), level(listed));
        }
        entries.retain(|listed| top_levels[&listed.entry.address.replaced_by()] == level(listed));
    }
    entries.retain(|listed| !listed.is_deleted);
}

/// Moves each loose asset whose path gives no group into the group of the earlier entry that it is meant to replace.
fn adopt_groups(entries: &mut [ListedEntry]) {
    let lacks_group =
        |listed: &ListedEntry| matches!(listed.name.as_deref(), Some(SourceName::Loose { group: None, .. }));
    if !entries.iter().any(lacks_group) {
        return;
    }
    // The groups in which each type and instance has occurred so far.
    let mut groups: HashMap<(u32, u64), Vec<u32>> = HashMap::default();
    for listed in entries {
        let needs_group = lacks_group(listed);
        let Address::Key(key) = &mut listed.entry.address else { continue };
        let earlier_groups = groups.entry((key.type_id, key.instance)).or_default();
        if !needs_group {
            earlier_groups.push(key.group);
        } else if !earlier_groups.contains(&key.group)
            // A plain `x` is in group 0 so far, and may replace an entry in any group. `a!x` is in the group `a`.
            // It may replace an entry in group 0, but none in the group `b`.
            && let Some(&group) = earlier_groups.iter().find(|&&group| key.group == 0 || group == 0)
        {
            key.group = group;
        }
    }
}
