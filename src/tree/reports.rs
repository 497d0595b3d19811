//! The files of `.assetfs/`.

use std::sync::atomic::Ordering::Acquire;

use rayon::prelude::*;
use serde_json::json;

use super::Tree;
use super::index::IndexRow;
use super::tsv::Tsv;
use crate::assets::Asset;
use crate::base::text;
use crate::error::Error;
use crate::view::{Grouping, ViewId};

impl Tree {
    pub(super) fn index_tsv(&self) -> Result<Vec<u8>, Error> {
        let name_tables = self.assets.name_tables()?;
        let rows = name_tables.rows();
        let mut tsv = Tsv::new(&IndexRow::HEADER);
        for asset in self.assets.iter() {
            IndexRow::new(asset, self.options.grouping, &rows).write(&mut tsv);
        }
        Ok(tsv.into_bytes())
    }

    /// Checks every entry, on all cores.
    pub(super) fn errors_tsv(&self) -> Vec<u8> {
        let assets: Vec<_> = self.assets.iter().collect();
        let failures: Vec<_> = assets
            .into_par_iter()
            .flat_map_iter(|asset| errors_of(asset).into_iter().map(move |error| (asset, error)))
            .collect();

        let mut tsv = Tsv::new(&["path", "source", "struct", "field", "offset", "error"]);
        for finding in self.findings() {
            write_error(&mut tsv, "", finding);
        }
        for part in self.assets.unread_parts() {
            write_error(&mut tsv, "", &part);
        }
        for (asset, error) in failures {
            self.log(&error);
            write_error(&mut tsv, &asset.tree_path_for(self.options.grouping).to_string(), &error);
        }
        tsv.into_bytes()
    }

    /// How many times a live mount has been reloaded.
    pub fn generation(&self) -> u64 {
        self.generation.load(Acquire)
    }

    /// The state of the mount at this moment.
    pub fn status_json(&self, generation: u64) -> Vec<u8> {
        let assets = &self.assets;
        let mut sources = Vec::new();
        for source in assets.sources() {
            sources.push(
                json!({ "path": source.path.to_string_lossy(), "format": source.container.description() }),
            );
        }
        let mut layouts = Vec::new();
        for (source, format, choice) in assets.layout_choices() {
            layouts.push(json!({
                "source": assets.sources()[source].path.to_string_lossy(),
                "type": format.name,
                "build": choice.and_then(|choice| choice.build).map(|build| build.number()),
                "reason": choice.map(|choice| choice.reason),
            }));
        }
        let status = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "pid": std::process::id(),
            "generation": generation,
            "view": self.options.view.map(ViewId::name),
            "flat": self.options.grouping == Grouping::Flat,
            "strict": self.options.strict,
            "sources": sources,
            "entries": assets.iter().len(),
            "flaws": assets.flaws().iter().map(Error::to_string).collect::<Vec<_>>(),
            "mistakes": self.mistakes.iter().map(Error::to_string).collect::<Vec<_>>(),
            "errors_logged": self.logged.lock().len(),
            "layouts": layouts,
            "cache": assets.cache().counters(),
            "work": assets.work(),
            "settings": self.settings,
        });
        text::json(&status).into_bytes()
    }
}

/// What is wrong with `asset`, or else why it is an object without renderings, or why the view `files` leaves
/// out files of it.
fn errors_of(asset: Asset<'_>) -> Vec<Error> {
    if let Err(error) = asset.verify() {
        return vec![error];
    }
    if asset.is_object() && asset.size() > 0 && !asset.has_decoder() {
        return Vec::from_iter(asset.require_view(ViewId::JSON).err());
    }
    match asset.may_leave_files_out().then(|| asset.desktop_files()) {
        Some(Ok(found)) => {
            let left_out = found.left_out.iter().map(|misfit| asset.left_out_error(misfit));
            left_out
                .chain(asset.verify_pixels(&found.files).err())
                .chain(asset.project_path_error())
                .collect()
        }
        Some(Err(error)) => vec![error],
        None => Vec::new(),
    }
}

/// Writes one row of `errors.tsv`. Only a misfit fills the columns for the struct, the field and the offset.
fn write_error(tsv: &mut Tsv, path: &str, error: &Error) {
    tsv.text(path).text(&error.printable_file());
    match error.misfit() {
        Some(misfit) => {
            tsv.text(&misfit.structure).text(&misfit.path).number(Some(misfit.offset));
            tsv.text(&misfit.problem.to_string());
        }
        None => {
            tsv.text("").text("").text("").text(error.description());
        }
    }
    tsv.end_row();
}
