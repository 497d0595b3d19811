//! Small files that claim far more than they hold. Each is refused, with the reason, within the budget.

use std::sync::Arc;

use crate::dbpf::{Entry, Form, ZLIB, package, patch, phase, words};
use crate::memory::Meter;
use crate::probe;
use assetfs::internals::{self, Catalog};
use assetfs::{Options, View};

fn refused_under(catalog: Arc<Catalog>, bytes: &[u8], reason: &str) {
    Meter::run(|meter| {
        let said = meter.case(reason, || probe::source_with(catalog, bytes));
        let said = said.unwrap_or_else(|refusal| refusal.to_string());
        assert!(said.contains(reason), "{said:.1000}");
    });
}

fn refused(bytes: &[u8], reason: &str) {
    refused_under(probe::CATALOG.clone(), bytes, reason);
}

fn blob(bytes: impl Into<Vec<u8>>) -> Entry {
    Entry::with_ids(1, 2, 3, bytes)
}

/// A package of `count` records that all lead to the body of `entry`.
fn sharing(entry: Entry, count: u32) -> Vec<u8> {
    let mut bytes = package(&[entry]);
    let record = bytes.split_off(bytes.len() - 32);
    patch(&mut bytes, &[(36, count), (44, 4 + 32 * count)]);
    [bytes, record.repeat(count as usize)].concat()
}

#[test]
fn refpack_sizes() {
    let claiming = |size: u32| blob([&[0x90, 0xFB], &size.to_be_bytes()[..], &[0xFC]].concat()).marked(size);
    refused(&package(&[claiming(1 << 30)]), "7 bytes of RefPack cannot hold the 1073741824");
    refused(&package(&[claiming(u32::MAX)]), "pass the limit of 1073741824 for one entry");
    refused(&package(&[claiming(1 << 30).marked(1)]), "it holds 1073741824 bytes, but the index says 1");
    let old = Form::Old { long_keys: false }.package(&[blob(*b"\x10\xFB\xFF\xFF\xFF\xFC").marked(1)]);
    refused(&old, "cannot hold the 16777215");
    let endless = [&b"\x10\xFB\0\0\x09\x01\0a"[..], &b"\xCC\0\0\xFF".repeat(20_000)].concat();
    refused(&package(&[blob(endless).marked(9)]), "passes the stated size of 9 bytes");
}

#[test]
fn zlib_sizes() {
    let huge = blob(vec![0; 32 << 20]).zlib();
    refused(&package(&[Entry { size: 100, ..huge }]), "it holds more than the 100 bytes");
    refused(&package(&[Entry { size: 1 << 30, ..blob("a").zlib() }]), "of zlib cannot hold 1073741824");
    let padded = [blob("a").zlib().stored, vec![0; 64 << 10]].concat();
    refused(&package(&[Entry { size: 60 << 20, mark: ZLIB, ..blob(padded) }]), "it holds 1 bytes");
}

#[test]
fn sizes_in_the_header_and_the_index() {
    let patched = |changes: &[(usize, u32)]| {
        let mut bytes = package(&[blob("body")]);
        patch(&mut bytes, changes);
        bytes
    };
    refused(&patched(&[(36, u32::MAX)]), "counts 4294967295 entries, past the limit of 4000000");
    refused(&patched(&[(36, 4_000_000), (44, u32::MAX)]), "3999999 of its 4000000 entries are missing");
    refused(&patched(&[(64, u32::MAX), (68, u32::MAX)]), "none of its 1 index records can be read");
    refused(&patched(&[(124, u32::MAX), (128, i32::MAX as u32)]), "lie outside the file");
}

#[test]
fn array_counts() {
    for count in [1 << 24, 1 << 31, u32::MAX] {
        refused(&package(&[Entry::new("A.Phase", words(&[1, count, 0, 0], b""))]), "the data ends early");
        let catalog = Entry { stored: words(&[1, count], b""), size: 8, ..Entry::name_table(&[]) };
        refused(&package(&[catalog]), "names are missing");
    }
}

#[test]
fn records_that_share_one_body() {
    refused(&sharing(blob(vec![1; 50_000]), 2000), "share their bodies past the limit");
    let few = sharing(Entry::new("A.Phase", phase("Zap")), 100);
    assert_eq!(probe::source(&few).unwrap(), "");
}

/// Unlike other entries, these are all read at the start, and held together.
#[test]
fn tables_of_names_that_share_one_body() {
    let list = Entry::name_list(&" ".repeat(200_000)).zlib();
    refused(&sharing(list, 50), "its tables of names pass the limit");
    let catalog = Entry::name_table(&[&"a".repeat(200_000)]).zlib();
    refused(&sharing(catalog, 50), "its tables of names pass the limit");
}

/// A catalog whose root is `S0`, of structs with a size and one field.
fn catalog(structs: impl IntoIterator<Item = (usize, String)>) -> Result<Arc<Catalog>, String> {
    let table = |(n, (size, field))| {
        let extension = if n == 0 { "extension = 'S'" } else { "" };
        format!("[struct.S{n}]\n{extension}\nsize = {size}\nfields = [{{ offset = 0, {field} }}]\n")
    };
    let tables: String = structs.into_iter().enumerate().map(table).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("version = 1\n{tables}")).unwrap();
    Catalog::load(Some(file.path())).map(Arc::new).map_err(|error| error.to_string())
}

fn field(ty: &str) -> String {
    format!("name = 'a', type = '{ty}'")
}

#[test]
fn catalogs_that_describe_nothing_or_have_no_end() {
    let chain = (1..2000).map(|next| (1, field(&format!("S{next}")))).chain([(1, field("u8"))]);
    for (structs, reason) in [
        (vec![(4, field("S0"))], "inside each other without end"),
        (vec![(4, field("S1")), (4, field("S0") + ", repeat = 1")], "inside each other without end"),
        (chain.collect(), "more than 64 deep"),
        (vec![(8, field("array<S1>")), (0, field("u8"))], "its size must be between 1 and"),
        (vec![(8, field("array<chars<0>>"))], "must be a decimal number above 0"),
        (vec![(8, field("u8") + ", repeat = 0")], "it has no bytes"),
        (vec![(8, field("opaque<4294967295>") + ", repeat = 4294967295")], "past the struct's size"),
        (vec![(u32::MAX as usize, field("u8"))], "its size must be between 1 and"),
    ] {
        let said = catalog(structs).err().expect(reason);
        assert!(said.contains(reason), "{said}");
    }
}

#[test]
fn assets_under_catalogs_that_multiply_them() {
    let under = |structs: Vec<_>, asset: Vec<u8>, reason| {
        refused_under(catalog(structs).unwrap(), &package(&[Entry::new("A.S", asset)]), reason);
    };
    let deep = "nested deeper than the limit of 64";
    under(vec![(4, field("nullable<S0>"))], vec![1; 100_000], deep);
    under(vec![(8, field("array<S0>"))], words(&[1; 25_000], b""), deep);
    under(vec![(1 << 30, field("u8") + ", repeat = 1073741824")], vec![1], "the data ends early");
    under(vec![(4, field("nullable<S1>")), (1 << 30, field("u8"))], vec![1; 8], "the data ends early");

    // Each byte of the list is wrapped in 60 structs.
    let wrappers = (2..62).map(|next| (1, field(&format!("S{next}")))).chain([(1, field("u8"))]);
    let wrapped = [(8, field("array<S1>"))].into_iter().chain(wrappers).collect();
    under(wrapped, words(&[1, 1000], &[0; 1000]), "more values than the limit");
}

#[test]
fn a_rendering_that_outgrows_its_entry() {
    let named = |ty: &str| format!("name = '{}', type = '{ty}'", "n".repeat(128));
    let structs = (1..60).map(|next| (8, named(&format!("S{next}")))).chain([(8, named("array<u8>"))]);
    let bytes = package(&[Entry::new("A.S", words(&[1, 4000], &[0; 4000]))]);
    let assets = internals::open_bytes(&Options::new(), catalog(structs).unwrap(), "deep", bytes).unwrap();
    Meter::run(|meter| {
        let error = meter.case("long paths", || assets.iter().next().unwrap().read(View::Text)).unwrap_err();
        assert!(error.to_string().ends_with("passes the limit of 2074624 bytes for an entry of its size"));
    });
}

#[cfg(feature = "unity")]
#[test]
fn tables_of_a_bundle_that_compress_to_nothing() {
    use crate::unity::{Bundle, CAB, LZMA, serialized};

    // Zeros are a type of 23 bytes, and an object of 20.
    for (count_at, what) in [(37, "types"), (41, "objects")] {
        let mut file = serialized(17, false, &[]);
        file.resize(2 << 20, 0);
        let size = file.len() as u32;
        patch(&mut file, &[(0, (size - 20).swap_bytes()), (4, size.swap_bytes()), (count_at, 80_000)]);
        let bundle = Bundle::new(6, LZMA, 256 << 10, &[(CAB, &file)]).bytes();
        refused(&bundle, &format!("it counts 80000 {what}, past the limit"));
    }
}

#[cfg(feature = "unity")]
#[test]
fn bundles() {
    Meter::run(|meter| {
        for (name, bytes) in crate::unity::past_limits() {
            let clean = meter.case(&name, || probe::source(&bytes)).is_ok_and(|errors| errors.is_empty());
            assert!(!clean, "{name} is read without an error");
        }
    });
}
