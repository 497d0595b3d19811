use insta::assert_snapshot;

use super::*;
use crate::parser::decode;
use crate::parser::tests::{bytes, layout};

fn all(document: &Document) -> String {
    let render = |rendering: Rendering| {
        let mut buffer = b"stale".to_vec();
        rendering.render(document, &mut buffer).unwrap();
        String::from_utf8(buffer).unwrap()
    };
    [Rendering::Json, Rendering::Xml, Rendering::Text].map(render).concat()
}

#[test]
fn every_kind_of_value() {
    let fields = [
        (0, "flag", "bool"),
        (4, "big", "u32"),
        (8, "huge", "u64"),
        (16, "find%", "f32"),
        (20, "odd", "vec3"),
        (32, "named", "PhaseType"),
        (36, "unnamed", "PhaseType"),
        (40, "id", "guid"),
        (44, "hashes", "key"),
        (60, "title", "locstr"),
        (80, "names", "array<cstr>"),
        (88, "props", "cAssetPropertyList"),
        (96, "none", "nullable<Phase>"),
        (100, "buffer", "chars<4>"),
    ];
    let (catalog, root) = layout(104, &fields);
    let [tenth, nan, low, max] = [0.1, f32::NAN, f32::NEG_INFINITY, f32::MAX].map(f32::to_bits);
    let all_ones = u32::MAX;
    let words = [
        &[2, all_ones, all_ones, all_ones, tenth, nan, low, max, 1, 77, 0xABC, 1, 2, 3, 0][..],
        &[1, 1, 0, 0, 0, 1, 3, 0, 0, 0, u32::from_le_bytes(*b"ab\0x")],
    ];
    let blob = [&b"caf\xe9 <\"&>\r\n\0T!0x1\0"[..], &bytes(&[1, 0, 1], b"\x1b[0m\0\0")].concat();
    assert_snapshot!(all(&decode(&catalog, root, bytes(&words.concat(), &blob))));
}

#[test]
fn a_misfit_follows_what_was_read() {
    let (catalog, root) = layout(8, &[(0, "a", "i32"), (4, "b", "i32")]);
    let [one_field, none] = [6, 2].map(|len| all(&decode(&catalog, root, vec![0xFF; len])));
    assert_snapshot!(one_field + &none);
}

#[test]
fn an_entry_of_zero_bytes_is_no_error() {
    let (catalog, root) = layout(4, &[(0, "a", "i32")]);
    let expected = "null\n<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<t empty=\"true\"/>\n";
    assert_eq!(all(&decode(&catalog, root, Vec::new())), expected);
}

#[test]
fn output_is_limited_by_the_size_of_the_entry() {
    let name = "n".repeat(128);
    let (catalog, root) = layout(12, &[(0, &name, "nullable<T>"), (4, "bits", "array<bool>")]);
    let words = [[1, 0, 0].repeat(50), vec![0, 1, 9000]].concat();
    let document = decode(&catalog, root, bytes(&words, &[0; 9000]));
    assert!(document.misfit().is_none());
    assert!(Rendering::Text.render(&document, &mut Vec::new()).is_err());
}
