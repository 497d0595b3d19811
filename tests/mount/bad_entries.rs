//! What the mount does when bytes are wrong.

use crate::support::Scratch;
use crate::support::dbpf::{Entry, named, package, patch, phase};
use crate::support::mount::assert_unreadable;

/// Holds `p`, a package with one entry of each sort.
fn damaged() -> Scratch {
    let names = ["Outside.Phase", "Good.Phase", "Garbled.Phase", "Short.Phase", "Long.Phase", "Empty.Phase"];
    let whole = phase("Zap");
    let mut bytes = package(&[
        Entry::new(names[0], whole.clone()),
        Entry::new(names[1], whole.clone()),
        Entry { size: 78, ..Entry::new(names[2], whole.clone()).zlib() },
        Entry::new(names[3], &whole[..74]),
        Entry::new(names[4], [&whole[..], b"more"].concat()),
        Entry::new(names[5], []),
        Entry::name_table(&names),
    ]);
    let first_offset = bytes.len() - 7 * 32 + 16;
    bytes[first_offset..][..4].copy_from_slice(&0x10_0000u32.to_le_bytes());
    let scratch = Scratch::new();
    scratch.write("p", bytes);
    scratch
}

#[test]
fn an_entry_without_bytes_is_listed_and_gives_eio() {
    let scratch = damaged();
    let mount = scratch.mount("p --flat");
    assert_eq!(mount.list("json/phase").len(), 6);
    for name in ["Outside", "Garbled"] {
        for (view, suffix) in [("json", ".json"), ("xml", ".xml"), ("text", ".txt"), ("data", "")] {
            assert_unreadable(&mount.path(format!("{view}/phase/{name}.Phase{suffix}")));
        }
    }
    assert_unreadable(&mount.path("raw/phase/Outside.Phase.bin"));
    assert_eq!(mount.bytes("raw/phase/Garbled.Phase.bin"), Entry::new("a.b", phase("Zap")).zlib().stored);
    assert_eq!(mount.json("json/phase/Good.Phase.json")["gambit"][0]["ability"], "Zap");
}

#[test]
fn a_misfit_shows_what_was_read_and_the_error() {
    let scratch = damaged();
    let mount = scratch.mount("p --flat");
    for name in ["Short", "Long"] {
        let json = mount.json(&format!("json/phase/{name}.Phase.json"));
        assert_eq!(json["gambit"][0]["condition"], "Near");
        assert!(json["$error"].is_object(), "{json}");
        assert!(mount.read(&format!("text/phase/{name}.Phase.txt")).contains("$error"));
        scratch.shell(&format!("xmllint --xpath /phase/error mnt/xml/phase/{name}.Phase.xml")).ok();
    }
    assert_eq!(mount.read("json/phase/Empty.Phase.json"), "null\n");
    assert_eq!(mount.read("text/phase/Empty.Phase.txt"), "");
}

#[test]
fn strict_fails_the_renderings_of_a_misfit_and_nothing_else() {
    let scratch = damaged();
    let mount = scratch.mount("p --flat --strict");
    for path in ["json/phase/Short.Phase.json", "xml/phase/Long.Phase.xml", "text/phase/Long.Phase.txt"] {
        assert_unreadable(&mount.path(path));
    }
    assert_eq!(mount.bytes("data/phase/Short.Phase"), phase("Zap")[..74]);
    assert!(mount.read("xml/phase/Good.Phase.xml").contains("<ability>Zap</ability>"));
}

#[test]
fn each_error_has_one_row_and_one_log_line() {
    let scratch = damaged();
    let mount = scratch.mount("p");
    let (bad, rows) = (["Outside", "Garbled", "Short", "Long"], mount.errors());
    let paths: Vec<_> = rows.iter().map(|row| row.split('\t').next().unwrap()).collect();
    assert_eq!(paths, bad.map(|name| format!("Phase/0x00000000/{name}.Phase")));
    for _ in 0..2 {
        scratch.shell("cat mnt/{json,xml,text,data,raw}/Phase/*/*").exits(1);
    }
    let log = mount.log();
    assert_eq!(bad.map(|name| log.matches(&format!("/{name}.Phase")).count()), [1; 4], "{log}");
}

#[test]
fn a_partial_index_mounts_and_says_what_is_missing() {
    let scratch = Scratch::new();
    let entries = ["A.Phase", "B.Phase", "C.Phase"].map(|name| Entry::new(name, phase("Zap")));
    let bytes = package(&entries);
    scratch.write("p", &bytes[..bytes.len() - 40]);
    let mount = scratch.mount("p --flat");
    assert_eq!(mount.bytes("data/phase/A.Phase"), phase("Zap"));
    assert_eq!(mount.list("data/phase").len(), 1);
    let flaw = mount.said.strip_prefix("warning: p: ").unwrap().trim();
    assert!(flaw.contains('2') && flaw.contains("missing"), "{flaw}");
    assert!(mount.log().contains(flaw) && mount.errors()[0].contains(flaw));
}

#[test]
fn an_unreadable_header_mounts_nothing_and_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.write("p", &named(&[])[..50]);
    scratch.run("mount p mnt --log log").exits(2).says("error: p: ").says("header");
    scratch.run("mount gone mnt --log log").exits(2).says("gone: No such file");
    assert!(!scratch.path("mnt").exists() && !scratch.path("log").exists());
}

#[test]
fn raw_has_the_bytes_that_are_there_of_an_entry_that_is_cut_off() {
    for size in [10_000, 3 << 20] {
        let body: Vec<u8> = (0..size).map(|at| (at % 251) as u8).collect();
        let mut bytes = package(&[Entry::with_ids(7, 0, 1, body.clone())]);
        // The entry's record is made to claim more bytes than lie between its start and the end of the file.
        let (claimed, record_end) = (size + 4000, bytes.len());
        patch(&mut bytes, &[(record_end - 12, claimed | 1 << 31), (record_end - 8, claimed)]);
        let present = &bytes[96..];
        let scratch = Scratch::new();
        scratch.write("p", &bytes);
        let (raw, said) =
            ("raw/0x00000007/0x00000001.0x00000007.bin", format!("after {} of its", present.len()));

        let mount = scratch.mount("p --flat");
        assert!(mount.bytes(raw) == present);
        assert_eq!(std::fs::metadata(mount.path(raw)).unwrap().len(), present.len() as u64);
        assert!(mount.log().contains(&said), "{}", mount.log());
        assert_unreadable(&mount.path("data/0x00000007/0x00000001.0x00000007"));
        assert_unreadable(&scratch.mount_at("strict", "p --flat --strict").path(raw));

        assert!(scratch.run("cat p --as raw").exits(1).says(&said).bytes == present);
        scratch.run("extract p -o out --flat --as raw").exits(1).says(&said);
        assert!(std::fs::read(scratch.path("out").join(raw)).unwrap() == present);
    }
}

#[track_caller]
fn assert_unlistable(folder: &std::path::Path) {
    let listing = std::fs::read_dir(folder).and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let lookup = std::fs::symlink_metadata(folder.join("Good.Phase.json"));
    for error in [listing.unwrap_err(), lookup.unwrap_err()] {
        assert_eq!(error.raw_os_error(), Some(nix::errno::Errno::EIO as i32), "{}", folder.display());
    }
}

#[test]
fn what_an_unreadable_entry_uses_is_not_shown_as_nothing() {
    let scratch = damaged();
    let mount = scratch.mount("p --flat");
    assert_unlistable(&mount.path("refs/phase/Garbled.Phase/uses"));
    for folder in ["Good.Phase/uses", "Good.Phase/used-by", "Short.Phase/uses"] {
        assert_eq!(mount.list(&format!("refs/phase/{folder}")), [""; 0]);
    }
    assert_unlistable(&scratch.mount_at("strict", "p --flat --strict").path("refs/phase/Short.Phase/uses"));
}

#[test]
fn the_links_of_a_source_that_has_changed_are_not_shown_as_none() {
    let scratch = Scratch::new();
    scratch.write("p", named(&[("A.Phase", phase("Good.Phase")), ("Good.Phase", phase("Zap"))]));
    let mount = scratch.mount("p --flat");
    scratch.shell("touch -d 2001-01-01 p").ok();
    assert_unlistable(&mount.path("refs/phase/A.Phase/uses"));
    assert_unlistable(&mount.path("refs/phase/Good.Phase/used-by"));
}
