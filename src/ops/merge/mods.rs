//! Finds what one mod changes about the base.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::MergeOptions;
use crate::assets::{Asset, Assets};
use crate::dbpf::{Compression, Package};
use crate::error::Error;
use crate::name::{Key, hash};
use crate::ops::pack::{self, Base, ChangedEntry, EditsFolder, Note, Notes};
use crate::view::ViewId;

/// Which entry of a package is meant. A package may have several with one key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryPlace {
    pub key: Key,
    occurrence: usize,
}

impl EntryPlace {
    pub fn in_base(self, base: &Assets) -> Option<Asset<'_>> {
        base.with_key(self.key).nth(self.occurrence)
    }
}

pub struct ModChange {
    pub place: EntryPlace,
    /// What messages call the entry.
    pub name: String,
    /// It is `None` if the mod deletes the entry.
    pub data: Option<Vec<u8>>,
}

/// `path` is a package, or a folder as `pack` takes it.
pub fn read(
    base: &Base,
    path: &Path,
    options: &MergeOptions<'_>,
    notes: &mut Notes,
) -> Result<Vec<ModChange>, Error> {
    if path.is_dir() {
        let folder = EditsFolder { path, output: options.output, build: options.build };
        let edits = folder.compile(base, None, |_| {})?;
        notes.append(edits.notes);
        let file_name = |change: &ChangedEntry<'_>| {
            let name = change.file.as_ref()?.file_name()?.to_string_lossy();
            let is_rendering = |(_, view): &(&str, ViewId)| view.syntax().is_some();
            Some(ViewId::split_suffix(&name).filter(is_rendering).map_or(&*name, |(asset, _)| asset).into())
        };
        return Ok(with_places(&base.assets, edits.changes, file_name));
    }

    let assets = options.read.open([path])?;
    let Some(package) = assets.sources()[0].container.as_package() else {
        return Err(Error::bad_source(path, "a mod must be a DBPF package, or a folder as `pack` takes it"));
    };
    // Nothing says what a mod changes in the part that is missing.
    notes.mistakes.extend(assets.flaws().iter().map(Note::from_message));
    let mut changes = changed_entries(&base.assets, &assets, notes);
    pack::keep_names_of_base(base, &mut changes, notes)?;
    assets.ensure_unchanged()?;

    let name = |change: &ChangedEntry<'_>| assets.with_key(change.key).next().map(Asset::short_path);
    let mut changes = with_places(&base.assets, changes, name);
    changes.extend(deletions(&base.assets, &assets, package));
    Ok(changes)
}

fn changed_entries<'a>(base: &'a Assets, of_mod: &Assets, notes: &mut Notes) -> Vec<ChangedEntry<'a>> {
    let compare = |asset: Asset<'_>| -> Result<Option<ChangedEntry<'a>>, Error> {
        let old = base.with_key(asset.key()).nth(asset.occurrence());
        if old.is_some_and(|old| old.is_stored_like(asset)) {
            return Ok(None);
        }
        let data = asset.data()?;
        let is_same = old.is_some_and(|old| old.data().is_ok_and(|old_data| old_data == data));
        Ok((!is_same).then(|| ChangedEntry {
            key: asset.key(),
            replaces: old,
            data,
            file: Some(asset.file().into()),
        }))
    };
    let outcomes: Vec<_> = Vec::from_iter(of_mod.iter()).into_par_iter().map(compare).collect();
    let mut changes = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(change) => changes.extend(change),
            Err(error) => notes.mistakes.push(Note::from_message(error)),
        }
    }
    changes
}

/// `name_of_new` names an entry that the base lacks.
fn with_places(
    base: &Assets,
    changes: Vec<ChangedEntry<'_>>,
    name_of_new: impl Fn(&ChangedEntry<'_>) -> Option<String>,
) -> Vec<ModChange> {
    let mut counts: HashMap<Key, usize> = HashMap::default();
    let mut placed = Vec::new();
    for change in changes {
        let key = change.key;
        let (occurrence, name) = match change.replaces {
            Some(old) => (old.occurrence(), Some(old.short_path())),
            None => {
                let count = counts.entry(key).or_insert_with(|| base.with_key(key).count());
                *count += 1;
                (*count - 1, name_of_new(&change))
            }
        };
        let name = name.unwrap_or_else(|| hash::spell_id(key.instance));
        placed.push(ModChange { place: EntryPlace { key, occurrence }, name, data: Some(change.data) });
    }
    placed
}

/// What the records of `package` delete, unless it has an entry of that key too.
fn deletions(base: &Assets, of_mod: &Assets, package: &Package) -> Vec<ModChange> {
    let records = package.records.iter().filter(|record| record.compression == Compression::Deleted);
    let mut deletions = Vec::new();
    for key in records.map(|record| record.key).filter(|&key| of_mod.with_key(key).next().is_none()) {
        let mut names = Vec::from_iter(base.with_key(key).map(Asset::short_path));
        if names.is_empty() {
            names.push(hash::spell_id(key.instance));
        }
        for (occurrence, name) in names.into_iter().enumerate() {
            deletions.push(ModChange { place: EntryPlace { key, occurrence }, name, data: None });
        }
    }
    deletions
}
