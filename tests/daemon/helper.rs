//! What is expected of any mount helper: of two at once, of `mount -a`, of `nohup`, and of its caller's
//! descriptors.

use crate::{private_script, script};

#[test]
fn of_many_mounts_at_once_one_wins() {
    script(
        r#"ln -s mnt link; mkdir mnt
        for round in 1 2 3; do
            jobs=()
            for place in mnt link "$PWD/mnt/"; do
                assetfs demo "$place" --log log & jobs+=($!)
                assetfs mount demo.package "$place" --log log & jobs+=($!)
            done
            codes=$(mktemp -p .); for job in "${jobs[@]}"; do wait $job && echo 0 || echo $?; done >"$codes"
            test "$(sort "$codes" | xargs)" = "0 2 2 2 2 2"; test "$(mounts)" = 1; jq -e .nounType $warden
            # The next round starts on a dead mount.
            pid=$(jq .pid mnt/.assetfs/status.json); kill -9 $pid; ended
        done"#,
    );
}

/// The slow mount reads its source from a named pipe, and so waits between its two looks at the mount point.
#[test]
fn a_mount_that_is_overtaken_while_it_loads_is_refused() {
    script(
        r#"mkfifo slow
        for flag in --strict --foreground; do
            refused timeout 60 assetfs mount slow mnt $flag --log log & job=$!
            exec 3>slow; start; cat demo.package >&3; exec 3>&-
            wait $job; test "$(mounts)" = 1; assetfs unmount mnt
        done"#,
    )
    .says("mnt is already mounted");
}

#[test]
fn a_lock_that_another_program_holds_does_not_prevent_a_mount() {
    script("flock . assetfs demo mnt --log log; test -s $warden; flock --nonblock . true");
}

#[test]
fn the_helper_accepts_the_same_mount_again_and_no_other() {
    script(
        r#"mkdir mods; cp demo.package mods/; ln -s mods link
        assetfs mods mnt -o log=log,view=xml
        assetfs mods mnt -o log=log,view=xml
        assetfs "$PWD/link/" ./mnt/ -o rw,view=xml,cache_size=1M,log=log
        refused assetfs mods mnt -o log=log,view=json
        refused assetfs mods mnt -o log=log,view=xml,build=127
        refused assetfs mods mnt -o log=log,view=xml,foreground
        refused assetfs demo.package mnt -o log=log,view=xml
        refused assetfs mods demo.package mnt -o log=log,view=xml
        refused assetfs mount mods mnt -o log=log,view=xml
        test "$(mounts)" = 1; assetfs unmount mnt

        jobs=(); for _ in 1 2 3 4; do assetfs mods demo.package mnt -o log=log & jobs+=($!); done
        for job in "${jobs[@]}"; do wait $job; done
        refused assetfs mods mnt -o log=log
        test "$(mounts)" = 1"#,
    )
    .says("mnt is already mounted, with these sources and options.")
    .says("mnt is already mounted, with other sources or options; run `assetfs unmount mnt`");
}

#[test]
fn a_mount_that_lacks_the_memory_to_serve_is_refused() {
    script(r#"(ulimit -d 60000; refused assetfs mount demo.package mnt --log log); test "$(mounts)" = 0"#)
        .says("raise `ulimit -d`");
}

#[test]
fn a_mount_in_its_source_folder_is_no_source() {
    script(
        r#"assetfs ls -l . >before; assetfs mount . mnt --log log
        assetfs ls -l . | cmp - before
        mkdir -p copy/mnt/.assetfs; cp mnt/.assetfs/status.json copy/mnt/.assetfs
        cp mnt/data/Noun/*/Warden.Noun copy/mnt/Own.Noun; assetfs ls . | grep Own.Noun"#,
    );
}

#[test]
fn a_signal_that_the_caller_ignores_stays_ignored() {
    script(
        r#"for signals in "HUP TERM" "INT TERM" "TERM HUP"; do for flag in --strict --foreground; do
            read -r ignored other <<<"$signals"; rm -f log
            env --default-signal --ignore-signal=$ignored assetfs demo mnt $flag --log log & job=$!
            await test -e $warden; pid=$(jq .pid mnt/.assetfs/status.json)
            kill -s $ignored $pid; sleep 0.2; jq -e .nounType $warden
            kill -s $other $pid; ended; wait $job
            test "$(mounts)" = 0; grep "unmounted .* on SIG$other" log
        done; done"#,
    );
}

#[test]
fn the_daemon_keeps_no_pipe_or_lock_of_its_caller() {
    script(
        r#"touch lock
        timeout 60 bash -c '{ flock lock assetfs demo mnt --log log 3>&1 900>&1 >/dev/null; } | cat'
        flock --nonblock lock true; jq -e .nounType $warden"#,
    );
}

#[test]
fn a_source_or_a_log_may_be_a_descriptor_of_the_caller() {
    script(
        r#"mkdir mod; assetfs cat demo.package Swarm.Phase --as data >mod/Loose.Phase
        for source in /dev/fd/3 /dev/fd/6; do
            assetfs mount $source /dev/fd/4/ mnt --log /dev/fd/5 3<demo.package 4<mod 5>log 6< <(cat demo.package)
            jq -e .nounType $warden; cmp mnt/data/Phase/*/Loose.Phase mod/Loose.Phase
            pid=$(jq .pid mnt/.assetfs/status.json); assetfs unmount mnt; ended; grep unmounted log
        done"#,
    );
}

mod needs_root {
    use super::*;
    use crate::PLAIN_USER;

    #[test]
    #[ignore = "needs root"]
    fn mount_all_may_run_twice() {
        private_script(
            r#"program=$(readlink -f "$(command -v assetfs)"); mkdir mnt bin mods; ln -s "$program" bin/
            mount -t tmpfs none /run; mount --bind bin /usr/local/bin; cp demo.package mods/
            for start in "$program#$PWD/demo.package $PWD/mnt fuse" "$PWD/mods $PWD/mnt fuse.assetfs"; do
                echo "$start ro,log=$PWD/log 0 0" >fstab
                mount -T fstab -a; mount -T fstab -a; test "$(mounts)" = 1; test -s $warden; umount mnt
            done"#,
        );
    }

    /// The stand-in for `fusermount3` holds one mount up, for longer than the other waits for its lock.
    #[test]
    #[ignore = "needs root"]
    fn a_mount_that_is_overtaken_in_fusermount3_says_so() {
        private_script(&format!(
            r#"{PLAIN_USER} mkfifo -m 666 gate
            printf '#!/bin/bash\nmkdir reached && read <gate; exec fusermount3 "$@"\n' >slow; chmod 755 slow
            FUSERMOUNT_PATH=$PWD/slow refused plain ./assetfs demo mnt --view xml --log log & job=$!
            await test -e reached; plain ./assetfs demo mnt --log log; echo >gate; wait $job
            test "$(mounts)" = 1; plain jq -e .nounType $warden"#
        ))
        .says("cannot mount on mnt: another assetfs has mounted there meanwhile");
    }
}
