//! The library's front door: stacked sources, names, references, and the cache of parsed trees.

mod asset;
mod buffer_pool;
mod directory;
mod error;
mod find;
mod formats;
mod layout;
pub(crate) mod name_table;
mod naming;
mod options;
mod read;
mod refs;
mod select;
mod source;
mod stack;
mod types;
mod view;

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

pub use asset::Asset;
pub(crate) use directory::{Child, Directory, FolderId};
pub use error::{Error, ErrorKind};
pub(crate) use layout::LayoutChoice;
pub(crate) use naming::Keys;
pub use options::Options;
pub(crate) use read::{Bytes, clamp};
pub(crate) use refs::{Direction, Graph, Reference};
pub(crate) use select::Selection;
pub(crate) use source::{Content, LooseName, Source};
#[cfg(feature = "fuse")]
pub(crate) use source::{HEAD, is_archive};
pub use view::View;
pub(crate) use view::Views;

use crate::base::cache::Cache;
use crate::dbpf::{Key, stream};
use crate::schema::Catalog;
use source::Entry;

/// The assets of one or more sources, stacked so that a later source wins.
///
/// Opening reads the indexes and the names. An entry is decompressed and parsed when it is asked for.
/// `Assets` is `Sync`, so threads can share one.
pub struct Assets {
    catalog: Arc<Catalog>,
    sources: Vec<Source>,
    /// What no later source hides, in the order of the sources and their indexes.
    entries: Vec<Entry>,
    /// The path of each entry.
    directory: Directory,
    /// Every name table, hidden or not.
    name_tables: Vec<Entry>,
    /// Every `sporemaster/names` that can be read, hidden or not.
    own_lists: Vec<Entry>,
    lists: naming::NameLists,
    by_id: OnceLock<find::ById>,
    /// The first entry with each key.
    by_key: OnceLock<HashMap<Key, usize>>,
    layouts: layout::Layouts,
    flaws: Vec<Error>,
    cache: Arc<Cache>,
    work: Work,
}

/// How often each costly step has run.
#[derive(Default, serde::Serialize)]
pub(crate) struct Work {
    reads: AtomicU64,
    parses: AtomicU64,
    renders: AtomicU64,
}

fn tally(counter: &AtomicU64) {
    counter.fetch_add(1, Ordering::Relaxed);
}

impl Assets {
    /// Opens a package, a Unity bundle, a loose asset or a folder of those. [`Options`] can do more.
    ///
    /// The files are mapped into memory, so truncating one while it is open raises SIGBUS.
    pub fn open(source: impl AsRef<Path>) -> Result<Self, Error> {
        Options::new().open([source])
    }

    /// Every asset, in the order of the sources and their indexes.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Asset<'_>> {
        (0..self.entries.len()).map(|index| self.at(index))
    }

    /// What is wrong with the sources apart from single entries, such as an index that is cut short.
    pub fn flaws(&self) -> &[Error] {
        &self.flaws
    }

    /// The asset whose [`Asset::index`] this is.
    pub(crate) fn at(&self, index: usize) -> Asset<'_> {
        Asset::new(self, index)
    }

    pub(crate) fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    /// What names stand for, by its own name lists and by `more`, which may be compressed.
    pub(crate) fn keys(&self, more: impl Iterator<Item = Vec<u8>>) -> Keys {
        let plain = |list: Vec<u8>| stream::decompress(&list).ok().flatten().map_or(list, |(_, text)| text);
        let read =
            |entry: &Entry| self.sources[entry.source as usize].container.data(entry.slot as usize).ok();
        let texts: Vec<_> = self.own_lists.iter().filter_map(read).chain(more.map(plain)).collect();
        Keys::new(&self.lists, &texts)
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub(crate) fn directory(&self) -> &Directory {
        &self.directory
    }

    pub(crate) fn cache(&self) -> &Cache {
        &self.cache
    }

    pub(crate) fn work(&self) -> &Work {
        &self.work
    }
}

impl std::fmt::Debug for Assets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Assets").field("entries", &self.entries.len()).finish_non_exhaustive()
    }
}
