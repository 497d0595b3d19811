use super::*;
use crate::name::hash;
use crate::schema::{Build, Catalog, StructId};
use crate::value::Document;

/// Little-endian `words`, then `blob`.
pub fn bytes(words: &[u32], blob: &[u8]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).chain(blob.iter().copied()).collect()
}

/// A catalog with the root `T`, of `size` bytes and with these `(offset, name, type)`.
pub fn layout(size: usize, fields: &[(usize, &str, &str)]) -> (Catalog, StructId) {
    let row =
        |(offset, name, ty): &(_, _, _)| format!("{{ offset = {offset}, name = '{name}', type = '{ty}' }},");
    let rows: String = fields.iter().map(row).collect();
    let text = format!("version = 1\n[struct.T]\nextension = 'T'\nsize = {size}\nfields = [{rows}]");
    let catalog = Catalog::with_text(&text).unwrap();
    let root = catalog.format_named("T").unwrap().layouts[0];
    (catalog, root)
}

fn decode_built_in(extension: &str, data: Vec<u8>) -> Document {
    let catalog = Catalog::load(None).unwrap();
    decode(&catalog, catalog.format_named(extension).unwrap().layouts[0], data)
}

/// A `Phase` with one gambit.
pub fn phase() -> Vec<u8> {
    let (near, zap) = (hash::name(b"Near"), hash::name(b"Zap"));
    bytes(&[1, 1, 1, 1, near, 0, 0, 1, 0, 0, zap, 0, 0, 1, 0, 0, 1], b"Near\0Zap\0")
}

fn misfit(document: &Document) -> String {
    document.misfit().map(ToString::to_string).unwrap_or_default()
}

#[test]
fn the_blob_is_taken_in_field_order_and_not_by_offset() {
    let (catalog, root) = layout(16, &[(8, "list", "array<cstr>"), (0, "a", "cstr"), (4, "b", "cstr")]);
    let document = decode(&catalog, root, bytes(&[0x300, 0, 9, 2, 7, 7], b"x\0\0a\0"));
    assert_eq!(format!("{document:?}"), r#"{"list": ["x", ""], "a": "a", "b": Null}"#);
    assert_eq!(misfit(&document), "");
}

#[test]
fn a_misfit_names_struct_field_and_offset_and_keeps_what_was_read() {
    let mut data = phase();
    data.pop();
    let document = decode_built_in("Phase", data);
    let expected =
        "struct cGambitDefinition, field gambit[0].ability, offset 0x49: the data ends inside a string";
    assert_eq!(misfit(&document), expected);
    let read = r#"{"gambit": [{"condition": "Near", "conditionProps": {"mpAssetProperties": []}}]}"#;
    assert_eq!(format!("{document:?}"), read);
}

#[test]
fn every_byte_is_accounted_for() {
    assert_eq!(misfit(&decode_built_in("Phase", phase())), "");
    let longer = decode_built_in("Phase", [phase(), vec![0; 3]].concat());
    assert_eq!(misfit(&longer), "struct Phase, offset 0x4d: 3 bytes are left over");
    let without_padding = decode_built_in("Phase", vec![0; 13]);
    let expected =
        "struct Phase, offset 0x0: the data ends early: the entry has 13 bytes, and its root struct needs 16";
    assert_eq!(misfit(&without_padding), expected);
    let cut = misfit(&decode_built_in("Noun", vec![1; 40]));
    assert!(
        cut.ends_with(
            "offset 0x27: the data ends early: the entry has 40 bytes, and its root struct needs 480"
        ),
        "{cut}"
    );
    assert!(
        misfit(&decode_built_in("Phase", [phase(), vec![0]].concat())).ends_with(": 1 byte is left over")
    );
}

#[test]
fn a_count_is_checked_before_anything_is_made() {
    let document = decode_built_in("Phase", bytes(&[0, u32::MAX, 0, 0], b""));
    assert!(misfit(&document).contains("field gambit, offset 0x10: the data ends early: 223338299340 bytes"));
}

#[test]
fn a_minimum_size_admits_any_longer_entry() {
    let has_misfit =
        [19, 20, 500].map(|len| decode_built_in("GravityForce", vec![0; len]).misfit().is_some());
    assert_eq!(has_misfit, [true, false, false]);
}

#[test]
fn endless_nesting_meets_the_limit() {
    let (catalog, root) = layout(4, &[(0, "next", "nullable<T>")]);
    assert!(misfit(&decode(&catalog, root, vec![1; 4000])).ends_with("deeper than the limit of 64"));
}

#[test]
fn a_key_without_a_string_shows_its_hashes_unless_it_is_absent() {
    let (catalog, root) = layout(16, &[(0, "k", "key")]);
    let shown = |instance| format!("{:?}", decode(&catalog, root, bytes(&[instance, 2, 3, 0], b"")));
    assert_eq!(shown(1), r#"{"k": {"instance": Id(1), "type": Id(2), "group": Id(3)}}"#);
    assert_eq!([shown(0), shown(u32::MAX)], [r#"{"k": Null}"#; 2]);
}

#[test]
fn each_kind_of_anomaly_is_found() {
    let (catalog, root) = layout(28, &[(0, "k", "key"), (16, "list", "array<u8>"), (24, "flag", "bool")]);
    let anomalies = |words: &[u32]| {
        let mut anomalies = Vec::new();
        let document = decode(&catalog, root, bytes(words, b"g!0x10.t\0"));
        walk_fields(&catalog, root, &document, |visit| anomalies.extend(visit.anomaly()));
        anomalies
    };
    assert_eq!(anomalies(&[0x10, 0, hash::name(b"g"), 1, 0, 0, 1]), []);
    assert_eq!(
        anomalies(&[0x10, 0, 0, 1, 5, 0, 2]),
        [Anomaly::KeyHash, Anomaly::PointerAndCount, Anomaly::Bool]
    );
}

#[test]
fn layouts_are_picked_by_type_then_by_build_then_by_their_keys() {
    let def = |name, build, size| {
        let fields = "[{ offset = 0, name = 'k', type = 'key' }]";
        format!("[struct.{name}]\nextension = 'T'\nbuild = {build}\nsize = {size}\nfields = {fields}\n")
    };
    let catalog =
        Catalog::with_text(&format!("version = 1\n{}{}", def("A", 103, 16), def("B", 127, 20))).unwrap();
    let scores_of =
        |data: Vec<u8>| LayoutScores::new(&catalog, catalog.format_named("T").unwrap(), [data].into_iter());
    let pick = |own: &LayoutScores, other: &LayoutScores| {
        let (layout, reason) = own.best(|| vec![own, other]);
        (catalog[layout].build.unwrap(), reason)
    };
    let weapon = [hash::name(b"weapon"), 0, 0, 1];
    let only_long = scores_of(vec![0; 20]);
    let [short, long] = [&b"weapon\0"[..], b"junkweapon\0"].map(|blob| scores_of(bytes(&weapon, blob)));
    assert_eq!(pick(&only_long, &short), (Build::V127, LayoutReason::TypeVote));
    assert_eq!(pick(&short, &only_long), (Build::V127, LayoutReason::BuildVote));
    assert_eq!(pick(&short, &short), (Build::V103, LayoutReason::Plausibility));
    assert_eq!(pick(&long, &long), (Build::V127, LayoutReason::Plausibility));
}
