//! Makes a package of edited assets. `docs/editing.md` describes it for users.
//!
//! [`files`] finds what a folder holds, [`target`] gives each file its entry, [`compile`] its bytes,
//! [`names`] its row in the name table, and [`output`] puts the package on disk.

mod additions;
mod compile;
mod files;
mod names;
mod notes;
mod output;
mod target;

use std::fmt::Display;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use notes::{Note, Notes};
pub use output::Output;

use crate::assets::{Asset, Assets, Error, ErrorKind, Options};
use crate::dbpf::{Body, Compression, Key, Package};
use crate::schema::Build;
use compile::Compiler;

/// What the files are packed over: one package, or nothing.
pub struct Base {
    assets: Assets,
}

impl Base {
    pub fn open(options: &Options, path: Option<&Path>) -> Result<Self, Error> {
        let base = Self { assets: options.open(path)? };
        match path {
            Some(path) if base.package().is_none() || base.assets.sources().len() > 1 => {
                Err(Error::new(ErrorKind::Source, "the base must be one DBPF package").in_file(path))
            }
            _ => Ok(base),
        }
    }

    fn package(&self) -> Option<&Package> {
        self.assets.sources().first()?.container.package()
    }

    fn is_given(&self) -> bool {
        self.package().is_some()
    }

    /// Why there can be no whole copy of the base.
    fn incomplete(&self, cause: impl Display) -> Error {
        let why = format_args!("the base cannot be copied whole: {cause}; --only-changed needs no copy");
        Error::new(ErrorKind::Source, why).in_file(&self.assets.sources()[0].path)
    }
}

pub struct Request<'a> {
    pub folder: &'a Path,
    /// The layout of new assets, where the base does not tell.
    pub build: Option<Build>,
    pub only_changed: bool,
}

/// The new bytes of an entry.
struct Change<'a> {
    key: Key,
    replaces: Option<Asset<'a>>,
    data: Vec<u8>,
}

/// The entries of a package that is ready to be written. If there are mistakes, it has none.
#[derive(Default)]
pub struct Packed<'a> {
    pub notes: Notes,
    pub bodies: Vec<Body<'a>>,
    /// How many files changed an entry of the base, made a new one, and did neither.
    pub edited: usize,
    pub added: usize,
    pub unchanged: usize,
    /// Set if there is no base to give renderings the bytes that no field covers.
    pub zero_filled: bool,
}

/// Reads the files of `request`, on all cores. `progress` is called with their number after each.
pub fn pack<'a>(
    base: &'a Base,
    request: &Request<'_>,
    progress: impl Fn(usize) + Sync,
) -> Result<Packed<'a>, Error> {
    if let Some(flaw) =
        base.package().and_then(|package| package.flaws.first()).filter(|_| !request.only_changed)
    {
        return Err(base.incomplete(flaw));
    }
    let mut packed = Packed::default();
    packed.notes.warnings.extend(base.assets.flaws().iter().map(Note::from));
    let files = files::find(request.folder, &mut packed.notes)?;
    let targets = target::assign(&base.assets, files, request, &mut packed.notes)?;

    let compiler = Compiler::new(base, &targets);
    let compiled: Vec<_> = targets
        .par_iter()
        .map(|target| compiler.compile(target))
        .inspect(|_| progress(targets.len()))
        .collect();
    let mut changes = Vec::new();
    for (target, (data, notes)) in targets.iter().zip(compiled) {
        packed.notes.append(notes);
        changes.extend(data.map(|data| Change { key: target.key, replaces: target.replaces, data }));
    }
    if !packed.notes.mistakes.is_empty() {
        return Ok(packed);
    }
    packed.edited = changes.iter().filter(|change| change.replaces.is_some()).count();
    (packed.added, packed.unchanged) = (changes.len() - packed.edited, targets.len() - changes.len());
    packed.zero_filled = !base.is_given() && targets.iter().any(|target| target.file.syntax.is_some());

    if let Some(Package { header, .. }) = base.package() {
        if !header.is_as_written() {
            let path = &base.assets.sources()[0].path;
            packed.notes.warn(path, format_args!("the base is {header}, but the output is DBPF 3.0"));
        }
        additions::report(&base.assets, &targets, &mut packed.notes);
    }

    names::enter(base, &targets, &mut changes)?;
    packed.bodies = assemble(base, changes, request.only_changed)?;
    Ok(packed)
}

/// The entries of the base in their order, edited or as they are stored, and then the new ones.
fn assemble<'a>(
    base: &'a Base,
    changes: Vec<Change<'a>>,
    only_changed: bool,
) -> Result<Vec<Body<'a>>, Error> {
    let changed: HashSet<Key> = changes.iter().map(|change| change.key).collect();
    let compress =
        |Change { key, replaces, data }| (replaces.map(|asset| asset.origin().1), Body::new(key, data));
    let (mut edited, mut added) = (HashMap::default(), Vec::new());
    for (slot, body) in changes.into_par_iter().map(compress).collect::<Vec<_>>() {
        if let Some(slot) = slot {
            edited.insert(slot, body);
        } else {
            added.push(body);
        }
    }

    let Some(package) = base.package() else { return Ok(added) };
    let mut bodies = Vec::new();
    for (slot, record) in package.records.iter().enumerate() {
        // A mod hides every entry of a key, so it must also carry the unchanged twins of an edited one.
        let wanted = if changed.contains(&record.key) {
            record.compression != Compression::Deleted
        } else {
            !only_changed
        };
        if let Some(body) = edited.remove(&slot) {
            bodies.push(body);
        } else if wanted {
            let stored = package.stored(record).map_err(|error| {
                let asset = base.assets.iter().find(|asset| asset.origin().1 == slot);
                base.incomplete(error).in_entry(asset.map_or_else(|| format!("record {slot}"), Asset::path))
            })?;
            bodies.push(Body::copied(record, stored));
        }
    }
    bodies.append(&mut added);
    Ok(bodies)
}
