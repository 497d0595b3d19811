//! Writes the samples of the damage tests into a folder for each fuzz target. `scripts/fuzz` starts from
//! them.
#![allow(dead_code)] // It needs only a part of the modules that it shares with the tests.

#[path = "../support/dbpf.rs"]
mod dbpf;
#[path = "../support/spore.rs"]
mod spore;
#[cfg(feature = "unity")]
#[path = "../support/unity/mod.rs"]
mod unity;

mod probe;
mod samples;
mod well_formed;

use std::path::Path;
use std::{fs, io};

use dbpf::Entry;

fn write(target: &str, name: &str, bytes: &[u8]) -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/corpus").join(target);
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(name), bytes)
}

fn main() -> io::Result<()> {
    for sample in samples::packages() {
        write("index", &sample.name, &sample.bytes)?;
    }
    #[cfg(feature = "unity")]
    for sample in samples::bundles() {
        write("bundle", &sample.name, &sample.bytes)?;
    }
    // The target `asset` takes its first byte for the position of the layout.
    for (layout, sample) in (0..).zip(samples::assets()) {
        write("asset", &sample.name, &[&[layout], &sample.bytes[..]].concat())?;
        write("refpack", &sample.name, &Entry::with_ids(0, 0, 0, sample.bytes).refpack().stored)?;
    }
    // The target `entry` takes its first byte for the position of the type.
    for (position, sample) in (0..).zip(samples::entries()) {
        write("entry", &sample.name, &[&[position], &sample.bytes[..]].concat())?;
    }
    write("names", "forms", b"# a\r\nb // c\r\nd\t0x1F\ne\t#1f\nf\t31\ng\t11b\nh\t$b\ni~ 0x0\n\xe9\0")?;
    write("names", "utf-16", b"\xff\xfea\0\t\x001\0\n\0")
}
