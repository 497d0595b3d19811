//! How much work the daemon does, and how much it holds.

use std::fs::{self, File};
use std::os::unix::fs::{FileExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::thread;
use std::time::{Duration, Instant};

use nix::fcntl::{PosixFadviseAdvice, posix_fadvise};

use crate::support::dbpf::{Entry, named, package, words};
use crate::support::mount::Mount;
use crate::support::{Scratch, StandIn, full_size};
use crate::{MEMORY_BOUND, assert_overflowed_within_bound};

const BIG: &str = "json/pvplevels/Big.PVPLevels.json";

/// A `PVPLevels` asset that lists `count` levels. Their names hold `mark`, so that no two assets are alike.
fn levels(mark: &str, count: u32) -> Vec<u8> {
    let names: String =
        (0..count).map(|n| format!("{mark}_arena_with_a_rather_long_name_{n}.Level\0")).collect();
    let head = [vec![1, count], vec![1; count as usize]].concat();
    words(&head, names.as_bytes())
}

/// A package of `count` such assets, each larger than the last. The first hundred take turns to be stored
/// with RefPack, with zlib and plain. Compressing the larger ones would only slow the tests down.
fn lists(count: u32) -> Vec<u8> {
    let names: Vec<_> = (1..=count).map(|n| format!("List{n}.PVPLevels")).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let mut entries = vec![Entry::name_table(&names)];
    for (name, n) in names.iter().zip(1..) {
        let entry = Entry::new(name, levels(name, n * 30));
        entries.push(match n % 3 {
            1 if n <= 100 => entry.refpack(),
            2 if n <= 100 => entry.zlib(),
            _ => entry,
        });
    }
    package(&entries)
}

/// Holds `p`, whose one asset renders to over 2 MB.
fn big() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("p", named(&[("Big.PVPLevels", levels("an", 50_000))]));
    scratch
}

/// Parses and renderings so far.
fn work(mount: &Mount) -> [u64; 2] {
    let status = mount.status();
    ["parses", "renders"].map(|step| status["work"][step].as_u64().unwrap())
}

#[test]
fn three_renderings_share_one_parse() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    scratch.shell("ls -R mnt/{json,xml,text,data,raw}").ok();
    assert_eq!(work(&mount), [0, 0]);
    scratch.shell("cat mnt/{json,xml,text}/Phase/0x00000000/Swarm.*").ok();
    assert_eq!(work(&mount), [1, 3]);
}

#[test]
fn a_file_larger_than_the_cache_is_rendered_once() {
    let scratch = big();
    let mount = scratch.mount("p --flat --cache-size 1M");
    assert_eq!(mount.json(BIG)["levels"].as_array().unwrap().len(), 50_000);
    assert!(fs::metadata(mount.path(BIG)).unwrap().len() > 2 << 20);
    assert_eq!(work(&mount), [1, 1]);
    assert_eq!(mount.status()["cache"]["capacity"], 1 << 20);
}

#[test]
fn readers_of_one_cold_file_render_it_once() {
    let scratch = big();
    let mount = scratch.mount("p --flat");
    // The kernel would merge lookups of one spelling by itself.
    let (spellings, start) = ([BIG.into(), BIG.to_lowercase(), BIG.replace("Big", "BIG")], Barrier::new(3));
    let read = |path| {
        start.wait();
        mount.bytes(path)
    };
    let [a, b, c] = thread::scope(|scope| {
        spellings.each_ref().map(|path| scope.spawn(move || read(path))).map(|reader| reader.join().unwrap())
    });
    assert!(a == b && b == c);
    assert_eq!(work(&mount), [1, 1]);
}

#[test]
fn memory_stays_bounded_when_the_default_cache_overflows() {
    let scratch = Scratch::new();
    scratch.write("p", lists(200));
    let mount = scratch.mount("p");

    // Asking for its size makes a rendering, which stays in the cache for a read that does not come here.
    let sizes = scratch.shell("find mnt/{json,xml,text} -type f -printf '%s\n'").ok();
    let rendered: u64 = sizes.lines().map(|size| size.parse::<u64>().unwrap()).sum();
    assert!(rendered > MEMORY_BOUND, "{rendered} bytes would fit without any eviction");
    assert_overflowed_within_bound(&mount);

    scratch.shell("find mnt/{json,xml,text,data} -type f -print0 | xargs -0 -P4 -n50 cat >/dev/null").ok();
    assert_overflowed_within_bound(&mount);
}

#[test]
fn old_snapshots_of_the_status_are_freed() {
    let scratch = Scratch::new();
    let mount = scratch.mount_demo();
    let memory_after = |looks| {
        (0..looks).for_each(|_| drop(mount.bytes(".assetfs/status.json")));
        mount.memory()
    };
    let (early, late) = (memory_after(200), memory_after(3000));
    assert!(late < early + (1 << 20), "{early}, then {late}");
}

/// Compares a random part of a file in `mount` with its twin under `expected`.
fn probe(mount: &Path, expected: &Path, path: &Path) {
    let [served, expected] = [mount, expected].map(|root| File::open(root.join(path)).unwrap());
    let size = expected.metadata().unwrap().len();
    let offset = fastrand::u64(..=size);
    let len = fastrand::u64(..=(size - offset).min(200_000)) as usize;
    let part = |file: &File| {
        let mut bytes = vec![0; len];
        file.read_exact_at(&mut bytes, offset).unwrap();
        bytes
    };
    assert!(part(&served) == part(&expected), "{}: {len} bytes at {offset}", path.display());
    // Or else the kernel would soon answer everything.
    posix_fadvise(&served, 0, 0, PosixFadviseAdvice::POSIX_FADV_DONTNEED).unwrap();
}

/// Reads random parts of all views of `p` from 32 threads, on two mounts whose caches are far too small.
fn soak(scratch: &Scratch) {
    scratch.run("extract p -o out --as json --as xml --as text --as data --as raw").ok();
    let (out, listing) = (scratch.path("out"), scratch.shell("find out -type f -printf '%P\n'").ok());
    let paths: Vec<_> = listing.lines().map(PathBuf::from).collect();
    let mounts = ["a", "b"].map(|place| scratch.mount_at(place, "p --cache-size 1M"));

    let half = Duration::from_secs(if full_size() { 30 } else { 2 });
    let round = || {
        let end = Instant::now() + half;
        thread::scope(|scope| {
            for mount in mounts.iter().cycle().take(32) {
                scope.spawn(|| {
                    while Instant::now() < end {
                        probe(&mount.root, &out, fastrand::choice(&paths).unwrap());
                    }
                });
            }
        });
        let descriptors = |mount: &Mount| fs::read_dir(format!("/proc/{}/fd", mount.pid())).unwrap().count();
        mounts.each_ref().map(|mount| (mount.memory(), descriptors(mount)))
    };
    for ((early, late), mount) in round().into_iter().zip(round()).zip(&mounts) {
        println!("bytes and descriptors: {early:?}, then {late:?}; {}", mount.status()["work"]);
        assert!(late.0 < (1 + 40) << 20 && late.0 < early.0 + (16 << 20) && late.1 == early.1);
        assert_ne!(mount.status()["cache"]["evictions"], 0);
    }
}

#[test]
fn many_readers_on_two_mounts_get_every_byte_and_nothing_grows() {
    let scratch = Scratch::new();
    scratch.write("p", lists(100));
    soak(&scratch);
}

#[test]
fn many_readers_get_every_byte_of_a_stand_in() {
    let scratch = Scratch::new();
    symlink(StandIn::new(127).package, scratch.path("p")).unwrap();
    soak(&scratch);
}
