//! `-o`, `mount` and fstab.

use crate::support::Scratch;
use crate::support::dbpf::{Entry, package};
use crate::{PRELUDE, private_script, script};

#[test]
fn every_flag_is_an_option_and_a_flag_wins() {
    let run = script(
        r#"cp -r "$PROJECT/catalog" formats; touch reg_file.txt
        assetfs demo.package mnt -o rw,dev,suid,nofail,x-systemd.automount,view=xml,flat,strict,uid=7,gid=8 \
            -o 'cache_size=2M,log=a\,b,build=127,catalog=formats,registry=reg_file.txt'
        test -s a,b; stat -c %u:%g mnt/noun/Warden.Noun.xml
        jq -c '[.view, .flat, .strict, .cache.capacity]' mnt/.assetfs/status.json
        assetfs unmount mnt
        assetfs demo --view text mnt -o view=xml,cache-size=1K,log=log
        jq -c '[.view, .cache.capacity]' mnt/.assetfs/status.json"#,
    );
    assert_eq!(run.out, "7:8\n[\"xml\",true,true,2097152]\n[\"text\",1024]\n");
}

#[test]
fn wrong_options_and_misspelt_commands_are_told_apart() {
    let scratch = Scratch::with_demo();
    for (arguments, message) in [
        ("demo.package mnt -o log=log,flatt", "no option `flatt`"),
        ("demo.package mnt -o log=log,cachesize=1M", "cache_size"),
        ("demo.package mnt -o log=log,view=yaml", "invalid value 'yaml'"),
        ("demo.package mnt -o log=log,cache_size=lots", "such as 512K"),
        ("mount demo.package --log log", "give a source and a mount point"),
        ("demo.package mnt", "run `assetfs mount demo.package mnt`"),
        ("mount demo.package mnt -o log=log,view", "`view` needs a value"),
        ("extarct demo.package -o out", "'extract'"),
    ] {
        scratch.run(arguments).exits(2).says(message);
    }
}

#[test]
fn paths_may_hold_spaces_commas_and_any_bytes() {
    script(
        r#"odd=$'a b,c\\d\xff'; mv demo.package "$odd.package"
        trap 'assetfs unmount -z "$odd" || true' EXIT
        assetfs "$odd.package" "$odd" -o $'log=log\xff'
        test -s $'log\xff'; test -d "$odd/json/Noun"
        assetfs unmount "$odd"; rmdir "$odd""#,
    );
}

#[test]
fn a_view_without_entries_is_warned_of() {
    let scratch = Scratch::new();
    scratch.write("demo.package", package(&[Entry::new("a.Other", [1])]));
    let run = scratch.shell(&format!("{PRELUDE}start --view xml"));
    run.exits(0).says("the mount is empty, because no entry has the view xml");
}

mod needs_root {
    use super::*;

    #[test]
    #[ignore = "needs root"]
    fn mount_and_fstab_work() {
        private_script(
            r#"program=$(readlink -f "$(command -v assetfs)"); mkdir mnt bin; ln -s "$program" bin/
            mount -t tmpfs none /run; mount --bind bin /usr/local/bin
            mount -t fuse.assetfs demo.package mnt -o log=log; test -s $warden; umount mnt

            echo "$PWD/demo.package $PWD/mnt fuse.assetfs ro,nofail,view=xml,flat,log=$PWD/log 0 0" >fstab
            mount -T fstab -a; mount -T fstab -a; test "$(mounts)" = 1
            test -s mnt/noun/Warden.Noun.xml; umount mnt

            umount /usr/local/bin
            echo "$PWD/bin/assetfs#$PWD/demo.package $PWD/mnt fuse noauto,user,log=$PWD/log 0 0" >fstab
            mount -T fstab "$PWD/mnt"; test -s $warden"#,
        );
    }

    #[test]
    #[ignore = "needs root"]
    fn other_users_see_the_mount_only_with_allow_other() {
        script(
            r#"chmod 755 .; other() { setpriv --reuid 65534 --regid 65534 --clear-groups "$@"; }
            start; cat $warden; if other cat $warden; then exit 1; fi; assetfs unmount mnt
            start -o allow_other; other cat $warden"#,
        )
        .says("Permission denied");
    }
}
