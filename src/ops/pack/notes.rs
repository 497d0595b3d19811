//! What `pack` has to say about its input.

use std::fmt::{self, Display};
use std::path::Path;

use crate::base::text::printable;
use crate::render::read::Diagnostic;

/// `file:line: field: message`, with the parts that apply.
pub struct Note(String);

impl Note {
    pub(super) fn new(file: &Path, message: impl Display) -> Self {
        Self(format!("{}: {message}", file.display()))
    }

    /// A note whose message names its file already.
    pub(super) fn from_message(message: impl Display) -> Self {
        Self(message.to_string())
    }

    pub(super) fn from_diagnostic(
        file: &Path,
        Diagnostic { line, path: field, message }: Diagnostic,
    ) -> Self {
        let colon = if field.is_empty() { "" } else { ": " };
        Self(format!("{}:{line}: {field}{colon}{message}", file.display()))
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.0))
    }
}

#[derive(Default)]
pub struct Notes {
    /// Any one of them keeps the package from being written.
    pub mistakes: Vec<Note>,
    pub warnings: Vec<Note>,
    /// The first few assets that the base lacks.
    pub additions: Vec<Note>,
    /// One for each file that [`renumbered`](super::renumbered) sums up in a single warning.
    pub(super) renumbered_without_base: Vec<Note>,
}

impl Notes {
    pub(super) fn mistake(&mut self, file: &Path, message: impl Display) {
        self.mistakes.push(Note::new(file, message));
    }

    pub(super) fn warn(&mut self, file: &Path, message: impl Display) {
        self.warnings.push(Note::new(file, message));
    }

    pub(super) fn append(&mut self, mut other: Self) {
        self.mistakes.append(&mut other.mistakes);
        self.warnings.append(&mut other.warnings);
        self.additions.append(&mut other.additions);
        self.renumbered_without_base.append(&mut other.renumbered_without_base);
    }
}
