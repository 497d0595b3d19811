//! Reads `--view xml --flat` as the community's servers do.

use std::collections::BTreeMap;
use std::path::Path;

use quick_xml::events::Event;
use serde_json::Value;

use crate::mount;
use crate::support::mount::Mount;
use crate::support::{Scratch, StandIn, files};

/// What a server's loader sees of an element. It ignores attributes.
#[derive(Default)]
struct Element {
    name: String,
    text: String,
    children: Vec<Element>,
}

impl Element {
    fn load(mount: &Mount, path: &str, root: &str) -> Self {
        let (xml, mut open) = (mount.read(path), vec![Self::default()]);
        let mut reader = quick_xml::Reader::from_str(&xml);
        reader.config_mut().expand_empty_elements = true;
        let mut text_start = 0;
        loop {
            let before = reader.buffer_position() as usize;
            match reader.read_event().unwrap() {
                Event::Start(_) => {
                    text_start = reader.buffer_position() as usize;
                    let name = xml[before + 1..].split([' ', '/', '>']).next().unwrap().into();
                    open.push(Self { name, ..Self::default() });
                }
                Event::End(_) => {
                    let mut closed = open.pop().unwrap();
                    if closed.children.is_empty() {
                        closed.text = quick_xml::escape::unescape(&xml[text_start..before]).unwrap().into();
                    }
                    open.last_mut().unwrap().children.push(closed);
                }
                Event::Eof => break,
                _ => {}
            }
        }
        let element = open.remove(0).children.remove(0);
        assert_eq!(element.name, root);
        element
    }

    fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    fn string(&self, name: &str) -> Option<&str> {
        self.child(name).map(|child| child.text.as_str()).filter(|text| !text.is_empty())
    }

    fn decimal(&self, name: &str) -> u64 {
        self.string(name).unwrap().parse().unwrap()
    }

    fn vector(&self, name: &str) -> [u32; 3] {
        let vector = self.child(name).unwrap();
        ["x", "y", "z"].map(|axis| vector.string(axis).unwrap().parse::<f32>().unwrap().to_bits())
    }

    fn entries(&self, name: &str) -> Vec<&Self> {
        let children = self.child(name).into_iter().flat_map(|list| &list.children);
        children.filter(|child| child.name == "entry").collect()
    }
}

/// The bits of each axis, since a NaN equals no number. The JSON has NaN and the infinities as strings.
fn vector(expected: &Value) -> [u32; 3] {
    [0, 1, 2].map(|axis| match &expected[axis] {
        Value::String(special) => special.parse::<f32>().unwrap().to_bits(),
        number => (number.as_f64().unwrap() as f32).to_bits(),
    })
}

fn string(expected: &Value) -> Option<&str> {
    expected.as_str().filter(|text| !text.is_empty())
}

/// The expected values of a type, by `Name.Type` in lower case.
fn expected(dir: &Path, type_name: &str) -> BTreeMap<String, Value> {
    let name = |path: &str| path.rsplit('/').next().unwrap().trim_end_matches(".json").to_lowercase();
    let all = files(&dir.join(type_name));
    assert!(!all.is_empty());
    all.iter().map(|(path, json)| (name(path), serde_json::from_slice(json).unwrap())).collect()
}

/// Nouns and phases are listed.
fn check_listed(mount: &Mount, dir: &Path) {
    let (nouns, mut creatures) = (expected(dir, "Noun"), 0);
    assert_eq!(mount.list("noun").len(), nouns.len());
    for file in mount.list("noun") {
        let noun = Element::load(mount, &format!("noun/{file}"), "noun");
        let expected = &nouns[&file.trim_end_matches(".xml").to_lowercase()];
        assert_eq!(noun.decimal("nounType") == 0x06C2_7D00, expected["nounType"] == "Creature");
        assert_eq!(noun.child("bbox").unwrap().vector("max"), vector(&expected["bbox"]["max"]));
        assert_eq!(noun.string("npcClassData"), string(&expected["npcClassData"]));
        assert_eq!(noun.child("doorDef").is_none(), expected["doorDef"].is_null());
        creatures += usize::from(expected["nounType"] == "Creature");
    }
    assert_ne!(creatures, 0);
    for (name, expected) in expected(dir, "Phase") {
        let phase = Element::load(mount, &format!("phase/{name}.xml"), "phase");
        let (number, names) = (phase.decimal("phaseType"), ["prioritizedList", "sequential", "random"]);
        assert_eq!(
            expected["phaseType"],
            names.get(number as usize).map_or(number.into(), |&name| Value::from(name))
        );
        assert_eq!(phase.entries("gambit").len(), expected["gambit"].as_array().unwrap().len());
    }
}

/// Levels are opened by name, and their marker sets by reference, neither in the catalog's letter case.
fn check_levels(mount: &Mount, dir: &Path) {
    let (sets, mut markers_seen) = (expected(dir, "Markerset"), 0);
    for (name, expected) in expected(dir, "Level") {
        let level = Element::load(mount, &format!("level/{name}.xml"), "level");
        let references: Vec<_> =
            level.entries("markersets").iter().map(|entry| entry.string("markersetAsset")).collect();
        let listed = expected["markersets"].as_array().unwrap().iter();
        assert_eq!(references, listed.map(|entry| string(&entry["markersetAsset"])).collect::<Vec<_>>());
        for reference in references.into_iter().flatten() {
            let Some(expected) = sets.get(&reference.to_lowercase()) else { continue };
            let set = Element::load(mount, &format!("markerset/{reference}.xml"), "markerset");
            let (markers, expected) = (set.entries("markers"), expected["markers"].as_array().unwrap());
            assert_eq!(markers.len(), expected.len());
            for (marker, expected) in markers.into_iter().zip(expected) {
                assert_eq!(marker.decimal("markerId"), expected["markerId"]);
                assert_eq!(marker.decimal("assetOverrideId").to_string(), expected["assetOverrideId"]);
                assert_eq!(marker.vector("pos"), vector(&expected["pos"]));
                assert_eq!(marker.string("nounDef"), string(&expected["nounDef"]));
                markers_seen += 1;
            }
        }
    }
    assert_ne!(markers_seen, 0);
}

#[test]
fn a_server_gets_the_values_that_the_json_of_the_demo_shows() {
    let scratch = Scratch::with_demo();
    scratch.run("extract demo.package -o out").ok();
    let mount = scratch.mount("demo.package --view xml --flat");
    check_listed(&mount, &scratch.path("out/json"));
    check_levels(&mount, &scratch.path("out/json"));
}

#[test]
fn a_server_gets_the_expected_values_of_both_builds() {
    for build in [103, 127] {
        let (scratch, stand_in) = (Scratch::new(), StandIn::new(build));
        let mount = mount(&scratch, &stand_in.package, &["--view", "xml", "--flat"]);
        check_listed(&mount, &stand_in.expected);
        check_levels(&mount, &stand_in.expected);
    }
}
