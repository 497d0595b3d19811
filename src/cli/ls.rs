//! `assetfs ls`.

use clap::Args;

use super::args::SelectionArgs;
use super::output::{self, Outcome};
use crate::base::text;
use crate::tree::index::IndexRow;
use crate::view::Grouping;

/// List the assets
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs ls AssetData_Binary.package -l --type Noun --match 'zelem*'")]
pub struct Ls {
    /// Show the size, the stored size and the compression too
    #[arg(short, long)]
    long: bool,
    /// Print all that is known of each asset, as JSON
    #[arg(long, conflicts_with = "long")]
    json: bool,
    #[command(flatten)]
    selection_args: SelectionArgs,
}

impl Ls {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (assets, selection) = self.selection_args.open()?;
        let outcome = Outcome::of_errors(assets.flaws());
        let mut chosen: Vec<_> =
            selection.choose(assets.iter()).into_iter().map(|asset| (asset.path(), asset)).collect();
        chosen.sort_by_cached_key(|(path, _)| path.to_ascii_lowercase());
        if self.json {
            let name_tables = assets.name_tables()?;
            let rows = name_tables.rows();
            let records: Vec<_> =
                chosen.iter().map(|(_, asset)| IndexRow::new(*asset, Grouping::Grouped, &rows)).collect();
            assets.ensure_unchanged()?;
            output::print_bytes(text::json(&records).as_bytes())?;
            return Ok(outcome);
        }
        output::print(|out| {
            for (path, asset) in &chosen {
                if self.long {
                    write!(
                        out,
                        "{:>10} {:>10} {:<7} ",
                        asset.size(),
                        asset.stored_size(),
                        asset.compression().name()
                    )?;
                }
                writeln!(out, "{path}")?;
            }
            Ok(())
        })?;
        // The compression of an entry is read from its first bytes.
        assets.ensure_unchanged()?;
        Ok(outcome)
    }
}
