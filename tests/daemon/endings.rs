//! The ways in which a mount starts and ends.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::script;
use crate::support::{PROGRAM, Scratch};

#[test]
fn the_daemon_is_ready_at_once_and_holds_nothing_of_its_caller() {
    script(
        r#"for _ in $(seq 10); do start; test -s $warden; assetfs unmount mnt; ended; done
        start
        test "$(readlink /proc/$pid/{cwd,fd/{0,1,2}} | xargs)" = "/ /dev/null /dev/null /dev/null"
        test "$(cut -d' ' -f6 /proc/$pid/stat)" = $pid"#,
    );
}

#[test]
fn a_signal_ends_it_also_with_a_file_open() {
    script(
        r#"for signal in SIGINT SIGTERM SIGHUP; do
            start; exec 3<$warden
            kill -s $signal $pid; ended
            test "$(mounts)" = 0; grep "unmounted .* on $signal" log
        done"#,
    );
}

#[test]
fn every_unmount_command_ends_it() {
    script(
        r#"for command in "assetfs unmount" "fusermount3 -u" umount; do
            start; cat $warden; $command mnt/; ended; test "$(mounts)" = 0
        done
        test "$(grep -c 'INFO unmounted' log)" = 3"#,
    );
}

#[test]
fn a_busy_mount_stays_unless_lazy_and_then_serves_its_last_reader() {
    script(
        r#"for command in "assetfs unmount --lazy" "fusermount3 -uz" "umount -l"; do
            start; exec 3<$warden
            refused assetfs unmount mnt; test "$(mounts)" = 1
            $command mnt; test "$(mounts)" = 0
            jq -e .nounType <&3; exec 3<&-; ended
        done"#,
    )
    .says("mnt is busy")
    .says("assetfs unmount --lazy mnt");
}

#[test]
fn a_signal_to_a_lingering_daemon_spares_the_next_mount() {
    script(
        r#"start; exec 3<$warden; old=$pid; assetfs unmount --lazy mnt
        start; pid=$old; kill $pid; ended
        test "$(mounts)" = 1; jq -e .nounType $warden"#,
    );
}

#[test]
fn a_mount_that_has_moved_is_not_logged_as_unmounted() {
    script(
        r#"mkdir old; assetfs mount demo.package old/mnt --log log; pid=$(jq .pid old/mnt/.assetfs/status.json)
        mv old new; kill $pid; ended; assetfs unmount new/mnt
        grep 'it is at another path now' log"#,
    );
}

#[test]
fn what_kill_9_leaves_is_cleared_by_mount_and_by_unmount() {
    script(
        r#"start; cat $warden; kill -9 $pid; ended; test "$(mounts)" = 1
        start; test "$(mounts)" = 1; exec 3<$warden
        kill -9 $pid; ended
        assetfs unmount mnt/; test "$(mounts)" = 0"#,
    )
    .says("Cleared the dead mount on mnt.");
}

#[test]
fn in_the_foreground_it_logs_to_stderr_and_ends_with_status_0() {
    let scratch = Scratch::new();
    for ending in ["kill -INT $PID", "assetfs unmount mnt"] {
        let mut command = scratch.command("env");
        command.args(["--default-signal", PROGRAM]);
        let mut child = command.args(["demo", "-f", "mnt"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().unwrap();
        assert!(first.contains("INFO mounted"), "{first}");
        let pid =
            scratch.shell(&format!("PID={}; jq .pid mnt/.assetfs/status.json; {ending}", child.id())).ok();
        assert_eq!(pid.trim(), child.id().to_string());
        assert!(lines.next().unwrap().contains("INFO unmounted"));
        assert_eq!(child.wait().unwrap().code(), Some(0));
    }
}

#[test]
fn a_full_disk_or_a_closed_pipe_ends_a_command_properly() {
    script("refused assetfs cat demo.package Warden.Noun >/dev/full").says("No space left on device");
    let scratch = Scratch::with_demo();
    for arguments in [&["ls", "demo.package"][..], &["cat", "demo.package", "Warden.Noun"]] {
        let (_, writer) = std::io::pipe().unwrap();
        let run = crate::support::Run::of(scratch.command(PROGRAM).args(arguments).stdout(writer));
        assert_eq!(run.exits(0).err, "");
    }
}

mod needs_root {
    use crate::private_script;

    #[test]
    #[ignore = "needs root"]
    fn extract_stops_at_a_full_disk() {
        private_script(
            "mkdir out; mount -t tmpfs -o size=16k none out; refused assetfs extract demo.package -o out",
        )
        .says("No space left on device");
    }
}
