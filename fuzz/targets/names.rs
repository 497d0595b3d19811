//! A name list.
#![no_main]

use assetfs::internals::{decode_file, names};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    names::read(&decode_file(bytes).text, |_, name| {
        assert!(!name.is_empty() && name == name.trim() && !name.contains(['\t', '\n', '\r']), "{name:?}");
    });
});
