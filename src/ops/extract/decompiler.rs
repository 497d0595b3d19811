//! Runs the user's program that turns Lua's bytecode into source.

use std::io::{self, Write};
use std::path::{self, Path};
use std::process::{Command, Output, Stdio};

use super::ExtractError;
use crate::assets::Asset;
use crate::base::text;
use crate::error::{Error, ErrorKind};
use crate::ops::temp_file::TempFile;

/// A message quotes at most this many characters of what the program has printed.
const MAX_QUOTED: usize = 200;

/// The program. It is never run through a shell.
#[derive(Clone, Copy)]
pub struct Decompiler<'a>(pub &'a Path);

impl Decompiler<'_> {
    /// What the program prints for `script`, whose source will be written to `target`.
    ///
    /// The inner error is about this script alone. The outer one would be the same for all.
    pub(super) fn source_of(
        self,
        script: Asset<'_>,
        target: &Path,
    ) -> Result<Result<Vec<u8>, Error>, ExtractError> {
        let bytecode = match script.data() {
            Ok(bytecode) => bytecode,
            Err(error) => return Ok(Err(error)),
        };
        let unwritable = |source: io::Error| ExtractError::Write { path: target.into(), source };
        // The name of this file is our own, and its path is absolute, so the program cannot take it for a flag.
        let absolute = path::absolute(target).map_err(unwritable)?;
        let chunk = TempFile::new(&absolute, None).map_err(unwritable)?;
        chunk.as_file().write_all(&bytecode).map_err(unwritable)?;

        let output = Command::new(self.0).arg(chunk.path()).stdin(Stdio::null()).output();
        let Output { status, stdout, stderr } =
            output.map_err(|source| ExtractError::Decompiler { program: self.0.into(), source })?;
        if status.success() && !stdout.is_empty() {
            return Ok(Ok(stdout));
        }
        let failure = if status.success() { "printed nothing".into() } else { format!("failed ({status})") };
        let said = text::decode(&stderr);
        let first_line =
            said.trim().lines().next().map_or_else(String::new, |line| format!(": {line:.MAX_QUOTED$}"));
        let description =
            format!("the decompiler {failure}, so {} is not written{first_line}", target.display());
        Ok(Err(Error::new(ErrorKind::Io, description).in_file(script.file()).in_entry(script.path())))
    }
}
