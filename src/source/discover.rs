//! Turns the paths that a user gives into containers.

use std::fs::{self, Metadata};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::archive::{self, ArchiveFile, ArchiveKind, FileHead, UniqueNames, is_named_as_archive};
use super::language::LanguageChoice;
use super::loose::LooseAssetsBuilder;
use super::split::{self, Joined, Part};
use super::{
    Container, EarlierEntries, LooseName, LoosePath, Source, SourceEntry, SourceRoot, package, sniff,
    unity_names,
};
use crate::base::cache::Cache;
use crate::base::file::{self, ChangeNotice, CheckedFile, Opener};
use crate::base::held_files::FileHolder;
use crate::base::input::{Input, Memory};
use crate::base::{platform, walk};
use crate::decode::TypeTable;
use crate::error::Error;
use crate::name::{AssetName, Key, group_id, hash};

/// The time, in Unix seconds, of the entries of an archive that is no file.
const NO_DATE: i64 = 0;

/// All that the user's paths hold, in the order in which it is stacked.
#[derive(Clone, Default)]
pub struct Discovered {
    pub sources: Vec<Source>,
    pub entries: Vec<SourceEntry>,
    /// What is wrong with the sources apart from single entries.
    pub flaws: Vec<Error>,
    pub change_notice: ChangeNotice,
}

pub struct Discovery<'a> {
    types: &'a TypeTable,
    opener: Opener,
    /// If the sources are followed, this opens all files, in the place of `opener`.
    holder: Option<&'a FileHolder<'a>>,
    /// The type that the user gave for loose assets whose names give none.
    loose_type: Option<&'a str>,
    language: LanguageChoice<'a>,
    cache: &'a Arc<Cache>,
    discovered: Discovered,
    /// The loose assets since the last archive. They become one source when an archive or another path
    /// follows.
    pending_loose: LooseAssetsBuilder,
    /// The names of the inner files under the path that is being added.
    file_names: UniqueNames,
    /// That path.
    argument_path: PathBuf,
    /// How many paths were added before that one.
    argument: usize,
}

impl<'a> Discovery<'a> {
    pub fn new(
        types: &'a TypeTable,
        opener: Opener,
        holder: Option<&'a FileHolder<'a>>,
        loose_type: Option<&'a str>,
        language: Option<&'a str>,
        cache: &'a Arc<Cache>,
        change_notice: ChangeNotice,
    ) -> Self {
        Self {
            types,
            opener,
            holder,
            loose_type,
            language: LanguageChoice::new(language),
            cache,
            discovered: Discovered { change_notice, ..Discovered::default() },
            pending_loose: LooseAssetsBuilder::default(),
            file_names: UniqueNames::default(),
            argument_path: PathBuf::new(),
            argument: 0,
        }
    }

    /// Adds a file or folder that the user named.
    pub fn add_path(&mut self, path: &Path) -> Result<(), Error> {
        self.file_names = UniqueNames::default();
        self.argument_path = path.into();
        let outcome = self.add_file_or_folder(path);
        self.tolerate_if_followed(outcome)?;
        self.finish_loose_assets(path);
        self.argument += 1;
        Ok(())
    }

    /// A source that is followed may be gone for a while, and that harms no other.
    fn tolerate_if_followed(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        let is_reload = self.holder.is_some_and(|holder| !holder.is_first_look());
        match outcome {
            Err(error) if is_reload && !error.is_lack_of_resources() => {
                self.discovered.flaws.push(error);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn add_file_or_folder(&mut self, path: &Path) -> Result<(), Error> {
        let metadata = fs::metadata(path).map_err(|error| Error::io(error, path))?;
        if self.language.meet_and_reject(path) {
            tracing::debug!("{}: skipped, because it is of another language", path.display());
            Ok(())
        } else if metadata.is_dir() {
            self.add_folder(path)
        } else {
            self.add_named_file(path, &metadata)
        }
    }

    /// Adds an archive that is in memory. Messages call it `name`.
    pub fn add_bytes(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        self.file_names = UniqueNames::default();
        self.add_archive(Path::new(name), Box::new(Memory(bytes)), NO_DATE)
    }

    /// Adds archives that are in memory, each behind its path in a game folder.
    pub fn add_folder_in_memory(&mut self, archives: Vec<(String, Vec<u8>)>) -> Result<(), Error> {
        for (path, bytes) in archives {
            if !self.language.meet_and_reject(Path::new(&path)) {
                self.add_bytes(&path, bytes)?;
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Discovered, Error> {
        self.tolerate_if_followed(self.language.require_met())?;
        Ok(self.discovered)
    }

    /// The first part of a split file stands for all of them.
    fn open(&self, path: &Path) -> Result<Box<dyn Input>, Error> {
        match Part::of(path).filter(Part::is_first) {
            Some(first) => {
                if unity_names::is_resource(path) {
                    first.require_even_sizes()?;
                }
                let parts = first.all().map(|part| self.open_one(&part));
                Ok(Box::new(Joined::new(parts.collect::<Result<_, _>>()?)))
            }
            None => self.open_one(path),
        }
    }

    fn open_one(&self, path: &Path) -> Result<Box<dyn Input>, Error> {
        let notice = &self.discovered.change_notice;
        let input =
            self.holder.map_or_else(|| (self.opener)(path, notice), |holder| holder.open(path, notice));
        input.map_err(|error| Error::io(error, path))
    }

    fn earlier_keys(&self) -> EarlierKeys<'a> {
        let keys: HashSet<Key> = self
            .discovered
            .entries
            .iter()
            .filter_map(|source_entry| source_entry.entry.address.key())
            .collect();
        EarlierKeys { types: self.types, groups: keys.iter().map(|key| key.group).collect(), keys }
    }

    /// A file that the user named must be a source, so it is an error if it is neither an archive nor an
    /// asset.
    fn add_named_file(&mut self, path: &Path, metadata: &Metadata) -> Result<(), Error> {
        let path = &split::first_part(path);
        let input = self.open(path)?;
        let head = read_head(&*input, path)?;
        if let Some(kind) = kind_of(path, &head, &*input) {
            self.add_archive_of_kind(kind, path, input, file::modified(metadata))?;
            return self.add_companions(path);
        }
        let absolute = std::path::absolute(path).map_err(|error| Error::io(error, path))?;
        let files = [path.into()].into_iter();
        let root = SourceRoot::new(path, absolute, files, self.types, || self.earlier_keys());
        let loose_path = root.path_of(path);
        let name = match self.name_by_path(&loose_path) {
            Some(name) => name,
            None => self.name_by_loose_type(path, &loose_path, &head)?,
        };
        if metadata.is_file() {
            self.add_loose_file(path, metadata, name)
        } else {
            // A pipe cannot be opened again, so the bytes that were read from it are kept.
            self.add_loose(path, input, metadata, name)
        }
    }

    /// Adds the files that belong to the last source, which is the file at `path`. In a folder, the walk
    /// finds them.
    fn add_companions(&mut self, path: &Path) -> Result<(), Error> {
        let names = self.discovered.sources.last().map(|source| source.container.companions());
        for name in names.unwrap_or_default() {
            let whole = path.with_file_name(name);
            let Some(companion) = [Part::first_of(&whole), whole].into_iter().rfind(|path| path.is_file())
            else {
                continue;
            };
            let outcome = self.open_and_add_archive(&companion);
            self.tolerate(outcome)?;
        }
        Ok(())
    }

    /// Makes a flaw of an error about one of many files.
    fn tolerate(&mut self, outcome: Result<(), Error>) -> Result<(), Error> {
        match outcome {
            // Nothing is wrong with the file then, so going on would serve a sound folder in part.
            Err(error) if error.is_lack_of_resources() => return Err(error),
            Err(flaw) => self.discovered.flaws.push(flaw),
            Ok(()) => {}
        }
        Ok(())
    }

    /// A folder may hold other files too, and one bad file in it harms no other.
    fn add_folder(&mut self, folder: &Path) -> Result<(), Error> {
        let (earlier_sources, earlier_flaws) = (self.discovered.sources.len(), self.discovered.flaws.len());
        let real = fs::canonicalize(folder).map_err(|error| Error::io(error, folder))?;
        let language = self.language.clone();
        let is_left_out =
            |inner: &Path| language.meet_and_reject(inner) || is_mount_of_files_in(inner, &real);
        let files = || walk::files_outside(folder, is_left_out);
        let root =
            SourceRoot::new(folder, real.clone(), files().flatten(), self.types, || self.earlier_keys());
        let mut put_off = PutOff::default();
        for file in files() {
            let outcome = match file {
                Ok(path) => {
                    match self.name_by_path(&root.path_of(&path)).filter(|name| !name.is_text_prop(&path)) {
                        Some(name) => self.add_loose_in_folder(&path, name),
                        None => self.add_if_archive(folder, &path, &mut put_off),
                    }
                }
                Err(error) if self.is_harmless(&error.path, &root.path_of(&error.path)) => Ok(()),
                Err(error) => Err(Error::io(error.cause, &error.path)),
            };
            self.tolerate(outcome)?;
        }
        self.add_put_off(folder, put_off)?;
        let found_a_source =
            self.discovered.sources.len() > earlier_sources || !self.pending_loose.is_empty();
        if found_a_source {
            return Ok(());
        }
        let is_empty = "this folder holds no package, bundle or loose asset (Name.Type)";
        let flaws = &mut self.discovered.flaws;
        Err(if flaws.len() > earlier_flaws {
            flaws.remove(earlier_flaws)
        } else {
            Error::bad_source(folder, is_empty)
        })
    }

    /// In a load without inner files, the names of these files mean nothing.
    fn add_put_off(&mut self, folder: &Path, PutOff { resources, suspects }: PutOff) -> Result<(), Error> {
        let is_inner = |source_entry: &SourceEntry| source_entry.entry.address.inner_file().is_some();
        if (resources.is_empty() && suspects.is_empty()) || !self.discovered.entries.iter().any(is_inner) {
            return Ok(());
        }
        self.discovered.flaws.extend(suspects);
        self.finish_loose_assets(folder);
        for path in resources {
            let outcome = self.open_and_add_archive(&path);
            self.tolerate(outcome)?;
        }
        Ok(())
    }

    /// Whether nothing is lost by skipping `path`, which cannot be read. That holds for a broken symlink
    /// whose name is no source's, because a file of that name would most likely have been skipped too.
    fn is_harmless(&self, path: &Path, loose_path: &LoosePath) -> bool {
        let is_broken_link = path.is_symlink() && !path.exists();
        is_broken_link && !is_named_as_archive(path) && self.name_by_path(loose_path).is_none()
    }

    /// Adds a file of `folder` if its first bytes are those of an archive, and skips it otherwise.
    fn add_if_archive(&mut self, folder: &Path, path: &Path, put_off: &mut PutOff) -> Result<(), Error> {
        let part = Part::of(path);
        if let Some(later_part) = part.as_ref().filter(|part| !part.is_first()) {
            return later_part.require_previous();
        }
        if unity_names::is_resource(path) {
            put_off.resources.push(path.into());
            return Ok(());
        }
        // A file that is being overwritten may be empty just now, and the holder has its last version.
        if self.holder.is_some_and(|holder| holder.knows(path)) || ArchiveKind::by_name(path).is_some() {
            self.finish_loose_assets(folder);
            return self.open_and_add_archive(path);
        }
        let head = FileHead::read(path).map_err(|error| Error::io(error, path))?;
        let size = part.map_or(head.metadata.len(), |first| first.whole_size());
        if ArchiveKind::recognise(&head.bytes, size).is_some() {
            self.finish_loose_assets(folder);
            // The file is opened anew and may have been replaced since, so `add_archive` recognises it again.
            let input = self.open(path)?;
            return self.add_archive(path, input, file::modified(&head.metadata));
        }
        if is_named_as_archive(path) {
            return Err(not_an_archive(path, &head.bytes));
        }
        put_off
            .suspects
            .extend(unity_names::suspicion(path, &head.bytes).map(|why| Error::bad_source(path, why)));
        tracing::debug!("{}: skipped, because it is no source", path.display());
        Ok(())
    }

    fn open_and_add_archive(&mut self, path: &Path) -> Result<(), Error> {
        let modified = fs::metadata(path).map_or(NO_DATE, |metadata| file::modified(&metadata));
        self.add_archive(path, self.open(path)?, modified)
    }

    /// The name of the asset at `path`, if the path alone says that the file is one.
    fn name_by_path(&self, path: &LoosePath) -> Option<LooseName> {
        let name = LooseName::of(path)?;
        let is_asset = name.is_extracted
            || hash::is_hex_id(&name.extension)
            || self.types.is_game_file(name.asset_name());
        is_asset.then_some(name)
    }

    /// The name of the file as an asset of the type that the user gave, if it can be one.
    fn name_by_loose_type(
        &self,
        path: &Path,
        loose_path: &LoosePath,
        head: &[u8],
    ) -> Result<LooseName, Error> {
        let name = self.loose_type.and_then(|extension| LooseName::with_type(loose_path, extension));
        let Some(name) = name.filter(|_| sniff::may_be_asset(path, head)) else {
            return Err(not_an_archive(path, head));
        };
        let id = self.types.id_of_file(&name.extension);
        let is_known = self.types.known_decoder(id).is_some() || self.types.holds_textures(id);
        if self.types.format_name(id).is_none() && !is_known {
            return Err(Error::bad_source(path, self.types.no_format_message(&name.extension)));
        }
        Ok(name)
    }

    fn add_loose_in_folder(&mut self, path: &Path, name: LooseName) -> Result<(), Error> {
        let metadata = fs::metadata(path).map_err(|error| Error::io(error, path))?;
        self.add_loose_file(path, &metadata, name)
    }

    fn add_loose_file(&mut self, path: &Path, metadata: &Metadata, name: LooseName) -> Result<(), Error> {
        if self.holder.is_some() {
            return self.add_loose(path, self.open(path)?, metadata, name);
        }
        let file = CheckedFile::closed(path, metadata, &self.discovered.change_notice);
        self.add_loose(path, Box::new(file.map_err(|error| Error::io(error, path))?), metadata, name)
    }

    fn add_loose(
        &mut self,
        path: &Path,
        input: Box<dyn Input>,
        metadata: &Metadata,
        name: LooseName,
    ) -> Result<(), Error> {
        let type_id = self.types.id_of_file(&name.extension);
        let added = self.pending_loose.add(path, input, file::modified(metadata), name, type_id);
        added.map_err(|error| Error::from_read_error(error).in_file(path))
    }

    /// Makes one source, with the given `path`, of the loose assets that are pending.
    fn finish_loose_assets(&mut self, path: &Path) {
        if !self.pending_loose.is_empty() {
            let (container, entries) = mem::take(&mut self.pending_loose).finish();
            self.add_source(path, container, None, entries);
        }
    }

    fn add_archive(&mut self, path: &Path, input: Box<dyn Input>, modified: i64) -> Result<(), Error> {
        let head = read_head(&*input, path)?;
        let Some(kind) = kind_of(path, &head, &*input) else {
            return Err(not_an_archive(path, &head));
        };
        self.add_archive_of_kind(kind, path, input, modified)
    }

    /// Adds an archive, and then the package that it holds for the user's language, if it has one.
    fn add_archive_of_kind(
        &mut self,
        kind: &ArchiveKind,
        path: &Path,
        input: Box<dyn Input>,
        modified: i64,
    ) -> Result<(), Error> {
        self.add_archive_alone(kind, path, input, modified)?;
        let source = self.discovered.sources.last().expect("the archive was just added");
        let Some((inner_path, bytes)) = self.language.meet_inner_packages(source) else { return Ok(()) };
        let added = bytes.and_then(|bytes| {
            self.add_archive_alone(&package::KIND, &inner_path, Box::new(Memory(bytes)), modified)
        });
        // The archive's other entries are as sound as before.
        self.discovered.flaws.extend(added.err());
        Ok(())
    }

    fn add_archive_alone(
        &mut self,
        kind: &ArchiveKind,
        path: &Path,
        input: Box<dyn Input>,
        modified: i64,
    ) -> Result<(), Error> {
        let input: Arc<dyn Input> = input.into();
        let file = ArchiveFile {
            path,
            input: Box::new(input.clone()),
            modified,
            types: self.types,
            cache: self.cache,
            file_names: &mut self.file_names,
        };
        let archive = (kind.open)(file).map_err(|error| error.in_file(path))?;
        self.discovered.flaws.extend(archive.flaws.into_iter().map(|flaw| flaw.in_file(path)));
        self.add_source(path, archive.container, Some(input), archive.entries);
        Ok(())
    }

    fn add_source(
        &mut self,
        path: &Path,
        container: Box<dyn Container>,
        archive: Option<Arc<dyn Input>>,
        mut entries: Vec<SourceEntry>,
    ) {
        let discovered = &mut self.discovered;
        for source_entry in &mut entries {
            source_entry.entry.location.source = discovered.sources.len() as u32;
        }
        if discovered.entries.is_empty() {
            // The first source is mostly the game's large package, and this saves copying its entries.
            discovered.entries = entries;
        } else {
            discovered.entries.append(&mut entries);
        }
        discovered.sources.push(Source {
            path: path.into(),
            path_in_argument: path.strip_prefix(&self.argument_path).unwrap_or(Path::new("")).into(),
            argument: self.argument,
            container: container.into(),
            archive,
        });
    }
}

/// The files of a folder that count only if it turns out to hold others of Unity's.
#[derive(Default)]
struct PutOff {
    resources: Vec<PathBuf>,
    /// The files that seem to be Unity's, but cannot be read.
    suspects: Vec<Error>,
}

/// The entries that were found before a path. No name list has been read yet, so a name stands for its hash.
struct EarlierKeys<'a> {
    types: &'a TypeTable,
    keys: HashSet<Key>,
    groups: HashSet<u32>,
}

impl EarlierEntries for EarlierKeys<'_> {
    fn have_group(&self, name: &str) -> bool {
        self.groups.contains(&group_id(name))
    }

    /// An entry of another group does not count, because a name list may call that group like the folder.
    fn are_replaced_by(&self, name: AssetName<'_>) -> bool {
        let key = Key::from_names(self.types.id_of_file(name.extension), None, name.stem, |_| None);
        self.keys.contains(&key) || self.keys.contains(&Key { group: 0, ..key })
    }
}

/// Whether `inner` is a mount of assetfs that has a source in the canonical `folder`, as after `assetfs mount
/// . mnt`. Its files would override the very packages that they come from, also when those are newer.
fn is_mount_of_files_in(inner: &Path, folder: &Path) -> bool {
    let Ok(status) = fs::read(inner.join(".assetfs/status.json")) else { return false };
    let status: serde_json::Value = serde_json::from_slice(&status).unwrap_or_default();
    let sources = status["settings"]["source_paths"].as_array().into_iter().flatten();
    // A copy of a mount has that file too, and may hold edits.
    platform::is_mount_point(inner)
        && sources.filter_map(|source| source.as_str()).any(|source| Path::new(source).starts_with(folder))
}

fn read_head(input: &dyn Input, path: &Path) -> Result<Vec<u8>, Error> {
    archive::read_head(input).map_err(|error| Error::io(error, path))
}

/// The kind of the archive `input`, which starts with `head`.
fn kind_of(path: &Path, head: &[u8], input: &dyn Input) -> Option<&'static ArchiveKind> {
    ArchiveKind::recognise(head, input.size()).or_else(|| ArchiveKind::by_name(path))
}

fn not_an_archive(path: &Path, head: &[u8]) -> Error {
    let why = unity_names::suspicion(path, head).unwrap_or_else(|| sniff::describe(path, head));
    Error::bad_source(path, format_args!("not a package: {why}"))
}
