//! The catalog while sources are being opened. Loading the built-in one takes about as long as reading a
//! package's names, and those need only one format, so the two run side by side.

use std::sync::{Arc, LazyLock};
use std::thread;

use crate::schema::Catalog;

const VALID: &str = "the built-in catalog is tested";

static BUILT_IN: LazyLock<Arc<Catalog>> = LazyLock::new(|| Catalog::load(None).expect(VALID).into());
static NAME_TABLE_ONLY: LazyLock<Catalog> = LazyLock::new(|| Catalog::of_name_table().expect(VALID));

pub enum Formats {
    BuiltIn,
    Loaded(Arc<Catalog>),
}

impl Formats {
    /// Runs `work` while the formats load. No thread outlives the call, because a daemon must block its
    /// signals in all of them.
    pub fn load_during<T>(&self, work: impl FnOnce() -> T) -> T {
        thread::scope(|scope| {
            if matches!(self, Self::BuiltIn) {
                // Without a thread, `all` does the loading.
                let _ = thread::Builder::new().spawn_scoped(scope, || self.all());
            }
            work()
        })
    }

    /// Waits until they are loaded.
    pub fn all(&self) -> &Arc<Catalog> {
        match self {
            Self::BuiltIn => &BUILT_IN,
            Self::Loaded(catalog) => catalog,
        }
    }

    /// Enough of them to parse a name table, without waiting.
    pub fn for_names(&self) -> &Catalog {
        match self {
            Self::BuiltIn => &NAME_TABLE_ONLY,
            Self::Loaded(catalog) => catalog,
        }
    }
}
