//! `assetfs extract`.

use std::path::PathBuf;
use std::time::Instant;

use bytesize::ByteSize;
use clap::{Args, ValueHint};

use super::args::{self, Many};
use super::output::{self, Outcome};
use crate::assets::View;
use crate::base::text::count;
use crate::ops::extract::{Existing, Plan, Summary};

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
    #[arg(long = "as", value_name = "V", default_value = "json", value_parser = args::view())]
    views: Vec<View>,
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
    many: Many,
}

impl Extract {
    pub fn run(mut self) -> anyhow::Result<Outcome> {
        let started = Instant::now();
        let (assets, selection) = self.many.open()?;
        self.views.sort();
        self.views.dedup();
        let (chosen, formless): (Vec<_>, Vec<_>) = (selection.choose(assets.iter()).into_iter())
            .partition(|asset| self.views.iter().any(|&view| asset.has(view)));
        let flat = self.flat.then(|| assets.directory().flat());
        let existing = match (self.force, self.skip_existing) {
            (true, _) => Existing::Replace,
            (_, true) => Existing::Keep,
            _ => Existing::Refuse,
        };
        let directory = flat.as_ref().unwrap_or(assets.directory());
        let plan = Plan { assets: &chosen, views: &self.views, directory, out: &self.output, existing };
        let bar = output::progress(chosen.len());
        let Summary { written, bytes, same, kept, errors } = plan.run(|| bar.inc(1))?;
        bar.finish_and_clear();

        let refused = kept.iter().filter(|_| existing == Existing::Refuse).map(|path| {
            format!(
                "{}: it differs and was kept; --force replaces it, --skip-existing keeps it quietly",
                path.display()
            )
        });
        let outcome =
            Outcome::of_errors(assets.flaws().iter().chain(&errors)).max(Outcome::of_errors(refused));
        let rest = [
            (same, "there already"),
            (kept.len(), "kept although different"),
            (formless.len(), "left out for lack of such a view"),
            (errors.len(), "with errors"),
        ];
        let rest: String =
            rest.iter().filter(|(n, _)| *n > 0).map(|(n, what)| format!("; {n} {what}")).collect();
        let (files, size, time) =
            (count(written, "file", "files"), ByteSize(bytes), started.elapsed().as_secs_f32());
        output::note(format_args!(
            "Wrote {files} ({size}) to {} in {time:.2} s{rest}.",
            self.output.display()
        ));
        Ok(outcome)
    }
}
