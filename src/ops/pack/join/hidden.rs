//! Keeps the changes that no value shows, such as a byte that a modder has set with a hex editor.

use super::{Conflict, Prefer};
use crate::decode::TypeTable;
use crate::ops::diff::{self, Change};
use crate::ops::pack::encode::Packable;
use crate::render::Draft;
use crate::value::Document;

/// The versions that have changed hidden bytes.
pub struct HiddenChanges<'a> {
    types: &'a TypeTable,
    format: Packable,
    /// For each, its position among all versions, and the joined values with its hidden bytes.
    candidates: Vec<(usize, Vec<u8>)>,
}

impl<'a> HiddenChanges<'a> {
    pub fn find(
        types: &'a TypeTable,
        format: Packable,
        old: &Document,
        edits: &[(usize, &Document)],
        joined: &Draft<'_>,
    ) -> Self {
        let encode = |draft: &Draft<'_>, over: &Document| {
            format.encode_draft(types, draft, over, |_| Vec::new()).ok().map(|encoding| encoding.data)
        };
        // A version has such changes if it is more than what `pack` makes of its values. As in `diff`, stale
        // pointers do not count.
        let has_hidden_changes = |version: &Document| {
            let Some(packed) = encode(&Draft::Stored(version.root()), old) else { return true };
            let changes = diff::changes_of_fields(&*format.decoder(types), packed, version.data().into());
            changes.is_none_or(|changes| !changes.is_empty())
        };
        let with_changes = edits.iter().filter(|(_, version)| has_hidden_changes(version));
        let candidates =
            with_changes.filter_map(|&(position, version)| Some((position, encode(joined, version)?)));
        Self { types, format, candidates: candidates.collect() }
    }

    /// Adds the changes to `plain`, which is the joined values with the hidden bytes of the base.
    pub fn apply(mut self, plain: Vec<u8>, prefer: Prefer) -> (Vec<u8>, Option<Conflict>) {
        self.candidates.retain(|(_, data)| *data != plain);
        let Some((_, first)) = self.candidates.first() else { return (plain, None) };
        if self.candidates.iter().all(|(_, data)| data == first) {
            return (first.clone(), None);
        }
        if let Some(data) = self.byte_by_byte(&plain) {
            return (data, None);
        }
        let describe = |data: &[u8]| self.changes(&plain, data).first().map(Change::to_string);
        let values = self.candidates.iter().map(|(position, data)| {
            (*position, describe(data).unwrap_or_else(|| "other stale pointers".into()))
        });
        let conflict = Conflict {
            field: "(hidden bytes)".into(),
            in_base: "as they are".into(),
            values: values.collect(),
        };
        (prefer.pick(&self.candidates).1.clone(), Some(conflict))
    }

    /// All changes to `plain` at once, unless two of them are to one byte, or one has moved the bytes.
    fn byte_by_byte(&self, plain: &[u8]) -> Option<Vec<u8>> {
        let mut joined = plain.to_vec();
        for (_, data) in &self.candidates {
            if data.len() != plain.len() {
                return None;
            }
            for ((joined, &plain), &changed) in joined.iter_mut().zip(plain).zip(data) {
                if changed != plain && *joined != plain && *joined != changed {
                    return None;
                }
                if changed != plain {
                    *joined = changed;
                }
            }
        }
        let decoder = self.format.decoder(self.types);
        let changes = diff::changes_of_fields(&*decoder, plain.into(), joined.clone())?;
        changes.iter().all(|change| matches!(change, Change::Hidden { .. })).then_some(joined)
    }

    fn changes(&self, old: &[u8], new: &[u8]) -> Vec<Change> {
        diff::changes_of_fields(&*self.format.decoder(self.types), old.into(), new.into()).unwrap_or_default()
    }
}
