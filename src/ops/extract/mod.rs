//! Writes the mount's files to disk, on all cores.

mod file;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{fs, io, iter};

use rayon::prelude::*;

use self::file::{Placed, Target};
use crate::assets::{Asset, Child, Directory, Error, View};

/// What to do with a file that is there already and differs. Users edit these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Refuse,
    Replace,
    Keep,
}

pub struct Plan<'a> {
    pub assets: &'a [Asset<'a>],
    pub views: &'a [View],
    /// The paths of the assets.
    pub directory: &'a Directory,
    pub out: &'a Path,
    pub existing: Existing,
}

#[derive(Default)]
pub struct Summary {
    pub written: usize,
    pub bytes: u64,
    /// Files that were there already, with the same bytes.
    pub same: usize,
    /// Files that were there already, and were left as they are.
    pub kept: Vec<PathBuf>,
    pub errors: Vec<Error>,
}

/// The output cannot be written, which ends the run.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

impl WriteError {
    fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self { path: path.to_owned(), cause }
    }
}

enum Stop {
    Read(Error),
    Write(WriteError),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Read(error)
    }
}

impl Plan<'_> {
    /// Calls `done` after each asset.
    pub fn run(&self, done: impl Fn() + Sync) -> Result<Summary, WriteError> {
        self.make_folders()?;
        let batches = self.batches();
        let next = AtomicUsize::new(0);
        let work = |_| {
            let (mut summary, mut buffer) = (Summary::default(), Vec::new());
            for asset in iter::from_fn(|| batches.get(next.fetch_add(1, Relaxed))).flatten() {
                let written = self.extract(*asset, &mut buffer, &mut summary);
                written.inspect_err(|_| next.store(batches.len(), Relaxed))?;
                done();
            }
            Ok(summary)
        };
        let parts: Vec<Summary> =
            (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<_, _>>()?;

        let mut all = Summary::default();
        for part in parts {
            all.written += part.written;
            all.bytes += part.bytes;
            all.same += part.same;
            all.kept.extend(part.kept);
            all.errors.extend(part.errors);
        }
        all.kept.sort();
        all.errors.sort_by_cached_key(Error::to_string);
        Ok(all)
    }

    /// The work in the order in which threads take it. The largest assets go first, so that no core is left alone
    /// with one at the end. The rest go in runs from one folder after another, because threads that write to the
    /// same folder wait for each other.
    fn batches(&self) -> Vec<Vec<Asset<'_>>> {
        const LARGE: u64 = 256 << 10;
        const RUN: usize = 64;
        let (mut large, mut small): (Vec<_>, Vec<_>) =
            self.assets.iter().partition(|asset| asset.size() >= LARGE);
        large.sort_by_key(|asset: &Asset<'_>| Reverse(asset.size()));
        let folder = |asset: &Asset<'_>| self.directory.parent(asset.child());
        small.sort_by_cached_key(folder);
        let mut runs = Vec::new();
        for assets in small.chunk_by(|a, b| folder(a) == folder(b)) {
            // How far through its folder a run is: all folders then last until the end.
            let share = |(at, run): (usize, &[_])| (at * RUN * 1024 / assets.len(), run.to_vec());
            runs.extend(assets.chunks(RUN).enumerate().map(share));
        }
        runs.sort_by_key(|(share, _)| *share);
        large.into_iter().map(|asset| vec![asset]).chain(runs.into_iter().map(|(_, run)| run)).collect()
    }

    fn make_folders(&self) -> Result<(), WriteError> {
        if self.out.is_file() {
            return Err(WriteError::at(self.out)(io::Error::other("it is a file, not a folder")));
        }
        fs::create_dir_all(self.out).map_err(WriteError::at(self.out))?;
        for &view in self.views {
            // A folder's id is higher than its parent's, so the set yields parents first.
            let mut folders = BTreeSet::from([Directory::ROOT]);
            for asset in self.assets.iter().filter(|asset| asset.has(view)) {
                folders.extend([self.directory.parent(asset.child()), self.directory.top(asset.child())]);
            }
            for folder in folders {
                let path = self.out.join(view.name()).join(self.directory.path(Child::Folder(folder)));
                file::make_folder(&path).map_err(WriteError::at(&path))?;
            }
        }
        Ok(())
    }

    fn extract(
        &self,
        asset: Asset<'_>,
        buffer: &mut Vec<u8>,
        summary: &mut Summary,
    ) -> Result<(), WriteError> {
        let mut reader = asset.reader(buffer);
        let mut reported: Option<Error> = None;
        for &view in self.views.iter().filter(|&&view| asset.has(view)) {
            let path = self.out.join(view.name()).join(asset.path_in(self.directory, view));
            let failed = |cause| Stop::Write(WriteError::at(&path)(cause));
            let mut target = Target::new(&path, self.existing, asset.modified());
            let written = reader.emit(view, |bytes| target.write(bytes).map_err(failed));
            match written.and_then(|misfit| Ok((target.finish().map_err(failed)?, misfit))) {
                Ok((placed, misfit)) => {
                    reported = reported.or(misfit);
                    match placed {
                        Placed::Written(bytes) => {
                            (summary.written, summary.bytes) = (summary.written + 1, summary.bytes + bytes)
                        }
                        Placed::Same => summary.same += 1,
                        Placed::Kept => summary.kept.push(path),
                    }
                }
                Err(Stop::Read(error)) => reported = reported.or(Some(error)),
                Err(Stop::Write(error)) => return Err(error),
            }
        }
        summary.errors.extend(reported);
        Ok(())
    }
}
