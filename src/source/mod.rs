//! Sources: the packages, bundles and loose assets that a user gives.
//!
//! [`discover`] finds them and opens each as a [`Container`], which lists its entries and yields their bytes.
//! Nothing here stacks the sources or finds names for their entries. That is the job of `assets`.

mod archive;
#[cfg(feature = "unity")]
mod bundle;
mod compare;
mod container;
mod discover;
mod edited;
mod entry;
mod extraction;
mod language;
mod loose;
mod loose_name;
mod package;
#[cfg(feature = "unity")]
mod resource;
mod sniff;
mod split;
mod unity_names;

use archive::ArchiveKind;
pub use archive::FileHead;
pub use compare::{InnerFile, Side, ids_for_comparing};
pub use container::{Compression, Container, Source, Undescribed};
pub use discover::{Discovered, Discovery};
pub use edited::{Edit, EditBytes, EditPlace};
pub use entry::{Entry, EntryLocation, SourceEntry, SourceName};
pub use extraction::{EarlierEntries, SourceRoot};
pub use language::{language_of, language_packages, language_with_hash};
pub use loose_name::{LooseName, LoosePath};
pub use unity_names::may_be_companion;

/// Every kind of file that holds many entries. The first row that recognises a file opens it.
const ARCHIVE_KINDS: &[ArchiveKind] = &[
    package::KIND,
    #[cfg(feature = "unity")]
    bundle::KIND,
];
