//! The parser and the renderers. The first byte picks the root struct.
#![no_main]

use assetfs_fuzz::probe::{self, RENDERINGS, ROOTS};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [layout, asset @ ..] = bytes {
        probe::asset(ROOTS[usize::from(*layout) % ROOTS.len()], asset, &RENDERINGS);
    }
});
