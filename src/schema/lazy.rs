//! A catalog that may still be loading.
//!
//! Loading the built-in catalog takes about as long as reading a package's name table. The name table needs
//! only one format, so the two can run side by side.

use std::sync::{Arc, LazyLock};
use std::thread;

use super::Catalog;

const WHY_VALID: &str = "the built-in catalog is tested";

static BUILT_IN: LazyLock<Catalog> = LazyLock::new(|| Catalog::load(None).expect(WHY_VALID));
static BUILT_IN_NAME_TABLE: LazyLock<Catalog> = LazyLock::new(|| Catalog::of_name_table().expect(WHY_VALID));

#[derive(Clone)]
pub enum LazyCatalog {
    BuiltIn,
    Loaded(Arc<Catalog>),
}

impl LazyCatalog {
    /// Runs `work` while the catalog loads. No thread outlives the call, because a daemon must block its
    /// signals in all of its threads.
    pub fn load_during<T>(&self, work: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            if matches!(self, Self::BuiltIn) {
                // If no thread can be started, the first call of `get` loads the catalog.
                let _ = thread::Builder::new().spawn_scoped(scope, || self.get());
            }
            work()
        })
    }

    /// Waits until the catalog is loaded.
    pub fn get(&self) -> &Catalog {
        match self {
            Self::BuiltIn => &BUILT_IN,
            Self::Loaded(catalog) => catalog,
        }
    }

    /// A catalog that has at least the format of the name table, without waiting for the other formats.
    pub fn for_name_table(&self) -> &Catalog {
        match self {
            Self::BuiltIn => &BUILT_IN_NAME_TABLE,
            Self::Loaded(catalog) => catalog,
        }
    }
}
