use std::fs;

use sha2::{Digest, Sha256};

use self::support::{CAB, LZ4, RESOURCE, STORED, array, behaviour, counted, leaf, node, string};
use super::*;
use crate::base::input::Memory;
use crate::value::Document;

#[path = "../../tests/support/unity.rs"]
pub mod support;

fn open(bytes: Vec<u8>) -> Result<Bundle, OpenError> {
    Bundle::open(Box::new(Memory(bytes)), "loose", Cache::new(1 << 20).into())
}

fn parse(bundle: &Bundle, object: &Object) -> Document {
    bundle.type_tree(object).unwrap().parse(bundle.data(object).unwrap())
}

/// Every error that reading all of a file meets.
fn errors(bytes: Vec<u8>) -> Vec<String> {
    let bundle = match open(bytes) {
        Ok(bundle) => bundle,
        Err(error) => return vec![error.to_string()],
    };
    let mut errors = bundle.flaws.clone();
    let files = (0..bundle.files.len()).filter_map(|file| bundle.read_file(file, 0, usize::MAX).err());
    errors.extend(files.map(|error| error.to_string()));
    for object in &bundle.objects {
        bundle.name(object).unwrap();
        match (bundle.data(object), bundle.type_tree(object)) {
            (Ok(data), Some(tree)) => errors.extend(tree.parse(data).misfit().map(ToString::to_string)),
            (other, _) => errors.extend(other.err().map(|error| error.to_string())),
        }
    }
    errors
}

/// The values and the misfit of an object with these fields and bytes.
fn read(fields: impl Into<Vec<support::Node>>, data: &[u8]) -> (String, Option<String>) {
    let bundle = open(support::serialized(22, true, &[behaviour(fields, data)])).unwrap();
    let document = parse(&bundle, &bundle.objects[0]);
    (format!("{document:?}"), document.misfit().map(ToString::to_string))
}

#[test]
fn every_form_reads_back() {
    let values = [
        r#"{"m_Name": "stone", "image data": Bytes([222, 173, 190]), "m_Mask": Bytes([7])}"#,
        r#"{"m_Enabled": Bool(true), "m_Name": "shop", "prices": [["axe", I64(-9223372036854775808)]], "steps": [Int(1), Int(-2), Int(3)]}"#,
        r#"{"m_Position": {"x": F32(1.5), "y": F32(-0.1)}}"#,
    ];
    for (name, bytes) in support::samples() {
        assert!(recognise(&bytes[..64], bytes.len() as u64), "{name}");
        assert_eq!(errors(bytes.clone()), [""; 0], "{name}");
        let bundle = open(bytes.clone()).unwrap();
        if name.starts_with("loose") {
            assert_eq!(bundle.description(), format!("Unity serialized file {}", &name[7..9]));
            assert_eq!(bundle.read_file(0, 0, usize::MAX).unwrap(), bytes);
        } else {
            assert_eq!(bundle.description(), format!("UnityFS {}", &name[2..3]));
            assert_eq!(Some(bundle.codec().name()), name.split('-').nth(1));
            assert_eq!(bundle.files.iter().map(|file| &file.name).collect::<Vec<_>>(), [CAB, RESOURCE]);
            assert_eq!(bundle.read_file(1, 0, 1000).unwrap(), support::resource(300));
        }
        assert_eq!(bundle.objects.len(), 3);
        for (index, (object, built)) in bundle.objects.iter().zip(support::objects()).enumerate() {
            assert_eq!((object.path_id, &*bundle.class(object)), (built.path_id, &*built.tree.type_name));
            assert_eq!(bundle.data(object).unwrap(), built.data);
            assert_eq!(bundle.type_tree(object).is_some(), !name.contains("no-trees"));
            if bundle.type_tree(object).is_some() {
                assert_eq!(
                    bundle.name(object).unwrap().as_deref(),
                    [Some("stone"), Some("shop"), None][index]
                );
                assert_eq!(format!("{:?}", parse(&bundle, object)), values[index]);
            }
        }
    }
}

#[test]
fn other_bytes_are_not_recognised() {
    let counts: Vec<u8> =
        [40_u32, 64, 17, 60, 0].into_iter().flat_map(u32::to_le_bytes).chain([0; 44]).collect();
    for head in [&[0; 64][..], &[0xFF; 64], &counts, b"UnityFSX", b"DBPF", b""] {
        assert!(!recognise(head, head.len() as u64));
    }
}

#[test]
fn each_refusal_has_its_reason() {
    let edited = |version, edit: fn(&mut support::Bundle)| {
        let mut bundle = support::Bundle::sample(version, STORED, 22);
        edit(&mut bundle);
        bundle.bytes()
    };
    let mut big_endian = support::serialized(17, true, &support::objects());
    big_endian[16] = 1;
    for (bytes, reason) in [
        (b"UnityWeb\0".to_vec(), "it is a UnityWeb bundle; only UnityFS is read"),
        (b"UnityFS\0\0\0".to_vec(), "its header ends inside the version, at offset 0x8"),
        (edited(9, |_| ()), "it is UnityFS 9; known are 6 to 8"),
        (edited(7, |bundle| bundle.flags |= 0x200), "the bundle is encrypted"),
        (edited(8, |bundle| bundle.flags |= 0x400), "the bundle is encrypted"),
        (
            edited(8, |bundle| bundle.flags |= 4),
            "its block info at offset 0x40 cannot be read: compression 4 is not known",
        ),
        (support::serialized(16, true, &[]), "it is a serialized file of version 16; known are 17 to 22"),
        (support::serialized(23, true, &[]), "it is a serialized file of version 23; known are 17 to 22"),
        (big_endian, "it is big-endian; only little-endian files are read"),
    ] {
        assert!(recognise(&bytes[..bytes.len().min(64)], bytes.len() as u64), "{reason}");
        assert_eq!(errors(bytes), [reason]);
    }
}

#[test]
fn a_refused_file_harms_no_other() {
    let (old, good) =
        (support::serialized(15, true, &[]), support::serialized(22, true, &support::objects()));
    let mut bundle = support::Bundle::new(7, LZ4, 512, &[("old", &old), ("unmarked", &good)]);
    bundle.files[1].flags = 0;
    let bundle = open(bundle.bytes()).unwrap();
    assert_eq!(bundle.flaws, ["old: it is a serialized file of version 15; known are 17 to 22"]);
    assert_eq!(bundle.read_file(0, 0, 1000).unwrap(), old);
    assert_eq!(bundle.objects.iter().map(|object| object.file).collect::<Vec<_>>(), [1; 3]);
}

#[test]
fn an_object_of_an_unlisted_type_keeps_its_bytes() {
    let mut bytes = support::serialized(17, true, &support::objects());
    let table_end = Header::read(&bytes).unwrap().metadata_end as usize - support::metadata_tail(17);
    bytes[table_end - 4] = 9;
    let bundle = open(bytes).unwrap();
    assert_eq!(bundle.flaws, ["loose: the type of 1 object is not listed"]);
    let object = &bundle.objects[2];
    assert_eq!((&*bundle.class(object), bundle.type_tree(object).is_some()), ("Unknown", false));
    assert_eq!(bundle.data(object).unwrap(), support::objects()[2].data);
}

#[test]
fn a_bundle_that_is_cut_short_serves_what_is_there() {
    let resource = support::resource(100 << 10);
    let names: Vec<_> = (0..100).map(|index| format!("{index}.resS")).collect();
    let files: Vec<_> = names.iter().map(|name| (&**name, &*resource)).collect();
    let mut bytes = support::Bundle::new(8, STORED, 100 << 10, &files).bytes();
    bytes.truncate(150 << 10);
    let bundle = open(bytes).unwrap();
    assert!(bundle.flaws[0].ends_with("and the file has 153600; was it cut short?"));
    assert_eq!(bundle.read_file(0, 0, usize::MAX).unwrap(), resource);
    assert!(bundle.read_file(1, 0, usize::MAX).unwrap_err().to_string().starts_with("block 1 at offset"));
}

#[test]
fn a_misfit_keeps_what_was_read() {
    let list = array("vector", "list", node("Item", "data", [leaf("int", "n")]));
    let registry = node("ManagedReferencesRegistry", "references", [leaf("int", "version")]);
    let cases: [(_, &[u8], _, _); 6] = [
        (
            list.clone(),
            &[2, 0, 0, 0, 7, 0, 0, 0, 1],
            r#"{"list": [{"n": Int(7)}, {}]}"#,
            "struct Item, field list[1].n, offset 0x8: the data ends early: 4 bytes are needed and 1 is left",
        ),
        (list, &[0xFF; 4], "{}", "struct MonoBehaviour, field list, offset 0x0: the count is negative"),
        (
            leaf("bool", "on"),
            &[1, 0],
            r#"{"on": Bool(true)}"#,
            "struct MonoBehaviour, offset 0x1: 1 byte is left over",
        ),
        (
            leaf("bool", "on").aligned(),
            &[1, 0],
            r#"{"on": Bool(true)}"#,
            "struct MonoBehaviour, field on, offset 0x1: the data ends early: 3 bytes are needed and 1 is left",
        ),
        (
            registry,
            &[0; 4],
            "{}",
            "struct MonoBehaviour, field references, offset 0x0: managed references are not supported",
        ),
        (
            leaf("half", "h"),
            &[0; 4],
            "{}",
            "struct MonoBehaviour, field h, offset 0x0: the type tree gives a type that is not known and has no fields",
        ),
    ];
    for (field, data, values, misfit) in cases {
        assert_eq!(read([field], data), (values.into(), Some(misfit.into())));
    }
}

#[test]
fn odd_but_valid_objects_have_no_misfit() {
    let without_misfit = |values: &str| (values.to_owned(), None);
    assert_eq!(read([leaf("int", "n")], &[]), without_misfit("Null"));
    assert_eq!(read([string("s")], &counted(b"caf\xe9")), without_misfit(r#"{"s": "café"}"#));
    assert_eq!(
        read([leaf("char", "c"), leaf("SInt8", "c")], &[200; 2]),
        without_misfit(r#"{"c": Int(200), "c": Int(-56)}"#)
    );
    assert_eq!(read([array("vector", "v", leaf("half", "data"))], &[0; 4]), without_misfit(r#"{"v": []}"#));
    let flags = array("vector", "v", leaf("bool", "data").aligned());
    assert_eq!(read([flags], &counted(&[1, 0])), without_misfit(r#"{"v": [Bool(true), Bool(false)]}"#));
}

#[test]
fn a_name_is_found_behind_a_long_field() {
    let data = [counted(&[0; 5000]), counted(b"far")].concat();
    let bundle =
        open(support::serialized(22, true, &[behaviour([string("s"), string("m_Name")], &data)])).unwrap();
    assert_eq!(bundle.name(&bundle.objects[0]).unwrap().as_deref(), Some("far"));
}

#[test]
fn input_past_the_limits_is_refused() {
    let reasons = [
        "stored bytes cannot hold the stated 1073741824",
        "stored bytes cannot hold the stated 1073741824",
        "bad LZMA data",
        "more than four literal bits",
        "its 536870912 bytes pass the limit",
        "it counts 2147483647 blocks",
        "its files share their bytes",
        "it counts 2147483647 types",
        "its metadata ends inside a type tree's nodes",
        "its metadata ends inside a type tree's strings",
        "a field name that is too long",
        "2147483647 bytes are needed",
        "more values than the limit",
        "more values than the limit",
        "nested deeper than the limit",
    ];
    assert_eq!(support::past_limits().len(), reasons.len());
    for ((name, bytes), reason) in support::past_limits().into_iter().zip(reasons) {
        let errors = errors(bytes);
        assert!(errors.first().is_some_and(|error| error.contains(reason)), "{name}: {errors:?}");
    }
}

#[test]
fn every_truncation_is_an_error_and_no_changed_byte_a_panic() {
    for (name, bytes) in support::samples() {
        for at in 0..bytes.len() {
            assert!(!errors(bytes[..at].to_vec()).is_empty(), "{name} cut at {at}");
            for flip in [0x01, 0xFF] {
                let mut changed = bytes.clone();
                changed[at] ^= flip;
                errors(changed);
            }
        }
    }
}

#[test]
fn a_range_decodes_only_its_blocks() {
    let (resource, cache) = (support::resource(2 << 20), Arc::new(Cache::new(1 << 20)));
    let open = |resource| {
        Bundle::open(Box::new(Memory(support::with_resource(resource))), "", cache.clone()).unwrap()
    };
    let bundle = open(&resource);
    let boundary = (1 << 20) - bundle.files[0].size as usize;
    for (offset, decoded) in [(boundary, 2), (boundary + 4096, 2), (boundary - 1, 3)] {
        assert_eq!(bundle.read_file(1, offset as u64, 4096).unwrap(), resource[offset..][..4096]);
        assert_eq!(cache.counters().misses, decoded);
    }
    assert_eq!(bundle.read_file(1, 0, usize::MAX).unwrap(), resource);
    assert_eq!(bundle.read_file(1, u64::MAX, 1).unwrap(), [0; 0]);
    // Another bundle in the same cache has its own blocks.
    bundle.read_file(1, 0, 1).unwrap();
    assert_eq!(open(b"other").read_file(1, 0, 9).unwrap(), b"other");
}

mod needs_shared {
    use super::*;

    #[test]
    #[ignore = "needs the outside test data"]
    fn real_bundles_match_their_tables() {
        let shared = std::env::var_os("ASSETFS_SHARED").unwrap_or_else(|| "../shared".into());
        let shared = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(shared);
        let mut rows = 0;
        for entry in fs::read_dir(shared.join("real/unity")).unwrap() {
            let path = entry.unwrap().path();
            let Ok(table) = fs::read_to_string(path.with_extension("bundle.objects.tsv")) else { continue };
            let bytes = fs::read(&path).unwrap();
            assert_eq!(errors(bytes.clone()), [""; 0], "{path:?}");
            let bundle = open(bytes).unwrap();
            let row = |object: &Object| {
                assert!(bundle.type_tree(object).is_some());
                let hash: String = Sha256::digest(bundle.data(object).unwrap())
                    .iter()
                    .map(|byte| format!("{byte:02x}"))
                    .collect();
                let (file, class, name) =
                    (&bundle.files[object.file].name, bundle.class(object), bundle.name(object).unwrap());
                format!(
                    "{file}\t{}\t{class}\t{}\t{}\t{hash}",
                    object.path_id,
                    name.unwrap_or_default(),
                    object.size
                )
            };
            assert_eq!(
                bundle.objects.iter().map(row).collect::<Vec<_>>(),
                table.lines().skip(1).collect::<Vec<_>>()
            );
            rows += bundle.objects.len();
        }
        assert_eq!(rows, 73);
    }
}
