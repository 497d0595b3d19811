//! Decodes every RefPack stream of some packages with our decoder and with the `refpack` crate, in turns.
//! Prints the median seconds of each, for `scripts/bench`.

#[allow(dead_code, unused_imports)]
#[path = "../src/dbpf/refpack/mod.rs"]
mod ours;

use std::hint::black_box;
use std::time::Instant;

use assetfs::{Assets, View};
use refpack::format::SimEA;

const RUNS: usize = 21;

fn ours(stream: &[u8]) -> Option<Vec<u8>> {
    ours::Stream::new(stream).ok()?.decode().ok()
}

fn theirs(stream: &[u8]) -> Option<Vec<u8>> {
    refpack::easy_decompress::<SimEA>(stream).ok()
}

fn main() -> Result<(), assetfs::Error> {
    let mut streams = Vec::new();
    for path in std::env::args().skip(1).filter(|argument| argument != "--bench") {
        for asset in Assets::open(path)?.iter() {
            let (stored, data) = (asset.read(View::Raw)?, asset.read(View::Data)?);
            // In a 1.x package, a length word comes first.
            let mut starts = [0, 4].into_iter().filter_map(|start| stored.get(start..));
            let both_read =
                |stream: &&[u8]| [ours, theirs].iter().all(|decode| decode(stream).as_ref() == Some(&data));
            streams.extend(starts.find(both_read).map(<[u8]>::to_vec));
        }
    }
    if streams.is_empty() {
        eprintln!("Give packages with RefPack entries: cargo bench --bench refpack -- PACKAGE...");
        return Ok(());
    }

    let time = |decode: fn(&[u8]) -> Option<Vec<u8>>| {
        let start = Instant::now();
        streams.iter().for_each(|stream| drop(black_box(decode(black_box(stream)))));
        start.elapsed()
    };
    let (mut own, mut other): (Vec<_>, Vec<_>) = (0..RUNS).map(|_| (time(ours), time(theirs))).unzip();
    own.sort();
    other.sort();
    println!("{} {}", own[RUNS / 2].as_secs_f64(), other[RUNS / 2].as_secs_f64());
    Ok(())
}
