//! The parser and the renderers. The first byte picks the root struct.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetfs::damage::probe::tagged_asset(bytes));
