//! Makes a package of edited assets. `docs/editing.md` describes it for users.
//!
//! [`files`] finds what a folder holds. [`assign`] decides which entry each file is, and [`compile`] gives it
//! its bytes. [`names`] keeps the names of all assets, [`assemble`] joins all that with the base, and
//! [`output`] puts the package on disk.

mod additions;
mod assemble;
mod assign;
mod compile;
mod files;
mod languages;
mod name_list;
mod name_table;
mod names;
mod notes;
mod output;
mod renumbered;
mod type_crc;

use std::path::Path;

use rayon::prelude::*;

pub use notes::{Note, Notes};
pub use output::Output;

use self::compile::{Compiled, Compiler};
use self::languages::InnerTables;
use crate::assets::{Asset, Assets, Options};
use crate::dbpf::{Body, Package};
use crate::error::{Error, ErrorKind};
use crate::name::Key;
use crate::schema::Build;

/// What the files are packed over: one package, or nothing.
pub struct BasePackage {
    assets: Assets,
}

impl BasePackage {
    pub fn open(options: &Options, path: Option<&Path>) -> Result<Self, Error> {
        // Without a path this opens no source, which gives a base with no assets.
        let base = Self { assets: options.open(path)? };
        if let Some(path) = path
            && (base.package().is_none() || base.assets.sources().len() > 1)
        {
            return Err(Error::bad_source(path, "the base must be one DBPF package"));
        }
        Ok(base)
    }

    fn package(&self) -> Option<&Package> {
        self.assets.sources().first()?.container.as_package()
    }

    fn is_given(&self) -> bool {
        self.package().is_some()
    }

    /// The path of the package. Call this only if there [is one](Self::is_given).
    fn path(&self) -> &Path {
        &self.assets.sources()[0].path
    }

    /// The error to give when `cause` keeps part of the base from being copied.
    fn cannot_be_copied(&self, cause: Error) -> Error {
        let description =
            format!("the base cannot be copied whole: {}; --only-changed needs no copy", cause.description());
        cause.reworded(ErrorKind::Source, description).in_file(self.path())
    }
}

pub struct PackOptions<'a> {
    pub folder: &'a Path,
    /// Where the package will be written, which may be in the folder.
    pub output: &'a Path,
    /// The build whose layouts new assets get, where the base does not tell.
    pub build: Option<Build>,
    pub only_changed: bool,
}

/// An entry that is new, or that has other bytes than in the base.
struct ChangedEntry<'a> {
    key: Key,
    replaces: Option<Asset<'a>>,
    data: Vec<u8>,
}

impl<'a> ChangedEntry<'a> {
    /// An entry as the output has it so far: changed, or as in the base, or else empty.
    fn current(key: Key, replaces: Option<Asset<'a>>, changes: &[Self]) -> Result<Self, Error> {
        let mut entry = Self { key, replaces, data: Vec::new() };
        match (changes.iter().find(|change| change.is_same_entry(&entry)), replaces) {
            (Some(change), _) => entry.data.clone_from(&change.data),
            (None, Some(asset)) => entry.data = asset.data()?,
            (None, None) => {}
        }
        Ok(entry)
    }

    /// Adds it to `changes`, in the place of an earlier change of its entry.
    fn put_among(self, changes: &mut Vec<Self>) {
        match changes.iter_mut().find(|change| change.is_same_entry(&self)) {
            Some(change) => *change = self,
            None => changes.push(self),
        }
    }

    fn is_same_entry(&self, other: &Self) -> bool {
        self.key == other.key && self.replaces.map(Asset::index) == other.replaces.map(Asset::index)
    }
}

/// A package that is ready to be written. If the notes hold mistakes, all else is empty.
#[derive(Default)]
pub struct Packed<'a> {
    pub notes: Notes,
    /// Each entry as it will be stored.
    pub bodies: Vec<Body<'a>>,
    /// How many files changed an entry of the base.
    pub edited: usize,
    /// How many files made a new entry.
    pub added: usize,
    /// How many files gave the bytes that the base has already.
    pub unchanged: usize,
    /// Whether renderings were packed without a base, so that the bytes which no field covers are zero.
    pub is_zero_filled: bool,
}

/// Reads the files of the folder, on all cores. After each, it calls `on_progress` with the number of all
/// files.
pub fn pack<'a>(
    base: &'a BasePackage,
    options: &PackOptions<'_>,
    on_progress: impl Fn(usize) + Sync,
) -> Result<Packed<'a>, Error> {
    if !options.only_changed
        && let Some(flaw) = base.package().and_then(|package| package.flaws.first())
    {
        return Err(base.cannot_be_copied(Error::caused_by(ErrorKind::Source, flaw.clone())));
    }
    let mut notes = Notes::default();
    notes.warnings.extend(base.assets.warnings().map(Note::from_message));
    notes.warnings.extend(base.assets.flaws().iter().map(Note::from_message));
    let files = files::find(options, &base.assets, &mut notes)?;
    let files = assign::assign(&base.assets, files, options, &mut notes)?;

    let compiler = Compiler::new(base, &files);
    let compiled: Vec<_> =
        files.par_iter().map(|file| compiler.compile(file)).inspect(|_| on_progress(files.len())).collect();
    let inner_tables = InnerTables::read(base, &files);
    let (mut changes, mut own_files, file_count) = (Vec::new(), Vec::new(), files.len());
    for (file, (compiled, notes_on_file)) in files.into_iter().zip(compiled) {
        notes.append(notes_on_file);
        if let Compiled::Changed(data) = compiled {
            if inner_tables.claim(&file, &data, &mut notes) {
                continue;
            }
            changes.push(ChangedEntry { key: file.key, replaces: file.replaces, data });
        }
        own_files.push(file);
    }
    let files = own_files;
    base.assets.ensure_unchanged()?;
    if !notes.mistakes.is_empty() {
        return Ok(Packed { notes, ..Packed::default() });
    }

    renumbered::warn_of_files_without_base(&mut notes);
    if let Some(Package { header, .. }) = base.package() {
        if !header.has_written_version() {
            notes.warn(base.path(), format_args!("the base is {header}, but the output is DBPF 3.0"));
        }
        additions::report(&base.assets, &files, &mut notes);
    }
    names::restore(base, &files, &mut changes, &mut notes)?;
    // The files are counted before the new names join the changes.
    let edited = changes.iter().filter(|change| change.replaces.is_some()).count();
    let (added, unchanged) = (changes.len() - edited, file_count - changes.len());
    let is_zero_filled = !base.is_given() && files.iter().any(|file| file.syntax.is_some());

    names::add(base, &files, &mut changes, &mut notes)?;
    let bodies = assemble::bodies(base, changes, options.only_changed);
    base.assets.ensure_unchanged()?;
    Ok(Packed { notes, bodies: bodies?, edited, added, unchanged, is_zero_filled })
}
