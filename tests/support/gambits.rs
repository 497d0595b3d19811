//! Builds a `Phase` whose list elements have hidden bytes, with none of the crate's code.

use super::dbpf::{hash, words};

const ROOT_SIZE: usize = 16;
const GAMBIT_SIZE: usize = 52;
/// The padding behind `randomizeCooldown`.
const GAMBIT_HIDDEN_AT: usize = 49;
const PROPERTY_COUNT_AT: usize = 44;
const PROPERTY_SIZE: usize = 188;
/// The first byte of a property's run-time state.
const PROPERTY_HIDDEN_AT: usize = 0xA8;

#[derive(Clone, Debug, PartialEq)]
pub struct Gambit {
    pub condition: String,
    pub ability: String,
    /// Its `abilityProps`.
    pub properties: Vec<Property>,
    pub hidden: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub value: String,
    pub hidden: u8,
}

/// The bytes of the asset. Its text is UTF-8.
pub fn phase(gambits: &[Gambit]) -> Vec<u8> {
    let mut data = words(&[u32::from(!gambits.is_empty()), gambits.len() as u32, 1, 1], b"");
    let mut blob = Vec::new();
    for Gambit { condition, ability, properties, hidden } in gambits {
        let count = properties.len() as u32;
        data.extend(words(&[hash(condition), 0, 0, 1, 0, 0], b""));
        data.extend(words(&[hash(ability), 0, 0, 1, count.min(1), count], &[1, *hidden, 0, 0]));
        blob.extend(format!("{condition}\0{ability}\0").bytes());
        for Property { name, value, hidden } in properties {
            let mut property = [0; PROPERTY_SIZE];
            property[4..][..name.len()].copy_from_slice(name.as_bytes());
            property[0x58..][..value.len()].copy_from_slice(value.as_bytes());
            property[PROPERTY_HIDDEN_AT] = *hidden;
            blob.extend(property);
        }
    }
    [data, blob].concat()
}

/// The hidden byte of each gambit of such an asset, with those of its properties.
pub fn hidden_bytes(data: &[u8]) -> Vec<(u8, Vec<u8>)> {
    let (gambits, mut blob) = data[ROOT_SIZE..].split_at(usize::from(data[4]) * GAMBIT_SIZE);
    let mut all = Vec::new();
    for gambit in gambits.chunks(GAMBIT_SIZE) {
        let after_strings = blob.splitn(3, |&byte| byte == 0).last().unwrap();
        let properties;
        (properties, blob) = after_strings.split_at(usize::from(gambit[PROPERTY_COUNT_AT]) * PROPERTY_SIZE);
        let of_properties = properties.chunks(PROPERTY_SIZE).map(|property| property[PROPERTY_HIDDEN_AT]);
        all.push((gambit[GAMBIT_HIDDEN_AT], of_properties.collect()));
    }
    all
}
