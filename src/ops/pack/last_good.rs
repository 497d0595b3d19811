//! What a mount remembers of its edits folder from one reload to the next. With it, a file that has not
//! changed is not compiled again, and one that has a mistake goes on giving its last good result.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::Notes;
use super::compile::Compiled;
use super::table::EditedRows;
use crate::base::file_version::{FileVersion, STILL_WRITTEN};
use crate::name::Key;

#[derive(Default)]
pub struct LastGood {
    pub(super) files: Results<Compiled>,
    pub(super) tables: Results<EditedRows>,
    pub(super) joined: JoinedEntries,
}

/// The bytes of each entry that both a file and a table change, by its key and its occurrence.
pub type JoinedEntries = HashMap<(Key, usize), Vec<u8>>;

impl LastGood {
    /// Has every file compiled again, because the base is another.
    pub fn expire(&mut self) {
        self.files.expire();
        self.tables.expire();
    }
}

pub struct Results<T>(Mutex<HashMap<PathBuf, Remembered<T>>>);

struct Remembered<T> {
    result: Arc<T>,
    /// The file's version and its context, if the result holds for as long as they stay the same.
    valid_for: Option<(FileVersion, u64)>,
    is_in_folder: bool,
}

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Results<T> {
    /// What `compile` makes of the file at `path`, or else what it made the last time that it succeeded.
    /// `context` stands for whatever the result depends on, apart from the file and the base.
    pub fn get(
        &self,
        path: &Path,
        context: u64,
        compile: impl FnOnce() -> (Option<T>, Notes),
    ) -> (Option<Arc<T>>, Notes) {
        let version = FileVersion::at(path);
        let now = version.map(|version| (version, context));
        let mut earlier = None;
        if let Some(remembered) = self.0.lock().get_mut(path) {
            remembered.is_in_folder = true;
            earlier = Some(remembered.result.clone());
            if now.is_some() && remembered.valid_for == now {
                return (earlier, Notes::default());
            }
        }

        let valid_for = now.filter(|(version, _)| version.will_show_changes());
        let (result, notes) = compile();
        // Half of a table, or of an entry's bytes, may well compile.
        if version.is_some_and(|version| !version.is_at_rest(path)) {
            let mut notes = Notes { has_unfinished_file: true, ..Notes::default() };
            notes.mistake(path, STILL_WRITTEN);
            return (earlier, notes);
        }
        let Some(result) = result.map(Arc::new) else { return (earlier, notes) };
        let remembered = Remembered { result: result.clone(), valid_for, is_in_folder: true };
        self.0.lock().insert(path.into(), remembered);
        (Some(result), notes)
    }

    /// Forgets the files that were not asked for since the last call.
    pub fn forget_removed_files(&self) {
        self.0.lock().retain(|_, remembered| std::mem::take(&mut remembered.is_in_folder));
    }

    fn expire(&mut self) {
        self.0.get_mut().values_mut().for_each(|remembered| remembered.valid_for = None);
    }
}
