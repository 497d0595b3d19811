//! Says why the system refused a mount, and what the user can do about it.
//!
//! `fuser` opens the device and calls `mount(2)`. If that fails with EPERM it runs `fusermount3`, whose
//! stderr becomes the error. That program has one exit code for all failures, so only its words tell them
//! apart. They are those of `util/fusermount.c` in libfuse, and are never translated.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use nix::errno::Errno;

use super::mount_table::MountTable;

const DEVICE: &str = "/dev/fuse";

/// Docker gives a container neither the device nor the capability, and where the host has AppArmor, its
/// default profile forbids every mount.
const CONTAINER_FLAGS: &str = "`--device /dev/fuse --cap-add SYS_ADMIN --security-opt apparmor=unconfined`";

const WITHOUT_FUSE: &str = "`assetfs extract` writes the same files without FUSE";

/// The number of CAP_SYS_ADMIN in `linux/capability.h`.
const CAP_SYS_ADMIN: u32 = 21;

pub fn explain(error: &io::Error, mount_point: &Path) -> String {
    // `fusermount3` refuses to mount on a mount of assetfs, but speaks only of permissions.
    if MountTable::read().ours_at(mount_point).is_some() {
        return "another assetfs has mounted there meanwhile".into();
    }
    let device = File::options().read(true).write(true).open(DEVICE);
    if let Some(explanation) = device.err().and_then(|error| explain_device(Errno::try_from(error).ok()?)) {
        return explanation;
    }
    if error.kind() == ErrorKind::NotFound {
        return explain_missing_fusermount();
    }
    let message = error.to_string();
    let message = message.trim();
    match cure(message, mount_point) {
        Some(cure) => format!("{message}; {cure}"),
        None => format!("{message}. {WITHOUT_FUSE}"),
    }
}

/// What it means if the device cannot be opened with this error.
fn explain_device(errno: Errno) -> Option<String> {
    Some(match errno {
        Errno::ENOENT if kernel_has_fuse() => format!(
            "there is no {DEVICE}, although the kernel has FUSE; start the container with {CONTAINER_FLAGS}. \
             Outside a container, run `sudo mknod -m 666 {DEVICE} c 10 229`. {WITHOUT_FUSE}"
        ),
        Errno::ENOENT | Errno::ENODEV => format!(
            "the kernel has not loaded FUSE for {DEVICE}; run `sudo modprobe fuse`. For a container, do that \
             on the host, and start it with {CONTAINER_FLAGS}. {WITHOUT_FUSE}"
        ),
        // A container's list of allowed devices gives EPERM, whatever the mode of the file is.
        Errno::EPERM => format!(
            "{DEVICE} is there, but is no device that this container or service may use; start the container \
             with {CONTAINER_FLAGS}. {WITHOUT_FUSE}"
        ),
        Errno::EACCES => {
            format!("no permission to open {DEVICE}; its usual mode is 666: `sudo chmod 666 {DEVICE}`")
        }
        _ => return None,
    })
}

fn explain_missing_fusermount() -> String {
    let install = "fusermount3 is missing; install the package fuse3 (`sudo apt install fuse3`)";
    if can_gain_right_to_mount() {
        return install.into();
    }
    format!(
        "nothing here has the right to mount, not even root; start the container with {CONTAINER_FLAGS}. For \
         users other than root, also {install}. {WITHOUT_FUSE}"
    )
}

/// What to do about a `message` of `fusermount3` or of `mount(2)`.
fn cure(message: &str, mount_point: &Path) -> Option<String> {
    let says = |words: &str| message.contains(words);
    if says("user_allow_other") {
        Some("allow_other needs root, or the line `user_allow_other` in /etc/fuse.conf".into())
    } else if says("mounting over filesystem type") {
        let table = MountTable::read();
        let fs_type = table.holding(mount_point).map(|mount| format!(" ({})", mount.fs_type));
        Some(format!(
            "fusermount3 lets only root mount on this kind of filesystem{}, as on a Windows drive under WSL \
             or on NTFS; choose a mount point on a Linux filesystem, such as ~/mnt in your home directory. \
             The sources can stay where they are",
            fs_type.unwrap_or_default()
        ))
    } else if says("no write access to mountpoint") || says("not owned by user") {
        Some("choose a directory of your own, such as ~/mnt".into())
    } else if says("fuse device not found") {
        explain_device(Errno::ENOENT)
    } else if says("failed to open /dev/fuse: Operation not permitted") {
        explain_device(Errno::EPERM)
    } else if says("failed to open /dev/fuse: Permission denied") {
        explain_device(Errno::EACCES)
    } else if says("mount failed: Permission denied") {
        // `fusermount3` has checked the mode of the directory by now, so a security module has refused.
        Some(format!(
            "AppArmor's profile for fusermount3 (Ubuntu 25.04 and later) allows mounts only in some places; \
             choose a mount point inside your home directory, /mnt, /media or /tmp, or allow this one in \
             /etc/apparmor.d/local/fusermount3. `sudo dmesg | grep DENIED` shows what was refused. Start a \
             container with {CONTAINER_FLAGS}"
        ))
    } else if says("EACCES") {
        // This is how `fuser` reports a failure of its own call, which `fusermount3` has no part in.
        Some(format!(
            "a security module such as AppArmor forbids this mount, and `sudo dmesg | grep DENIED` shows \
             which; start a container with {CONTAINER_FLAGS}"
        ))
    } else if says("mount failed: Operation not permitted") {
        Some(format!(
            "fusermount3 lacks the right to mount; start the container with {CONTAINER_FLAGS}. Outside a \
             container, fusermount3 must be setuid root, and no sandbox may forbid new privileges. \
             {WITHOUT_FUSE}"
        ))
    } else {
        None
    }
}

fn kernel_has_fuse() -> bool {
    let filesystems = fs::read_to_string("/proc/filesystems").unwrap_or_default();
    filesystems.split_whitespace().any(|name| name == "fuse")
}

/// Whether a setuid program would get CAP_SYS_ADMIN. The bounding set decides that (`capabilities(7)`).
fn can_gain_right_to_mount() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let bounding_set = status.lines().find_map(|line| line.strip_prefix("CapBnd:"));
    let bounding_set = bounding_set.and_then(|hex| u64::from_str_radix(hex.trim(), 16).ok());
    bounding_set.is_none_or(|set| set & (1 << CAP_SYS_ADMIN) != 0)
}
