//! The mount point: whether a mount can be made there, and how to unmount it.
//!
//! A mount is *dead* if its daemon was killed. The kernel keeps it until someone unmounts it.

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use nix::errno::Errno;
use nix::mount::{MntFlags, umount2};
use nix::sys::statvfs::statvfs;

use super::mount_table::MountEntry;

pub struct MountPoint {
    /// The path as the user spelled it, for messages.
    given: PathBuf,
    canonical: PathBuf,
}

/// The canonical form of a path whose end may be missing, or a dead mount.
fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    for ancestor in path.ancestors() {
        // Collecting the components drops a trailing slash, so that `mnt/` resolves just as `mnt` does.
        if let Ok(canonical) = ancestor.components().collect::<PathBuf>().canonicalize()
            && let Ok(rest) = path.strip_prefix(ancestor)
        {
            return canonical.components().chain(rest.components()).collect();
        }
    }
    path
}

impl MountPoint {
    pub fn new(path: &Path) -> Self {
        Self { given: path.into(), canonical: resolve(path) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.canonical
    }

    pub(super) fn mounted(&self) -> Option<MountEntry> {
        MountEntry::at(&self.canonical)
    }

    /// Only `statfs` shows whether the daemon is gone, because the kernel answers all else from its caches.
    fn is_dead(&self) -> bool {
        matches!(statvfs(&self.canonical), Err(Errno::ENOTCONN | Errno::ECONNABORTED))
    }

    /// Unmounts a dead mount of assetfs, and returns whether there was one.
    pub fn clear_dead_mount(&self) -> anyhow::Result<bool> {
        let is_dead = self.mounted().is_some_and(|mounted| mounted.is_ours()) && self.is_dead();
        if is_dead {
            self.run_umount(true)?;
        }
        Ok(is_dead)
    }

    /// Fails unless this is an empty directory, or nothing yet. `needed` are paths that a mount must not
    /// hide.
    pub fn check<'a>(&self, needed: impl IntoIterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
        if let Some(mounted) = self.mounted().filter(|mounted| mounted.fs_type.starts_with("fuse.")) {
            let command = if mounted.is_ours() { "assetfs unmount" } else { "fusermount3 -u" };
            bail!("{self} is already mounted; run `{command} {self}` first, or choose another directory");
        }
        let listing = fs::read_dir(&self.canonical);
        if listing.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotADirectory) {
            bail!(
                "{self} is not a directory; the last argument is the mount point, an empty or new directory"
            );
        }
        if let Some(hidden) = needed.into_iter().find(|path| resolve(path).starts_with(&self.canonical)) {
            bail!("{self} holds {}, which the mount would hide; choose another directory", hidden.display());
        }
        match listing.map(|mut entries| entries.next()) {
            Ok(Some(_)) => bail!("{self} is not empty; choose an empty or new directory"),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                bail!("cannot open {self}: {error}; choose a directory of your own")
            }
            _ => Ok(()),
        }
    }

    pub(super) fn create(&self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.canonical).with_context(|| format!("cannot make the mount point {self}"))
    }

    /// With `lazy`, a mount that is in use is detached now, and ends when its last user leaves.
    pub fn unmount(&self, lazy: bool) -> anyhow::Result<()> {
        let Some(mounted) = self.mounted() else {
            bail!("{self} is not mounted; `findmnt -t fuse.assetfs` lists what is");
        };
        ensure!(mounted.is_ours(), "{self} is a mount of {}, not of assetfs; use `umount`", mounted.fs_type);
        self.run_umount(lazy || self.is_dead())
    }

    /// Unmounts by the system call, which needs root, and otherwise through the setuid program `fusermount3`.
    fn run_umount(&self, lazy: bool) -> anyhow::Result<()> {
        match umount2(&self.canonical, if lazy { MntFlags::MNT_DETACH } else { MntFlags::empty() }) {
            Err(Errno::EPERM) => self.run_fusermount(lazy),
            Err(Errno::EBUSY) => Err(self.busy_error()),
            done => done.with_context(|| format!("cannot unmount {self}")),
        }
    }

    fn run_fusermount(&self, lazy: bool) -> anyhow::Result<()> {
        let mut fusermount =
            Command::new(std::env::var_os("FUSERMOUNT_PATH").unwrap_or("fusermount3".into()));
        fusermount.arg(if lazy { "-uz" } else { "-u" }).arg("--").arg(&self.canonical).env("LC_ALL", "C");
        let output = fusermount.output().with_context(|| {
            format!("cannot unmount {self} without fusermount3; install the package fuse3")
        })?;
        if output.status.success() {
            return Ok(());
        }
        // `fusermount3` has one exit code for all failures, so matching its message is the only way to
        // recognise EBUSY. `LC_ALL=C` above keeps that message in English.
        let stderr = String::from_utf8_lossy(&output.stderr);
        let stderr = stderr.trim();
        if stderr.ends_with("busy") {
            return Err(self.busy_error());
        }
        bail!("cannot unmount {self}: {stderr}; only root and the user who mounted it can")
    }

    fn busy_error(&self) -> anyhow::Error {
        anyhow::anyhow!(
            "{self} is busy: a program has a file or its working directory there (`fuser -vm {self}` names \
             it); leave it, or run `assetfs unmount --lazy {self}`"
        )
    }
}

impl fmt::Display for MountPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.given.display().fmt(f)
    }
}
