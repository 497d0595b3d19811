//! What edits are made to.

use std::path::Path;

use super::{Note, Notes};
use crate::assets::{Assets, Options};
use crate::dbpf::Package;
use crate::error::{Error, ErrorKind};

/// For `pack` and `merge` this is one package, or nothing. For a mount it is all of its sources.
pub struct Base {
    pub assets: Assets,
}

impl Base {
    /// Opens the one package at `path`.
    pub fn open(options: &Options, path: Option<&Path>) -> Result<Self, Error> {
        // Without a path this opens no source, which gives a base with no assets.
        let base = Self { assets: options.open(path)? };
        if let Some(path) = path
            && base.package().is_none()
        {
            return Err(Error::bad_source(path, "the base must be one DBPF package"));
        }
        Ok(base)
    }

    /// The package, if the base is just one.
    pub fn package(&self) -> Option<&Package> {
        match self.assets.sources() {
            [only] => only.container.as_package(),
            _ => None,
        }
    }

    pub(super) fn is_given(&self) -> bool {
        !self.assets.sources().is_empty()
    }

    /// The path of its first source. Call this only if there [is one](Self::is_given).
    pub(super) fn path(&self) -> &Path {
        &self.assets.sources()[0].path
    }

    /// What to tell a user who writes a package over this base. It fails if the base would have to be copied,
    /// and cannot be.
    pub fn check_for_output(&self, only_changed: bool) -> Result<Notes, Error> {
        if !only_changed && let Some(flaw) = self.package().and_then(|package| package.flaws.first()) {
            return Err(self.cannot_be_copied(Error::caused_by(ErrorKind::Source, flaw.clone())));
        }
        let mut notes = Notes::default();
        notes.warnings.extend(self.assets.warnings().map(Note::from_message));
        notes.warnings.extend(self.assets.flaws().iter().map(Note::from_message));
        if let Some(Package { header, .. }) = self.package()
            && !header.has_written_version()
        {
            notes.warn(self.path(), format_args!("the base is {header}, but the output is DBPF 3.0"));
        }
        Ok(notes)
    }

    /// The error to give when `cause` keeps part of the base from being copied.
    pub(super) fn cannot_be_copied(&self, cause: Error) -> Error {
        let description =
            format!("the base cannot be copied whole: {}; --only-changed needs no copy", cause.description());
        cause.reworded(ErrorKind::Source, description).in_file(self.path())
    }
}
