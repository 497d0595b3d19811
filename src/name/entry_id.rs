//! What makes an entry the same entry in two sources, or in two loads of one source.

use std::sync::Arc;

use super::{Stem, hash};

/// The three ids under which a package lists an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The id of its type. In Darkspore, that of `Name.Noun` is the hash of `Noun.bin`.
    pub type_id: u32,
    /// The id of its group. Most of Darkspore's assets are in group 0.
    pub group: u32,
    /// The hash of its name. Darkspore uses only the lower 32 bits. In a DBPF 1.x package, the upper half is the
    /// record's second id word.
    pub instance: u64,
}

impl Key {
    /// The key of the file `[group/]stem.Type`. Without a group folder, the stem's prefix names the group.
    ///
    /// Each name stands for its hash, unless `listed_id` has another id for it.
    pub(crate) fn from_names(
        type_id: u32,
        group: Option<&str>,
        stem: Stem<'_>,
        listed_id: impl Fn(&str) -> Option<u32>,
    ) -> Self {
        let id = |name| listed_id(name).map_or_else(|| Stem(name).instance(), u64::from);
        let group = group.or(stem.prefix()).map_or(0, |group| id(group) as u32);
        Self { type_id, group, instance: id(stem.without_prefix()) }
    }
}

/// How a container tells an entry from its others. Several entries may still share one address, because real
/// packages repeat keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// An entry of a package, or a loose asset.
    Key(Key),
    /// A whole file that a container is made of.
    File(Arc<str>),
    /// A numbered object inside such a file.
    Object { file: Arc<str>, type_id: u32, number: i64 },
}

impl Address {
    /// Its key, if it has one of its own.
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Key(key) => Some(*key),
            Self::File(_) | Self::Object { .. } => None,
        }
    }

    /// The number that it answers to besides its name, if it has one.
    pub fn number(&self) -> Option<i64> {
        match self {
            Self::Object { number, .. } => Some(*number),
            Self::Key(_) | Self::File(_) => None,
        }
    }

    /// The three ids that listings show for it, and by which it can be looked up.
    ///
    /// `index.tsv` has these columns for every entry, so an entry without a key gets ids that follow from its
    /// address. They do not identify it, because the names of two files may have one hash.
    #[inline]
    pub fn listed_ids(&self) -> Key {
        match self {
            Self::Key(key) => *key,
            Self::File(file) => Key { type_id: 0, group: hash::name(file.as_bytes()), instance: 0 },
            Self::Object { file, type_id, number } => Key {
                type_id: *type_id,
                group: hash::name(file.as_bytes()),
                instance: number.cast_unsigned(),
            },
        }
    }

    /// The address that a later source must hold to replace this entry.
    ///
    /// Objects refer to each other by number, so two versions of a file must not be mixed: a file is replaced
    /// with all of its objects.
    pub fn replaced_by(&self) -> Self {
        match self {
            Self::Key(key) => Self::Key(*key),
            Self::File(file) | Self::Object { file, .. } => Self::File(file.to_ascii_lowercase().into()),
        }
    }
}

/// Identifies one entry. Unlike its position among the entries, this stays the same when other entries come or go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryId {
    pub address: Address,
    /// How many earlier entries have the same address.
    pub copy: u32,
}
