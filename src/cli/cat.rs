//! `assetfs cat`.

use clap::Args;

use super::args::{self, One};
use super::output::{self, Outcome};
use crate::error::Error;
use crate::view::ViewId;

/// Print one asset
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs cat AssetData_Binary.package ZelemBoss.Noun --as xml")]
pub struct Cat {
    /// The form to print it in [default: that of ASSET's suffix, or json]
    #[arg(long = "as", value_name = "V", value_parser = args::view())]
    view: Option<ViewId>,
    #[command(flatten)]
    one: One,
}

impl Cat {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let assets = self.one.open()?;
        let flaws = Outcome::of_errors(assets.flaws());
        let (asset, by_suffix) = self.one.asset_and_view(&assets)?;
        let view = self.view.or(by_suffix).unwrap_or(ViewId::JSON);
        asset.require(view)?;
        // A rendering is whole before it is printed, so a closed pipe must not hide that its asset does not fit.
        let print = if view.holds_bytes() { output::print_part } else { output::print_bytes };
        let mut buffer = Vec::new();
        let mut reader = asset.reader(&mut buffer);
        let errors = match output::until_closed(reader.copy_to(view, print)) {
            Ok(()) => reader.misfit(),
            Err(error) => Some(error.downcast::<Error>()?),
        };
        Ok(flaws.max(Outcome::of_errors(errors)))
    }
}
