//! What is wrong with a catalog, and where.

use std::fmt;
use std::sync::Arc;

use crate::base::text;

/// The text of one catalog file.
pub struct CatalogText {
    pub path: String,
    pub text: String,
}

/// A position in a catalog file.
#[derive(Clone)]
pub struct Location {
    file: Arc<CatalogText>,
    offset: usize,
}

impl Location {
    pub(super) fn new(file: &Arc<CatalogText>, offset: usize) -> Self {
        Self { file: file.clone(), offset }
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.path(), text::line_of(&self.file.text, self.offset))
    }
}

/// Every mistake that was found in a catalog, one a line.
#[derive(Debug, Default, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct CatalogError(Vec<String>);

impl CatalogError {
    pub(super) fn add(&mut self, location: impl fmt::Display, mistake: impl fmt::Display) {
        self.0.push(text::printable(&format!("{location}: {mistake}")).into_owned());
    }

    /// Fails if there is a mistake so far, because the next step of loading would build on it.
    pub(super) fn stop_if_any(&mut self) -> Result<(), Self> {
        if self.0.is_empty() { Ok(()) } else { Err(std::mem::take(self)) }
    }
}
