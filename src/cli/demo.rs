//! `assetfs demo`.

use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::output::Outcome;
use crate::ops::{demo, temp_file};

#[derive(Args)]
#[cfg_attr(
    feature = "fuse",
    command(
        about = "Mount a small built-in package of invented assets",
        after_help = "Example:\n  assetfs demo mnt"
    )
)]
#[cfg_attr(
    not(feature = "fuse"),
    command(
        about = "Write a small built-in package of invented assets",
        after_help = "Example:\n  assetfs demo --save demo.package"
    )
)]
pub struct Demo {
    /// An empty directory, which is made if need be
    #[cfg(feature = "fuse")]
    #[arg(required_unless_present = "save", value_hint = clap::ValueHint::DirPath)]
    mountpoint: Option<PathBuf>,
    /// Write the package to this new file, to try the other commands on it
    #[arg(long, value_name = "FILE", required = cfg!(not(feature = "fuse")))]
    save: Option<PathBuf>,
    #[cfg(feature = "fuse")]
    #[command(flatten)]
    pub flags: super::mount::MountFlags,
}

impl Demo {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let package = demo::package();
        if let Some(path) = &self.save {
            let written = temp_file::write_small(path, None, &package);
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
        #[cfg(feature = "fuse")]
        if let Some(mountpoint) = &self.mountpoint {
            return self.flags.mount(&[], mountpoint, |options| options.open_bytes("built-in demo", package));
        }
        Ok(Outcome::Clean)
    }
}
