//! `assetfs demo`.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::output::Outcome;
use crate::ops::demo;

/// Mount a small built-in package of invented assets
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs demo mnt")]
pub struct Demo {
    /// Write the package to this new file, to try the other commands on it
    #[arg(long, value_name = "FILE")]
    save: PathBuf,
}

impl Demo {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let written = File::create_new(&self.save).and_then(|mut file| file.write_all(&demo::package()));
        written.with_context(|| format!("cannot write {}", self.save.display()))?;
        Ok(Outcome::Clean)
    }
}
