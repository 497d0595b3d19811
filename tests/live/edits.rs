//! `mount --edits`.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::process::Command;

use crate::support::mount::Mount;
use crate::support::{PROGRAM, Scratch};
use crate::{
    EDIT, WARDEN, assert_same_contents, contents, generation, health, inode, reload, save, wait_until,
    warden, with_demo,
};

#[test]
fn every_view_shows_what_pack_would_write() {
    for flags in ["", " --flat", " --for recap_server"] {
        let scratch = with_demo();
        let mount = scratch.mount(&format!("demo.package --edits edits{flags}"));
        // The kernel is to have all of the old tree in its caches.
        let before = contents(&mount);
        scratch.write("new/Warden.ClassAttributes.json", warden(500));
        scratch.write("new/Added.ClassAttributes.json", warden(1));
        scratch.write("new/Warden@2.ClassAttributes.json", warden(2));
        scratch.write("new/Noun.csv", "asset,npcClassData\nMireQueen.Noun,FenSkitter.NonPlayerClass\n");
        scratch.shell("assetfs cat demo.package Gleaming.LootPrefix --as xml > new/Dull.LootPrefix.xml").ok();
        reload(&mount, || fs::rename(scratch.path("new"), scratch.path("edits/new")).unwrap());

        scratch.run("pack edits --base demo.package -o packed.package").ok();
        assert_same_contents(&mount, &scratch.mount_at("fresh", &format!("packed.package{flags}")));
        assert!(contents(&mount) != before);
        reload(&mount, || fs::rename(scratch.path("edits/new"), scratch.path("new")).unwrap());
        assert!(contents(&mount) == before);
    }
}

#[test]
fn only_what_has_changed_gets_a_new_inode_and_is_rendered_again() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --edits edits");
    let renders = || mount.status()["work"]["renders"].as_u64().unwrap();
    let paths = [
        WARDEN,
        "tables/ClassAttributes.csv",
        "tables/Noun.csv",
        "json/Noun/0x00000000/Warden.Noun.json",
        "json",
    ];
    contents(&mount);
    let (inodes, rendered) = (paths.map(|path| inode(&mount, path)), renders());

    reload(&mount, || save(&scratch, EDIT, warden(500)));
    contents(&mount);
    // These are its JSON, XML and text, and its table.
    assert_eq!(renders() - rendered, 4);
    let has_kept_inode =
        Vec::from_iter(paths.iter().zip(inodes).map(|(path, old)| inode(&mount, path) == old));
    assert_eq!(has_kept_inode, [false, false, true, true, true]);
    let modified = |path| fs::metadata(path).unwrap().modified().unwrap();
    assert!(modified(scratch.path(EDIT)).duration_since(modified(mount.path(WARDEN))).unwrap().as_secs() < 1);

    let edited = inode(&mount, WARDEN);
    reload(&mount, || save(&scratch, EDIT, warden(500).replace("  ", " ")));
    assert_eq!(inode(&mount, WARDEN), edited);
}

#[test]
fn a_change_shows_under_every_name_that_the_kernel_has_cached_or_missed() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --edits edits");
    let (other_case, added) = (WARDEN.to_lowercase(), WARDEN.replace("Warden", "Added"));
    assert!(mount.read(&other_case).contains("220.0") && !mount.path(&added).exists());

    reload(&mount, || save(&scratch, EDIT, warden(500)));
    assert!(mount.read(&other_case).contains("500.0"));
    reload(&mount, || save(&scratch, "edits/Added.ClassAttributes.json", warden(1)));
    assert_eq!(mount.json(&added)["baseHealth"], 1.0);
    reload(&mount, || fs::remove_file(scratch.path("edits/Added.ClassAttributes.json")).unwrap());
    assert!(!mount.path(&added).exists());
}

#[test]
fn an_open_file_keeps_its_old_bytes() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --edits edits");
    let expected = scratch.run("cat demo.package Warden.ClassAttributes").ok();
    let mut unread = File::open(mount.path(WARDEN)).unwrap();
    for value in 1..20 {
        reload(&mount, || save(&scratch, EDIT, warden(value)));
        assert_eq!(health(&mount), Some(value.into()));
    }
    let mut old = String::new();
    unread.read_to_string(&mut old).unwrap();
    assert_eq!(old, expected);
}

#[test]
fn a_file_with_a_mistake_keeps_its_last_good_version_and_harms_no_other() {
    let scratch = with_demo();
    scratch.write(EDIT, warden(500));
    scratch.write("edits/Noun.csv", "asset,density\nWarden,2\n");
    let mount = scratch.mount("demo.package --edits edits");
    let density = || mount.json("json/Noun/0x00000000/Warden.Noun.json")["density"].clone();

    reload(&mount, || save(&scratch, EDIT, warden(600).replace("baseMana", "baseManna")));
    reload(&mount, || save(&scratch, "edits/Noun.csv", "asset,density\nWarden,3\n"));
    assert_eq!((health(&mount), density()), (Some(500.0), 3.0.into()));
    let message = "unknown field \"baseManna\"; did you mean baseMana?";
    assert_eq!(mount.errors(), [format!("\t{EDIT}:3\t\t\t\t{message}")]);
    assert_eq!(mount.log().matches(&format!("{EDIT}:3: {message}")).count(), 1);

    reload(&mount, || save(&scratch, "edits/Noun.csv", "asset,density\nWarden,heavy\n"));
    reload(&mount, || save(&scratch, EDIT, warden(600)));
    assert_eq!((health(&mount), density()), (Some(600.0), 3.0.into()));
    assert_eq!(
        mount.status()["mistakes"][0],
        "edits/Noun.csv:2: Warden: density: expected a number, found \"heavy\""
    );
    reload(&mount, || fs::remove_file(scratch.path("edits/Noun.csv")).unwrap());
    assert_eq!((density(), mount.errors().len()), (1.0.into(), 0));
}

#[test]
fn a_mistake_at_the_start_is_a_warning_and_a_missing_folder_an_error() {
    let scratch = with_demo();
    scratch.run("mount demo.package mnt --edits typo").exits(2).says("typo: No such file");
    scratch.run("mount demo.package mnt --edits demo.package").exits(2).says("not a folder");
    scratch.run("mount demo.package mnt --poll").exits(2).says("--watch");
    scratch.write(EDIT, "{");
    let mount = scratch.mount("demo.package --edits edits");
    assert!(mount.said.contains(&format!("{EDIT}:1: not valid JSON")), "{}", mount.said);
    assert_eq!((health(&mount), generation(&mount)), (Some(220.0), 0));
}

#[test]
fn half_of_a_file_is_not_taken_for_all_of_it() {
    let scratch = with_demo();
    scratch.write("edits/ClassAttributes.csv", "asset,baseHealth\nWarden,300\n");
    let mount = scratch.mount("demo.package --edits edits");
    let mut writer = File::create(scratch.path("edits/ClassAttributes.csv")).unwrap();
    writer.write_all(b"asset,baseHealth\nWarden,5").unwrap();
    wait_until(&mount, || generation(&mount) > 0);
    assert_eq!(health(&mount), Some(300.0));
    assert!(mount.errors()[0].ends_with("a program is still writing it"));
    writer.write_all(b"00\n").unwrap();
    drop(writer);
    wait_until(&mount, || health(&mount) == Some(500.0) && mount.errors().is_empty());
}

#[test]
fn the_folder_may_go_come_back_and_hold_new_folders_and_symlinks() {
    for flags in ["", " --poll"] {
        let scratch = with_demo();
        let mount = scratch.mount(&format!("demo.package --edits edits{flags}"));
        let shows = |value: f64| wait_until(&mount, || health(&mount) == Some(value));
        scratch.write("edits/a/b/Warden.ClassAttributes.json", warden(1));
        shows(1.0);
        fs::remove_dir_all(scratch.path("edits")).unwrap();
        shows(220.0);
        scratch.write("edits/a/b/Warden.ClassAttributes.json", warden(2));
        shows(2.0);
        scratch.write("edits/a/b/Warden.ClassAttributes.json", warden(3));
        shows(3.0);
        scratch.write("elsewhere/w.json", warden(4));
        scratch.shell("ln -sf ../../../elsewhere/w.json edits/a/b/Warden.ClassAttributes.json").ok();
        shows(4.0);
        save(&scratch, "elsewhere/w.json", warden(5));
        shows(5.0);
    }
}

#[test]
fn the_mount_and_its_log_may_lie_in_the_folder_and_cause_no_reload() {
    let scratch = Scratch::with_demo();
    let log = tempfile::Builder::new().prefix("log").tempfile_in(scratch.path("")).unwrap();
    let mut command = scratch.command(PROGRAM);
    let mount = Mount::with_log(
        &scratch,
        command.args(["mount", "demo.package", "--edits", ".", "--watch"]),
        "mnt",
        log,
    );
    reload(&mount, || save(&scratch, "Warden.ClassAttributes.json", "{"));
    assert!(mount.log().contains("not valid JSON"));
    scratch.write(".Warden.ClassAttributes.json.swp", "an editor's own");
    // A reload that either of those had caused would come first.
    std::thread::sleep(std::time::Duration::from_millis(300));
    reload(&mount, || save(&scratch, "Warden.ClassAttributes.json", warden(500)));
    assert_eq!((health(&mount), generation(&mount), mount.errors().len()), (Some(500.0), 2, 0));
}

#[test]
fn a_whole_game_takes_edits_to_any_package_and_shows_edited_texts() {
    let scratch = with_demo();
    scratch.run("demo --save-game Data").ok();
    let mount = scratch.mount("Data --edits edits --locale en-us");
    let (queen, noun) = (
        "json/NonPlayerClass/0x00000000/MireQueen.NonPlayerClass.json",
        "json/Noun/0x00000000/Warden.Noun.json",
    );
    let (name, noun_inode) =
        (mount.json(queen)["name"]["localized"].as_str().unwrap().to_owned(), inode(&mount, noun));
    let strings = mount.read("json/locale/0x02FABF01/AssetStrings.locale.json");
    reload(&mount, || {
        save(&scratch, "edits/AssetStrings.locale.json", strings.replace(&name, "Her Majesty"))
    });
    assert_eq!(mount.json(queen)["name"]["localized"], "Her Majesty");
    assert_eq!(inode(&mount, noun), noun_inode);
}

#[test]
fn the_folder_is_followed_when_a_name_on_the_way_to_it_leads_elsewhere() {
    for flags in ["", " --poll"] {
        let scratch = with_demo();
        for (folder, value) in [("a", 1), ("b", 2)] {
            scratch.write(format!("{folder}/p/mod/{EDIT}"), warden(value));
        }
        scratch.shell("ln -s a inner; ln -s inner outer").ok();
        let mount = scratch.mount(&format!("demo.package -o edits=outer/p/mod/edits{flags}"));
        scratch.shell("ln -sfn b inner").ok();
        wait_until(&mount, || health(&mount) == Some(2.0));
        scratch.shell("mv b/p b/old").ok();
        scratch.write(format!("b/p/mod/{EDIT}"), warden(30));
        wait_until(&mount, || health(&mount) == Some(30.0));
    }
}

#[test]
fn each_change_of_an_asset_gives_it_a_later_date() {
    let scratch = with_demo();
    scratch.write(EDIT, warden(500));
    scratch.shell(&format!("touch -d '1 hour ago' {EDIT}")).ok();
    let mount = scratch.mount("demo.package --edits edits");
    let date = || fs::metadata(mount.path(WARDEN)).unwrap().modified().unwrap();
    for mana in 1..4 {
        let before = date();
        reload(&mount, || {
            save(&scratch, "edits/ClassAttributes.csv", format!("asset,baseMana\nWarden,{mana}\n"))
        });
        assert!(date() > before && date().elapsed().unwrap_or_default().as_secs() < 600);
    }
}

#[test]
fn names_that_cannot_be_recorded_or_a_loose_source_that_has_changed_stop_no_edit() {
    let scratch = with_demo();
    scratch.shell("mkdir loose; assetfs cat demo.package Swarm.Phase --as data > loose/Other.Phase").ok();
    scratch.shell("assetfs cat demo.package catalog_131.bin --as data > table; head -c 100 table > edits/catalog_131.bin").ok();
    scratch.write("edits/Added.ClassAttributes.json", warden(1));
    let mount = scratch.mount("demo.package loose --edits edits");
    assert!(mount.said.contains("cannot take new names"), "{}", mount.said);
    scratch.shell("echo >> loose/Other.Phase; ! cat mnt/data/Phase/*/Other.Phase").ok();
    reload(&mount, || save(&scratch, EDIT, warden(500)));
    let by_id = WARDEN.replace("Warden", &format!("0x{:08X}", crate::support::dbpf::hash("Warden")));
    assert_eq!(mount.json(&by_id)["baseHealth"], 500.0);
}

#[test]
fn a_new_asset_of_an_unknown_build_stops_no_other_edit() {
    let scratch = with_demo();
    scratch.shell("assetfs cat demo.package Gleaming.LootPrefix > edits/New.LootPrefix.json").ok();
    scratch.shell("assetfs extract demo.package --type ClassAttributes --as data -o loose").ok();
    scratch.write(EDIT, warden(500));
    let mount = scratch.mount("loose --edits edits");
    assert!(mount.said.contains("give --build"), "{}", mount.said);
    assert_eq!(health(&mount), Some(500.0));
}

#[test]
fn a_package_that_changes_without_being_watched_ends_the_edits_and_the_cure_is_named() {
    let scratch = with_demo();
    let mount = scratch.mount("demo.package --edits edits");
    scratch.shell("echo >> demo.package").ok();
    reload(&mount, || save(&scratch, EDIT, warden(500)));
    assert!(
        mount.log().contains("edits are not shown any more; mount again, with --watch"),
        "{}",
        mount.log()
    );
}

#[test]
fn an_edit_of_a_hidden_base_is_shown() {
    let scratch = with_demo();
    scratch.write("mod/Added.ClassAttributes.json", warden(1));
    scratch.run("pack mod -o mod.package").ok();
    scratch.write(EDIT, warden(500));
    let mount = scratch.mount("mod.package --base demo.package --edits edits");
    assert_eq!(
        mount.list("json/ClassAttributes/0x00000000"),
        ["Added.ClassAttributes.json", "Warden.ClassAttributes.json"]
    );
}

#[test]
fn a_signal_unmounts_a_live_mount() {
    let scratch = with_demo();
    scratch.write(EDIT, warden(500));
    let mount = scratch.mount("demo.package --edits edits --watch");
    assert!(Command::new("kill").arg(mount.pid().to_string()).status().unwrap().success());
    wait_until(&mount, || mount.log().contains("unmounted"));
    assert!(mount.list("").is_empty());
}
