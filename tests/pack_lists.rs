//! The hidden bytes of a list's elements stay with them, or `pack` names the list.

mod support;

use support::Scratch;
use support::gambits::{Gambit, Property, hidden_bytes, phase};

/// Gambits, written as `condition-ability-padding`, and then perhaps `-name=padding` for each property.
fn gambits(list: &str) -> Vec<Gambit> {
    let gambit = |text: &str| {
        let mut parts = text.split('-');
        let [condition, ability, padding] = [(); 3].map(|()| parts.next().unwrap());
        let property = |text: &str| {
            let (name, padding) = text.split_once('=').unwrap();
            Property { name: name.into(), value: name.repeat(2), hidden: padding.parse().unwrap() }
        };
        let (condition, ability, hidden) = (condition.into(), ability.into(), padding.parse().unwrap());
        Gambit { condition, ability, properties: parts.map(property).collect(), hidden }
    };
    list.split_whitespace().map(gambit).collect()
}

/// Edits the list `old` into `new`, in both syntaxes. Returns whether the hidden bytes are those of `new`,
/// and the warnings.
fn repack(old: &str, new: &str) -> (bool, String) {
    let scratch = Scratch::new();
    scratch.write("game", support::dbpf::named(&[("A.Phase", phase(&gambits(old)))]));
    scratch.write("A.Phase", phase(&gambits(new)));
    let [json, xml] = ["json", "xml"].map(|view| {
        let rendering = scratch.run(&format!("cat A.Phase --as {view}")).ok();
        scratch.write(format!("{view}/A.Phase.{view}"), &rendering);
        let said = scratch.run(&format!("pack {view} -o out --base game --force")).exits(0).err;
        assert_eq!(scratch.run(&format!("cat out A.Phase --as {view}")).ok(), rendering);
        let is_right = hidden_bytes(&scratch.run("cat out A.Phase --as data").bytes)
            == hidden_bytes(&phase(&gambits(new)));
        let warnings = said.lines().filter_map(|line| line.split_once(&format!(".{view}: ")));
        (is_right, Vec::from_iter(warnings.map(|(_, warning)| warning)).join("\n"))
    });
    assert_eq!(json, xml);
    json
}

#[test]
fn plain_edits_keep_the_bytes_and_are_quiet() {
    for (old, new) in [
        ("a-A-1 b-B-2 c-C-3", "a-A-1 c-C-3"),
        ("a-A-1 b-B-2 c-C-3", ""),
        ("a-A-1 b-B-2 c-C-3", "n-N-0 a-A-1 b-B-2 c-C-3"),
        ("a-A-1 b-B-2 c-C-3", "c-C-3 a-A-1 b-B-2"),
        ("a-A-1 b-B-2 c-C-3", "a-X-1 b-X-2 c-X-3"),
        ("a-A-1 b-B-2 c-C-3", "b-X-2 c-C-3"),
        ("a-A-1 b-B-2 c-C-3", "a-A-1 n-N-0 b-X-2 c-C-3"),
        ("a-A-1 a-B-2", "a-X-1 a-Y-2"),
        // Lookalikes that their neighbours tell apart, or that hide the same bytes.
        ("a-A-1 a-A-2 c-C-3", "a-A-1 a-A-2"),
        ("a-A-1 a-A-2 c-C-3", "a-X-1 a-A-2 c-C-3"),
        ("a-A-1 c-C-3 a-A-2", "c-C-3 a-A-2"),
        ("a-A-1 a-A-1 c-C-3", "a-A-1 c-C-3"),
        ("a-A-1 b-B-2", "a-A-1 b-B-2 a-A-0"),
        // There is nothing to lose.
        ("a-A-0 b-B-0 c-C-3", "b-X-0 n-N-0 c-C-3"),
        // Nested lists.
        ("a-A-1-p=4-q=5 b-B-2-r=6", "b-B-2-r=6 a-A-1-p=4-q=5"),
        ("a-A-1-p=4-q=5 b-B-2-r=6", "a-A-1-q=5-p=4 b-B-2"),
        ("a-A-1-p=4-q=5 b-B-2-r=6", "b-B-2-n=0-m=0-r=6"),
    ] {
        assert_eq!(repack(old, new), (true, String::new()), "{old} to {new}");
    }
}

#[test]
fn an_edited_element_is_found_between_a_removal_and_an_insertion() {
    let (is_right, warnings) = repack("a-A-1 b-B-2 c-C-3", "b-X-2 n-N-0 c-C-3");
    assert!(is_right && warnings.starts_with("gambit[0] of the base pairs with no element"), "{warnings}");
}

#[test]
fn a_list_is_named_where_the_file_does_not_tell() {
    let nested = "gambit[0].abilityProps.mpAssetProperties";
    for (old, new, list, cause) in [
        ("a-A-1 a-A-2 c-C-3", "a-A-2 c-C-3", "gambit", "has the same values"),
        ("a-A-0 a-A-2 c-C-3", "a-A-2 c-C-3", "gambit", "has the same values"),
        ("a-A-1 b-B-3 a-A-2", "a-A-2 a-A-1 b-B-3", "gambit", "has the same values"),
        ("a-A-1 b-B-2", "a-A-0 a-A-1 b-B-2", "gambit", "has the same values"),
        ("a-A-1 b-B-2 c-C-3", "a-A-1 n-N-0 c-C-3", "gambit", "cannot be recognised"),
        ("a-A-1", "n-N-0", "gambit", "cannot be recognised"),
        ("a-A-1 a-B-2", "a-X-2", "gambit", "cannot be recognised"),
        ("a-A-1", "a-Y-0 a-X-1", "gambit", "cannot be recognised"),
        ("a-A-1 b-B-2", "b-X-2 a-Y-1", "gambit", "cannot be recognised"),
        ("a-A-1 b-B-2 c-C-3", "b-B-2 c-C-3 a-X-1", "gambit", "pairs with no element"),
        ("a-A-0-p=4-p=5", "a-A-0-p=5", nested, "has the same values"),
        ("a-A-0-p=4-p=5", "a-A-0-p=4-n=0", nested, "cannot be recognised"),
        ("a-A-0-p=4 b-B-0", "a-A-0 b-B-0-p=4", nested, "may have moved to another list"),
        ("a-A-0-p=4 b-B-0", "b-B-0-p=4", "gambit", "may have moved to another list"),
    ] {
        let (_, warnings) = repack(old, new);
        let is_named = |warning: &str| warning.starts_with(&format!("{list}[")) && warning.contains(cause);
        assert!(warnings.lines().any(is_named), "{old} to {new}: {warnings}");
    }
}

#[test]
fn exchanged_keys_keep_their_hashes() {
    let scratch = Scratch::new();
    let format =
        "extension = 'Keys'\nsize = 8\nfields = [{ offset = 0, name = 'keys', type = 'array<key>' }]";
    scratch.write("formats/keys.toml", format!("version = 1\n[struct.Keys]\n{format}"));
    let keys = |first, second, text| support::dbpf::words(&[1, 2, first, 0, 0, 1, second, 0, 0, 1], text);
    scratch.write("game", support::dbpf::named(&[("A.Keys", keys(7, 8, b"a\0b\0"))]));
    scratch.write("edits/A.Keys.json", r#"{"keys": ["b", "a"]}"#);
    scratch.run("pack edits -o out --base game --catalog formats").ok();
    assert_eq!(scratch.run("cat out A.Keys --as data").bytes, keys(8, 7, b"b\0a\0"));
}
