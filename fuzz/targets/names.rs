//! A name list.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    assetfs::internals::names::read(bytes, |_, name| {
        assert!(!name.is_empty() && name == name.trim() && !name.contains(['\t', '\n', '\r']), "{name:?}");
    });
});
