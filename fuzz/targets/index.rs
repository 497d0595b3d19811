//! A package, through the whole tree.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(assetfs_fuzz::probe::source(bytes)));
