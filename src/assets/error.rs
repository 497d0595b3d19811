//! The library's one error.

use std::fmt;
use std::path::Path;

use crate::base::input::ReadError;
use crate::base::text::printable;
use crate::schema::CatalogError;
use crate::value::Misfit;

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io,
    /// A source is not what it should be, or part of its index is missing.
    Source,
    /// The catalog of formats has a mistake.
    Catalog,
    /// No asset, or more than one, has the name that was asked for.
    NotFound,
    /// An entry lies outside its file, or does not decompress.
    Damaged,
    /// An entry's bytes do not fit its format.
    Misfit,
    /// The entry has no such view, because its type has no format.
    NoFormat,
    /// A source was changed after it was opened.
    Changed,
    /// An asset's values do not fit the type that they were to fill.
    Deserialize,
}

/// Why something could not be read. Its message names the file, the entry, the field and the offset, as far
/// as they apply.
#[derive(Clone, Debug)]
pub struct Error(Box<Inner>);

#[derive(Clone, Debug)]
struct Inner {
    kind: ErrorKind,
    file: String,
    entry: String,
    cause: String,
    misfit: Option<Misfit>,
}

impl Error {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        let cause = printable(&cause.to_string()).into_owned();
        Self(Box::new(Inner { kind, file: String::new(), entry: String::new(), cause, misfit: None }))
    }

    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file = printable(&path.to_string_lossy()).into_owned();
        self
    }

    pub(crate) fn in_entry(mut self, path: String) -> Self {
        self.0.entry = path;
        self
    }

    pub(crate) fn file(&self) -> &str {
        &self.0.file
    }

    pub(crate) fn entry(&self) -> &str {
        &self.0.entry
    }

    /// The message without the file and the entry.
    pub(crate) fn cause(&self) -> &str {
        &self.0.cause
    }

    pub(crate) fn misfit(&self) -> Option<&Misfit> {
        self.0.misfit.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for place in [self.file(), self.entry()].into_iter().filter(|place| !place.is_empty()) {
            write!(f, "{place}: ")?;
        }
        f.write_str(self.cause())
    }
}

impl std::error::Error for Error {}

// These are functions and not `From`, which would make the private types part of the public API.
impl Error {
    pub(crate) fn io(error: impl fmt::Display, path: &Path) -> Self {
        Self::new(ErrorKind::Io, error).in_file(path)
    }

    pub(crate) fn unreadable(error: ReadError) -> Self {
        let kind = match error {
            ReadError::Changed => ErrorKind::Changed,
            ReadError::Io(_) => ErrorKind::Io,
            _ => ErrorKind::Damaged,
        };
        Self::new(kind, error)
    }

    pub(crate) fn of_misfit(misfit: &Misfit, suspicion: Option<&str>) -> Self {
        let cause =
            suspicion.map_or_else(|| misfit.to_string(), |suspicion| format!("{misfit}; {suspicion}"));
        let mut error = Self::new(ErrorKind::Misfit, cause);
        error.0.misfit = Some(misfit.clone());
        error
    }

    pub(crate) fn catalog(mistakes: CatalogError) -> Self {
        let mut error = Self::new(ErrorKind::Catalog, "");
        error.0.cause = mistakes.to_string(); // Its lines are printable, and stay lines.
        error
    }
}
