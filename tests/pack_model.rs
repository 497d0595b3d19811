//! Plays random sequences of edit, insert, remove, pack and pack again against a simple model.
//!
//! After each `pack`, the package must have every name and value of the model. Each element of a list must
//! have its own hidden bytes, unless a warning named that list. `ASSETFS_SEED=n` plays one seed alone.

mod support;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::panic::{self, AssertUnwindSafe};

use encoding_rs::WINDOWS_1251;
use fastrand::Rng;
use serde_json::{Value, json};
use support::gambits::{Gambit, Property, hidden_bytes, phase};
use support::{Scratch, dbpf, files, full_size};

const PACKS: usize = 6;
const WORDS: [&str; 5] = ["Zap", "Удар", "café", "攻撃", "a&b <c>"];

/// The gambits of each Phase, by its name.
type Model = BTreeMap<String, Vec<Gambit>>;

struct Game {
    rng: Rng,
    scratch: Scratch,
    model: Model,
    /// Makes every new text differ from all others.
    serial: usize,
    /// The assets that were changed since the last `pack`.
    touched: BTreeSet<String>,
    /// Those that had more than one step, or a step that a rendering cannot show for certain.
    may_warn: BTreeSet<String>,
}

impl Game {
    fn new(seed: u64) -> Self {
        let (touched, may_warn) = Default::default();
        let (rng, scratch) = (Rng::with_seed(seed), Scratch::new());
        let mut game = Self { rng, scratch, model: Model::new(), serial: 0, touched, may_warn };
        for name in ["Boss", "Guard", "Swarm"] {
            let mut gambits: Vec<_> = (0..game.rng.usize(3..7)).map(|_| game.gambit()).collect();
            if game.rng.bool() {
                gambits[game.rng.usize(1..3)] = gambits[0].clone();
            }
            for gambit in &mut gambits {
                gambit.hidden = game.rng.u8(1..);
                gambit.properties.iter_mut().for_each(|property| property.hidden = game.rng.u8(1..));
            }
            game.model.insert(format!("{name}.Phase"), gambits);
        }
        let assets: Vec<_> = game.model.iter().map(|(name, gambits)| (&**name, phase(gambits))).collect();
        game.scratch.write("base", dbpf::named(&assets));
        // The name catalog of this extraction is never renewed, and so goes stale.
        let view = game.rng.choice(["json", "xml", "data", "raw"]).unwrap();
        game.scratch.run(&format!("extract base -o edits --type bin --as {view}")).ok();
        game
    }

    fn text(&mut self) -> String {
        self.serial += 1;
        format!("{}{}", self.rng.choice(WORDS).unwrap(), self.serial)
    }

    fn property(&mut self) -> Property {
        Property { name: self.text(), value: self.text(), hidden: 0 }
    }

    fn gambit(&mut self) -> Gambit {
        let properties = (0..self.rng.usize(..4)).map(|_| self.property()).collect();
        Gambit { condition: self.text(), ability: self.text(), properties, hidden: 0 }
    }

    fn add_asset(&mut self) {
        self.serial += 1;
        let name = format!("{}{}.Phase", self.rng.choice(["Fresh", "Новый", "Né"]).unwrap(), self.serial);
        let gambits = vec![self.gambit()];
        self.model.insert(name.clone(), gambits);
        self.touched.insert(name);
    }

    /// Makes one change to a list of some asset.
    fn step(&mut self) {
        let name = self.rng.choice(self.model.keys()).unwrap().clone();
        let (text, gambit, property) = (self.text(), self.gambit(), self.property());
        let (rng, gambits) = (&mut self.rng, self.model.get_mut(&name).unwrap());
        if !self.touched.insert(name.clone()) || has_lookalikes(gambits) {
            self.may_warn.insert(name.clone());
        }
        if gambits.is_empty() {
            return gambits.push(gambit);
        }
        let [at, other] = [(); 2].map(|()| rng.usize(..gambits.len()));
        let is_lookalike = gambits.iter().filter(|it| it.condition == gambits[at].condition).count() > 1;
        let properties = &mut gambits[at].properties;
        let (place, inner) = (rng.usize(..=properties.len()), rng.choice(0..properties.len()));
        match (rng.u8(..10), inner) {
            (0 | 1, _) => gambits.insert(other, gambit),
            (2 | 3, _) => _ = gambits.remove(at),
            // No file can show that two lookalikes changed places, so they do not move.
            (4, _) if !is_lookalike => {
                let moved = gambits.remove(at);
                gambits.insert(other, moved);
            }
            (5, _) => properties.insert(place, property),
            (6, Some(inner)) => _ = properties.remove(inner),
            (7, Some(inner)) => properties[inner].value = text,
            (8, Some(inner)) => {
                let moved = properties.remove(inner);
                gambits[other].properties.push(moved);
                self.may_warn.insert(name);
            }
            _ => gambits[at].ability = text,
        }
    }

    /// Saves an asset as an editor would, in one of the forms that `pack` reads.
    fn save(&mut self, name: &str) {
        let paths = ["json", "xml"].map(|syntax| format!("edits/{name}.{syntax}"));
        paths.iter().for_each(|path| _ = fs::remove_file(self.scratch.path(path)));
        let (json, xml) = (to_json(&self.model[name]).to_string(), to_xml(&self.model[name]));
        let (path, bytes) = match self.rng.u8(..4) {
            0 => (&paths[0], json.into_bytes()),
            1 => (&paths[0], format!("\u{FEFF}{json}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            2 => (&paths[1], xml.into_bytes()),
            // The encoder writes a character reference for each letter that the code page lacks.
            _ => {
                let declared = format!("<?xml version='1.0' encoding='windows-1251'?>{xml}");
                (&paths[1], WINDOWS_1251.encode(&declared).0.into_owned())
            }
        };
        self.scratch.write(path, bytes);
    }

    /// Packs the folder over the base, checks the result, and makes it the next base.
    fn pack(&mut self) {
        for name in std::mem::take(&mut self.touched) {
            self.save(&name);
        }
        let said = self.scratch.run("pack edits -o whole --base base --force").exits(0).err;
        let sources = if self.rng.u8(..4) == 0 {
            self.scratch.run("pack edits -o mod --base base --only-changed --force").ok();
            "base mod"
        } else {
            "whole"
        };
        self.check(sources, &said);
        self.may_warn.clear();
        fs::rename(self.scratch.path("whole"), self.scratch.path("base")).unwrap();

        // An asset stays in the package when its file leaves the folder.
        let name = self.rng.choice(self.model.keys()).unwrap();
        let _ = fs::remove_file(self.scratch.path(format!("edits/{name}.json")));
    }

    fn check(&mut self, sources: &str, said: &str) {
        let _ = fs::remove_dir_all(self.scratch.path("seen"));
        self.scratch.run(&format!("extract {sources} -o seen --type Phase --as json --as data")).ok();
        let data = files(&self.scratch.path("seen/data/Phase/0x00000000"));
        assert_eq!(Vec::from_iter(data.keys()), Vec::from_iter(self.model.keys()), "{said}");
        for (name, gambits) in &mut self.model {
            let rendering = self.scratch.read(&format!("seen/json/Phase/0x00000000/{name}.json"));
            assert_eq!(serde_json::from_str::<Value>(&rendering).unwrap(), to_json(gambits), "{name}");

            let warnings: Vec<_> = said.lines().filter(|line| line.contains("] of the base")).collect();
            let warnings: Vec<_> =
                warnings.into_iter().filter(|line| line.contains(&format!("/{name}."))).collect();
            assert!(warnings.is_empty() || self.may_warn.contains(name), "a plain edit is not quiet: {said}");
            let is_named = |list: &str| {
                let names_it = |line: &str| {
                    line.split_once("] of the base")?.0.rsplit_once('[').map(|it| it.0.ends_with(list))
                };
                warnings.iter().any(|line| names_it(line) == Some(true))
            };
            // A property that moved is reported under the list that it left.
            let has_moved_property = warnings.iter().any(|line| line.contains("another list"));

            for (index, (hidden, of_properties)) in hidden_bytes(&data[name]).into_iter().enumerate() {
                let gambit = &mut gambits[index];
                let is_outer_named = is_named(" gambit");
                assert!(is_outer_named || hidden == gambit.hidden, "{name}: {gambit:?} has {hidden}: {said}");
                // The model goes on from what the package has, as a user would after a warning.
                gambit.hidden = hidden;
                let nested = format!(" gambit[{index}].abilityProps.mpAssetProperties");
                let is_excused = is_outer_named || is_named(&nested) || has_moved_property;
                for (property, hidden) in gambit.properties.iter_mut().zip(of_properties) {
                    assert!(
                        is_excused || hidden == property.hidden,
                        "{name}: {property:?} has {hidden}: {said}"
                    );
                    property.hidden = hidden;
                }
            }
        }
    }
}

fn has_lookalikes(gambits: &[Gambit]) -> bool {
    gambits.iter().map(|gambit| &gambit.condition).collect::<BTreeSet<_>>().len() < gambits.len()
}

fn to_json(gambits: &[Gambit]) -> Value {
    let property = |Property { name, value, .. }: &Property| json!({"name": name, "value": value, "key": "0x00000000", "type": "0x00000000"});
    let gambit = |gambit: &Gambit| {
        json!({
            "condition": gambit.condition,
            "conditionProps": {"mpAssetProperties": []},
            "ability": gambit.ability,
            "abilityProps": {"mpAssetProperties": Vec::from_iter(gambit.properties.iter().map(property))},
            "randomizeCooldown": true,
        })
    };
    json!({"gambit": Vec::from_iter(gambits.iter().map(gambit)), "phaseType": "sequential", "startNode": true})
}

fn to_xml(gambits: &[Gambit]) -> String {
    let element = |name: &str, text: &str| {
        format!("<{name}>{}</{name}>", text.replace('&', "&amp;").replace('<', "&lt;"))
    };
    let mut xml = String::from("<phase><gambit>");
    for gambit in gambits {
        xml += &format!(
            "<entry>{}{}<abilityProps>",
            element("condition", &gambit.condition),
            element("ability", &gambit.ability)
        );
        for Property { name, value, .. } in &gambit.properties {
            xml += &format!(
                "<entry>{}{}<key>0</key><type>0</type></entry>",
                element("name", name),
                element("value", value)
            );
        }
        xml += "</abilityProps><randomizeCooldown>true</randomizeCooldown></entry>";
    }
    xml + "</gambit><phaseType>1</phaseType><startNode>true</startNode></phase>"
}

fn play(seed: u64) {
    let mut game = Game::new(seed);
    for _ in 0..PACKS {
        if game.rng.u8(..3) == 0 {
            game.add_asset();
        }
        // With no step, this packs the same folder again.
        for _ in 0..game.rng.usize(..7) {
            game.step();
        }
        game.pack();
    }
}

#[test]
fn nothing_is_lost() {
    let seeds = match std::env::var("ASSETFS_SEED") {
        Ok(seed) => vec![seed.parse().unwrap()],
        Err(_) => Vec::from_iter(0..if full_size() { 200 } else { 12 }),
    };
    let fails = |&seed: &u64| panic::catch_unwind(AssertUnwindSafe(|| play(seed))).is_err();
    let failed: Vec<_> = seeds.into_iter().filter(fails).collect();
    assert!(failed.is_empty(), "the seeds {failed:?} fail; ASSETFS_SEED=n plays one alone");
}
