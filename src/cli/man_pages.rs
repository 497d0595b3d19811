//! `assetfs man-pages`, which packagers use.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, CommandFactory};

use super::Cli;
use super::output::Outcome;

/// Write a man page for each command
#[derive(Args)]
#[command(hide = true, after_help = "Example:\n  assetfs man-pages ~/.local/share/man/man1")]
pub struct ManPages {
    /// The folder to write to
    dir: PathBuf,
}

impl ManPages {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let command = Cli::command().disable_help_subcommand(true);
        let written =
            fs::create_dir_all(&self.dir).and_then(|()| clap_mangen::generate_to(command, &self.dir));
        written.with_context(|| format!("cannot write to {}", self.dir.display()))?;
        Ok(Outcome::Clean)
    }
}
