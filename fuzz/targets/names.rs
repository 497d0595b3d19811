//! A name list.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| assetfs::damage::probe::names(bytes));
