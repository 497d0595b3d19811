//! Stacks the sources: an entry of a later source overrides those of its address in earlier ones, as a mod's
//! does.

use foldhash::HashMap;

use super::naming::EmbeddedNames;
use super::overrides::Overrides;
use crate::name::Address;
use crate::source::{SourceEntry, SourceName};

/// Removes the entries that are overridden or deleted, and says which overrode which.
pub fn keep_visible(entries: &mut Vec<SourceEntry>, embedded: &EmbeddedNames) -> Overrides {
    let mut overrides = Overrides::default();
    // Most loads have one package, in which nothing can be overridden.
    if entries.iter().any(|other| other.stack_position() != entries[0].stack_position()) {
        infer_missing_groups(entries);
        let overridden = take_overridden(entries);
        overrides = Overrides::new(&overridden, entries, embedded);
    }
    entries.retain(|source_entry| !source_entry.is_deleted);
    overrides
}

fn take_overridden(entries: &mut Vec<SourceEntry>) -> Vec<SourceEntry> {
    let mut highest_positions = HashMap::default();
    for source_entry in entries.iter() {
        let position = source_entry.stack_position();
        let highest =
            highest_positions.entry(source_entry.entry.address.stacking_address()).or_insert(position);
        *highest = position.max(*highest);
    }
    let is_overridden = |source_entry: &mut SourceEntry| {
        highest_positions[&source_entry.entry.address.stacking_address()] != source_entry.stack_position()
    };
    entries.extract_if(.., is_overridden).collect()
}

/// Moves each loose asset whose path gives no group into the group of the earlier entry that it is meant to
/// override.
fn infer_missing_groups(entries: &mut [SourceEntry]) {
    if !entries.iter().any(lacks_group) {
        return;
    }
    // The groups in which each type and instance has occurred so far.
    let mut groups: HashMap<(u32, u64), Vec<u32>> = HashMap::default();
    for source_entry in entries {
        let has_group = !lacks_group(source_entry);
        let Address::Key(key) = &mut source_entry.entry.address else { continue };
        let earlier_groups = groups.entry((key.type_id, key.instance)).or_default();
        if has_group {
            earlier_groups.push(key.group);
            continue;
        }
        if earlier_groups.contains(&key.group) {
            continue;
        }
        if let Some(&group) = earlier_groups.iter().find(|&&group| key.may_stand_for_group(group)) {
            key.group = group;
        }
    }
}

fn lacks_group(source_entry: &SourceEntry) -> bool {
    matches!(source_entry.name.as_deref(), Some(SourceName::Loose { group: None, .. }))
}
