//! The command line: arguments, progress and messages. Each command has a file with its arguments and a
//! `run`, and leaves the work to the modules above.

mod args;
mod cat;
mod completions;
mod demo;
mod extract;
mod ls;
mod output;
mod pack;
mod refs;
mod schema;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use output::Outcome;

/// Read Darkspore packages and Unity bundles as JSON, XML and text
#[derive(Parser)]
#[command(name = "assetfs", version, max_term_width = 110, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit status: 0 if all is well, 1 for findings (bad entries, differences), 2 if the command could not run.

Example:
  assetfs mount AssetData_Binary.package mnt";

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Ls(ls::Ls),
    Cat(cat::Cat),
    Extract(extract::Extract),
    Refs(refs::Refs),
    Schema(schema::Schema),
    Pack(pack::Pack),
    Completions(completions::Completions),
}

/// The `assetfs` program.
pub fn main() -> ExitCode {
    output::exit_code(run(Cli::parse().command))
}

fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Demo(command) => command.run(),
        Command::Ls(command) => command.run(),
        Command::Cat(command) => command.run(),
        Command::Extract(command) => command.run(),
        Command::Refs(command) => command.run(),
        Command::Schema(command) => command.run(),
        Command::Pack(command) => command.run(),
        Command::Completions(command) => command.run(),
    }
}
