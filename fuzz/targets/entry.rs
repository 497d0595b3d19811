//! A property list, a string table or a texture, through the whole tree and back through its encoder. The first
//! byte picks the type.
#![no_main]

use assetfs_fuzz::probe::{self, ENTRY_TYPES};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [position, entry @ ..] = bytes {
        probe::entry(ENTRY_TYPES[usize::from(*position) % ENTRY_TYPES.len()], entry);
    }
});
