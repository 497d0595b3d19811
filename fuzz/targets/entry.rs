//! A property list, a string table or a texture, through the whole tree and back through its encoder. The
//! first byte picks the type.
#![no_main]

use assetfs_fuzz::probe;

/// `prop`, `locale`, `raster` and `rw4`, in the order of the samples.
const ENTRY_TYPES: [u32; 4] = [0x00B1_B104, 0x02FA_C0B6, 0x2F4E_681C, 0x2F4E_681B];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let [position, entry @ ..] = bytes {
        probe::entry(ENTRY_TYPES[usize::from(*position) % ENTRY_TYPES.len()], entry);
    }
});
