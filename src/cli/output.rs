//! What all commands print, and how they end. Results go to stdout, and all else to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};

use crate::base::text;
use crate::error::Error;

const STDOUT_BUFFER_SIZE: usize = 64 * 1024;
const UNWRITABLE: &str = "cannot write to standard output";

/// How a command has ended. The number is its exit status, and the greater of two outcomes is the worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Clean = 0,
    /// Bad entries, or differences.
    Findings = 1,
    /// It could not do all of its work, and the reason has been printed.
    Failed = 2,
}

impl Outcome {
    /// Prints each of `errors`, and has findings if there is one.
    pub fn of_errors(errors: impl IntoIterator<Item = impl Display>) -> Self {
        let mut outcome = Self::Clean;
        for message in errors {
            error(message);
            outcome = Self::Findings;
        }
        outcome
    }
}

pub fn exit_code(result: anyhow::Result<Outcome>) -> ExitCode {
    let outcome = result.unwrap_or_else(|cause| {
        error(with_causes(&cause));
        Outcome::Failed
    });
    ExitCode::from(outcome as u8)
}

/// The message of `error` and those of its causes, on one line.
fn with_causes(error: &anyhow::Error) -> String {
    let mut messages = Vec::new();
    for cause in error.chain() {
        messages.push(cause.to_string());
        // The message of the library's error includes those of its own causes.
        if cause.is::<Error>() {
            break;
        }
    }
    messages.join(": ")
}

/// Prints results. Styles are dropped unless stdout is a terminal.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let mut out = BufWriter::with_capacity(STDOUT_BUFFER_SIZE, anstream::stdout().lock());
    ignore_closed_pipe(write(&mut out).and_then(|()| out.flush()).context(UNWRITABLE))
}

/// Prints results byte for byte. [`print`] would drop whatever looks like a style.
pub fn print_bytes(bytes: &[u8]) -> anyhow::Result<()> {
    ignore_closed_pipe(print_part(bytes))
}

/// The same for a part of a stream. It fails on a closed pipe, so that the rest need not be made.
pub fn print_part(bytes: &[u8]) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(bytes).and_then(|()| out.flush()).context(UNWRITABLE)
}

/// A closed pipe ends the printing, and changes nothing about how the command ends.
pub fn ignore_closed_pipe<T: Default>(printed: anyhow::Result<T>) -> anyhow::Result<T> {
    let is_closed = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    match printed {
        Err(cause) if cause.downcast_ref().is_some_and(is_closed) => Ok(T::default()),
        other => other,
    }
}

pub fn error(message: impl Display) {
    print_to_stderr(AnsiColor::Red.on_default().bold(), "error: ", message);
}

pub fn warning(message: impl Display) {
    print_to_stderr(AnsiColor::Yellow.on_default().bold(), "warning: ", message);
}

/// One warning for all `replaced` files whose owner or mode could not be kept, if there are any.
pub fn warn_of_lost_owner_or_mode(replaced: &[PathBuf]) {
    let [first, others @ ..] = replaced else { return };
    let with_others = match others.len() {
        0 => String::new(),
        count => format!(" and {}", text::count(count, "other file", "other files")),
    };
    let first = first.display();
    warning(format_args!(
        "{first}{with_others}: replaced, but the old owner, group or mode could not be kept"
    ));
}

pub fn note(message: impl Display) {
    print_to_stderr(Style::new(), "", message);
}

fn print_to_stderr(style: Style, label: &str, message: impl Display) {
    let message = message.to_string();
    let lines: Vec<_> = message.lines().map(text::printable).collect();
    let text = format!("{style}{label}{style:#}{}\n", lines.join("\n"));
    // With stderr gone there is nobody left to tell.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// A bar over `len` entries, which shows only on a terminal and clears itself when it is dropped.
pub fn progress(len: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}").expect("the template is valid");
    ProgressBar::new(len as u64).with_style(style)
}
