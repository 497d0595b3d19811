//! Every file that assetfs writes appears whole or not at all, and takes over from the one that it replaces.

mod support;

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;
use support::dbpf::{Entry, named, package, phase};
use support::{PROGRAM, Scratch, files};

const LARGE: usize = 64 << 20;
const EXTRACT: &str = "extract game.package -o out --as data";
const PACK: &str = "pack edits -o out/mod.package --base game.package";

fn large_game() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("game.package", package(&[Entry::with_ids(7, 0, 1, vec![0; LARGE])]));
    scratch.write("edits/0x2.0x7", "new");
    scratch
}

fn has_temporary_file(scratch: &Scratch) -> bool {
    let mut entries = walkdir::WalkDir::new(scratch.path("out")).into_iter().flatten();
    entries.any(|entry| entry.file_name().as_encoded_bytes().starts_with(b".assetfs-"))
}

/// Runs the program through `env DISPOSITION`, and sends it `signal` while it has a temporary file.
fn interrupt(scratch: &Scratch, disposition: &str, arguments: &str, signal: Signal) -> ExitStatus {
    for _attempt in 0..20 {
        scratch.shell("rm -rf out; mkdir out").ok();
        let mut command = scratch.command("env");
        command.args([disposition, PROGRAM]).args(arguments.split(' ')).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let pid = Pid::from_raw(child.id().cast_signed());
        while !has_temporary_file(scratch) && child.try_wait().unwrap().is_none() {}
        if child.try_wait().unwrap().is_some() {
            continue;
        }
        kill(pid, Signal::SIGSTOP).unwrap();
        waitpid(pid, Some(WaitPidFlag::WUNTRACED)).unwrap();
        if has_temporary_file(scratch) {
            kill(pid, signal).unwrap();
            kill(pid, Signal::SIGCONT).unwrap();
            return child.wait().unwrap();
        }
        // The program had finished its file, and may have ended altogether.
        let _ = child.kill().and_then(|()| child.wait());
    }
    panic!("`{arguments}` was never caught while it wrote");
}

#[test]
fn a_signal_leaves_no_partial_or_temporary_file() {
    let scratch = large_game();
    for arguments in [EXTRACT, PACK] {
        for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGALRM] {
            let status = interrupt(&scratch, "--default-signal", arguments, signal);
            assert!(!has_temporary_file(&scratch), "{arguments}: {signal}");
            let left = files(&scratch.path("out"));
            assert!(left.values().all(|bytes| bytes.len() >= LARGE), "{arguments}: {signal}");
            // The program may finish before it sees the signal.
            assert!(
                status.signal() == Some(signal as i32) || (status.success() && left.len() == 1),
                "{status}"
            );
        }
    }
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let scratch = large_game();
    assert!(interrupt(&scratch, "--ignore-signal=HUP", EXTRACT, Signal::SIGHUP).success());
    assert_eq!(files(&scratch.path("out")).values().map(Vec::len).sum::<usize>(), LARGE);
}

#[test]
fn a_limit_on_the_size_of_files_leaves_nothing_behind() {
    let scratch = large_game();
    for arguments in [EXTRACT, PACK, "demo --save out/demo.package", "man-pages out"] {
        let run = scratch.shell(&format!("mkdir -p out; ulimit -c 0 -f 1; assetfs {arguments}"));
        assert_ne!(run.code, 0, "{arguments}");
        assert_eq!(Vec::from_iter(files(&scratch.path("out")).into_keys()), [""; 0], "{arguments}");
    }
}

#[test]
fn a_base_is_copied_without_being_held_in_memory() {
    let scratch = large_game();
    scratch.shell(&format!("mkdir out; ulimit -d 50000; RAYON_NUM_THREADS=2 assetfs {PACK}")).ok();
    assert!(scratch.run("cat out/mod.package 0x1.0x7 --as data").exits(0).bytes == vec![0; LARGE]);
}

/// Each command that replaces a file, and that file.
const REPLACEMENTS: [(&str, &str); 3] = [
    ("extract game.package -o out --as data --flat --force", "out/data/phase/A.Phase"),
    ("pack edits -o out/mod.package --base game.package --force", "out/mod.package"),
    ("man-pages out", "out/assetfs-cat.1"),
];

fn with_old_files() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("game.package", named(&[("A.Phase", phase("Zap"))]));
    scratch.write("edits/A.Phase", phase("Roar"));
    for (_, file) in REPLACEMENTS {
        scratch.write(file, "old");
    }
    scratch
}

#[test]
fn a_replaced_file_keeps_its_mode() {
    for mode in [0o640, 0o666, 0o444] {
        let scratch = with_old_files();
        for (arguments, file) in REPLACEMENTS {
            scratch.shell(&format!("chmod {mode:o} {file}; umask 022; assetfs {arguments}")).ok();
            let metadata = fs::metadata(scratch.path(file)).unwrap();
            assert_eq!(metadata.mode() & 0o7777, mode, "{file}");
            assert_ne!(metadata.len(), 3, "{file}");
        }
    }
}

#[test]
fn a_file_that_differs_only_at_its_end_or_in_its_length_is_replaced() {
    let scratch = Scratch::new();
    let data = vec![7; 3 << 20];
    scratch.write("game.package", package(&[Entry::with_ids(7, 0, 1, data.clone())]));
    let path = "out/data/0x00000007/0x00000000/0x00000001.0x00000007";
    let without_last = &data[1..];
    for old in [[without_last, &[8]].concat(), without_last.into(), [&data[..], &[7]].concat(), Vec::new()] {
        scratch.write(path, &old);
        scratch.run(EXTRACT).exits(1).says("it differs and was kept");
        assert_eq!(File::open(scratch.path(path)).unwrap().metadata().unwrap().len(), old.len() as u64);
        scratch.run(&format!("{EXTRACT} --force")).exits(0).says("Wrote 1 file ");
        assert!(fs::read(scratch.path(path)).unwrap() == data);
    }
}

mod needs_root {
    use super::*;

    #[test]
    #[ignore = "needs root"]
    fn a_replaced_file_keeps_its_owner_or_a_warning_says_so() {
        let scratch = with_old_files();
        let owner = |file| fs::metadata(scratch.path(file)).map(|found| (found.uid(), found.gid())).unwrap();
        for (arguments, file) in REPLACEMENTS {
            let run = scratch.shell(&format!("chown 1234:2345 {file}; assetfs {arguments}")).exits(0);
            assert_eq!(owner(file), (1234, 2345), "{file}");
            assert!(!run.err.contains("owner"), "{}", run.err);

            let without_right =
                format!("echo old >{file}; setpriv --bounding-set -chown assetfs {arguments}");
            scratch.shell(&without_right).exits(0).says(&format!("{file}: replaced, but the old owner"));
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn a_full_disk_harms_no_file_and_does_not_stop_a_repeated_extraction() {
        let scratch = Scratch::with_demo();
        scratch.write(
            "script",
            r#"mkdir disk; mount -t tmpfs -o size=1m tmpfs disk
            assetfs extract demo.package -o disk/out
            assetfs extract demo.package -o edits
            echo edited | tee disk/out/json/Phase/*/Swarm.Phase.json disk/old.package
            cat /dev/zero >disk/ballast || true
            cp -a disk before
            assetfs extract demo.package -o disk/out --skip-existing
            refused() { local code=0; assetfs "$@" || code=$?; test $code = 2; }
            refused extract demo.package -o disk/out --force
            refused pack edits -o disk/old.package --base demo.package --force
            refused demo --save disk/demo.package
            refused man-pages disk
            diff -r before disk"#,
        );
        let run = scratch.shell("unshare --mount --propagation private bash -euo pipefail script").exits(0);
        assert_eq!(run.err.matches("No space left").count(), 5, "{}", run.err);
    }
}
