//! A daemon that is stopped, as by Ctrl-Z. No command waits for it.

use crate::script;

const PRELUDE: &str = r#"
trap 'exec 2>/dev/null; kill -CONT $pid || true; timeout 20 assetfs unmount --lazy mnt || true' EXIT
is_stopped() { ! grep -q '^State:.[^T]' /proc/$pid/task/*/status; }
stop() { kill -STOP $pid; await is_stopped; }
soon() { timeout -s KILL 20 assetfs "$@"; }
"#;

#[test]
fn a_stalled_mount_is_unmounted_by_any_path() {
    script(&format!(
        r#"{PRELUDE} ln -s mnt/ link
        for place in mnt link/ mnt/. mnt/../mnt; do
            start; stop; soon unmount $place; test "$(mounts)" = 0; kill -CONT $pid; ended
        done"#
    ));
}

#[test]
fn a_stalled_mount_that_is_busy_needs_lazy() {
    script(&format!(
        r#"{PRELUDE} start; exec 3<$warden; stop
        refused soon unmount mnt 3<&-; test "$(mounts)" = 1
        soon unmount --lazy mnt 3<&-; test "$(mounts)" = 0"#
    ))
    .says("mnt is busy, and its daemon does not answer")
    .says("`assetfs unmount --lazy mnt`");
}

#[test]
fn nothing_is_mounted_on_in_or_from_a_stalled_mount() {
    let run = script(&format!(
        r#"{PRELUDE} ln -s mnt/json link; start; stop
        refused soon demo mnt --log log
        refused soon demo.package mnt -o log=log
        refused soon demo link/new --log log
        refused soon unmount mnt/json
        refused soon mount mnt/data other --log log
        refused soon demo other --log mnt/log
        test "$(mounts)" = 1; kill -CONT $pid; jq -e .nounType $warden"#
    ));
    assert_eq!(run.err.matches("its daemon does not answer").count(), 6, "{}", run.err);
    run.says("mnt is already mounted, but").says("link/new lies in the mount on /");
}

mod needs_root {
    use super::PRELUDE;
    use crate::{PLAIN_USER, private_script};

    #[test]
    #[ignore = "needs root"]
    fn a_plain_user_unmounts_a_stalled_or_dead_mount() {
        private_script(&format!(
            r#"{PRELUDE} {PLAIN_USER}
            start() {{ plain ./assetfs demo mnt --log log; pid=$(plain jq .pid mnt/.assetfs/status.json); }}
            unmount='timeout -s KILL 20 env --ignore-signal=CHLD ./assetfs unmount'
            start; stop; plain $unmount mnt; test "$(mounts)" = 0; kill -CONT $pid; ended
            start; plain bash -c "exec 3<$warden; kill -STOP $pid; ! $unmount mnt 3<&- && kill -9 $pid &&
                sleep 0.5 && $unmount mnt 3<&-"
            test "$(mounts)" = 0"#
        ))
        .says("mnt is busy, and its daemon does not answer");
    }
}
