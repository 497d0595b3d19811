//! Readers go on while files are saved in every way that editors and git have.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use crate::support::Scratch;
use crate::support::dbpf::named;
use crate::support::gambits::{Gambit, phase};
use crate::support::mount::Mount;
use crate::{EDIT, assert_same_contents, contents, health, reload, save, wait_until, warden, with_demo};

const READERS: usize = 8;
const VERSIONS: usize = 4;
const FOLDER: &str = "json/Phase/0x00000000";

/// The kernel fetches a listing of this many names, and a rendering of this many gambits, in several parts.
const STEADY_ASSETS: usize = 1200;
const GAMBITS: usize = 700;

/// Each version has another length, and says in every gambit which one it is.
fn big(version: usize) -> Vec<u8> {
    let gambit =
        Gambit { condition: format!("v{version}"), ability: "x".into(), properties: Vec::new(), hidden: 0 };
    phase(&vec![gambit; GAMBITS + version])
}

/// The base with `Packed.Phase` in one version. Each version has a name of its own at its start, and one at
/// its end, so that a listing which mixes two versions shows it.
fn base(version: usize) -> Vec<u8> {
    let steady = (0..STEADY_ASSETS).map(|index| format!("Steady{index}.Phase"));
    let first = (0..=version).map(|index| format!("First{index}of{version}.Phase"));
    let names = Vec::from_iter(first.chain(steady).chain([format!("Last{version}.Phase")]));
    let small = names.iter().map(|name| (&**name, phase(&[])));
    let large = [("Packed.Phase", big(version)), ("Json.Phase", big(0)), ("Bytes.Phase", big(0))];
    named(&Vec::from_iter(small.chain(large)))
}

/// Reads in small parts, as a slow reader does.
fn read_slowly(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (fs::File::open(path)?, Vec::new());
    while (&mut file).take(16 << 10).read_to_end(&mut bytes)? > 0 {
        thread::yield_now();
    }
    Ok(bytes)
}

fn assert_listing_is_of_one_version(mount: &Mount<'_>) {
    let entries = fs::read_dir(mount.path(FOLDER)).into_iter().flatten();
    let names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    if names.is_empty() {
        return;
    }
    assert_eq!(BTreeSet::from_iter(&names).len(), names.len(), "a name is listed twice");
    let others = Vec::from_iter(names.iter().filter(|name| !name.starts_with("Steady")));
    assert_eq!(names.len() - others.len(), STEADY_ASSETS);
    let version: usize = others.iter().find_map(|name| name.strip_prefix("Last")?[..1].parse().ok()).unwrap();
    let of_version = others.iter().filter(|name| name.ends_with(&format!("of{version}.Phase.json"))).count();
    assert_eq!((of_version, others.len()), (version + 1, version + 5), "{others:?}");
}

#[test]
fn every_file_and_listing_is_wholly_one_version_and_the_end_equals_a_fresh_mount() {
    let scratch = Scratch::new();
    let mut renderings = Vec::new();
    for version in 0..VERSIONS {
        scratch.write(format!("versions/{version}.package"), base(version));
        scratch.write(format!("versions/{version}.bytes"), big(version));
        renderings.push(scratch.run(&format!("cat versions/{version}.package Packed.Phase")).exits(0).bytes);
        scratch.write(format!("versions/{version}.json"), &renderings[version]);
    }
    let commit_all = "git init -q repo; cd repo; git config user.name t; git config user.email t@example.org
        for v in 0 1 2 3; do
            rm -rf edits; mkdir -p edits/$v; cp ../versions/$v.package game.package
            cp ../versions/$v.json edits/Json.Phase.json; cp ../versions/$v.bytes edits/Bytes.Phase
            echo notes > edits/$v/README; git add -A; git commit -qm $v; git tag v$v
        done";
    scratch.shell(commit_all).ok();
    let mount = scratch.mount("repo/game.package --watch --edits repo/edits");

    // Each is a function of the source and the target.
    let ways = [
        // vim keeps a swap file, tries whether it may write, and moves the old file away as a backup.
        "d=$(dirname $2); n=$(basename $2); echo x > $d/.$n.swp; : > $d/4913; rm $d/4913; \
         mv $2 $2~; cat $1 > $2; rm $2~ $d/.$n.swp",
        // VS Code truncates the file and writes it in parts.
        "{ head -c 9000 $1; sleep 0.03; tail -c +9001 $1; } > $2",
        "cp $1 $2",
        "cp $1 $2.tmp; mv $2.tmp $2",
    ];
    let is_done = AtomicBool::new(false);
    let seen: BTreeSet<_> = thread::scope(|scope| {
        let read = |reader: usize| {
            let mut seen = BTreeSet::new();
            // vim and git take the package away for a moment, and on a busy machine a reload may fall there.
            while !is_done.load(Relaxed) {
                let asset = ["Packed", "Json", "Bytes", "(listing)"][reader % 4];
                if asset == "(listing)" {
                    assert_listing_is_of_one_version(&mount);
                    continue;
                }
                match read_slowly(&mount.path(format!("{FOLDER}/{asset}.Phase.json"))) {
                    Ok(bytes) => {
                        let version = renderings.iter().position(|whole| *whole == bytes);
                        seen.insert((
                            asset,
                            version.unwrap_or_else(|| panic!("{asset} is no version: {} bytes", bytes.len())),
                        ));
                    }
                    Err(error) => assert_eq!(error.kind(), io::ErrorKind::NotFound, "{asset}: {error}"),
                }
            }
            seen
        };
        let readers = Vec::from_iter((0..READERS).map(|reader| scope.spawn(move || read(reader))));
        let saver = scope.spawn(|| {
            for round in 0..15 {
                let version = round % VERSIONS;
                let script = match ways.get(round % 5) {
                    Some(way) => format!(
                        "save() {{ {way}; }}; v=versions/{version}; save $v.json repo/edits/Json.Phase.json; \
                         save $v.bytes repo/edits/Bytes.Phase; save $v.package repo/game.package"
                    ),
                    None => format!("git -C repo checkout -qf v{version}"),
                };
                scratch.shell(&script).ok();
                let shows = |asset| fs::read(mount.path(format!("{FOLDER}/{asset}.Phase.json"))).ok();
                wait_until(&mount, || {
                    ["Packed", "Json", "Bytes"]
                        .map(shows)
                        .iter()
                        .all(|it| it.as_ref() == Some(&renderings[version]))
                });
            }
        });
        let saved = saver.join();
        is_done.store(true, Relaxed);
        saved.unwrap();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    });
    assert!(seen.len() > 2 * VERSIONS, "the readers have hardly met a change: {seen:?}");

    wait_until(&mount, || mount.status()["mistakes"] == serde_json::json!([]));
    scratch.run("pack repo/edits --base repo/game.package -o packed.package").ok();
    assert_same_contents(&mount, &scratch.mount_at("fresh", "packed.package"));
}

#[test]
fn after_a_thousand_reloads_memory_and_descriptors_are_where_they_were() {
    let scratch = with_demo();
    let package = fs::read(scratch.path("demo.package")).unwrap();
    let mount = scratch.mount("demo.package --edits edits --watch");
    let reload_and_read = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            reload(&mount, || save(&scratch, EDIT, warden(round)));
            assert_eq!(health(&mount), Some(round.into()));
            if round % 25 == 0 {
                reload(&mount, || save(&scratch, "demo.package", &package));
                let added = scratch.path(format!("edits/Added{round}.ClassAttributes.json"));
                reload(&mount, || save(&scratch, added.to_str().unwrap(), warden(1)));
                mount.bytes(&format!("xml/ClassAttributes/0x00000000/Added{round}.ClassAttributes.xml"));
                reload(&mount, || fs::remove_file(added).unwrap());
            }
        }
        contents(&mount);
    };
    let descriptors = || fs::read_dir(format!("/proc/{}/fd", mount.pid())).unwrap().count();
    reload_and_read(0..50);
    let (memory, open) = (mount.memory(), descriptors());
    reload_and_read(50..950);
    assert!(crate::generation(&mount) > 1050);
    assert_eq!(descriptors(), open);
    // One tree of the demo takes more than 20 KiB, so keeping each would show many times over.
    wait_until(&mount, || mount.memory() < memory + (512 << 10));
}
