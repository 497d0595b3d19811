//! Where messages go.

use std::os::unix::net::UnixDatagram;
use std::time::Duration;

use crate::support::Scratch;
use crate::support::dbpf::{named, phase};
use crate::{PRELUDE, script};

#[test]
fn a_syslog_socket_gets_one_datagram_for_each_message() {
    let scratch = Scratch::new();
    scratch.write("demo.package", named(&[("Short.Phase", phase("Zap")[..74].into())]));
    let socket = UnixDatagram::bind(scratch.path("log")).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let pid = scratch.shell(&format!("{PRELUDE}start; cat mnt/json/Phase/*/* >&2; echo -n $pid")).ok();
    for (priority, start) in [(30, "mounted /"), (27, "demo.package: Phase/"), (30, "unmounted /")] {
        let mut datagram = [0; 1000];
        let len = socket.recv(&mut datagram).unwrap();
        let message = String::from_utf8_lossy(&datagram[..len]);
        assert!(message.starts_with(&format!("<{priority}>assetfs[{pid}]: {start}")), "{message}");
    }
}

#[test]
fn a_log_that_takes_nothing_does_not_harm_the_mount() {
    let scratch = Scratch::with_demo();
    drop(UnixDatagram::bind(scratch.path("deaf")).unwrap());
    for log in ["deaf", "/dev/full"] {
        let run = scratch.shell(&format!("{PRELUDE}start --log {log}; jq -e .nounType $warden"));
        assert_eq!(run.exits(0).err, "");
    }
}

#[test]
fn a_log_file_is_appended_to_and_must_be_writable() {
    script(
        "echo earlier >log; start; grep -x earlier log; grep 'INFO mounted .*/demo.package on .*/mnt' log",
    );
    script("refused assetfs demo mnt --log no/log").says("cannot open the log no/log");
}

#[test]
fn a_log_is_never_appended_to_assets() {
    let run = script(
        "cp demo.package other; mkdir mod; assetfs cat other Swarm.Phase --as data >mod/A.Phase
        sha256sum demo.package other mod/A.Phase >sums
        for log in demo.package other mod/A.Phase; do refused assetfs mount demo.package mod mnt --log $log; done
        sha256sum --check sums",
    );
    assert_eq!(run.err.matches("the log would be appended to a source").count(), 3);
}
