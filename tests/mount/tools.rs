//! The mount as everyday programs meet it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::thread;

use crate::support::Scratch;
use crate::support::dbpf::{named, phase};

const WARDEN: &str = "json/Noun/0x00000000/Warden.Noun.json";

/// Copies the files that it is given into `copy/`, through a map.
const MMAP: &str = r#"python3 -c '
import mmap, pathlib, sys
for name in sys.argv[1:]:
    to = pathlib.Path("../copy", name)
    to.parent.mkdir(parents=True, exist_ok=True)
    with open(name, "rb") as file:
        to.write_bytes(mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ))'"#;

#[test]
fn every_way_to_copy_sees_the_same_bytes_in_files_never_opened_before() {
    let scratch = Scratch::with_demo();
    scratch.run("extract demo.package -o out --as json --as xml --as text --as data --as raw").ok();
    let views = "json xml text data raw";
    for copy in [
        format!("cp -r {views} ../copy"),
        format!("tar -cS {views} | tar -xC ../copy"),
        format!("rsync -a {views} ../copy"),
        format!("find {views} -type f -exec {MMAP} {{}} +"),
    ] {
        let _mount = scratch.mount("demo.package");
        scratch.shell(&format!("mkdir copy; (cd mnt; {copy}); diff -r out copy; rm -r copy")).ok();
    }
    for how in ["--mmap", "--no-mmap"] {
        let _mount = scratch.mount("demo.package");
        let search =
            |dir| scratch.shell(&format!("cd {dir}; rg {how} -a --sort path '' {views}")).exits(0).bytes;
        assert!(search("mnt") == search("out"));
    }
}

#[test]
fn a_directory_of_5000_entries_lists_each_once() {
    let scratch = Scratch::new();
    let names: Vec<_> = (0..5000).map(|n| format!("P{n:04}{}.Phase", "x".repeat(n % 40))).collect();
    scratch.write("p", named(&names.iter().map(|name| (name.as_str(), phase("Zap"))).collect::<Vec<_>>()));
    let mount = scratch.mount("p");
    for _cold_then_cached in 0..2 {
        assert_eq!(mount.list("data/Phase/0x00000000"), names);
    }
    assert_eq!(scratch.shell("ls -f mnt/json/Phase/0x00000000").ok().lines().count(), 5002);
    assert_eq!(mount.status()["work"]["renders"], 0);
}

#[test]
fn attributes_are_true() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let [file, dir] = [WARDEN, "json"].map(|path| fs::metadata(mount.path(path)).unwrap());
    let size = mount.bytes(WARDEN).len() as u64;
    assert_eq!((file.len(), file.blocks()), (size, size.div_ceil(512)));
    assert_eq!((file.mode(), dir.mode()), (0o100_644, 0o40_755));
    assert_eq!(file.uid(), fs::metadata(scratch.path("")).unwrap().uid());
    assert_eq!(scratch.shell(&format!("date -ur mnt/{WARDEN} +%F")).ok(), "2011-04-01\n");
    scratch.shell(&format!("test -x mnt/{WARDEN}")).exits(1);

    let entries = mount.status()["entries"].to_string();
    assert_eq!(scratch.shell("stat -fc '%c %a %l' mnt").ok(), format!("{entries} 0 255\n"));
    assert_eq!(scratch.shell("findmnt -no FSTYPE mnt").ok(), "fuse.assetfs\n");
    assert_eq!(scratch.shell("find mnt -printf '%i\n' | sort | uniq -d").ok(), "");
}

#[test]
fn writes_are_refused() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let attempts = [
        fs::write(mount.path(WARDEN), "x"),
        fs::write(mount.path("new"), "x"),
        fs::create_dir(mount.path("new")),
        fs::remove_file(mount.path(WARDEN)),
        fs::rename(mount.path("json"), mount.path("new")),
    ];
    assert_eq!(attempts.map(|attempt| attempt.unwrap_err().kind()), [ErrorKind::ReadOnlyFilesystem; 5]);
}

#[test]
fn lookup_ignores_case_and_finds_nothing_else() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let inode = |path: &str| fs::metadata(mount.path(path)).unwrap().ino();
    assert_eq!(inode(&WARDEN.to_uppercase()), inode(WARDEN));
    assert_eq!(mount.bytes(&WARDEN.to_lowercase()), mount.bytes(WARDEN));
    for name in [&b"Nobody.Noun.json"[..], b"Warden.Noun", b"Ward\xe9n.Noun.json", &[b'a'; 255]] {
        let path = mount.path("json/Noun/0x00000000").join(OsStr::from_bytes(name));
        assert_eq!(fs::metadata(path).unwrap_err().kind(), ErrorKind::NotFound);
    }
}

#[test]
fn the_status_is_fresh_for_every_program() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let files = mount.list("json/Noun/0x00000000");
    let readers = [
        "cat status.json",
        "jq . status.json",
        "cp status.json ../../got; cat ../../got",
        "rsync -t status.json ../../synced; cat ../../synced",
        "rg --mmap '' status.json",
        &format!("cd ..; {MMAP} .assetfs/status.json; cat ../copy/.assetfs/status.json"),
    ];
    assert_eq!(files.len(), readers.len());
    for (before, (file, reader)) in files.iter().zip(readers).enumerate() {
        // A new program reads each, because files would be rendered ahead of one that reads them in order.
        scratch.shell(&format!("cat 'mnt/json/Noun/0x00000000/{file}'")).ok();
        let status = scratch.shell(&format!("cd mnt/.assetfs; {reader}")).exits(0).json();
        assert_eq!(status["work"]["renders"], before + 1, "{reader}");
    }
}

#[test]
fn the_status_is_whole_while_it_changes() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let (mut open, mut bytes) = (File::open(mount.path(".assetfs/status.json")).unwrap(), vec![0]);
    open.read_exact(&mut bytes).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..200).for_each(|_| assert_eq!(mount.status()["strict"], false)));
        }
        scratch.shell("cp -r mnt/json mnt/xml mnt/text .").ok();
    });
    open.read_to_end(&mut bytes).unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&bytes).unwrap()["work"]["renders"], 0);
}
