//! What a container says about each of its entries.

use std::sync::Arc;

use crate::name::Address;
use crate::view::Storage;

/// Where the bytes of an entry are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntryLocation {
    /// The position of its source among all sources.
    pub source: u32,
    /// The number by which that source's container knows it.
    pub slot: u32,
}

/// What is kept of an entry for as long as its source is open.
#[derive(Clone)]
pub struct Entry {
    pub address: Address,
    pub location: EntryLocation,
    /// In bytes, decompressed.
    pub size: u64,
    pub stored_size: u64,
    /// In Unix seconds.
    pub modified: i64,
}

impl Entry {
    pub fn storage(&self) -> Storage {
        match self.address {
            Address::Key(_) => Storage::OwnRecord,
            Address::InnerFile(_) => Storage::InnerFile,
            Address::Object { .. } => Storage::ObjectInInnerFile,
        }
    }
}

/// An entry as its container lists it, with what is needed only to stack the sources and to name the entries.
#[derive(Clone)]
pub struct SourceEntry {
    pub entry: Entry,
    /// Entries of one layer never override each other. All entries of an archive are in layer 0, so that one
    /// key can occur twice in it, whereas each loose file of a folder has a layer of its own, which only its
    /// copies share.
    pub layer: u32,
    /// A deleted entry overrides earlier ones like any other, but is not shown itself.
    pub is_deleted: bool,
    /// It is boxed because most entries have none.
    pub name: Option<Box<SourceName>>,
}

impl SourceEntry {
    /// An entry of `size` bytes that is stored as it is, and that its container has no name for.
    pub fn new(address: Address, slot: usize, size: u64, modified: i64) -> Self {
        // A container does not know its position among the sources, so `Discovery` fills that in.
        let location = EntryLocation { source: 0, slot: slot as u32 };
        let entry = Entry { address, location, size, stored_size: size, modified };
        Self { entry, layer: 0, is_deleted: false, name: None }
    }

    /// An entry overrides those of its address that have a lower position.
    pub fn stack_position(&self) -> StackPosition {
        StackPosition { source: self.entry.location.source, layer: self.layer }
    }

    pub fn is_loose(&self) -> bool {
        matches!(self.name.as_deref(), Some(SourceName::Loose { .. }))
    }

    pub fn with_name(self, name: SourceName) -> Self {
        Self { name: Some(Box::new(name)), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StackPosition {
    source: u32,
    layer: u32,
}

/// The name that a source has for an entry.
#[derive(Clone)]
pub enum SourceName {
    /// What the path of a loose asset says. If a name table has the asset too, its spelling is shown.
    Loose { group: Option<String>, stem: String, extension: String },
    /// The entry's whole path in the tree, which no name table or list changes. Without the folders for its
    /// type and its group, it lies directly in the folder of its view.
    WholePath { type_and_group: Option<[Arc<str>; 2]>, stem: String, extension: String },
}
