//! The files of `.assetfs/`.

use rayon::prelude::*;
use serde_json::json;

use super::Tree;
use super::index::Record;
use super::tsv::Tsv;
use crate::assets::{Error, View};
use crate::base::text;

impl Tree {
    pub(super) fn index_tsv(&self) -> Result<Vec<u8>, Error> {
        let name_tables = self.assets.name_tables()?;
        let rows = name_tables.rows();
        let mut tsv = Tsv::new(&Record::HEADER);
        self.assets.iter().for_each(|asset| Record::new(asset, self.directory(), &rows).write(&mut tsv));
        Ok(tsv.into_bytes())
    }

    /// Checks every entry, on all cores.
    pub(super) fn errors_tsv(&self) -> Vec<u8> {
        let check = |index| {
            let asset = self.assets.at(index);
            let error = asset.verify().inspect_err(|error| self.log(error)).err()?;
            Some((self.directory().path(asset.child()), error))
        };
        let failures: Vec<_> = (0..self.assets.iter().len()).into_par_iter().filter_map(check).collect();
        let flaws = self.assets.flaws().iter().map(|flaw| (String::new(), flaw.clone()));

        let mut tsv = Tsv::new(&["path", "source", "struct", "field", "offset", "error"]);
        for (path, error) in flaws.chain(failures) {
            tsv.text(&path).text(error.file());
            match error.misfit() {
                Some(misfit) => {
                    let tsv = tsv.text(&misfit.structure).text(&misfit.path).number(Some(misfit.offset));
                    tsv.text(&misfit.problem.to_string()).end_row();
                }
                None => tsv.text("").text("").text("").text(error.cause()).end_row(),
            }
        }
        tsv.into_bytes()
    }

    /// The state of the mount at this moment.
    pub fn status_json(&self) -> Vec<u8> {
        let assets = &self.assets;
        let path = |source: usize| assets.sources()[source].path.to_string_lossy();
        let sources = assets.sources().iter().enumerate();
        let sources =
            sources.map(|(at, source)| json!({ "path": path(at), "format": source.container.description() }));
        let layouts = assets.votes().map(|(source, format, pick)| {
            let (build, reason) =
                (pick.and_then(|pick| Some(pick.build?.number())), pick.map(|pick| pick.reason));
            json!({ "source": path(source), "type": format.name, "build": build, "reason": reason })
        });
        let status = json!({
            "version": env!("CARGO_PKG_VERSION"),
            "pid": std::process::id(),
            "view": self.options.view.map(View::name),
            "flat": self.options.flat,
            "strict": self.options.strict,
            "sources": sources.collect::<Vec<_>>(),
            "entries": assets.iter().len(),
            "flaws": assets.flaws().iter().map(Error::to_string).collect::<Vec<_>>(),
            "errors_logged": self.logged.lock().len(),
            "layouts": layouts.collect::<Vec<_>>(),
            "cache": assets.cache().counters(),
            "work": assets.work(),
        });
        text::json(&status).into_bytes()
    }
}
