//! What makes an entry the same entry in two sources, or in two loads of one source.

use std::sync::Arc;

use super::{Stem, group_id, hash};

/// The three ids under which a package lists an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The id of its type. In Darkspore, that of `Name.Noun` is the hash of `Noun.bin`.
    pub type_id: u32,
    /// The id of its group. Most of Darkspore's assets are in group 0.
    pub group: u32,
    /// The hash of its name. Darkspore uses only the lower 32 bits. In a DBPF 1.x package, the upper half is
    /// the record's second id word. See "The container" in the docs' page on formats.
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
        let group = match group.or(stem.prefix()) {
            Some(name) => listed_id(name).unwrap_or_else(|| group_id(name)),
            None => 0,
        };
        let instance = listed_id(stem.without_prefix()).map_or_else(|| stem.instance(), u64::from);
        Self { type_id, group, instance }
    }

    /// Whether a loose asset with this key, whose path gives no group, may stand for the entry of its type
    /// and instance in `group`.
    ///
    /// A plain `x` has group 0 only for lack of another, so it may stand for an entry of any group. `a!x` has
    /// the group `a`. It may stand for an entry of group 0, but for none of the group `b`.
    pub(crate) fn may_stand_for_group(self, group: u32) -> bool {
        self.group == group || self.group == 0 || group == 0
    }
}

/// How a container tells an entry from its others. Several entries may still share one address, because real
/// packages repeat keys.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Address {
    /// An entry of a package, or a loose asset.
    Key(Key),
    /// One of the files that an archive is made of, such as a bundle's serialized file or its `.resS`.
    InnerFile(Arc<str>),
    /// An object inside such a file. Unity calls its id the path id.
    Object { file: Arc<str>, type_id: u32, object_id: i64 },
}

impl Address {
    /// Its key, if it has one of its own.
    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Key(key) => Some(*key),
            Self::InnerFile(_) | Self::Object { .. } => None,
        }
    }

    /// The shown name of the inner file that it is or lies in.
    pub fn inner_file(&self) -> Option<&Arc<str>> {
        match self {
            Self::InnerFile(file) | Self::Object { file, .. } => Some(file),
            Self::Key(_) => None,
        }
    }

    /// Its id within its inner file, if it is an object. A user can give that in place of its name.
    pub fn object_id(&self) -> Option<i64> {
        match self {
            Self::Object { object_id, .. } => Some(*object_id),
            Self::Key(_) | Self::InnerFile(_) => None,
        }
    }

    /// The three ids that listings show for it, and by which it can be looked up.
    ///
    /// `index.tsv` has these columns for every entry, so an entry without a key gets ids that follow from its
    /// address. They do not identify it, because the names of two files may have one hash.
    #[inline]
    pub fn display_key(&self) -> Key {
        match self {
            Self::Key(key) => *key,
            Self::InnerFile(file) => Key { type_id: 0, group: hash::name(file.as_bytes()), instance: 0 },
            Self::Object { file, type_id, object_id } => Key {
                type_id: *type_id,
                group: hash::name(file.as_bytes()),
                instance: object_id.cast_unsigned(),
            },
        }
    }

    /// The address by which it is stacked: it overrides, and is overridden by, the entries that have the same
    /// one.
    ///
    /// Objects refer to each other by id, so two versions of a file must not be mixed: a file is overridden
    /// with all of its objects. Its name counts in any letter case, as it does in the tree.
    pub fn stacking_address(&self) -> Self {
        match self {
            Self::Key(key) => Self::Key(*key),
            Self::InnerFile(file) | Self::Object { file, .. } => {
                Self::InnerFile(file.to_ascii_lowercase().into())
            }
        }
    }
}

/// Identifies one entry. Unlike its position among the entries, this stays the same when other entries come
/// or go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EntryId {
    pub address: Address,
    /// How many earlier entries have the same address.
    pub occurrence: u32,
}
