//! Prepares the ids of two versions of a source, so that an entry has the same id in both.

use std::sync::Arc;

use foldhash::HashSet;

use crate::name::{Address, EntryId};

/// For each of the `old` and the `new` ids, the id by which `diff` pairs that entry, or `None` if it leaves the
/// entry out.
pub fn ids_for_comparing(old: Vec<EntryId>, new: Vec<EntryId>) -> [Vec<Option<EntryId>>; 2] {
    let sides = [old, new].map(|ids| (files_with_objects(&ids), ids));
    // Unity names a bundle's serialized file, and the resources that go with it, after a hash that may change
    // with each build. Where each side has only one such file, the two must be the same, whatever their names.
    let is_one_each = sides.iter().all(|(files, _)| files.len() == 1);
    sides.map(|(files, ids)| {
        let ignored_name = if is_one_each { files.iter().next().map_or("", |name| name) } else { "" };
        let prepare = |id: EntryId| match id.address {
            // Such a file is compared through its objects.
            Address::File(file) if files.contains(&file) => None,
            address => Some(EntryId { address: without_file_prefix(address, ignored_name), copy: id.copy }),
        };
        ids.into_iter().map(prepare).collect()
    })
}

fn files_with_objects(ids: &[EntryId]) -> HashSet<Arc<str>> {
    let mut files = HashSet::default();
    for id in ids {
        if let Address::Object { file, .. } = &id.address {
            files.insert(file.clone());
        }
    }
    files
}

fn without_file_prefix(mut address: Address, prefix: &str) -> Address {
    if let Address::File(file) | Address::Object { file, .. } = &mut address
        && let Some(rest) = file.strip_prefix(prefix)
    {
        *file = rest.into();
    }
    address
}
