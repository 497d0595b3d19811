//! Writes the folder that a game server reads, on all cores.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;

use super::file::{self, Content, OutputFile};
use super::{Decompiler, ExtractError, ExtractReport, IfDifferent};
use crate::assets::Assets;
use crate::server::{ServerContent, ServerFile, ServerFolder};

pub struct ServerExtraction<'a> {
    pub assets: &'a Assets,
    pub folder: &'a ServerFolder,
    /// It must be given if the folder has bytecode.
    pub decompiler: Option<Decompiler<'a>>,
    pub output: &'a Path,
    pub if_different: IfDifferent,
}

impl ServerExtraction<'_> {
    /// Calls `on_progress` after each file. What the folder lacks is among the errors of the report.
    pub fn run(&self, on_progress: impl Fn() + Sync) -> Result<ExtractReport, ExtractError> {
        self.make_folders()?;
        let newest_date = self.assets.newest_date();
        let files = self.folder.files.par_iter().inspect(|_| on_progress());
        let reports = files.map_init(Vec::new, |buffer, file| self.extract_file(file, newest_date, buffer));
        let mut reports: Vec<_> = reports.collect::<Result<_, _>>()?;
        reports.push(ExtractReport { errors: self.folder.findings.clone(), ..ExtractReport::default() });
        Ok(ExtractReport::total(reports))
    }

    fn make_folders(&self) -> Result<(), ExtractError> {
        file::make_output(self.output)
            .map_err(|source| ExtractError::Write { path: self.output.into(), source })?;
        let listed = self.folder.folders.iter().flat_map(|folder| Path::new(folder).ancestors());
        let of_files = self.folder.files.iter().flat_map(|file| Path::new(&file.path).ancestors().skip(1));
        // The set yields a folder before those in it.
        let folders: BTreeSet<_> = listed.chain(of_files).filter(|folder| *folder != Path::new("")).collect();
        for folder in folders {
            let path = self.output.join(folder);
            file::make_folder(&path).map_err(|source| ExtractError::Write { path, source })?;
        }
        Ok(())
    }

    fn extract_file(
        &self,
        file: &ServerFile,
        newest_date: i64,
        buffer: &mut Vec<u8>,
    ) -> Result<ExtractReport, ExtractError> {
        let (mut report, path) = (ExtractReport::default(), self.output.join(&file.path));
        if file.keep_existing && path.symlink_metadata().is_ok() {
            return Ok(ExtractReport { servers_own: 1, ..report });
        }
        let mut put = |modified: i64, content: Content<'_>| {
            let outcome =
                OutputFile { assets: self.assets, path: &path, modified }.extract(content, self.if_different);
            report.add(path.clone(), outcome)
        };
        let error = match file.content {
            ServerContent::Text(ref text) => put(newest_date, &mut |sink| sink(text.as_bytes()))?,
            ServerContent::Asset(view, index) => {
                let asset = self.assets.at(index as usize);
                let mut reader = asset.reader(buffer);
                put(asset.modified(), &mut |sink| reader.copy_to(view, sink))?.or_else(|| reader.shortfall())
            }
            ServerContent::Bytecode(index) => {
                let script = self.assets.at(index as usize);
                let decompiler =
                    self.decompiler.expect("a folder has bytecode only if there is a decompiler");
                match decompiler.source_of(script, &path)? {
                    Ok(source) => put(script.modified(), &mut |sink| sink(&source))?,
                    Err(error) => Some(error),
                }
            }
        };
        self.assets.ensure_unchanged().map_err(ExtractError::SourceChanged)?;
        report.errors.extend(error);
        Ok(report)
    }
}
