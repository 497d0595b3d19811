//! Joins the bytes that no value shows, such as those of a new element or one that was set with a hex editor.
//!
//! The joined values are packed once over the base, and once over each version. That lines the hidden bytes
//! of all of them up, so that they can be compared one by one.

use super::{Conflict, Joined, Prefer};
use crate::decode::Decoder;
use crate::ops::diff::{self, Change};
use crate::parser::KnownOrigins;
use crate::render::Draft;
use crate::value::{FieldPath, Step};

/// Where the elements of the joined lists of `draft` are in one `version`, or else in the base. An element
/// that several versions have edited could hardly be recognised by its values.
pub fn origins(draft: &Draft<'_>, version: Option<usize>) -> KnownOrigins {
    let mut known = KnownOrigins::default();
    add_origins(draft, version, &mut FieldPath::default(), &mut known);
    known
}

fn add_origins<'a>(
    draft: &Draft<'a>,
    version: Option<usize>,
    path: &mut FieldPath<'a>,
    known: &mut KnownOrigins,
) {
    let children = match draft {
        Draft::Stored(_) | Draft::Json(_) => Vec::new(),
        Draft::Struct(members) => {
            members.iter().map(|member| (Step::Field(member.name), &member.value)).collect()
        }
        Draft::List(elements, origins) => {
            if !origins.in_versions.is_empty() {
                let own = origins.in_versions.iter().find(|(own, _)| Some(*own) == version);
                known.insert(path.to_string(), own.map_or(&origins.in_base, |(_, own)| own).clone());
            }
            (0..).map(Step::Index).zip(elements).collect()
        }
    };
    for (step, child) in children {
        path.push(step);
        add_origins(child, version, path, known);
        path.pop();
    }
}

/// `plain` is the joined values with the hidden bytes of the base. Each of the `candidates` is the position
/// of a version, and the same values with the hidden bytes of that version.
pub fn join(
    decoder: &dyn Decoder,
    plain: Vec<u8>,
    mut candidates: Vec<(usize, Vec<u8>)>,
    prefer: Prefer,
) -> Joined {
    let joined = |data| Joined { data: Some(data), ..Joined::default() };
    let changes = |data: &[u8]| diff::changes_of_fields(decoder, plain.clone(), data.into());
    // As in `diff`, stale pointers do not count.
    candidates.retain(|(_, data)| *data != plain && changes(data).is_some_and(|changes| !changes.is_empty()));
    let Some((_, first)) = candidates.first() else { return joined(plain) };
    if candidates.iter().all(|(_, data)| data == first) {
        return joined(first.clone());
    }
    // The bytes of a text file may line up by chance, and mixing them must not change a value.
    let keeps_values = |data: &Vec<u8>| {
        changes(data)
            .is_some_and(|changes| changes.iter().all(|change| matches!(change, Change::Hidden { .. })))
    };
    if let Some(data) = byte_by_byte(&plain, &candidates).filter(keeps_values) {
        return joined(data);
    }
    // Where `diff` can place no change, as with the comments of a string table, the game reads all alike.
    let is_unplaced = |data: &[u8]| matches!(changes(data).as_deref(), Some([Change::Data { .. }]));
    if candidates.iter().all(|(_, data)| is_unplaced(data)) {
        let longest = candidates.iter().map(|(_, data)| data).max_by_key(|&data| (data.len(), data));
        let warning = "its values are joined, but only one version's comments, spacing and order are kept";
        return Joined { data: longest.cloned(), conflicts: Vec::new(), warning: Some(warning) };
    }
    let describe = |data: &[u8]| Some(format!("a change ({})", changes(data)?.first()?));
    let values =
        candidates.iter().map(|(version, data)| (*version, describe(data).unwrap_or_default())).collect();
    let conflict = Conflict { field: "hidden bytes".into(), in_base: "its own".into(), values };
    Joined { conflicts: vec![conflict], ..joined(prefer.pick(&candidates).1.clone()) }
}

/// All changes to `plain` at once, unless two of them are to one byte, or one has moved the bytes.
fn byte_by_byte(plain: &[u8], candidates: &[(usize, Vec<u8>)]) -> Option<Vec<u8>> {
    let mut joined = plain.to_vec();
    for (_, data) in candidates {
        if data.len() != plain.len() {
            return None;
        }
        for at in (0..plain.len()).filter(|&at| data[at] != plain[at]) {
            if joined[at] != plain[at] && joined[at] != data[at] {
                return None;
            }
            joined[at] = data[at];
        }
    }
    Some(joined)
}
