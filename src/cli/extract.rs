//! `assetfs extract`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use bytesize::ByteSize;
use clap::{Args, ValueHint};

use super::args::{self, SelectionArgs};
use super::output::{self, Outcome};
use crate::assets::Assets;
use crate::base::text::count;
use crate::ops::extract::own_output::{self, OwnOutput};
use crate::ops::extract::{ExtractReport, Extraction, IfDifferent};
use crate::ops::temp_file;
use crate::view::ViewId;

/// Write assets to disk, with the mount's own paths and bytes
#[derive(Args)]
#[command(
    after_help = "Example:\n  assetfs extract AssetData_Binary.package -o out --as xml --flat --type Noun"
)]
pub struct Extract {
    /// The folder to write to; each view gets a folder in it
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output: PathBuf,
    /// The form to write them in (repeatable)
    #[arg(long = "as", value_name = "V", default_value = "json", value_parser = args::view_parser())]
    views: Vec<ViewId>,
    /// Leave out the group level and spell types in lower case, as the community's servers expect
    #[arg(long)]
    flat: bool,
    /// Replace files that are there already and differ
    #[arg(long)]
    force: bool,
    /// Keep files that are there already, without complaint
    #[arg(long, conflicts_with = "force")]
    skip_existing: bool,
    #[command(flatten)]
    selection_args: SelectionArgs,
}

impl Extract {
    pub fn run(mut self) -> anyhow::Result<Outcome> {
        let started = Instant::now();
        temp_file::remove_on_signal()?;
        let (assets, selection) = self.selection_args.open()?;
        self.views.sort();
        self.views.dedup();
        self.check_own_output(&assets)?;
        let (chosen, without_view): (Vec<_>, Vec<_>) = (selection.choose(assets.iter()).into_iter())
            .partition(|asset| self.views.iter().any(|&view| asset.is_in(view)));
        let extraction = Extraction {
            assets: &assets,
            chosen: &chosen,
            views: &self.views,
            grouping: args::grouping(self.flat),
            output: &self.output,
            if_different: if self.force { IfDifferent::Replace } else { IfDifferent::Keep },
        };
        let bar = output::progress(chosen.len());
        let ExtractReport { files_written, bytes_written, files_unchanged, kept, lost_owner_or_mode, errors } =
            extraction.run(|| bar.inc(1))?;
        bar.finish_and_clear();

        output::warn_of_lost_owner_or_mode(&lost_owner_or_mode);
        let reported = if self.skip_existing { &[] } else { &kept[..] };
        let refused = reported.iter().map(|path| {
            format!(
                "{}: it differs and was kept; --force replaces it, --skip-existing keeps it quietly",
                path.display()
            )
        });
        let outcome =
            Outcome::of_errors(assets.flaws().iter().chain(&errors)).max(Outcome::of_errors(refused));
        // Every entry has its bytes in one of these views.
        let views_of_bytes = [ViewId::DATA, ViewId::RAW];
        let left_out =
            match views_of_bytes.into_iter().find(|&view| without_view.iter().any(|asset| asset.is_in(view)))
            {
                Some(view) => {
                    format!("left out for lack of such a view (--as {} writes their bytes)", view.name())
                }
                None => String::new(),
            };
        let other_counts = [
            (files_unchanged, "there already"),
            (kept.len(), "kept although different"),
            (without_view.len(), &left_out),
            (errors.len(), "with errors"),
        ];
        let rest: String =
            other_counts.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("; {n} {what}")).collect();
        let files = count(files_written, "file", "files");
        let size = ByteSize(bytes_written);
        let time = started.elapsed().as_secs_f32();
        output::note(format_args!(
            "Wrote {files} ({size}) to {} in {time:.2} s{rest}.",
            self.output.display()
        ));
        Ok(outcome)
    }

    /// An output inside a source's folder is itself a source the next time. Its old files must not stand in
    /// for a package that has changed since, and they may hold edits, so they cannot just be skipped either.
    fn check_own_output(&self, assets: &Assets) -> anyhow::Result<()> {
        for OwnOutput { file, view, overridden } in
            own_output::find(assets, &self.selection_args.paths(), &self.output)
        {
            let problem = format!(
                "the output {} lies in a source, so {} overrides the different entry in {}",
                self.output.display(),
                file.display(),
                overridden.display()
            );
            ensure!(
                !self.views.contains(&view),
                "{problem}; move the output out of the source, or name the packages themselves"
            );
            output::warning(problem);
        }
        Ok(())
    }
}
