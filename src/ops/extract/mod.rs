//! Writes the mount's files to disk, on all cores.

mod batches;
mod file;
pub mod own_output;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, io};

use rayon::prelude::*;

use self::file::{FileError, Outcome, OutputFile};
use crate::assets::{Asset, Assets, Child, PathTable};
use crate::error::Error;
use crate::view::{Grouping, TreePath, ViewId};

/// What to do with a file that is there already and differs. It may hold a user's edits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfDifferent {
    Replace,
    Keep,
}

/// What to extract, and where to.
pub struct Extraction<'a> {
    pub assets: &'a Assets,
    pub chosen: &'a [Asset<'a>],
    pub views: &'a [ViewId],
    pub grouping: Grouping,
    pub output: &'a Path,
    pub if_different: IfDifferent,
}

#[derive(Default)]
pub struct ExtractReport {
    pub files_written: usize,
    pub bytes_written: u64,
    /// How many files were there already, with the same bytes.
    pub files_unchanged: usize,
    /// The files that were there already with other bytes, and were left as they are.
    pub kept: Vec<PathBuf>,
    /// The files that were replaced by one with another owner or mode, because the old ones could not be set.
    pub lost_owner_or_mode: Vec<PathBuf>,
    /// One error for each asset that could not be read, that is cut off, or that does not fit its format.
    pub errors: Vec<Error>,
}

/// What ends the run early. The files that were written until then are whole and right.
#[derive(Debug, thiserror::Error)]
pub enum ExtractError {
    #[error("cannot write {}", path.display())]
    Write { path: PathBuf, source: io::Error },
    // The library's message includes those of its causes, so this variant has no source.
    #[error("{0}")]
    SourceChanged(Error),
}

impl Extraction<'_> {
    /// Calls `on_progress` after each asset.
    pub fn run(&self, on_progress: impl Fn() + Sync) -> Result<ExtractReport, ExtractError> {
        self.make_folders()?;
        // Each thread takes the next batch when it is done. Rayon's own splitting would not keep their order.
        let batches = batches::in_order_of_work(self.chosen, self.paths());
        let next_batch = AtomicUsize::new(0);
        let work = |_thread| {
            let (mut report, mut buffer) = (ExtractReport::default(), Vec::new());
            while let Some(batch) = batches.get(next_batch.fetch_add(1, Relaxed)) {
                for &asset in batch {
                    if let Err(error) = self.extract_asset(asset, &mut buffer, &mut report) {
                        // This leaves no batch for the other threads, so that they stop too.
                        next_batch.store(batches.len(), Relaxed);
                        return Err(error);
                    }
                    on_progress();
                }
            }
            Ok(report)
        };
        let reports: Vec<_> =
            (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<_, _>>()?;

        let mut total = ExtractReport::default();
        for report in reports {
            total.files_written += report.files_written;
            total.bytes_written += report.bytes_written;
            total.files_unchanged += report.files_unchanged;
            total.kept.extend(report.kept);
            total.lost_owner_or_mode.extend(report.lost_owner_or_mode);
            total.errors.extend(report.errors);
        }
        total.kept.sort();
        total.lost_owner_or_mode.sort();
        total.errors.sort_by(|a, b| (a.file(), a.entry()).cmp(&(b.file(), b.entry())));
        Ok(total)
    }

    fn paths(&self) -> &PathTable {
        self.assets.paths(self.grouping)
    }

    fn on_disk(&self, path: TreePath<'_>) -> PathBuf {
        self.output.join(path.to_string())
    }

    fn make_folders(&self) -> Result<(), ExtractError> {
        let made = if self.output.is_file() {
            Err(io::Error::other("it is a file, not a folder"))
        } else {
            fs::create_dir_all(self.output)
        };
        made.map_err(|source| ExtractError::Write { path: self.output.into(), source })?;

        let paths = self.paths();
        for &view in self.views {
            // A folder's id is higher than its parent's, so the set yields parents first.
            let mut folders = BTreeSet::from([PathTable::ROOT]);
            for asset in self.chosen.iter().filter(|asset| asset.is_in(view)) {
                let mut folder = paths.parent(asset.as_child());
                // This ends at the first folder that is known already, and the root is known from the start.
                while folders.insert(folder) {
                    folder = paths.parent(Child::Folder(folder));
                }
            }
            for folder in folders {
                let path = self.on_disk(TreePath { view: Some(view), ..paths.path(Child::Folder(folder)) });
                file::make_folder(&path).map_err(|source| ExtractError::Write { path, source })?;
            }
        }
        Ok(())
    }

    /// Writes the files of one asset in all views, and adds what happened to `report`.
    fn extract_asset(
        &self,
        asset: Asset<'_>,
        buffer: &mut Vec<u8>,
        report: &mut ExtractReport,
    ) -> Result<(), ExtractError> {
        let mut reader = asset.reader(buffer);
        let mut first_error = None;
        for &view in self.views.iter().filter(|&&view| asset.is_in(view)) {
            let path = self.on_disk(asset.path_in(view, self.grouping));
            match (OutputFile { asset, view, path: &path }).extract(&mut reader, self.if_different) {
                Ok(Outcome::Written { bytes, placed }) => {
                    report.files_written += 1;
                    report.bytes_written += bytes;
                    if placed.lost_owner_or_mode {
                        report.lost_owner_or_mode.push(path);
                    }
                }
                Ok(Outcome::Unchanged) => report.files_unchanged += 1,
                Ok(Outcome::Kept) => report.kept.push(path),
                Err(FileError::Read(error)) => first_error = first_error.or(Some(error)),
                Err(FileError::Write(source)) => return Err(ExtractError::Write { path, source }),
            }
        }
        self.assets.ensure_unchanged().map_err(ExtractError::SourceChanged)?;
        if let Some(error) = first_error.or_else(|| reader.shortfall()) {
            report.errors.push(error);
        }
        Ok(())
    }
}
