//! The kernel's table of mounts, which can be read without touching a mount that is dead or hangs.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

#[derive(Debug, PartialEq, Eq)]
pub struct Mounted {
    /// Such as `0:52`. No two live mounts of assetfs share one.
    device: String,
    /// Such as `fuse.assetfs`.
    pub kind: String,
}

impl Mounted {
    /// The topmost mount on the canonical `path`.
    pub fn at(path: &Path) -> Option<Self> {
        Self::find(&std::fs::read("/proc/self/mountinfo").ok()?, path)
    }

    fn find(table: &[u8], path: &Path) -> Option<Self> {
        let wanted = escape(path);
        let text = |field| String::from_utf8_lossy(field).into_owned();
        table.rsplit(|&byte| byte == b'\n').find_map(|line| {
            let mut fields = line.split(|&byte| byte == b' ');
            let device = fields.nth(2)?;
            fields.nth(1).filter(|mount_point| *mount_point == wanted)?;
            let kind = fields.skip_while(|field| field != b"-").nth(1)?;
            Some(Self { device: text(device), kind: text(kind) })
        })
    }

    pub fn is_ours(&self) -> bool {
        self.kind == "fuse.assetfs"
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
        let found = Mounted::find(table, Path::new("/a b"));
        assert_eq!(found, Some(Mounted { device: "0:41".into(), kind: "fuse.assetfs".into() }));
        assert_eq!(Mounted::find(table, Path::new("/a")), None);
    }
}
