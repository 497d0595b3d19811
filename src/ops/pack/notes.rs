//! What `pack` has to say about its input.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind};
use crate::render::read::Diagnostic;

/// `file:line: field: message`, with the parts that apply.
pub struct Note {
    file: Option<PathBuf>,
    line: Option<usize>,
    /// It starts with the field.
    message: String,
}

impl Note {
    pub fn new(file: &Path, message: impl Display) -> Self {
        Self { file: Some(file.into()), line: None, message: message.to_string() }
    }

    /// A note whose message names its file already.
    pub fn from_message(message: impl Display) -> Self {
        Self { file: None, line: None, message: message.to_string() }
    }

    pub(super) fn from_error(error: &Error) -> Self {
        Self { file: error.file().map(Into::into), line: None, message: error.description().into() }
    }

    pub(super) fn from_diagnostic(
        file: &Path,
        Diagnostic { line, path: field, message }: Diagnostic,
    ) -> Self {
        let colon = if field.is_empty() { "" } else { ": " };
        Self { file: Some(file.into()), line: Some(line), message: format!("{field}{colon}{message}") }
    }

    pub fn to_error(&self) -> Error {
        let error = Error::new(ErrorKind::Source, &self.message);
        match &self.file {
            Some(file) => error.in_file(file).at_line(self.line),
            None => error,
        }
    }
}

impl Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_error().fmt(f)
    }
}

#[derive(Default)]
pub struct Notes {
    /// Any one of them keeps the package from being written.
    pub mistakes: Vec<Note>,
    pub warnings: Vec<Note>,
    /// The first few assets that the base lacks.
    pub additions: Vec<Note>,
    /// Whether one of the mistakes is only that a file is still being written.
    pub has_unfinished_file: bool,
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

    pub(super) fn add_mistakes(&mut self, file: &Path, mistakes: impl IntoIterator<Item = Diagnostic>) {
        self.mistakes.extend(mistakes.into_iter().map(|mistake| Note::from_diagnostic(file, mistake)));
    }

    pub(super) fn add_warnings(&mut self, file: &Path, warnings: impl IntoIterator<Item = Diagnostic>) {
        self.warnings.extend(warnings.into_iter().map(|warning| Note::from_diagnostic(file, warning)));
    }

    pub fn append(&mut self, mut other: Self) {
        self.mistakes.append(&mut other.mistakes);
        self.warnings.append(&mut other.warnings);
        self.additions.append(&mut other.additions);
        self.has_unfinished_file |= other.has_unfinished_file;
        self.renumbered_without_base.append(&mut other.renumbered_without_base);
    }
}
