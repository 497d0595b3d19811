//! The mount point: whether it can take a mount, and how one is taken off it.

use std::fmt;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use nix::errno::Errno;
use nix::mount::{MntFlags, umount2};
use nix::sys::statvfs::statvfs;

use super::table::Mounted;

pub struct MountPoint {
    /// As the user spelled it.
    given: PathBuf,
    real: PathBuf,
}

/// The canonical form of a path whose end may be missing, or a dead mount.
fn resolve(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let known = path.ancestors().find_map(|above| {
        let real = above.components().collect::<PathBuf>().canonicalize().ok()?;
        Some(real.components().chain(path.strip_prefix(above).ok()?.components()).collect())
    });
    known.unwrap_or(path)
}

impl MountPoint {
    pub fn new(path: &Path) -> Self {
        Self { given: path.into(), real: resolve(path) }
    }

    pub(super) fn path(&self) -> &Path {
        &self.real
    }

    pub(super) fn mounted(&self) -> Option<Mounted> {
        Mounted::at(&self.real)
    }

    /// Only `statfs` tells: the kernel answers all else from its caches.
    fn is_dead(&self) -> bool {
        matches!(statvfs(&self.real), Err(Errno::ENOTCONN | Errno::ECONNABORTED))
    }

    /// Takes off what a killed daemon has left, and says whether there was such a thing.
    pub fn clear_dead_mount(&self) -> anyhow::Result<bool> {
        let dead = self.mounted().is_some_and(|mounted| mounted.is_ours()) && self.is_dead();
        if dead { self.take_off(true).map(|()| true) } else { Ok(false) }
    }

    /// Fails unless this is an empty directory, or nothing yet. `needed` are paths that a mount must not hide.
    pub fn check<'a>(&self, needed: impl IntoIterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
        if let Some(mounted) = self.mounted().filter(|mounted| mounted.kind.starts_with("fuse.")) {
            let cure = if mounted.is_ours() { "assetfs unmount" } else { "fusermount3 -u" };
            bail!("{self} is already mounted; run `{cure} {self}` first, or choose another directory");
        }
        let listing = fs::read_dir(&self.real);
        if listing.as_ref().is_err_and(|error| error.kind() == ErrorKind::NotADirectory) {
            bail!(
                "{self} is not a directory; the last argument is the mount point, an empty or new directory"
            );
        }
        if let Some(hidden) = needed.into_iter().find(|path| resolve(path).starts_with(&self.real)) {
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
        fs::create_dir_all(&self.real).with_context(|| format!("cannot make the mount point {self}"))
    }

    /// With `lazy`, a mount that is in use goes out of sight now, and ends when its last user leaves.
    pub fn unmount(&self, lazy: bool) -> anyhow::Result<()> {
        let Some(mounted) = self.mounted() else {
            bail!("{self} is not mounted; `findmnt -t fuse.assetfs` lists what is");
        };
        ensure!(mounted.is_ours(), "{self} is a mount of {}, not of assetfs; use `umount`", mounted.kind);
        self.take_off(lazy || self.is_dead())
    }

    fn take_off(&self, lazy: bool) -> anyhow::Result<()> {
        match umount2(&self.real, if lazy { MntFlags::MNT_DETACH } else { MntFlags::empty() }) {
            Err(Errno::EPERM) => self.take_off_as_user(lazy),
            Err(Errno::EBUSY) => Err(self.busy()),
            done => done.with_context(|| format!("cannot unmount {self}")),
        }
    }

    fn take_off_as_user(&self, lazy: bool) -> anyhow::Result<()> {
        let mut helper = Command::new(std::env::var_os("FUSERMOUNT_PATH").unwrap_or("fusermount3".into()));
        helper.arg(if lazy { "-uz" } else { "-u" }).arg("--").arg(&self.real).env("LC_ALL", "C");
        let output = helper.output().with_context(|| {
            format!("cannot unmount {self} without fusermount3; install the package fuse3")
        })?;
        match String::from_utf8_lossy(&output.stderr).trim() {
            _ if output.status.success() => Ok(()),
            said if said.ends_with("busy") => Err(self.busy()),
            said => bail!("cannot unmount {self}: {said}; only root and the user who mounted it can"),
        }
    }

    fn busy(&self) -> anyhow::Error {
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
