//! Merges random mods, and compares the result with what the edits mean. Neither the assets nor the expected
//! results are made with the crate's code. One package holds many cases, so that a few runs try them all.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::bytes;
use crate::support::dbpf::named;
use crate::support::gambits::{Gambit, Property, phase};
use crate::support::{Scratch, files, full_size};

const CASES: usize = 250;
const MODS: [&str; 3] = ["a.package", "b.package", "c.package"];

/// A gambit is given by its index in the base.
#[derive(Clone, Debug, PartialEq)]
enum Edit {
    Condition(usize, String),
    /// The value of its first property.
    Value(usize, String),
    AppendProperty(usize, String),
    Hidden(usize, u8),
    Remove(usize),
    InsertBefore(usize, String),
}

struct Case {
    base: Vec<Gambit>,
    /// The edits of each mod.
    mods: [Vec<Edit>; 3],
}

fn gambit(name: &str, hidden: u8) -> Gambit {
    let properties = vec![Property { name: format!("p{name}"), value: format!("v{name}"), hidden }];
    Gambit { condition: format!("c{name}"), ability: name.into(), properties, hidden }
}

fn apply<'e>(base: &[Gambit], edits: impl IntoIterator<Item = &'e Edit>) -> Vec<Gambit> {
    let mut kept = Vec::from_iter(base.iter().cloned().map(Some));
    let mut inserted = vec![Vec::new(); base.len() + 1];
    for edit in edits {
        match edit.clone() {
            Edit::Condition(at, text) => kept[at].as_mut().unwrap().condition = text,
            Edit::Value(at, text) => kept[at].as_mut().unwrap().properties[0].value = text,
            Edit::AppendProperty(at, name) => {
                kept[at].as_mut().unwrap().properties.push(Property { value: name.clone(), name, hidden: 0 });
            }
            Edit::Hidden(at, byte) => kept[at].as_mut().unwrap().hidden = byte,
            Edit::Remove(at) => kept[at] = None,
            Edit::InsertBefore(at, name) => inserted[at].push(gambit(&name, 0xEE)),
        }
    }
    inserted
        .into_iter()
        .zip(kept.into_iter().chain([None]))
        .flat_map(|(new, old)| new.into_iter().chain(old))
        .collect()
}

/// Mods of which no two change one value, and none changes what another removes. If they are `plain`, no mod
/// both inserts and removes, which would look like an edit.
fn disjoint_case(rng: &mut Rng, plain: bool) -> Case {
    let base = Vec::from_iter((0..rng.usize(1..7)).map(|index| gambit(&format!("g{index}"), rng.u8(1..100))));
    let mut mods: [Vec<Edit>; 3] = Default::default();
    let inserts = [(); 3].map(|()| rng.bool());
    for at in 0..=base.len() {
        // Where several mods insert at one place, the texts decide the order, as they do here.
        for (position, edits) in mods.iter_mut().enumerate() {
            if rng.u8(..5) == 0 && (inserts[position] || !plain) {
                edits.push(Edit::InsertBefore(at, format!("new{position}at{at}")));
            }
        }
        if at == base.len() {
            break;
        }
        let remover = rng.usize(..12);
        if remover < mods.len() && !(inserts[remover] && plain) {
            mods[remover].push(Edit::Remove(at));
            continue;
        }
        let edits =
            [Edit::Condition(at, format!("C{at}")), Edit::Value(at, format!("V{at}")), Edit::Hidden(at, 200)];
        for edit in edits {
            mods.get_mut(rng.usize(..8)).into_iter().for_each(|edits| edits.push(edit.clone()));
        }
        for (position, edits) in mods.iter_mut().enumerate().filter(|_| rng.u8(..8) == 0) {
            edits.push(Edit::AppendProperty(at, format!("more{position}at{at}")));
        }
    }
    Case { base, mods }
}

fn name(index: usize) -> String {
    format!("Case{index}.Phase")
}

fn write(scratch: &Scratch, cases: &[Case]) {
    let names = Vec::from_iter((0..cases.len()).map(name));
    let package = |version: &dyn Fn(&Case) -> Vec<Gambit>| {
        named(&Vec::from_iter(names.iter().zip(cases).map(|(name, case)| (&**name, phase(&version(case))))))
    };
    scratch.write("base.package", package(&|case| case.base.clone()));
    for (position, file) in MODS.iter().enumerate() {
        scratch.write(file, package(&|case| apply(&case.base, &case.mods[position])));
    }
}

/// The files that `package` has in `view`, by their names.
fn extracted(scratch: &Scratch, package: &str, view: &str) -> BTreeMap<String, Vec<u8>> {
    scratch.run(&format!("extract {package} --type Phase --as {view} -o {package}.out")).ok();
    files(&scratch.path(format!("{package}.out/{view}/Phase/0x00000000")))
}

fn seeds() -> std::ops::Range<u64> {
    0..if full_size() { 60 } else { 3 }
}

#[test]
fn one_mod_alone_gives_that_mod() {
    for seed in seeds() {
        let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
        write(&scratch, &Vec::from_iter((0..CASES).map(|_| disjoint_case(&mut rng, false))));
        let expected = extracted(&scratch, "a.package", "data");
        for (output, mods) in [("alone", "a.package"), ("repeated", "a.package base.package a.package")] {
            scratch.run(&format!("merge base.package {mods} --whole -o {output}")).ok();
            assert!(extracted(&scratch, output, "data") == expected, "seed {seed}: {mods}");
        }
    }
}

#[test]
fn disjoint_edits_commute_and_all_survive_with_their_hidden_bytes() {
    for seed in seeds() {
        let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
        let cases = Vec::from_iter((0..CASES).map(|_| disjoint_case(&mut rng, true)));
        write(&scratch, &cases);
        scratch.run(&format!("merge base.package {} --whole -o merged", MODS.join(" "))).ok();
        let merged = extracted(&scratch, "merged", "data");
        for (index, Case { base, mods }) in cases.iter().enumerate() {
            let expected = phase(&apply(base, mods.iter().flatten()));
            assert!(merged[&name(index)] == expected, "seed {seed}, case {index}: {mods:?}");
        }
        for [first, second, third] in [[2, 1, 0], [1, 2, 0]].map(|order| order.map(|position| MODS[position]))
        {
            scratch
                .run(&format!("merge base.package {first} {second} {third} --whole -o other --force"))
                .ok();
            assert!(bytes(&scratch, "other") == bytes(&scratch, "merged"), "seed {seed}");
        }
    }
}

#[test]
fn where_the_elements_are_in_doubt_an_edit_is_kept_or_reported_but_never_misplaced() {
    for seed in seeds() {
        let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
        let cases = Vec::from_iter((0..CASES).map(|_| disjoint_case(&mut rng, false)));
        write(&scratch, &cases);
        let conflicts = scratch
            .run(&format!("merge base.package {} --whole --prefer last -o merged", MODS.join(" ")))
            .ok();
        let merged = extracted(&scratch, "merged", "json");
        let unreported =
            Vec::from_iter((0..CASES).filter(|&index| !conflicts.contains(&format!(" {}:", name(index)))));
        assert!(unreported.len() > CASES * 8 / 10, "seed {seed}: {conflicts}");
        for index in unreported {
            let Case { base, mods } = &cases[index];
            let json: serde_json::Value = serde_json::from_slice(&merged[&(name(index) + ".json")]).unwrap();
            let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
            let summary = |gambit: &serde_json::Value| {
                let values = gambit["abilityProps"]["mpAssetProperties"].as_array().unwrap().iter();
                (
                    text(&gambit["ability"]),
                    text(&gambit["condition"]),
                    Vec::from_iter(values.map(|it| text(&it["value"]))),
                )
            };
            let mut found = Vec::from_iter(json["gambit"].as_array().unwrap().iter().map(summary));
            let mut expected = Vec::from_iter(apply(base, mods.iter().flatten()).into_iter().map(|gambit| {
                (
                    gambit.ability,
                    gambit.condition,
                    Vec::from_iter(gambit.properties.into_iter().map(|it| it.value)),
                )
            }));
            // An element that takes the place of a removed one is like an edit of it, and so has its
            // position.
            found.sort();
            expected.sort();
            assert_eq!(found, expected, "seed {seed}, case {index}: {mods:?}");
        }
    }
}

#[test]
fn a_real_conflict_is_always_reported() {
    for seed in seeds() {
        let (scratch, mut rng) = (Scratch::new(), Rng::with_seed(seed));
        let mut cases = Vec::from_iter((0..CASES).map(|_| disjoint_case(&mut rng, true)));
        // Only every other case gets a conflict, so that reporting all of them fails too.
        for case in cases.iter_mut().step_by(2) {
            let at = rng.usize(..case.base.len());
            case.mods.iter_mut().for_each(|edits| edits.retain(|edit| *edit != Edit::Remove(at)));
            let mut pair = match rng.u8(..4) {
                0 => ["mine", "yours"].map(|text| Edit::Condition(at, text.into())),
                1 => ["mine", "yours"].map(|text| Edit::Value(at, text.into())),
                2 => [Edit::Hidden(at, 201), Edit::Hidden(at, 202)],
                _ => [Edit::Condition(at, "mine".into()), Edit::Remove(at)],
            };
            rng.shuffle(&mut pair);
            let first = rng.usize(..3);
            for (position, edit) in (first..).zip(pair) {
                case.mods[position % 3].push(edit);
            }
        }
        write(&scratch, &cases);
        let conflicts = scratch.run(&format!("merge base.package {} -o merged", MODS.join(" "))).exits(1).out;
        assert!(!scratch.path("merged").exists());
        for (index, case) in cases.iter().enumerate() {
            let is_reported = conflicts.contains(&format!("conflict: {}:", name(index)));
            assert_eq!(is_reported, index % 2 == 0, "seed {seed}, case {index}: {:?}", case.mods);
        }
    }
}
