//! `mount --watch`.

use std::fs;

use crate::support::dbpf::{named, phase};
use crate::support::{Scratch, unity};
use crate::{
    EDIT, assert_same_contents, contents, generation, health, inode, reload, save, wait_until, warden,
    with_demo,
};

const NOUN: &str = "xml/Noun/0x00000000/Warden.Noun.xml";

/// The bytes of the demo with another health, or of a mod with only that.
fn packed(scratch: &Scratch, health: u32, flags: &str) -> Vec<u8> {
    scratch.write("work/Warden.ClassAttributes.json", warden(health));
    scratch.run(&format!("pack work --base demo.package -o work/.out --force{flags}")).ok();
    fs::read(scratch.path("work/.out")).unwrap()
}

#[test]
fn a_replaced_package_is_followed_and_its_unchanged_entries_keep_their_pages() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --watch");
    let renders = || mount.status()["work"]["renders"].as_u64().unwrap();
    let (text, noun, rendered) = (mount.read(NOUN), inode(&mount, NOUN), renders());
    let changed = packed(&scratch, 500, "");
    reload(&mount, || save(&scratch, "demo.package", changed));
    assert_eq!((mount.read(NOUN), inode(&mount, NOUN), renders()), (text, noun, rendered));
    assert_eq!(health(&mount), Some(500.0));
    assert_same_contents(&mount, &scratch.mount_at("fresh", "demo.package"));
}

#[test]
fn a_package_that_is_away_for_a_moment_keeps_its_inodes() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --watch");
    // On a busy machine the moment may last too long, so one success will do.
    let keeps_inode = |_| {
        let before = inode(&mount, NOUN);
        reload(&mount, || {
            fs::rename(scratch.path("demo.package"), scratch.path("away")).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(50));
            fs::rename(scratch.path("away"), scratch.path("demo.package")).unwrap();
        });
        wait_until(&mount, || mount.path(NOUN).exists());
        inode(&mount, NOUN) == before
    };
    assert!((0..5).any(keeps_inode));
}

#[test]
fn without_the_flag_the_sources_are_not_followed() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --edits edits");
    save(&scratch, "demo.package", packed(&scratch, 500, ""));
    reload(&mount, || save(&scratch, "edits/Added.ClassAttributes.json", warden(1)));
    assert_eq!(health(&mount), Some(220.0));
}

#[test]
fn a_package_that_is_half_overwritten_is_served_as_it_was() {
    let scratch = with_demo();
    let (expected, changed) = (contents(&scratch.mount("demo.package")), packed(&scratch, 500, ""));
    scratch.write("Data/game.package", fs::read(scratch.path("demo.package")).unwrap());
    for source in ["Data", "Data/game.package"] {
        for len in [0, changed.len() / 2, changed.len() - 40] {
            // Nothing is read before the damage, so nothing comes from the kernel's caches.
            let mount = scratch.mount(&format!("{source} --watch"));
            reload(&mount, || scratch.write("Data/game.package", &changed[..len]));
            assert!(contents(&mount) == expected, "{source}, {len}");
            assert!(
                mount.errors()[0].starts_with("\tData/game.package\t")
                    && mount.log().contains("ERROR Data/game")
            );
            scratch.write("Data/game.package", &changed);
            wait_until(&mount, || health(&mount) == Some(500.0) && mount.errors().is_empty());
            fs::copy(scratch.path("demo.package"), scratch.path("Data/game.package")).unwrap();
        }
    }
}

#[test]
fn mods_come_and_go_and_a_broken_one_harms_no_other() {
    for flags in ["", " --poll"] {
        let scratch = with_demo();
        scratch.write("mods/a.package", packed(&scratch, 1, " --only-changed"));
        scratch.write("last.package", named(&[("Own.Phase", phase("Zap"))]));
        let mount = scratch.mount(&format!("demo.package mods last.package --watch{flags}"));
        let shows = |value: f64| wait_until(&mount, || health(&mount) == Some(value));
        let own = mount.path("json/Phase/0x00000000/Own.Phase.json");
        assert!(own.exists());

        scratch.write("mods/broken.package", "DBPF");
        scratch.write("mods/new/b.package", packed(&scratch, 2, " --only-changed"));
        shows(2.0);
        assert!(mount.errors()[0].contains("mods/broken.package"));
        scratch.shell("assetfs cat mods/a.package Warden.ClassAttributes --as data > mods/new/Warden.ClassAttributes; rm mods/new/b.package").ok();
        shows(1.0);
        scratch.shell("rm -r mods last.package").ok();
        shows(220.0);
        wait_until(&mount, || !own.exists());
        scratch.write("last.package", packed(&scratch, 3, " --only-changed"));
        shows(3.0);
    }
}

#[test]
fn edits_are_laid_over_the_new_version_of_a_source() {
    let scratch = with_demo();
    scratch.write("edits/ClassAttributes.csv", "asset,baseMana\nWarden,7\n");
    let mount = scratch.mount("demo.package --watch --edits edits");
    let changed = packed(&scratch, 500, "");
    reload(&mount, || save(&scratch, "demo.package", changed));
    let json = mount.json(crate::WARDEN);
    assert_eq!([&json["baseHealth"], &json["baseMana"]], [500.0, 7.0]);
    reload(&mount, || save(&scratch, EDIT, warden(9)));
    assert_eq!((health(&mount), generation(&mount)), (Some(9.0), 2));
}

#[test]
fn the_last_good_version_of_a_table_changes_only_its_cells_of_a_new_source() {
    let scratch = with_demo();
    scratch.write("edits/ClassAttributes.csv", "asset,baseMana\nWarden,7\n");
    let mount = scratch.mount("demo.package --watch --edits edits");
    reload(&mount, || save(&scratch, "edits/ClassAttributes.csv", "asset,baseMana\nWarden,oops\n"));
    let changed = packed(&scratch, 999, "");
    reload(&mount, || save(&scratch, "demo.package", changed));
    let json = mount.json(crate::WARDEN);
    assert_eq!([&json["baseHealth"], &json["baseMana"]], [999.0, 7.0]);
}

#[test]
fn a_language_that_is_gone_or_a_large_package_that_stays_cut_short_stops_no_edit() {
    let scratch = with_demo();
    scratch.run("demo --save-game Data").ok();
    scratch.write("Data/Large.package", named(&[("Own.Phase", phase("Zap"))]));
    scratch.shell("truncate -s 70M Data/Large.package").ok();
    let mount = scratch.mount("Data --watch --edits edits --locale de-de");
    for (change, value) in [("mv Data/Locale/de-de gone", 1), ("truncate -s 100 Data/Large.package", 2)] {
        reload(&mount, || scratch.shell(change).ok());
        save(&scratch, EDIT, warden(value));
        wait_until(&mount, || health(&mount) == Some(value.into()));
    }
    let errors = mount.errors().join("\n");
    assert!(errors.contains("de-de") && errors.contains("Large.package"), "{errors}");
}

#[test]
fn a_package_that_is_open_for_writing_can_be_mounted() {
    let scratch = with_demo();
    let _writer = fs::File::options().append(true).open(scratch.path("demo.package")).unwrap();
    assert_eq!(health(&scratch.mount("demo.package --watch")), Some(220.0));
}

#[test]
fn a_symlink_that_is_turned_to_another_folder_is_followed() {
    let scratch = with_demo();
    scratch.write("v1/game.package", packed(&scratch, 1, ""));
    scratch.write("v2/game.package", packed(&scratch, 2, ""));
    scratch.shell("ln -s v1 current").ok();
    let mount = scratch.mount("current/game.package --watch");
    scratch.shell("ln -sfn v2 current").ok();
    wait_until(&mount, || health(&mount) == Some(2.0));
    scratch.write("v2/game.package", packed(&scratch, 3, ""));
    wait_until(&mount, || health(&mount) == Some(3.0));
}

#[test]
#[cfg(feature = "unity")]
fn a_bundle_is_followed_also_where_only_the_description_of_an_object_changes() {
    let scratch = Scratch::new();
    let bundle = |field: &str| {
        let objects = [unity::behaviour([unity::leaf("int", field)], &7i32.to_le_bytes())];
        unity::Bundle::new(7, 2, 1 << 16, &[("CAB-a", &unity::serialized(22, true, &objects))]).bytes()
    };
    scratch.write("game.bundle", bundle("before"));
    scratch.run("mount game.bundle mnt --edits .").exits(2).says("a bundle cannot be edited");
    let mount = scratch.mount("game.bundle --watch");
    contents(&mount);
    reload(&mount, || save(&scratch, "game.bundle", bundle("after")));
    assert_same_contents(&mount, &scratch.mount_at("fresh", "game.bundle"));
}

#[test]
#[cfg(feature = "unity")]
fn a_picture_is_followed_into_the_resource_beside_its_file() {
    use unity::classes::{Pixels, RGBA32, text_asset, texture};

    let scratch = Scratch::new();
    let objects =
        [texture(1, "", [1, 1, RGBA32], Pixels::Streamed("a.resS", 0, 4)), text_asset(2, "", "same")];
    scratch.write("a", unity::serialized(22, true, &objects));
    let mount = scratch.mount("a --watch");
    reload(&mount, || save(&scratch, "a.resS", [1; 4]));
    let pixel = || crate::support::pixels(&mount.bytes("files/Texture2D/a/1.png")).1;
    let text = inode(&mount, "files/TextAsset/a/2.txt");
    assert_eq!(pixel(), [1; 4]);
    reload(&mount, || save(&scratch, "a.resS", [2; 4]));
    assert_eq!((pixel(), inode(&mount, "files/TextAsset/a/2.txt")), (vec![2; 4], text));
}

#[test]
#[cfg(feature = "unity-layouts")]
fn the_class_of_a_script_is_followed_into_the_file_that_has_it() {
    use unity::classes::{bare, behaviour_bytes, script_bytes};

    let scratch = Scratch::new();
    let file = |object| {
        unity::Serialized {
            with_trees: false,
            externals: vec!["scripts"],
            ..unity::Serialized::new(22, [object])
        }
        .bytes()
    };
    scratch.write("game/level0", file(bare(114, 1, behaviour_bytes("", (1, 7), &[]))));
    scratch.write("game/scripts", file(bare(115, 7, script_bytes("", "Boat"))));
    // A file that was just written may have changed unseen, and would be read anew anyway.
    scratch.shell("touch -d yesterday game/*").ok();
    let mount = scratch.mount("game --watch");
    let class = || mount.json("json/MonoBehaviour/level0/1.json")["$script"].clone();
    assert_eq!(class(), "Boat");
    reload(&mount, || save(&scratch, "game/scripts", file(bare(115, 7, script_bytes("", "Ferry")))));
    assert_eq!(class(), "Ferry");
}

#[test]
fn a_pipe_cannot_be_watched() {
    let scratch = with_demo();
    scratch
        .shell("assetfs mount <(cat demo.package) mnt --watch")
        .exits(2)
        .says("a pipe cannot be read again");
}
