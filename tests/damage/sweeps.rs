//! Every truncation of every sample, a change of every byte, and seeded mutations. `scripts/mutate` sets
//! the variables that make this run long.

use fastrand::Rng;

use crate::memory::Meter;
use crate::probe::RENDERINGS;
use crate::samples::{self, Sample};
use assetfs::internals::Rendering;

/// Words that sit on the edges of counts, sizes and offsets.
const WORDS: [u32; 10] =
    [0, 1, 0x80, 0xFFFF, 0x1_0000, 0xFF_FFFF, 0x3FFF_FFFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name)
        .map_or(default, |value| value.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

/// How many other values each byte takes.
fn values() -> usize {
    setting("ASSETFS_VALUES", 1)
}

/// The quick run gives an asset its renderings in turn, because checking them takes most of the time.
fn renderings(case: usize, all: bool) -> &'static [Rendering] {
    if all { &RENDERINGS } else { &RENDERINGS[case % 3..][..1] }
}

fn truncations(samples: &[Sample]) {
    let all = values() > 1;
    Meter::run(|meter| {
        for sample @ Sample { name, bytes, .. } in samples {
            assert!(meter.case(name, || sample.read(bytes, &RENDERINGS)), "{name} is not sound");
            for len in 0..bytes.len() {
                let read = || sample.read(&bytes[..len], renderings(len, all));
                let clean = meter.case(format_args!("{name}, cut to {len} bytes"), read);
                let allowed = sample.may_end_at(len);
                assert_eq!(clean, allowed, "whether {name} passes for whole when cut to {len} bytes");
            }
        }
    });
}

/// The 255 values that `byte` does not have, the most telling first. Which comes first depends on `at`.
fn others(byte: u8, at: usize) -> impl Iterator<Item = u8> {
    let mut telling = [0xFF, byte ^ 1, 0, byte ^ 0x80, byte.wrapping_add(2), 0x7F, byte.wrapping_sub(1)];
    telling.rotate_left(at % 7);
    let mut seen = [false; 256];
    telling
        .into_iter()
        .chain(0..=u8::MAX)
        .filter(move |&value| value != byte && !std::mem::replace(&mut seen[usize::from(value)], true))
}

fn changes(samples: &[Sample]) {
    let values = values();
    Meter::run(|meter| {
        for sample @ Sample { name, bytes, .. } in samples {
            let mut changed = bytes.clone();
            for (at, &byte) in bytes.iter().enumerate() {
                for value in others(byte, at).take(values) {
                    changed[at] = value;
                    let read = || sample.read(&changed, renderings(at, values > 1));
                    meter.case(format_args!("{name}, with {value:#04x} at {at}"), read);
                }
                changed[at] = byte;
            }
        }
    });
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    let len = rng.usize(1..=(bytes.len() - at).min(32));
    let word = WORDS[rng.usize(..WORDS.len())];
    let mut overwrite =
        |at: usize, new: &[u8]| bytes[at..].iter_mut().zip(new).for_each(|(to, new)| *to = *new);
    match rng.u8(..10) {
        0 | 1 => overwrite(at, &[rng.u8(..)]),
        2 => overwrite(at & !3, &rng.u32(..64).to_le_bytes()),
        3 => overwrite(at & !3, &word.to_le_bytes()),
        4 => overwrite(at, &word.to_le_bytes()),
        5 => overwrite(at, &word.to_be_bytes()),
        6 => rng.fill(&mut bytes[at..at + len]),
        7 => {
            let to = rng.usize(..=bytes.len() - len);
            bytes.copy_within(at..at + len, to);
        }
        8 => drop(bytes.splice(at..at, bytes[at..at + len].to_vec())),
        _ => drop(bytes.drain(at + 1..at + len)),
    }
}

/// Runs `percent` of all mutations.
fn mutations(samples: &[Sample], percent: usize) {
    let first = setting("ASSETFS_SEED", 0);
    Meter::run(|meter| {
        for seed in (first..).take(setting("ASSETFS_MUTATIONS", 5000) * percent / 100) {
            let (sample, rng) = (&samples[seed % samples.len()], &mut Rng::with_seed(seed as u64));
            let mut bytes = sample.bytes.clone();
            (0..rng.u8(1..=4)).for_each(|_| mutate(&mut bytes, rng));
            meter.case(format_args!("{}, seed {seed}", sample.name), || sample.read(&bytes, &RENDERINGS));
        }
    });
}

macro_rules! sweep {
    ($kind:ident, $percent:literal) => {
        mod $kind {
            use super::samples::$kind as samples;

            #[test]
            fn truncations() {
                super::truncations(&samples());
            }

            #[test]
            fn changes() {
                super::changes(&samples());
            }

            #[test]
            fn mutations() {
                super::mutations(&samples(), $percent);
            }
        }
    };
}

sweep!(packages, 30);
sweep!(assets, 25);
sweep!(entries, 20);
#[cfg(feature = "unity")]
sweep!(bundles, 25);
