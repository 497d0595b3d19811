//! `assetfs completions`.

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::Cli;
use super::output::{self, Outcome};

/// Print the completion script for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs completions fish > ~/.config/fish/completions/assetfs.fish")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "assetfs", &mut script);
        output::print_bytes(&script).map(|()| Outcome::Clean)
    }
}
