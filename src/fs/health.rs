//! Finds out whether the daemon of a mount answers, and walks paths without waiting for one that does not.
//!
//! A mount is *dead* if its daemon was killed. The kernel keeps it until someone unmounts it. A mount is
//! *stalled* if its daemon is there but does not answer, as after Ctrl-Z. Whoever looks into it waits.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, bail};
use nix::errno::Errno;
use nix::sys::statvfs::statvfs;

use super::mount_table::MountTable;

/// How long a daemon may take to answer.
const PATIENCE: Duration = Duration::from_secs(2);

/// Linux follows at most this many symlinks in one path (`path_resolution(7)`).
pub const MAX_SYMLINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Health {
    Live,
    Dead,
    Stalled,
}

impl Health {
    /// Asks the mount on the canonical `path` with `statfs`, because the kernel answers all else from its
    /// caches.
    ///
    /// The thread that asks has ended when this returns, unless the mount is stalled. Then it keeps the mount
    /// busy until the process ends.
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        let (path, (sender, receiver)) = (path.to_owned(), mpsc::channel());
        let ask = move || sender.send(statvfs(&path).err());
        let asking = thread::Builder::new().spawn(ask).context("cannot start a thread")?;
        let Ok(error) = receiver.recv_timeout(PATIENCE) else { return Ok(Self::Stalled) };
        let _ = asking.join();
        Ok(if matches!(error, Some(Errno::ENOTCONN | Errno::ECONNABORTED)) { Self::Dead } else { Self::Live })
    }
}

/// What to tell a user about the stalled mount on `mount_point`.
pub fn explain_stall(mount_point: &Path) -> String {
    format!(
        "its daemon does not answer, and may be stopped; continue it with `fg` or `kill -CONT`, or run \
         `assetfs unmount --lazy {}`",
        mount_point.display()
    )
}

/// The canonical form of a path whose end may be missing, or be a mount in any state. It is an error if the
/// path leads through a stalled mount, where [`fs::canonicalize`] would wait.
pub fn resolve(path: &Path, table: &MountTable) -> anyhow::Result<PathBuf> {
    let mut rest = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (mut resolved, mut symlinks) = (PathBuf::new(), 0);
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return Ok(resolved) };
        let mut after = components.as_path().to_owned();
        match component {
            Component::CurDir | Component::Prefix(_) => {}
            Component::RootDir => resolved.push(component),
            Component::ParentDir => drop(resolved.pop()),
            Component::Normal(name) => {
                if table.ours_at(&resolved).is_some() && Health::of(&resolved)? == Health::Stalled {
                    let (path, advice) = (path.display(), explain_stall(&resolved));
                    bail!("{path} lies in the mount on {}, but {advice}", resolved.display());
                }
                match fs::read_link(resolved.join(name)) {
                    Ok(target) if symlinks < MAX_SYMLINKS => {
                        symlinks += 1;
                        after = target.join(after);
                    }
                    _ => resolved.push(name),
                }
            }
        }
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn a_path_resolves_as_the_kernel_walks_it_and_may_end_in_nothing() {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("a/b")).unwrap();
        symlink("a/b/", root.join("relative")).unwrap();
        symlink(root.join("relative"), root.join("absolute")).unwrap();
        symlink("loop", root.join("loop")).unwrap();
        for (path, expected) in [
            ("a/./b/", "a/b"),
            ("relative/..", "a"),
            ("absolute/../b/new/newer/", "a/b/new/newer"),
            ("loop/x", "loop/x"),
        ] {
            let resolved = resolve(&root.join(path), &MountTable::read()).unwrap();
            assert_eq!(resolved.as_os_str(), root.join(expected).as_os_str(), "{path}");
        }
    }
}
