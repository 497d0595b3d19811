//! Turns the paths that a user gives into containers.

use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::loose::Loose;
use super::{Container, Listed, LooseName, Source, package, sniff};
use crate::assets::formats::Formats;
use crate::assets::naming::NameLists;
use crate::assets::{Error, ErrorKind, name_table, types};
use crate::base::cache::Cache;
use crate::base::input::{self, Input, Memory, Opener};
use crate::base::{hash, text, walk};
use crate::dbpf::{self, Package};
use crate::schema::NAME_TABLE_TYPE;

/// The bytes by which a file is recognised.
pub const HEAD: u64 = 64;

#[derive(Default)]
pub struct Found {
    pub sources: Vec<Source>,
    pub listed: Vec<Listed>,
    pub flaws: Vec<Error>,
}

pub struct Discovery<'a> {
    formats: &'a Formats,
    lists: &'a NameLists,
    opener: Opener,
    loose_type: Option<&'a str>,
    #[cfg_attr(not(feature = "unity"), allow(dead_code))]
    cache: &'a Arc<Cache>,
    found: Found,
    /// Loose assets that are not yet part of `found`.
    run: (Loose, Vec<Listed>),
    /// Within one argument, no Unity file hides another.
    #[cfg(feature = "unity")]
    taken: super::bundle::Taken,
}

pub fn is_archive(head: &[u8], _size: u64) -> bool {
    #[cfg(feature = "unity")]
    if crate::unity::recognise(head, _size) {
        return true;
    }
    dbpf::is_package(head)
}

fn refusal(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Source, why).in_file(path)
}

fn no_archive(path: &Path, head: &[u8]) -> Error {
    refusal(path, format_args!("not a package: {}", sniff::describe(path, head)))
}

impl<'a> Discovery<'a> {
    pub fn new(
        formats: &'a Formats,
        lists: &'a NameLists,
        opener: Opener,
        loose_type: Option<&'a str>,
        cache: &'a Arc<Cache>,
    ) -> Self {
        Self {
            formats,
            lists,
            opener,
            loose_type,
            cache,
            found: Found::default(),
            run: Default::default(),
            #[cfg(feature = "unity")]
            taken: Default::default(),
        }
    }

    pub fn finish(self) -> Found {
        self.found
    }

    pub fn add(&mut self, path: &Path) -> Result<(), Error> {
        let metadata = fs::metadata(path).map_err(|error| Error::io(error, path))?;
        if metadata.is_dir() {
            self.add_folder(path)?
        } else {
            self.add_file(path, &metadata)?
        }
        self.end_argument(path);
        Ok(())
    }

    /// Adds a package or bundle that is in memory.
    pub fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.add_archive(Path::new(name), Box::new(Memory(bytes)))?;
        self.end_argument(Path::new(name));
        Ok(())
    }

    fn end_argument(&mut self, path: &Path) {
        self.end_run(path);
        #[cfg(feature = "unity")]
        self.taken.clear();
    }

    /// A file that the user named must be a source.
    fn add_file(&mut self, path: &Path, metadata: &Metadata) -> Result<(), Error> {
        let io = |error: &dyn std::fmt::Display| Error::io(error, path);
        let input = (self.opener)(path).map_err(|error| io(&error))?;
        let head = input.read_up_to(0, HEAD).map_err(|error| io(&error))?.into_owned();
        if is_archive(&head, input.size()) {
            return self.add_archive(path, input);
        }
        let by_name = self.asset_name(&std::path::absolute(path).map_err(|error| io(&error))?);
        let name = by_name.map_or_else(|| self.name_by_option(path, &head), Ok)?;
        let held = (!metadata.is_file()).then(|| input.read(0, input.size()).map(Vec::from));
        self.add_loose(path, metadata, held.transpose().map_err(|error| io(&error))?, name)
    }

    /// The name of a file as an asset of the type that the user gave, if it can be one.
    fn name_by_option(&self, path: &Path, head: &[u8]) -> Result<LooseName, Error> {
        let file = text::decode(path.file_name().unwrap_or_default().as_encoded_bytes());
        let name = file.split('.').find(|part| !part.is_empty()).zip(self.loose_type);
        let (stem, extension) =
            name.filter(|_| sniff::may_be_asset(path, head)).ok_or_else(|| no_archive(path, head))?;
        let catalog = self.formats.all();
        if catalog.format(types::id(catalog, self.lists, extension)).is_none() {
            let nearest = text::did_you_mean(extension, catalog.formats().iter().map(|format| &format.name));
            return Err(refusal(path, format_args!("no format describes the type {extension}{nearest}")));
        }
        Ok(LooseName {
            stem: stem.into(),
            extension: extension.into(),
            group: None,
            extracted: false,
            stored: true,
        })
    }

    /// A folder may hold other files too, and one bad file in it harms no other.
    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let (sources, flaws) = (self.found.sources.len(), self.found.flaws.len());
        // The names of the folders above say whether this is part of an extracted tree.
        let real = fs::canonicalize(folder).map_err(|error| Error::io(error, folder))?;
        let real = |path: &Path| real.join(path.strip_prefix(folder).unwrap_or(path));
        for file in walk::files(folder) {
            let added = match file {
                Ok(path) => self.add_member(folder, &path, self.asset_name(&real(&path))),
                Err(walk::Obstacle { path, cause }) => {
                    let is_broken_link = path.is_symlink() && !path.exists();
                    let is_missed =
                        sniff::is_named_as_archive(&path) || self.asset_name(&real(&path)).is_some();
                    if is_broken_link && !is_missed { Ok(()) } else { Err(Error::io(cause, &path)) }
                }
            };
            self.found.flaws.extend(added.err());
        }
        if self.found.sources.len() == sources && self.run.1.is_empty() {
            let nothing =
                || refusal(folder, "this folder holds no package, bundle or loose asset (Name.Type)");
            return Err(self.found.flaws.drain(flaws..).next().unwrap_or_else(nothing));
        }
        Ok(())
    }

    fn add_member(&mut self, folder: &Path, path: &Path, name: Option<LooseName>) -> Result<(), Error> {
        let io = |error| Error::io(error, path);
        if let Some(name) = name {
            return self.add_loose(path, &fs::metadata(path).map_err(io)?, None, name);
        }
        let file = File::open(path).map_err(io)?;
        let mut head = Vec::new();
        (&file).take(HEAD).read_to_end(&mut head).map_err(io)?;
        if !is_archive(&head, file.metadata().map_err(io)?.len()) {
            if sniff::is_named_as_archive(path) {
                return Err(no_archive(path, &head));
            }
            tracing::debug!("{}: skipped, because it is no source", path.display());
            return Ok(());
        }
        self.end_run(folder);
        self.add_archive(path, (self.opener)(path).map_err(io)?)
    }

    /// The name of the asset at `path`, if the path alone says that it is one.
    fn asset_name(&self, path: &Path) -> Option<LooseName> {
        LooseName::of(path).filter(|LooseName { stem, extension, extracted, .. }| {
            if extension.eq_ignore_ascii_case(NAME_TABLE_TYPE) {
                return *extracted || name_table::is_catalog_name(stem);
            }
            *extracted
                || self.formats.all().format_named(extension).is_some()
                || hash::literal(extension.as_bytes()).is_some()
        })
    }

    fn add_loose(
        &mut self,
        path: &Path,
        metadata: &Metadata,
        held: Option<Vec<u8>>,
        name: LooseName,
    ) -> Result<(), Error> {
        let type_id = types::id(self.formats.all(), self.lists, &name.extension);
        let listed = self.run.0.add(path, metadata, held, name, type_id);
        self.run.1.push(listed.map_err(|error| Error::unreadable(error).in_file(path))?);
        Ok(())
    }

    fn end_run(&mut self, path: &Path) {
        let (loose, listed) = std::mem::take(&mut self.run);
        if !listed.is_empty() {
            self.push(path, Box::new(loose.finish()), listed);
        }
    }

    fn add_archive(&mut self, path: &Path, input: Box<dyn Input>) -> Result<(), Error> {
        let head = input.read_up_to(0, HEAD).map_err(|error| Error::io(error, path))?.into_owned();
        let modified = fs::metadata(path).map_or(0, |metadata| input::modified(&metadata));
        if !is_archive(&head, input.size()) {
            return Err(no_archive(path, &head));
        }
        #[cfg(feature = "unity")]
        if !dbpf::is_package(&head) {
            let name = text::decode(path.file_name().unwrap_or_default().as_encoded_bytes());
            let bundle = crate::unity::Bundle::open(input, &name, self.cache.clone());
            let bundle = bundle.map_err(|error| refusal(path, error))?;
            self.found.flaws.extend(bundle.flaws.iter().map(|flaw| refusal(path, flaw)));
            let listed = super::bundle::list(&bundle, modified, &mut self.taken);
            self.push(path, Box::new(bundle), listed);
            return Ok(());
        }
        let package = Package::open(input).map_err(|error| refusal(path, error))?;
        self.found.flaws.extend(package.flaws.iter().map(|flaw| refusal(path, flaw)));
        let listed = package::list(&package, modified);
        self.push(path, Box::new(package), listed);
        Ok(())
    }

    fn push(&mut self, path: &Path, container: Box<dyn Container>, mut listed: Vec<Listed>) {
        let Found { sources, listed: all, .. } = &mut self.found;
        listed.iter_mut().for_each(|listed| listed.entry.source = sources.len() as u32);
        if all.is_empty() {
            *all = listed
        } else {
            all.append(&mut listed)
        }
        sources.push(Source { path: path.to_owned(), container });
    }
}
