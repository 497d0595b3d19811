//! Opens sources.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::formats::Formats;
use super::source::{Discovery, Found};
use super::{Assets, Error, Work, layout, naming, stack};
use crate::base::cache::Cache;
use crate::base::input::{self, Opener};
use crate::schema::{Build, Catalog};

/// How to open sources.
///
/// ```no_run
/// let assets = assetfs::Options::new()
///     .catalog("my-formats")
///     .open(["AssetData_Binary.package", "mod.package"])?;
/// # Ok::<(), assetfs::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    catalog: Option<PathBuf>,
    name_lists: Vec<PathBuf>,
    build: Option<Build>,
    cache_size: usize,
    loose_type: Option<String>,
    opener: Opener,
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// The built-in formats, no name lists, and a cache of 64 MiB.
    pub fn new() -> Self {
        Self {
            catalog: None,
            name_lists: Vec::new(),
            build: None,
            cache_size: 64 << 20,
            loose_type: None,
            opener: input::map,
        }
    }

    /// Lays the TOML files under `dir` over the built-in formats.
    pub fn catalog(&mut self, dir: impl Into<PathBuf>) -> &mut Self {
        self.catalog = Some(dir.into());
        self
    }

    /// Adds a name list: a `reg_file.txt`, a `reg_type.txt`, or their folder.
    pub fn registry(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.name_lists.push(path.into());
        self
    }

    /// Reads the layouts of this build, and not those that fit the entries best.
    pub fn build(&mut self, build: Build) -> &mut Self {
        self.build = Some(build);
        self
    }

    /// Bounds the parsed trees and renderings that are kept, in bytes.
    pub fn cache_size(&mut self, bytes: usize) -> &mut Self {
        self.cache_size = bytes;
        self
    }

    /// The type of a loose asset whose file name gives none.
    pub(crate) fn loose_type(&mut self, extension: &str) -> &mut Self {
        self.loose_type = Some(extension.into());
        self
    }

    #[cfg(feature = "fuse")]
    pub(crate) fn opener(&mut self, opener: Opener) -> &mut Self {
        self.opener = opener;
        self
    }

    /// Opens `sources` and stacks them, so that a later one wins.
    ///
    /// The files are mapped into memory, so truncating one while it is open raises SIGBUS.
    pub fn open(&self, sources: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Assets, Error> {
        self.assemble(self.formats()?, |discovery| {
            sources.into_iter().try_for_each(|path| discovery.add(path.as_ref()))
        })
    }

    /// Opens a package or bundle that is in memory. Messages call it `name`.
    pub fn open_bytes(&self, name: &str, bytes: Vec<u8>) -> Result<Assets, Error> {
        self.assemble(self.formats()?, |discovery| discovery.add_bytes(name, bytes))
    }

    /// Stacks packages and bundles that are in memory, and reads them with a catalog that is loaded already.
    #[cfg(any(test, fuzzing))]
    pub(crate) fn open_archives<'a>(
        &self,
        catalog: Arc<Catalog>,
        archives: impl IntoIterator<Item = (&'a str, Vec<u8>)>,
    ) -> Result<Assets, Error> {
        self.assemble(Formats::Loaded(catalog), |discovery| {
            archives.into_iter().try_for_each(|(name, bytes)| discovery.add_bytes(name, bytes))
        })
    }

    fn formats(&self) -> Result<Formats, Error> {
        let Some(dir) = &self.catalog else { return Ok(Formats::BuiltIn) };
        Ok(Formats::Loaded(Catalog::load(Some(dir)).map_err(Error::catalog)?.into()))
    }

    fn assemble(
        &self,
        formats: Formats,
        discover: impl FnOnce(&mut Discovery<'_>) -> Result<(), Error>,
    ) -> Result<Assets, Error> {
        formats.load_during(|| {
            let lists = naming::NameLists::read(&self.name_lists)?;
            let cache = Arc::new(Cache::new(self.cache_size));
            let mut discovery =
                Discovery::new(&formats, &lists, self.opener, self.loose_type.as_deref(), &cache);
            discover(&mut discovery)?;
            let Found { sources, mut listed, mut flaws } = discovery.finish();

            let tables = naming::Tables::read(formats.for_names(), &sources, &mut listed, &mut flaws);
            naming::rekey(&lists, &tables, &mut listed);
            stack::resolve(&mut listed);
            let (entries, directory) = naming::name(&formats, &tables, &lists, listed);
            let (name_tables, own_lists) = tables.into_entries();
            Ok(Assets {
                catalog: formats.all().clone(),
                layouts: layout::Layouts::new(formats.all(), &entries, self.build),
                name_tables,
                own_lists,
                lists,
                sources,
                entries,
                directory,
                by_id: OnceLock::new(),
                by_key: OnceLock::new(),
                flaws,
                cache,
                work: Work::default(),
            })
        })
    }
}
