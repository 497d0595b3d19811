//! Writes the mount's files to disk, on all cores.

mod batches;
mod decompiler;
mod file;
pub mod own_output;
mod report;
mod server;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

pub use self::decompiler::Decompiler;
use self::file::{Content, OutputFile};
pub use self::report::{ExtractError, ExtractReport};
pub use self::server::ServerExtraction;
use crate::assets::{Asset, AssetReader, Assets, Child, FolderId, PathTable, Table};
use crate::decode::DesktopFiles;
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

impl Extraction<'_> {
    /// Calls `on_progress` after each asset.
    pub fn run(&self, on_progress: impl Fn() + Sync) -> Result<ExtractReport, ExtractError> {
        self.make_folders()?;
        // Each thread takes the next batch when it is done. Rayon's own splitting would not keep their order.
        let batches = batches::in_order_of_work(self.chosen, self.assets.paths(self.grouping));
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
        let mut reports: Vec<_> =
            (0..rayon::current_num_threads()).into_par_iter().map(work).collect::<Result<_, _>>()?;
        if self.views.contains(&ViewId::TABLES) {
            reports.push(self.extract_tables()?);
        }
        if self.views.contains(&ViewId::FILES) {
            // A file whose project path is in such a list was written to another place.
            let errors = self.assets.project_paths().errors.clone();
            reports.push(ExtractReport { errors, ..ExtractReport::default() });
        }
        Ok(ExtractReport::total(reports))
    }

    fn make_folder(&self, view: ViewId, folder: FolderId) -> Result<(), ExtractError> {
        let path = self.assets.paths_in(view, self.grouping).folder_path(folder);
        file::make_folder(&self.output.join(view.name()).join(path))
    }

    /// Makes the folder of `view`, and those in it that `assets` lie in.
    fn make_folders_of(&self, view: ViewId, assets: &[Asset<'_>]) -> Result<(), ExtractError> {
        let paths = self.assets.paths_in(view, self.grouping);
        // A folder's id is higher than its parent's, so the set yields parents first.
        let mut folders = BTreeSet::from([PathTable::ROOT]);
        for asset in assets.iter().filter(|asset| asset.is_in(view)) {
            let mut folder = paths.parent(asset.as_child());
            // This ends at the first folder that is known already, and the root is known from the start.
            while folders.insert(folder) {
                folder = paths.parent(Child::Folder(folder));
            }
        }
        folders.into_iter().try_for_each(|folder| self.make_folder(view, folder))
    }

    fn make_folders(&self) -> Result<(), ExtractError> {
        file::make_output(self.output)?;
        for &view in self.views {
            // Tables lie in no folder, and it takes reading an asset to know whether it has a desktop file.
            let has_file_for_each = ![ViewId::TABLES, ViewId::FILES].contains(&view);
            self.make_folders_of(view, if has_file_for_each { self.chosen } else { &[] })?;
        }
        Ok(())
    }

    /// Writes one file, and adds what happened to `report`. It returns the error if the file cannot be made.
    fn put(
        &self,
        path: impl Display,
        modified: i64,
        content: Content<'_>,
        report: &mut ExtractReport,
    ) -> Result<Option<Error>, ExtractError> {
        let path = self.output.join(path.to_string());
        let outcome =
            OutputFile { assets: self.assets, path: &path, modified }.extract(content, self.if_different);
        report.add(path, outcome)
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
        for &view in self.views.iter().filter(|&&view| view != ViewId::TABLES && asset.is_in(view)) {
            let error = if view == ViewId::FILES {
                self.extract_desktop_files(asset, &mut reader, report)?
            } else {
                let path = asset.path_in(view, self.grouping);
                self.put(path, asset.modified(), &mut |sink| reader.copy_to(view, sink), report)?
            };
            first_error = first_error.or(error);
        }
        self.assets.ensure_unchanged().map_err(ExtractError::SourceChanged)?;
        report.errors.extend(first_error.or_else(|| reader.shortfall()));
        Ok(())
    }

    /// It returns the first error that kept a file from being made.
    fn extract_desktop_files(
        &self,
        asset: Asset<'_>,
        reader: &mut AssetReader<'_, '_>,
        report: &mut ExtractReport,
    ) -> Result<Option<Error>, ExtractError> {
        let DesktopFiles { files, left_out } = match asset.desktop_files() {
            Ok(found) => found,
            Err(error) => return Ok(Some(error)),
        };
        report.errors.extend(left_out.iter().map(|misfit| asset.left_out_error(misfit)));
        if files.is_empty() {
            report.without_desktop_file += usize::from(left_out.is_empty());
            return Ok(None);
        }
        report.errors.extend(asset.project_path_error());
        self.make_folders_of(ViewId::FILES, &[asset])?;
        let mut first_error = None;
        for file in &files {
            let path = format!("{}/{}", ViewId::FILES.name(), asset.desktop_file_path(self.grouping, file));
            let error =
                self.put(path, asset.modified(), &mut |sink| reader.copy_desktop_file(file, sink), report)?;
            first_error = first_error.or(error);
        }
        Ok(first_error)
    }

    /// Writes a table for each type, with the rows of the chosen assets.
    fn extract_tables(&self) -> Result<ExtractReport, ExtractError> {
        let mut report = ExtractReport::default();
        let modified = self.assets.newest_date();
        for (name, rows) in Assets::by_table(self.chosen.iter().copied()) {
            let table = self.assets.table(&rows);
            self.assets.ensure_unchanged().map_err(ExtractError::SourceChanged)?;
            match table {
                Ok(Table { bytes, errors }) => {
                    let path = TreePath { view: Some(ViewId::TABLES), name: &name, ..TreePath::default() };
                    let error = self.put(path, modified, &mut |sink| sink(&bytes), &mut report)?;
                    report.errors.extend(errors.into_iter().chain(error));
                }
                Err(error) => report.errors.push(error),
            }
        }
        Ok(report)
    }
}
