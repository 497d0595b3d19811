//! Follows the folder of edits of a live mount.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use foldhash::HashMap;
use rayon::prelude::*;

use super::{LiveOptions, Report};
use crate::assets::{Asset, Assets};
use crate::base::file;
use crate::error::Error;
use crate::ops::pack::{Base, ChangedEntry, Edits, EditsFolder, LastGood, Note};
use crate::schema::Build;
use crate::source::{Edit, EditBytes, EditPlace, Source};

pub struct LiveEdits {
    folder: PathBuf,
    mount_point: PathBuf,
    build: Option<Build>,
    /// The sources without the edits. It is `None` from when they change until they are loaded again.
    base: Option<Base>,
    last_good: LastGood,
    pub entries: Vec<Edit>,
    pub report: Report,
}

impl LiveEdits {
    pub fn open(folder: &Path, options: &LiveOptions, base: Assets) -> Result<Self, Error> {
        fs::metadata(folder).map_err(|error| Error::io(error, folder))?;
        let has_keys = |source: &Source| source.archive.is_none() || source.container.as_package().is_some();
        if !base.sources().iter().any(has_keys) {
            return Err(Error::bad_source(
                folder,
                "edits need a package or loose assets; a bundle cannot be edited",
            ));
        }
        let mut this = Self {
            folder: folder.into(),
            mount_point: options.mount_point.clone(),
            build: options.build,
            base: None,
            last_good: LastGood::default(),
            entries: Vec::new(),
            report: Report::default(),
        };
        this.compile(|| Ok(base))?;
        Ok(this)
    }

    pub fn drop_base(&mut self) {
        self.base = None;
        self.last_good.expire();
    }

    /// Reads the folder again. It calls `load_base` if it has no base.
    pub fn compile(&mut self, load_base: impl FnOnce() -> Result<Assets, Error>) -> Result<(), Error> {
        let base = match &mut self.base {
            Some(base) => base,
            none => none.insert(Base { assets: load_base()? }),
        };
        // Git removes a folder with its last file, and that takes the last edit back like any other.
        let gone = fs::metadata(&self.folder).err().map(|error| Error::io(error, &self.folder));
        if gone.is_some() || base.assets.sources().is_empty() {
            (self.last_good, self.entries) = Default::default();
            self.report = Report { mistakes: Vec::from_iter(gone), ..Report::default() };
            return Ok(());
        }

        let folder = EditsFolder { path: &self.folder, output: &self.mount_point, build: self.build };
        let Edits { notes, changes, .. } = folder.compile(base, Some(&mut self.last_good), |_| {})?;
        self.entries = entries(&base.assets, changes, &self.entries);
        self.report = Report {
            mistakes: notes.mistakes.iter().map(Note::to_error).collect(),
            warnings: notes.warnings.iter().chain(&notes.additions).map(Note::to_string).collect(),
            has_unfinished_file: notes.has_unfinished_file,
        };
        Ok(())
    }
}

/// Compresses only the `changes` that differ from the `earlier` ones.
fn entries(base: &Assets, changes: Vec<ChangedEntry<'_>>, earlier: &[Edit]) -> Vec<Edit> {
    let mut by_key: HashMap<_, Vec<_>> = HashMap::default();
    earlier.iter().for_each(|edit| by_key.entry(edit.key).or_default().push(edit));
    let edit = |change: ChangedEntry<'_>| {
        let (key, place) = (change.key, place(base, &change));
        let earlier = by_key.get(&key).map_or(&[][..], Vec::as_slice);
        let (bytes, modified) = match earlier.iter().find(|edit| edit.bytes.data == change.data) {
            Some(edit) => (edit.bytes.clone(), edit.modified),
            None => {
                // `rsync` and `make` notice a change only by its date, which here has whole seconds.
                let metadata = change.file.as_ref().and_then(|path| fs::metadata(path).ok());
                let saved = metadata.as_ref().map_or_else(now, file::modified);
                (
                    Arc::new(EditBytes::new(change.data)),
                    earlier.first().map_or(saved, |edit| saved.max(edit.modified + 1)),
                )
            }
        };
        Edit { key, place, bytes, file: change.file, modified }
    };
    changes.into_par_iter().map(edit).collect()
}

/// In Unix seconds.
fn now() -> i64 {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed())
}

fn place(base: &Assets, change: &ChangedEntry<'_>) -> EditPlace {
    if let Some(old) = change.replaces {
        return EditPlace::Replaces(old.location());
    }
    if let Some(original) = base.with_key(change.key).next() {
        return EditPlace::Beside(original.location());
    }
    // A source is of one build, and a new asset was compiled with the layout that its type has in the base.
    let of_same_type =
        base.iter().find(|asset| asset.key().type_id == change.key.type_id).map(Asset::location);
    EditPlace::In(of_same_type.map_or(base.sources().len() as u32 - 1, |location| location.source))
}
