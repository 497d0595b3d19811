//! The kernel's table of mounts, which can be read without touching a mount that is dead or hangs.
//!
//! `proc_pid_mountinfo(5)` describes its lines.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

// The positions of the fields in a line.
const DEVICE_FIELD: usize = 2;
const MOUNT_POINT_FIELD: usize = 4;

/// A varying number of optional fields ends in this one, and the type of the filesystem follows it.
const SEPARATOR: &[u8] = b"-";

/// One line of the table.
#[derive(Debug, PartialEq, Eq)]
pub struct MountEntry {
    /// The device number, such as `0:52`. No two live mounts of assetfs share one.
    device: String,
    /// The type of the filesystem, such as `fuse.assetfs`.
    pub fs_type: String,
}

impl MountEntry {
    /// The topmost mount on the canonical `path`.
    pub fn at(path: &Path) -> Option<Self> {
        Self::find(&std::fs::read("/proc/self/mountinfo").ok()?, path)
    }

    fn find(table: &[u8], path: &Path) -> Option<Self> {
        let wanted = escape(path);
        let text = |field| String::from_utf8_lossy(field).into_owned();
        // Of several mounts on one path, the topmost is listed last.
        for line in table.rsplit(|&byte| byte == b'\n') {
            let fields: Vec<&[u8]> = line.split(|&byte| byte == b' ').collect();
            if fields.get(MOUNT_POINT_FIELD) == Some(&wanted.as_slice())
                && let Some(separator) = fields.iter().position(|&field| field == SEPARATOR)
                && let Some(&fs_type) = fields.get(separator + 1)
            {
                return Some(Self { device: text(fields[DEVICE_FIELD]), fs_type: text(fs_type) });
            }
        }
        None
    }

    pub fn is_ours(&self) -> bool {
        self.fs_type == "fuse.assetfs"
    }
}

/// A path as the table spells it.
fn escape(path: &Path) -> Vec<u8> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b' ' | b'\t' | b'\n' | b'\\' => escaped.extend(format!("\\{byte:03o}").bytes()),
            _ => escaped.push(byte),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_topmost_mount_is_found_by_its_escaped_path() {
        let table = b"30 1 0:40 / /a\\040b rw shared:1 master:2 - tmpfs none rw\n\
                      31 30 0:41 / /a\\040b ro - fuse.assetfs /game.package ro\n\
                      32 1 0:42 /a\\040b /c rw - ext4 /dev/sda rw\n";
        let found = MountEntry::find(table, Path::new("/a b"));
        assert_eq!(found, Some(MountEntry { device: "0:41".into(), fs_type: "fuse.assetfs".into() }));
        assert_eq!(MountEntry::find(table, Path::new("/a")), None);
    }
}
