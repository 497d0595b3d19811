//! The mount against answers that come from elsewhere.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;

use crate::support::mount::Mount;
use crate::support::{Scratch, StandIn, files, full_size, sha256, shared};
use crate::{assert_overflowed_within_bound, mount};

/// Mounts a stand-in, and compares all of it with what its generator expects.
fn mount_and_compare<'a>(scratch: &'a Scratch, stand_in: &StandIn) -> Mount<'a> {
    symlink(&stand_in.expected, scratch.path("expected")).unwrap();
    symlink(&stand_in.loose, scratch.path("loose")).unwrap();
    let mount = mount(scratch, &stand_in.package, &[]);
    scratch.shell(r#"python3 "$PROJECT/tests/support/compare_json.py" expected/ mnt/json"#).ok();
    scratch.shell("diff -r loose/ mnt/data").ok();
    scratch.shell("find mnt/xml -type f -print0 | xargs -0 xmllint --noout").ok();
    assert_eq!(mount.errors(), [""; 0]);
    scratch.shell("find mnt -type f -print0 | xargs -0 -P4 -n500 cat >/dev/null").ok();
    mount
}

fn assert_same_as_extract(scratch: &Scratch, source: &str) {
    for (flat, out) in [("", "tree"), (" --flat", "flat")] {
        let views = "--as json --as xml --as text --as data --as raw";
        scratch.run(&format!("extract {source} -o {out} {views}{flat}")).ok();
        let _mount = scratch.mount(&format!("{source}{flat}"));
        scratch.shell(&format!("for v in json xml text data raw; do diff -r {out}/$v mnt/$v; done")).ok();
        let links = scratch.shell("find mnt/refs -type l").ok();
        assert!(links.contains("/uses/") && links.contains("/used-by/"));
        assert_eq!(scratch.shell("find mnt/refs -type l ! -xtype f").ok(), "");
    }
}

#[test]
fn the_demo_is_what_extract_writes_and_its_links_resolve() {
    let scratch = Scratch::with_demo();
    assert_same_as_extract(&scratch, "demo.package");
    for view in ["json", "xml", "text", "data", "raw"] {
        let _mount = scratch.mount(&format!("demo.package --view {view}"));
        scratch.shell(&format!("diff -r tree/{view} mnt")).ok();
    }
    let _mount = scratch.mount_demo();
    scratch.shell("diff -r -x locale -x prop tree/json mnt/json").ok();
}

#[test]
fn a_stand_in_of_build_103_is_exact() {
    mount_and_compare(&Scratch::new(), &StandIn::new(103));
}

#[test]
fn a_stand_in_of_build_127_is_exact() {
    mount_and_compare(&Scratch::new(), &StandIn::new(127));
}

#[test]
fn a_stand_in_is_what_extract_writes_and_its_links_resolve() {
    let scratch = Scratch::new();
    symlink(StandIn::new(127).package, scratch.path("game.package")).unwrap();
    assert_same_as_extract(&scratch, "game.package");
}

mod needs_shared {
    use super::*;

    #[test]
    #[ignore = "needs the outside test data"]
    fn every_entry_of_the_real_archives_has_its_size_and_hash() {
        let tables = fs::read_dir(shared("real/dbpf")).unwrap().map(|entry| entry.unwrap().path());
        let tables: Vec<_> = tables.filter(|path| path.extension().is_some_and(|end| end == "tsv")).collect();
        assert_eq!(tables.len(), 20);
        for table in tables {
            let (scratch, text) = (Scratch::new(), fs::read_to_string(&table).unwrap());
            let id = |hex: &str| u64::from_str_radix(hex.trim_start_matches("0x"), 16).unwrap();
            let rows = text.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
            let mut expected: Vec<_> = (rows.filter(|row| row[5] != "deleted"))
                .map(|row| ([row[0], row[1], row[2]].map(id), row[4].parse().unwrap(), row[6].to_owned()))
                .collect();

            let mount = mount(&scratch, &table.with_extension("").with_extension(""), &[]);
            let (index, data) = (mount.read(".assetfs/index.tsv"), files(&mount.path("data")));
            let rows = index.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
            let size = |path| fs::metadata(mount.path("data").join(path)).unwrap().len();
            let mut found: Vec<_> = rows
                .map(|row| ([row[2], row[3], row[4]].map(id), size(row[0]), sha256(&data[row[0]])))
                .collect();
            expected.sort();
            found.sort();
            assert_eq!((data.len(), found), (expected.len(), expected), "{}", table.display());
        }
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn the_real_assets_show_their_published_values() {
        let scratch = Scratch::new();
        let mount = mount(&scratch, &shared("real/darkspore"), &[]);
        let published = BTreeMap::from([
            ("NomadSnipe", [60.0, 100.0, 7.0, 5.5]),
            ("NomadWithDrone", [110.0, 100.0, 6.5, 5.0]),
            ("ZelemBasicRanged", [20.0, 75.0, 5.0, 3.5]),
            ("ZelemSpecialHaster", [100.0, 75.0, 5.5, 4.0]),
        ]);
        for (name, values) in published {
            let asset = mount.json(&format!("json/ClassAttributes/0x00000000/{name}.ClassAttributes.json"));
            let base = |field| asset[format!("base{field}")].as_f64().unwrap();
            assert_eq!(["Health", "Mana", "CombatSpeed", "NonCombatSpeed"].map(base), values, "{name}");
            assert_eq!(["Strength", "Dexterity", "Mind", "Critical"].map(base), [10.0, 10.0, 10.0, 5.0]);
        }
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn an_outside_stand_in_of_build_103_is_exact() {
        mount_and_compare(&Scratch::new(), &StandIn::outside(103));
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn an_outside_stand_in_of_build_127_is_exact() {
        mount_and_compare(&Scratch::new(), &StandIn::outside(127));
    }

    #[test]
    #[ignore = "needs the outside test data"]
    fn an_outside_stand_in_of_full_size_with_the_real_names_is_exact_in_bounded_memory() {
        // Each build takes about a minute to generate, so the second runs only on request.
        let builds: &[u32] = if full_size() { &[103, 127] } else { &[103] };
        for &build in builds {
            let scratch = Scratch::new();
            let mount = mount_and_compare(&scratch, &StandIn::with_real_names(build));
            assert!(mount.status()["entries"].as_u64().unwrap() > 13_000);
            assert_overflowed_within_bound(&mount);
        }
    }
}
