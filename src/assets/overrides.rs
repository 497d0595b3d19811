//! Remembers which entries the stacking has put out of sight, so that a user can be told what is lost.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashMap;

use super::naming::EmbeddedNames;
use super::{Asset, Assets};
use crate::dbpf::names;
use crate::name::Key;
use crate::source::{EntryLocation, Source, SourceEntry};

/// For each key that several layers of the stack have, its entry in each of them, from the lowest to the one
/// that wins.
#[derive(Default)]
pub struct Overrides(BTreeMap<Key, Vec<StoredVersion>>);

struct StoredVersion {
    location: EntryLocation,
    /// It is `None` for a record that deletes the key.
    size: Option<u64>,
}

impl Overrides {
    /// Both lists are in the order of the stack. Name tables and name lists are left out, because those that
    /// are overridden still give their names.
    pub(super) fn new(overridden: &[SourceEntry], winners: &[SourceEntry], embedded: &EmbeddedNames) -> Self {
        let mut by_key: HashMap<Key, Vec<&SourceEntry>> = HashMap::default();
        for source_entry in overridden {
            if let Some(key) = source_entry.entry.address.key()
                && !embedded.is_name_table(&source_entry.entry)
                && !names::is_embedded_list(key)
            {
                by_key.entry(key).or_default().push(source_entry);
            }
        }
        if by_key.is_empty() {
            return Self::default();
        }
        for winner in winners {
            if let Some(entries) = winner.entry.address.key().and_then(|key| by_key.get_mut(&key)) {
                entries.push(winner);
            }
        }
        let versions = |mut entries: Vec<&SourceEntry>| {
            // Where one package repeats a key, its first entry stands for all.
            entries.sort_by_key(|source_entry| source_entry.stack_position());
            entries.dedup_by_key(|source_entry| source_entry.stack_position());
            let version = |SourceEntry { entry, is_deleted, .. }: &SourceEntry| StoredVersion {
                location: entry.location,
                size: (!is_deleted).then_some(entry.size),
            };
            entries.into_iter().map(version).collect()
        };
        Self(by_key.into_iter().map(|(key, entries)| (key, versions(entries))).collect())
    }
}

/// The entries that several layers of the stack have under one key.
pub struct Override<'a> {
    assets: &'a Assets,
    pub key: Key,
    /// From the lowest layer upwards. There is at least one.
    pub overridden: Vec<Version<'a>>,
    pub winner: Version<'a>,
}

impl<'a> Override<'a> {
    /// What the tree shows. That is nothing if the winner deletes the key, or lies in a base that is hidden.
    pub fn asset(&self) -> Option<Asset<'a>> {
        self.assets.with_key(self.key).next()
    }
}

/// The entry that one layer has for a key.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    source: &'a Source,
    stored: &'a StoredVersion,
}

impl<'a> Version<'a> {
    /// The file on disk that holds it.
    pub fn file(self) -> &'a Path {
        self.source.file_of(self.slot())
    }

    /// Which of the paths that the user gave it comes from.
    pub fn argument(self) -> usize {
        self.source.argument
    }

    pub fn is_deleted(self) -> bool {
        self.stored.size.is_none()
    }

    /// Its decompressed bytes, unless it is deleted or cannot be read.
    pub fn data(self) -> Option<Vec<u8>> {
        self.stored.size?;
        self.source.container.data(self.slot()).ok()
    }

    /// Whether both delete the key, or are known to have the same bytes.
    pub fn is_same_as(self, other: Self) -> bool {
        self.stored.size == other.stored.size
            && (self.is_deleted() || self.data().is_some_and(|data| other.data() == Some(data)))
    }

    fn slot(self) -> usize {
        self.stored.location.slot as usize
    }
}

impl Assets {
    /// Each key under which an entry is overridden, in the order of the keys.
    pub(crate) fn overrides(&self) -> impl Iterator<Item = Override<'_>> {
        self.overrides.0.iter().filter_map(|(&key, stored)| {
            let mut versions: Vec<_> = stored
                .iter()
                .map(|stored| Version { source: self.source_of(stored.location), stored })
                .collect();
            Some(Override { assets: self, key, winner: versions.pop()?, overridden: versions })
        })
    }
}
