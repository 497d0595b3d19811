//! `assetfs unmount`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::output::Outcome;
use crate::fs::MountPoint;

/// End a mount, or clear one whose daemon was killed
#[derive(Args)]
#[command(alias = "umount", after_help = "Example:\n  assetfs unmount mnt")]
pub struct Unmount {
    /// The directory that was mounted
    #[arg(value_hint = ValueHint::DirPath)]
    mountpoint: PathBuf,
    /// Do it even if the mount is in use; open files go on working until they are closed
    #[arg(short = 'z', long)]
    lazy: bool,
}

impl Unmount {
    pub fn run(self) -> anyhow::Result<Outcome> {
        MountPoint::new(&self.mountpoint)?.unmount(self.lazy).map(|()| Outcome::Clean)
    }
}
