//! No input is known to cause a panic, so this mounts a source that panics on demand.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, thread};

use nix::errno::Errno;

use super::{Access, MountPoint, Served, Session};
use crate::assets::Options;
use crate::base::input::{Input, ReadError};
use crate::ops::demo;
use crate::tree::{Tree, TreeOptions};
use crate::view::Grouping;

/// The first entry of a package follows its header.
const FIRST_ENTRY_OFFSET: u64 = 96;

static SHOULD_PANIC: AtomicBool = AtomicBool::new(false);

/// A package whose first entry panics while [`SHOULD_PANIC`] is set.
struct PanickingInput(Vec<u8>);

impl Input for PanickingInput {
    fn size(&self) -> u64 {
        self.0.len() as u64
    }

    fn fetch(&self, offset: u64, len: usize) -> Result<Cow<'_, [u8]>, ReadError> {
        assert!(offset != FIRST_ENTRY_OFFSET || !SHOULD_PANIC.load(Relaxed), "on purpose");
        Ok(self.0[offset as usize..][..len].into())
    }
}

#[test]
fn a_panic_fails_one_file_and_not_the_mount() {
    let dir = tempfile::tempdir().unwrap();
    let (package, root) = (dir.path().join("demo.package"), dir.path().join("mnt"));
    fs::write(&package, demo::package()).unwrap();
    let mut options = Options::new();
    options.opener = |path, _| Ok(Box::new(PanickingInput(fs::read(path)?)));
    let assets = options.open([package]);
    let tree = Tree::new(assets.unwrap(), TreeOptions { grouping: Grouping::Flat, ..TreeOptions::default() });
    fs::create_dir(&root).unwrap();
    let mount_point = || MountPoint::new(&root).unwrap();
    let session =
        Session::mount(Served::Fixed(tree.into()), mount_point(), Access::new(None, None, false)).unwrap();
    let server = thread::spawn(|| session.serve());

    let read = |path| fs::read(root.join(path)).map_err(|error| error.raw_os_error());
    let (json, data) = ("json/condition/BadlyHurt.Condition.json", "data/condition/BadlyHurt.Condition");
    SHOULD_PANIC.store(true, Relaxed);
    let size = fs::metadata(root.join(json)).map(|metadata| metadata.len());
    let (while_reading, other) = (read(data), read("json/noun/Warden.Noun.json"));
    SHOULD_PANIC.store(false, Relaxed);
    let after_a_wrong_size = read(json);
    mount_point().unmount(true).unwrap();
    server.join().unwrap().unwrap();

    assert_ne!(size.unwrap(), 0);
    assert_eq!(while_reading, Err(Some(Errno::EIO as i32)));
    assert_eq!(after_a_wrong_size, Err(Some(Errno::EIO as i32)));
    assert!(other.unwrap().ends_with(b"}\n"));
}
