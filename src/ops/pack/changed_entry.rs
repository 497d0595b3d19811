//! What edits come to.

use std::path::PathBuf;

use crate::assets::Asset;
use crate::error::Error;
use crate::name::Key;

/// An entry that is new, or that has other bytes than in the base.
pub struct ChangedEntry<'a> {
    pub key: Key,
    pub replaces: Option<Asset<'a>>,
    pub data: Vec<u8>,
    /// The user's file that it comes from, or the newest of several. There is none for the names that `pack`
    /// records by itself.
    pub file: Option<PathBuf>,
}

impl<'a> ChangedEntry<'a> {
    /// An entry as the output has it so far: changed, or as in the base, or else empty.
    pub(super) fn current(key: Key, replaces: Option<Asset<'a>>, changes: &[Self]) -> Result<Self, Error> {
        let mut entry = Self { key, replaces, data: Vec::new(), file: None };
        match (changes.iter().find(|change| change.is_same_entry(&entry)), replaces) {
            (Some(change), _) => (entry.data, entry.file) = (change.data.clone(), change.file.clone()),
            (None, Some(asset)) => entry.data = asset.data()?,
            (None, None) => {}
        }
        Ok(entry)
    }

    /// Adds it to `changes`, in the place of an earlier change of its entry.
    pub(super) fn put_among(self, changes: &mut Vec<Self>) {
        match changes.iter_mut().find(|change| change.is_same_entry(&self)) {
            Some(change) => *change = self,
            None => changes.push(self),
        }
    }

    fn is_same_entry(&self, other: &Self) -> bool {
        self.key == other.key && self.replaces.map(Asset::index) == other.replaces.map(Asset::index)
    }
}
