use super::*;
use crate::name::hash;
use crate::parser::decode;
use crate::parser::tests::{bytes, layout};
use crate::render::read::{Omitted, Syntax, read};

/// `json` encoded over `base`.
fn edit((catalog, root): &(Catalog, StructId), base: Option<Vec<u8>>, json: &str) -> Encoded {
    let base = base.map(|data| decode(catalog, *root, data));
    assert_eq!(base.as_ref().and_then(Document::misfit), None);
    let rendering = read(catalog, *root, Syntax::Json, Omitted::Mistake, json.as_bytes()).unwrap();
    encode(catalog, *root, &rendering.document, base.as_ref()).unwrap()
}

fn format(extension: &str) -> (Catalog, StructId) {
    let catalog = Catalog::load(None).unwrap();
    let root = catalog.format_named(extension).unwrap().layouts[0];
    (catalog, root)
}

#[test]
fn a_phase_is_written_as_the_game_lays_it_out() {
    let json = r#"{"gambit": [{"condition": "Near", "ability": "Zap", "randomizeCooldown": true}],
        "phaseType": "sequential", "startNode": true}"#;
    assert_eq!(edit(&format("Phase"), None, json).data, crate::parser::tests::phase());
}

#[test]
fn an_edit_leaves_its_neighbours_their_bytes() {
    let fields =
        [(0, "flag", "bool"), (4, "v", "vec2"), (12, "s", "cstr"), (16, "c", "chars<8>"), (24, "k", "key")];
    let (nan, ones) = (0xFFC1_2345, u32::MAX);
    let asset = |y: f32, chars: &[u8; 8]| {
        let words = [
            0xAABB_CC07,
            nan,
            y.to_bits(),
            0x0345_6780,
            u32_at(chars, 0),
            u32_at(chars, 4),
            ones,
            ones,
            ones,
            0,
        ];
        bytes(&words, "é\0".as_bytes())
    };
    let json = r#"{"flag": true, "v": ["NaN", 2], "s": "é", "c": "x"}"#;
    let encoded = edit(&layout(40, &fields), Some(asset(1.0, b"abc\0junk")), json);
    assert_eq!(encoded.data, asset(2.0, b"x\0\0\0junk"));
}

#[test]
fn an_edited_string_keeps_its_encoding() {
    let layout = layout(12, &[(0, "s", "cstr"), (4, "c", "chars<8>")]);
    let asset = |text: &[u8]| [&[1, 0, 0, 0], text, &vec![0; 8 - text.len()], text, &[0]].concat();
    let edited = |old| edit(&layout, Some(asset(old)), r#"{"s": "é!", "c": "é!"}"#).data;
    assert_eq!(edited("é".as_bytes()), asset("é!".as_bytes()));
    assert_eq!([edited(b"\xe9"), edited(b"e")], [asset(b"\xe9!"), asset(b"\xe9!")]);
}

#[test]
fn each_hash_of_a_key_follows_its_part_of_the_string() {
    let layout = layout(16, &[(0, "k", "key")]);
    let edited = |json| edit(&layout, Some(bytes(&[5, 6, 7, 0x300], b"old\0")), json).data;
    let [new, group] = [&b"new"[..], b"g"].map(hash::name);
    assert_eq!(edited(r#"{"k": "old"}"#), bytes(&[5, 6, 7, 0x300], b"old\0"));
    assert_eq!(edited(r#"{"k": "g!new"}"#), bytes(&[new, 6, group, 0x300], b"g!new\0"));
    assert_eq!(edited(r#"{"k": {"instance": 1, "type": 2, "group": 3}}"#), bytes(&[1, 2, 3, 0], b""));
    assert_eq!(edited("{}"), [0; 16]);
}

#[test]
fn the_hashes_of_a_localized_string_are_written_whenever_its_id_is() {
    let layout = layout(20, &[(0, "l", "locstr")]);
    let edited = |json| edit(&layout, Some(bytes(&[0, 9, 5, 6, 7], b"0x1\0")), json).data;
    assert_eq!(
        edited(r#"{"l": {"id": "0x1", "text": "a"}}"#),
        bytes(&[1, 9, 5, 6, 7], &[&b"a\0"[..], b"0x1\0"].concat())
    );
    assert_eq!(edited(r#"{"l": {"id": "0x2"}}"#), bytes(&[0, 9, 2, 0, 0], b"0x2\0"));
    assert_eq!(edited(r#"{"l": {"id": ""}}"#), bytes(&[0, 9, 0, 0, 0], b"\0"));
    assert_eq!(edited("{}"), [0; 20]);

    let new = edit(&layout, None, r#"{"l": {"id": "g!0x2"}}"#).data;
    assert_eq!(new, bytes(&[0, 1, 2, 0, hash::name(b"g")], b"g!0x2\0"));
    let without_id = bytes(&[0, 0, 5, 6, 7], b"");
    assert_eq!(edit(&layout, Some(without_id.clone()), "{}").data, without_id);
}

#[test]
fn a_key_may_have_its_pointer_first() {
    let table = "version = 1
        [struct.T]
        extension = 'T'
        size = 16
        fields = [{ offset = 0, name = 'k', type = 'key', pointer_first = true }]";
    let catalog = Catalog::with_text(table).unwrap();
    let root = catalog.format_named("T").unwrap().layouts[0];
    let layout = (catalog, root);
    for (json, data) in [
        (r#"{"k": "0x5"}"#, bytes(&[1, 5, 0, 0], b"0x5\0")),
        (r#"{"k": {"instance": 5, "type": 6, "group": 7}}"#, bytes(&[0, 5, 6, 7], b"")),
    ] {
        assert_eq!(edit(&layout, None, json).data, data);
        let document = decode(&layout.0, root, data.clone());
        assert_eq!(document.misfit(), None);
        assert_eq!(encode(&layout.0, root, &document, None).unwrap().data, data);
    }
}

#[test]
fn uncovered_bytes_move_with_their_element_or_are_reported() {
    let catalog = "version = 1
        [struct.T]
        extension = 'T'
        size = 8
        fields = [{ offset = 0, name = 'list', type = 'array<E>' }]
        [struct.E]
        size = 8
        fields = [{ offset = 0, name = 'n', type = 'u32' }]";
    let catalog = Catalog::with_text(catalog).unwrap();
    let root = catalog.format_named("T").unwrap().layouts[0];
    let layout = (catalog, root);
    let edited = |numbers: &[u32]| {
        let elements: Vec<_> = numbers.iter().map(|n| format!(r#"{{"n": {n}}}"#)).collect();
        let base = bytes(&[0x300, 4, 1, 0xA, 2, 0xB, 3, 0xC, 4, 0], b"");
        let Encoded { data, doubts, .. } =
            edit(&layout, Some(base), &format!(r#"{{"list": [{}]}}"#, elements.join(",")));
        let hidden = data[8..].chunks(8).map(|element| u32_at(element, 4));
        (
            hidden.collect::<Vec<_>>(),
            doubts.iter().map(|doubt| format!("{}[{}]", doubt.list, doubt.index)).collect(),
        )
    };
    assert_eq!(edited(&[9, 1, 2, 3, 4]), (vec![0, 0xA, 0xB, 0xC, 0], String::new()));
    assert_eq!(edited(&[3, 1, 2, 4]), (vec![0xC, 0xA, 0xB, 0], String::new()));
    assert_eq!(edited(&[2, 3]), (vec![0xB, 0xC], String::new()));
    // Moved and edited at once: the first had something to lose, and the last had not.
    assert_eq!(edited(&[2, 3, 4, 9]), (vec![0xB, 0xC, 0, 0], "list[0]".into()));
    assert_eq!(edited(&[9, 1, 2, 3]), (vec![0, 0xA, 0xB, 0xC], String::new()));
}

#[test]
fn a_root_of_uncertain_size_keeps_the_length_of_its_base() {
    let (catalog, root) = format("GravityForce");
    for len in [20, 500] {
        let base = decode(&catalog, root, vec![7; len]);
        assert_eq!(encode(&catalog, root, &base, Some(&base)).unwrap().data, vec![7; len]);
    }
}
