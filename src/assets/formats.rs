//! The registry while sources are being opened. Loading the built-in one takes about as long as reading a
//! package's names, and those need only one format, so the two run side by side.

use std::sync::{Arc, LazyLock};
use std::thread;

use crate::schema::Registry;

const VALID: &str = "the built-in catalog is tested";

static BUILT_IN: LazyLock<Arc<Registry>> = LazyLock::new(|| Registry::load(None).expect(VALID).into());
static NAME_CATALOG: LazyLock<Registry> = LazyLock::new(|| Registry::name_catalog().expect(VALID));

pub enum Formats {
    BuiltIn,
    Loaded(Arc<Registry>),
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
    pub fn all(&self) -> &Arc<Registry> {
        match self {
            Self::BuiltIn => &BUILT_IN,
            Self::Loaded(registry) => registry,
        }
    }

    /// Enough of them to parse a name catalog, without waiting.
    pub fn for_names(&self) -> &Registry {
        match self {
            Self::BuiltIn => &NAME_CATALOG,
            Self::Loaded(registry) => registry,
        }
    }
}
