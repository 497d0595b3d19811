//! Mounts through the real program and the real kernel.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::NamedTempFile;

use super::{PROGRAM, Run, Scratch};

/// A mount that ends when this is dropped. It cannot outlive its scratch directory.
pub struct Mount<'a> {
    pub root: PathBuf,
    /// What the command printed on stderr.
    pub said: String,
    log: NamedTempFile,
    scratch: &'a Scratch,
}

impl Scratch {
    /// Runs `assetfs mount ARGUMENTS mnt`. The arguments are split at spaces.
    #[track_caller]
    pub fn mount(&self, arguments: &str) -> Mount<'_> {
        self.mount_at("mnt", arguments)
    }

    #[track_caller]
    pub fn mount_at(&self, place: &str, arguments: &str) -> Mount<'_> {
        Mount::new(self, self.command(PROGRAM).arg("mount").args(arguments.split(' ')), place)
    }

    /// Runs `assetfs demo mnt`.
    #[track_caller]
    pub fn mount_demo(&self) -> Mount<'_> {
        Mount::new(self, self.command(PROGRAM).arg("demo"), "mnt")
    }
}

impl<'a> Mount<'a> {
    /// Runs `command` with `place` and a `--log` added. Where FUSE is missing, it fails with the program's
    /// reason.
    #[track_caller]
    pub fn new(scratch: &'a Scratch, command: &mut Command, place: impl AsRef<Path>) -> Self {
        Self::with_log(scratch, command, place, NamedTempFile::new().unwrap())
    }

    #[track_caller]
    pub fn with_log(
        scratch: &'a Scratch,
        command: &mut Command,
        place: impl AsRef<Path>,
        log: NamedTempFile,
    ) -> Self {
        let run = Run::of(command.arg(place.as_ref()).arg("--log").arg(log.path()));
        let mount = Self { root: scratch.path(place), said: run.err, log, scratch };
        assert_eq!(run.code, 0, "this test needs a real mount, and got none: {}", mount.said);
        mount
    }

    pub fn path(&self, inside: impl AsRef<Path>) -> PathBuf {
        self.root.join(inside)
    }

    #[track_caller]
    pub fn bytes(&self, inside: &str) -> Vec<u8> {
        fs::read(self.path(inside)).unwrap_or_else(|error| panic!("{inside}: {error}\n{}", self.log()))
    }

    #[track_caller]
    pub fn read(&self, inside: &str) -> String {
        String::from_utf8(self.bytes(inside)).unwrap()
    }

    #[track_caller]
    pub fn json(&self, inside: &str) -> serde_json::Value {
        serde_json::from_slice(&self.bytes(inside)).unwrap()
    }

    /// The sorted names in a directory.
    #[track_caller]
    pub fn list(&self, inside: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(inside)).unwrap_or_else(|error| panic!("{inside}: {error}"));
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn status(&self) -> serde_json::Value {
        self.json(".assetfs/status.json")
    }

    /// The rows of `errors.tsv`, without its header.
    pub fn errors(&self) -> Vec<String> {
        self.read(".assetfs/errors.tsv").lines().skip(1).map(String::from).collect()
    }

    /// All that the daemon has logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn pid(&self) -> u32 {
        self.status()["pid"].as_u64().unwrap() as u32
    }

    /// The daemon's own memory (RssAnon), in bytes.
    pub fn memory(&self) -> u64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.pid())).unwrap();
        let kib = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB")).unwrap();
        kib.trim().parse::<u64>().unwrap() << 10
    }
}

impl Drop for Mount<'_> {
    fn drop(&mut self) {
        // It fails only if the test has unmounted already.
        Run::of(self.scratch.command(PROGRAM).args(["unmount", "--lazy"]).arg(&self.root));
    }
}

/// Asserts that reading `path` fails with EIO, and that it does not pose as an empty file.
#[track_caller]
pub fn assert_unreadable(path: &Path) {
    assert_ne!(fs::metadata(path).unwrap().len(), 0, "{}", path.display());
    let read = fs::read(path).map(|bytes| bytes.len()).map_err(|error| error.raw_os_error());
    assert_eq!(read, Err(Some(nix::errno::Errno::EIO as i32)), "{}", path.display());
}
