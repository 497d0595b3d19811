//! What a mount that the system refuses tells the user to do.

mod needs_root {
    use crate::support::Run;
    use crate::{private_script, script};

    const CONTAINER_FLAGS: &str = "--device /dev/fuse --cap-add SYS_ADMIN --security-opt apparmor=unconfined";

    /// Mounts without the right to, so that a stand-in for `fusermount3` runs. It prints `message`, which is
    /// one of `util/fusermount.c` in libfuse. SIGCHLD is ignored, which must not hide how it ended.
    #[track_caller]
    fn refused_with(message: &str) -> Run {
        let run = private_script(&format!(
            r#"mkdir drive; mount -t ramfs none drive
            printf '#!/bin/sh\necho "%s" >&2; exit 1\n' "fusermount3: {message}" >stand-in; chmod +x stand-in
            FUSERMOUNT_PATH=$PWD/stand-in refused env --ignore-signal=CHLD \
                setpriv --bounding-set -sys_admin assetfs demo drive/mnt --log log"#
        ));
        run.says(&format!("cannot mount on drive/mnt: fusermount3: {message}"))
    }

    #[test]
    #[ignore = "needs root"]
    fn each_message_of_fusermount3_gets_its_own_cure() {
        let cures = [
            "filesystem (ramfs), as on a Windows drive under WSL or on NTFS; choose a mount point on a Linux",
            "allow this one in /etc/apparmor.d/local/fusermount3",
            "fusermount3 lacks the right to mount; start the container with",
            "although the kernel has FUSE; start the container with",
            "is no device that this container or service may use",
            "sudo chmod 666",
            "choose a directory of your own",
            "the line `user_allow_other` in /etc/fuse.conf",
        ];
        for (message, expected) in [
            ("mounting over filesystem type 0x01021997 is forbidden", Some(0)),
            ("mounting over filesystem type 0x7366746e is forbidden", Some(0)),
            ("mount failed: Permission denied", Some(1)),
            ("mount failed: Operation not permitted", Some(2)),
            ("fuse device not found, try 'modprobe fuse' first", Some(3)),
            ("failed to open /dev/fuse: Operation not permitted", Some(4)),
            ("failed to open /dev/fuse: Permission denied", Some(5)),
            ("user has no write access to mountpoint /mnt", Some(6)),
            ("mountpoint /mnt not owned by user", Some(6)),
            ("option allow_other only allowed if 'user_allow_other' is set in /etc/fuse.conf", Some(7)),
            ("too many FUSE filesystems mounted; mount_max=N can be set in /etc/fuse.conf", None),
        ] {
            let said = refused_with(message).err;
            let given: Vec<_> = (0..cures.len()).filter(|&cure| said.contains(cures[cure])).collect();
            assert_eq!(given, expected.as_slice(), "{said}");
            assert_eq!(said.contains(CONTAINER_FLAGS), matches!(expected, Some(1..=4)), "{said}");
        }
    }

    #[test]
    #[ignore = "needs root"]
    fn a_container_without_the_device_is_not_told_to_load_a_module() {
        let run = private_script("mount -t tmpfs none /dev; refused assetfs demo mnt --log log");
        assert!(!run.err.contains("modprobe"), "{}", run.err);
        run.says("there is no /dev/fuse").says(CONTAINER_FLAGS);
    }

    #[test]
    #[ignore = "needs root"]
    fn a_kernel_without_fuse_and_a_closed_device_are_named() {
        private_script(
            "mount -t tmpfs none /dev; touch empty; mount --bind empty /proc/filesystems
            refused assetfs demo mnt --log log
            touch /dev/fuse; chmod 0 /dev/fuse
            refused setpriv --bounding-set -dac_override,-dac_read_search assetfs demo mnt --log log",
        )
        .says("run `sudo modprobe fuse`")
        .says("no permission to open /dev/fuse; its usual mode is 666");
    }

    #[test]
    #[ignore = "needs root"]
    fn a_container_without_the_capability_is_told_so_with_or_without_fusermount3() {
        let plain = r#"plain() { setpriv --bounding-set -sys_admin assetfs "$@"; }"#;
        script(&format!("{plain}; refused plain demo mnt --log log")).says(CONTAINER_FLAGS);
        script(&format!(
            "{plain}; export FUSERMOUNT_PATH=$PWD/missing
            refused plain demo mnt --log log
            start; refused plain unmount mnt"
        ))
        .says("nothing here has the right to mount, not even root")
        .says(CONTAINER_FLAGS)
        .says("cannot unmount mnt without fusermount3; install the package fuse3");
    }

    #[test]
    #[ignore = "needs root"]
    fn where_fusermount3_would_help_only_that_is_missing() {
        script(
            "FUSERMOUNT_PATH=$PWD/missing refused setpriv --securebits +noroot assetfs demo mnt --log log",
        )
        .says("cannot mount on mnt: fusermount3 is missing; install the package fuse3");
    }
}
