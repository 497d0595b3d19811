//! Sources that change under the mount, and sources that are no plain file.

use std::fs::File;
use std::os::unix::fs::FileExt;

use crate::script;
use crate::support::Scratch;
use crate::support::dbpf::{named, phase};
use crate::support::mount::assert_unreadable;

const LARGE: usize = 4 << 20;

/// Holds `p` and `new`, which have one size and differ in every asset.
fn versions() -> Scratch {
    let scratch = Scratch::new();
    for (file, ability, fill) in [("p", "Old", 1), ("new", "New", 2)] {
        let phases = ["A.Phase", "B.Phase", "C.Phase"].map(|name| (name, phase(ability)));
        scratch.write(file, named(&[&phases[..], &[("Large.Blob", vec![fill; LARGE])]].concat()));
    }
    scratch.shell("touch -d 2020-01-01 p").ok();
    scratch
}

#[test]
fn a_package_that_is_written_to_gives_eio_and_never_new_bytes() {
    for change in ["cp new p", "dd if=new of=p conv=notrunc", "truncate -s 100 p", ": >p"] {
        let scratch = versions();
        let mount = scratch.mount("p --flat");
        let old = mount.read("json/phase/A.Phase.json");
        let (large, mut byte) = (File::open(mount.path("data/blob/Large.Blob")).unwrap(), [0]);
        large.read_exact_at(&mut byte, 0).unwrap();
        scratch.shell(change).ok();

        assert!(large.read_exact_at(&mut byte, LARGE as u64 - 1).is_err(), "{change}");
        assert_unreadable(&mount.path("json/phase/B.Phase.json"));
        assert_unreadable(&mount.path("raw/phase/B.Phase.bin"));
        scratch.shell("cp new p; touch -d 2020-01-01 p").ok();
        assert_unreadable(&mount.path("data/phase/C.Phase"));

        assert_eq!(mount.read("json/phase/A.Phase.json"), old);
        assert!(mount.read("text/phase/A.Phase.txt").contains("Old"));
        let log = mount.log();
        assert_eq!((log.matches("ERROR").count(), log.matches("mount again").count()), (1, 1), "{log}");
    }
}

#[test]
fn a_package_that_is_replaced_moved_or_deleted_keeps_its_old_content() {
    for change in ["mv new p", "mv p elsewhere", "rm p"] {
        let scratch = versions();
        let mount = scratch.mount("p --flat");
        scratch.shell(change).ok();
        assert_eq!(mount.bytes("data/phase/B.Phase"), phase("Old"));
        assert!(mount.bytes("data/blob/Large.Blob") == vec![1; LARGE]);
        assert_eq!(mount.errors(), [""; 0]);
    }
}

#[test]
fn a_loose_asset_that_changes_fails_alone() {
    let scratch = Scratch::new();
    for name in ["mod/A.Phase", "mod/B.Phase"] {
        scratch.write(name, phase("Old"));
    }
    let mount = scratch.mount("mod --flat");
    scratch.write("mod/A.Phase", phase("Newer"));
    assert_unreadable(&mount.path("data/phase/A.Phase"));
    assert_eq!(mount.bytes("data/phase/B.Phase"), phase("Old"));
}

#[test]
fn a_pipe_is_a_source() {
    script("cat demo.package | assetfs mount /dev/stdin mnt --log log; jq -e .nounType $warden");
}

#[test]
fn a_folder_may_hold_more_packages_than_the_soft_limit_on_files() {
    let run = script(
        "mkdir many; for n in $(seq 100); do cp demo.package many/$n.package; done
        ulimit -Sn 40; assetfs mount many mnt --log log; jq '.sources | length' mnt/.assetfs/status.json",
    );
    assert_eq!((run.out.as_str(), run.err.as_str()), ("100\n", ""));
}
