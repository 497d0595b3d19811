//! Finds the frozen inputs and the golden files, and gives each test its own copy of the inputs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Run, Scratch, files, project};

pub fn fixture(name: &str) -> PathBuf {
    project("tests/promises/fixtures").join(name)
}

pub fn golden(name: &str) -> String {
    let path = project("tests/promises/golden").join(name);
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A scratch directory that holds every fixture. Commands name them by relative paths, so no output depends
/// on where it lies.
pub struct Workspace(Scratch);

impl Workspace {
    pub fn new() -> Self {
        let scratch = Scratch::new();
        for (name, bytes) in files(&fixture("")) {
            if let Some(folder) = name.strip_suffix(".txtar") {
                for (name, text) in split_archive(str::from_utf8(&bytes).unwrap()) {
                    scratch.write(Path::new(folder).join(name), text);
                }
            } else {
                scratch.write(name, bytes);
            }
        }
        Self(scratch)
    }

    /// Runs a bash script that stops at its first failure. The C locale fixes the order of `sort` and of
    /// globs.
    pub fn shell(&self, script: &str) -> Run {
        self.0.shell(&format!("export LC_ALL=C\n{script}"))
    }
}

impl Drop for Workspace {
    /// Scripts mount at `mnt`, and one that fails leaves its mount behind.
    fn drop(&mut self) {
        if self.0.path("mnt").exists() {
            self.0.run("unmount --lazy mnt");
        }
    }
}

/// The names and texts of the files in a text archive, where a line `-- name --` starts each file.
fn split_archive(archive: &str) -> Vec<(&str, String)> {
    let mut files = Vec::new();
    for line in archive.split_inclusive('\n') {
        match line.strip_prefix("-- ").and_then(|rest| rest.strip_suffix(" --\n")) {
            Some(name) => files.push((name, String::new())),
            None => files.last_mut().expect("an archive starts with a name").1.push_str(line),
        }
    }
    files
}
