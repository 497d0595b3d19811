//! `assetfs cat`.

use clap::Args;

use super::args::{self, One};
use super::output::{self, Outcome};
use crate::assets::{Error, View};

/// Print one asset
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs cat AssetData_Binary.package ZelemBoss.Noun --as xml")]
pub struct Cat {
    /// The form to print it in [default: that of ASSET's suffix, or json]
    #[arg(long = "as", value_name = "V", value_parser = args::view())]
    view: Option<View>,
    #[command(flatten)]
    one: One,
}

impl Cat {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let assets = self.one.open()?;
        let flaws = Outcome::of_errors(assets.flaws());
        let (asset, by_suffix) = self.one.asset_and_view(&assets)?;
        let view = self.view.or(by_suffix).unwrap_or(View::Json);
        asset.require(view)?;
        let print = if view.rendering().is_some() { output::print_bytes } else { output::print_part };
        let errors = match output::until_closed(asset.reader(&mut Vec::new()).emit(view, print)) {
            Ok(misfit) => misfit,
            Err(error) => Some(error.downcast::<Error>()?),
        };
        Ok(flaws.max(Outcome::of_errors(errors)))
    }
}
