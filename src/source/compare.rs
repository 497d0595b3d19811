//! Prepares the ids of two versions of a source, so that an entry has the same id in both.

use std::sync::Arc;

use foldhash::HashSet;

use crate::name::{Address, EntryId};

/// For each of the `old` and the `new` ids, the id by which `diff` pairs that entry, or `None` if it leaves
/// the entry out.
pub fn ids_for_comparing(old: Vec<EntryId>, new: Vec<EntryId>) -> [Vec<Option<EntryId>>; 2] {
    let (old_files, new_files) = (files_with_objects(&old), files_with_objects(&new));
    // Unity calls a bundle's serialized file `CAB-` and a hash, which may change with each build: see
    // `docs/comparing.md`. Where each side has only one such file, the two must be the same, whatever their
    // names.
    let ignores_file_name = old_files.len() == 1 && new_files.len() == 1;
    [comparable(old, &old_files, ignores_file_name), comparable(new, &new_files, ignores_file_name)]
}

fn comparable(
    ids: Vec<EntryId>,
    files_with_objects: &HashSet<Arc<str>>,
    ignores_file_name: bool,
) -> Vec<Option<EntryId>> {
    let ignored_name = if ignores_file_name { files_with_objects.iter().next() } else { None };
    let mut comparable = Vec::with_capacity(ids.len());
    for mut id in ids {
        // A file that has objects is compared through those.
        if matches!(&id.address, Address::InnerFile(file) if files_with_objects.contains(file)) {
            comparable.push(None);
            continue;
        }
        if let Some(name) = ignored_name {
            remove_from_file_name(&mut id.address, name);
        }
        comparable.push(Some(id));
    }
    comparable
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

/// The resources of the file `CAB-x` are called `CAB-x.resS`, so `start` is removed from the start of any
/// name.
fn remove_from_file_name(address: &mut Address, start: &str) {
    if let Address::InnerFile(file) | Address::Object { file, .. } = address
        && let Some(rest) = file.strip_prefix(start)
    {
        *file = rest.into();
    }
}
