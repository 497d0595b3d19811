//! One mount, from the call that makes it to its end.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread;

use anyhow::{Context, anyhow};
use fuser::{Config, MountOption, SessionACL};
use nix::sys::signal::{SigSet, Signal};
use nix::unistd::{getgid, getuid};

use super::MountPoint;
use super::adapter::Adapter;
use crate::base::text::{count, printable};
use crate::tree::Tree;

/// While one thread renders a large asset, the others go on serving.
const THREADS: usize = 4;

const DEVICE: &str = "/dev/fuse";

/// The exit code when a signal ends the process and the filesystem cannot be unmounted.
const EXIT_FAILED: i32 = 2;

/// Who owns the files, and who sees them.
#[derive(Clone, Copy)]
pub struct Access {
    pub(super) uid: u32,
    pub(super) gid: u32,
    allow_other: bool,
}

impl Access {
    /// The owner is whoever mounts, unless one is given.
    pub fn new(uid: Option<u32>, gid: Option<u32>, allow_other: bool) -> Self {
        Self { uid: uid.unwrap_or(getuid().as_raw()), gid: gid.unwrap_or(getgid().as_raw()), allow_other }
    }
}

/// A mount whose requests wait for [`Session::serve`]. Dropping it unmounts.
pub struct Session {
    fuse: fuser::Session<Adapter>,
    mount_point: MountPoint,
}

/// The signals that end a mount.
fn stop_signals() -> SigSet {
    [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP].into_iter().collect()
}

impl Session {
    /// Call this before any thread is started, so that all inherit the blocked signals.
    pub fn mount(tree: Tree, mount_point: MountPoint, access: Access) -> anyhow::Result<Self> {
        let assets = tree.assets();
        let source = assets.sources().first().map_or(Path::new("assetfs"), |source| &source.path);
        let source = source.canonicalize().unwrap_or_else(|_| source.into());
        let source = printable(&source.to_string_lossy()).into_owned();
        let entries = count(assets.iter().len(), "entry", "entries");

        let mut config = Config::default();
        config.n_threads = Some(THREADS);
        config.acl = if access.allow_other { SessionACL::All } else { SessionACL::Owner };
        config.mount_options = vec![
            MountOption::RO,
            MountOption::DefaultPermissions,
            MountOption::FSName(source.clone()),
            // `MountOption::Subtype` is lost when root mounts without `fusermount3`.
            MountOption::CUSTOM("subtype=assetfs".into()),
        ];
        mount_point.create()?;
        stop_signals().thread_block()?;
        let fuse = fuser::Session::new(Adapter::new(tree, access), mount_point.path(), &config)
            .map_err(|error| anyhow!("cannot mount on {mount_point}: {}", explain_mount_error(&error)))?;
        tracing::info!(
            "mounted {source} on {} ({entries})",
            printable(&mount_point.path().to_string_lossy())
        );
        Ok(Self { fuse, mount_point })
    }

    /// Serves until the filesystem is unmounted. A signal unmounts it and ends the process, even if files are
    /// open.
    pub fn serve(self) -> anyhow::Result<()> {
        let Self { mut fuse, mount_point } = self;
        let shown = printable(&mount_point.path().to_string_lossy()).into_owned();
        let (name, own_mount, mut unmounter) =
            (shown.clone(), mount_point.mounted(), fuse.unmount_callable());
        let on_signal = move || {
            let signal = stop_signals().wait().expect("the signals are valid");
            // After a lazy unmount, the mount point may hold a newer mount.
            let outcome = if mount_point.mounted() == own_mount { unmounter.unmount() } else { Ok(()) };
            match &outcome {
                Ok(()) => tracing::info!("unmounted {name} on {signal}"),
                Err(error) => tracing::error!("cannot unmount {name} on {signal}: {error}"),
            }
            std::process::exit(if outcome.is_ok() { 0 } else { EXIT_FAILED })
        };
        thread::Builder::new().name("signals".into()).spawn(on_signal).context("cannot start a thread")?;
        fuse.run().with_context(|| format!("the mount on {shown} broke"))?;
        tracing::info!("unmounted {shown}");
        Ok(())
    }
}

/// Says why mounting failed, and what the user can do about it.
fn explain_mount_error(error: &io::Error) -> String {
    let message = error.to_string();
    let device = File::options().read(true).write(true).open(DEVICE).map_err(|error| error.kind());
    match device {
        Err(ErrorKind::NotFound) => format!(
            "there is no {DEVICE}; run `sudo modprobe fuse`, or start the container with `--device {DEVICE} \
             --cap-add SYS_ADMIN`. `assetfs extract` writes the same files without FUSE"
        ),
        Err(ErrorKind::PermissionDenied) => {
            format!("no permission to open {DEVICE}; its usual mode is 666: `sudo chmod 666 {DEVICE}`")
        }
        _ if error.kind() == ErrorKind::NotFound => {
            "fusermount3 is missing; install the package fuse3 (`sudo apt install fuse3`)".into()
        }
        // `fuser` passes on the stderr of `fusermount3`, and nothing but that text tells this cause from
        // others.
        _ if message.contains("user_allow_other") => {
            "allow_other needs root, or the line `user_allow_other` in /etc/fuse.conf".into()
        }
        _ => format!(
            "{}; mounting needs write access to the directory and, in a container, `--cap-add SYS_ADMIN`",
            message.trim()
        ),
    }
}
