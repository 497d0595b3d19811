//! All that happens to a daemon, from its command line to its end.
#![cfg(feature = "fuse")]

#[path = "../support/mod.rs"]
mod support;

mod changes;
mod endings;
mod logs;
mod options;
mod refusals;

use support::{Run, Scratch};

/// What every script can use. It leaves no mount on `mnt`.
const PRELUDE: &str = r#"
trap 'exec 2>/dev/null; assetfs unmount --lazy mnt || true' EXIT
trap 'echo "failed: $BASH_COMMAND" >&2' ERR
warden=mnt/json/Noun/0x00000000/Warden.Noun.json
start() { assetfs mount demo.package mnt --log log "$@"; pid=$(jq .pid mnt/.assetfs/status.json); }
mounts() { grep -c " $(pwd -P)/mnt " /proc/self/mountinfo || true; }
running() { grep -qs '^State:.[^Z]' "/proc/$pid/status"; }
ended() { for _ in $(seq 3000); do running || return 0; sleep 0.02; done; return 1; }
refused() { local code=0; "$@" || code=$?; test $code = 2; }
"#;

/// Runs a bash script beside `demo.package`, and expects it to succeed.
#[track_caller]
fn script(text: &str) -> Run {
    Scratch::with_demo().shell(&format!("{PRELUDE}{text}")).exits(0)
}

/// The same in a mount namespace of its own, so that what it mounts over stays as it is for all others.
#[track_caller]
fn private_script(text: &str) -> Run {
    let scratch = Scratch::with_demo();
    scratch.write("script", format!("{PRELUDE}{text}"));
    scratch.shell("unshare --mount --propagation private bash -euo pipefail script").exits(0)
}
