//! Formats that give their own type id.

mod support;

use support::Scratch;
use support::dbpf::{Entry, hash, package, words};

const BEACON: &str = r#"
    version = 1
    [struct.Beacon]
    extension = "Beacon"
    type_id = 0x00B1B104
    size = 4
    fields = [{ offset = 0, name = "next", type = "asset" }]
"#;

#[test]
fn a_format_reads_names_and_packs_the_entries_of_its_own_id() {
    let scratch = Scratch::new();
    scratch.write("formats/beacon.toml", BEACON);
    let beacon =
        |name, next: &str| Entry::with_ids(0x00B1_B104, 0, hash(name).into(), words(&[1], next.as_bytes()));
    let names = Entry::name_table(&["A.beacon", "B.Beacon"]);
    scratch.write("game", package(&[beacon("A", "B.Beacon\0"), beacon("B", "A.Beacon\0"), names]));
    let run = |arguments: &str| scratch.run(&format!("{arguments} --catalog formats"));

    assert_eq!(run("cat game Beacon/0x0/A.Beacon").json()["next"], "B.Beacon");
    assert_eq!(run("refs game A.Beacon").ok(), "A.Beacon\tnext\tB.Beacon\n");

    scratch.write("edits/C.Beacon.json", r#"{"next": "D.Beacon"}"#);
    scratch.write("edits/D.Beacon", words(&[0], b""));
    assert!(!run("pack edits -o new --base game").exits(0).err.contains("warning"));
    for source in ["new", "edits"] {
        let listed = run(&format!("ls {source} --json --match D.*")).json();
        assert_eq!([&listed[0]["path"], &listed[0]["type_id"]], ["Beacon/0x00000000/D.Beacon", "0x00B1B104"]);
    }
    assert!(run("schema Beacon --as toml").ok().contains("\ntype_id = 0x00B1B104\n"));
}

#[test]
fn a_type_id_must_lead_to_one_format() {
    let second_build =
        "build = 103\nsize = 4\nfields = []\n[struct.Later]\nextension = 'beacon'\nbuild = 127\nsize = 8";
    for (from, to, mistake) in [
        ("0x00B1B104", "0x30728CE7", "has the same type id, 0x30728ce7"),
        ("extension = \"Beacon\"", "", "Beacon: only a struct with an extension can have a type_id"),
        (
            "Beacon]\n    extension = \"Beacon\"",
            "Catalog]\nextension = 'bin'",
            "the type bin cannot have another type_id",
        ),
        ("size = 4", second_build, "has the same extension; give both one type_id"),
    ] {
        let scratch = Scratch::new();
        scratch.write("formats/beacon.toml", BEACON.replace(from, to));
        scratch.run("schema --catalog formats").exits(2).says(mistake).says("beacon.toml:");
    }
}
