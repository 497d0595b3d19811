//! Each reason not to mount or unmount comes with what to do.

use crate::{private_script, script};

#[test]
fn a_mount_point_must_be_an_empty_directory_that_hides_nothing() {
    script(
        "mkdir full empty; cp demo.package full/; ln -s full link
        refused assetfs demo full --log log
        refused assetfs demo demo.package --log log
        refused assetfs mount link/demo.package full --log log
        refused assetfs demo empty --log empty/log",
    )
    .says("full is not empty; choose an empty or new directory")
    .says("demo.package is not a directory; the last argument is the mount point")
    .says("full holds link/demo.package, which the mount would hide; choose another")
    .says("empty holds empty/log");
}

#[test]
fn a_mount_point_is_made_with_its_parents() {
    script("assetfs demo a/b/mnt --log log; assetfs unmount a/b/mnt; test -d a/b/mnt");
}

#[test]
fn a_live_mount_is_not_mounted_over() {
    script(r#"start; ln -s mnt link; refused assetfs demo link --log log; test "$(mounts)" = 1"#)
        .says("link is already mounted; run `assetfs unmount link` first");
}

#[test]
fn unmount_needs_a_mount() {
    script("refused assetfs unmount .").says(". is not mounted; `findmnt");
}

mod needs_root {
    use super::*;

    #[test]
    #[ignore = "needs root"]
    fn unmount_leaves_other_filesystems_alone() {
        private_script(
            r#"mkdir mnt; mount -t tmpfs none mnt; refused assetfs unmount mnt; test "$(mounts)" = 1"#,
        )
        .says("mnt is a mount of tmpfs, not of assetfs");
    }
}
