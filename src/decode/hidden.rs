//! Hidden bytes: those of an entry that no rendering shows. Two versions of an asset can differ
//! in them alone.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;

use super::catalog::Gap;
use crate::value::{Document, Node};

/// What hidden bytes are, as `diff` reports it.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum HiddenKind {
    Uncovered,
    LeftOver,
    Hashes,
    AfterNul,
    Pointer,
    Flags,
    /// The byte of a bool, the payload of a NaN, or the encoding of a string.
    Encoding,
}

/// One run of hidden bytes, with what it takes to find the same run in another version of its value.
pub enum HiddenRun<'a> {
    /// The bytes between a value and the next.
    Padding(Range<usize>),
    /// The flags of a property.
    Flags(Range<usize>),
    /// A gap between the fields of a struct that starts at `struct_start`.
    Gap { gap: &'a Gap, struct_start: usize },
    /// The hashes of a string. `hashed` is that string, or `None` if the string is the whole value, which has
    /// then been found equal before its hidden bytes are compared.
    Hashes { range: Range<usize>, hashed: Option<Cow<'a, str>> },
    /// What follows the text in a buffer of fixed size.
    AfterNul { buffer: Range<usize>, text_len: usize },
    /// The pointer of an array.
    Pointer { range: Range<usize>, is_null: bool, is_empty: bool },
}

impl HiddenRun<'_> {
    /// The old and the new bytes to compare, if the two runs are the same part of a value.
    fn ranges_to_compare(old: &Self, new: &Self) -> Option<(HiddenKind, [Range<usize>; 2])> {
        let moved = |start: usize, range: &Range<usize>| start + range.start..start + range.end;
        match (old, new) {
            // Padding of another length follows from a change before it, which is reported by itself.
            (Self::Padding(old), Self::Padding(new)) if old.len() == new.len() => {
                Some((HiddenKind::Uncovered, [old.clone(), new.clone()]))
            }
            (Self::Flags(old), Self::Flags(new)) => Some((HiddenKind::Flags, [old.clone(), new.clone()])),
            (
                Self::Gap { gap: old, struct_start: old_start },
                Self::Gap { gap: new, struct_start: new_start },
            ) if old.corresponds_to(new) => {
                Some((HiddenKind::Uncovered, [moved(*old_start, &old.range), moved(*new_start, &new.range)]))
            }
            // The hashes of another string differ as a matter of course.
            (
                Self::Hashes { range: old, hashed: old_text },
                Self::Hashes { range: new, hashed: new_text },
            ) if old_text == new_text && old.len() == new.len() => {
                Some((HiddenKind::Hashes, [old.clone(), new.clone()]))
            }
            (
                Self::AfterNul { buffer: old, text_len: old_len },
                Self::AfterNul { buffer: new, text_len: new_len },
            ) => {
                // One text can have two lengths in two encodings, and a buffer two sizes in two builds.
                let size = old.len().min(new.len());
                let after_both_texts = usize::max(*old_len, *new_len);
                let in_both = after_both_texts.min(size)..size;
                Some((HiddenKind::AfterNul, [moved(old.start, &in_both), moved(new.start, &in_both)]))
            }
            // A stored pointer is a stale address, so all that counts is whether it is zero. That also
            // changes when an array gets its first element, which is reported by itself.
            (
                Self::Pointer { range: old, is_null: was_null, is_empty: was_empty },
                Self::Pointer { range: new, is_null, is_empty },
            ) if was_null != is_null && was_empty == is_empty => {
                Some((HiddenKind::Pointer, [old.clone(), new.clone()]))
            }
            _ => None,
        }
    }
}

/// All hidden bytes of one document.
pub struct HiddenBytes<'a> {
    /// They are in the order of their values.
    runs: Vec<HiddenRun<'a>>,
    /// By the [index](Node::index) of each value, where its runs end in `runs`. They start where those of the
    /// value before it end. The values after the last one that has a run are left out.
    run_ends: Vec<u32>,
    /// The bytes at the end of the entry that belong to no value.
    pub tail: Range<usize>,
    /// Whether two entries can differ in a way that counts although their values, runs and tails are equal,
    /// as in the order of their members.
    pub are_incomplete: bool,
}

impl<'a> HiddenBytes<'a> {
    /// It has no runs yet. Its tail is what the decoder of `document` did not read.
    pub fn new(document: &Document) -> Self {
        let (len, values) = (document.data().len(), document.values().len());
        let tail = document.misfit().map_or(len, |misfit| misfit.offset)..len;
        Self { runs: Vec::new(), run_ends: Vec::with_capacity(values), tail, are_incomplete: false }
    }

    /// A decoder must add the runs of its values in depth-first order.
    pub fn add(&mut self, value: Node<'_>, run: HiddenRun<'a>) {
        let index = value.index();
        assert!(index + 1 >= self.run_ends.len(), "hidden bytes were added out of order");
        self.run_ends.resize(index + 1, self.runs.len() as u32);
        self.runs.push(run);
        self.run_ends[index] += 1;
    }

    fn runs_of(&self, value: Node<'_>) -> &[HiddenRun<'a>] {
        let index = value.index();
        let Some(&end) = self.run_ends.get(index) else { return &[] };
        let start = if index == 0 { 0 } else { self.run_ends[index - 1] };
        &self.runs[start as usize..end as usize]
    }

    /// The ranges to compare for two versions of a value. Each array holds the old side and then the new.
    pub fn counterparts(sides: &[Self; 2], values: [Node<'_>; 2]) -> Vec<(HiddenKind, [Range<usize>; 2])> {
        let mut counterparts = Vec::new();
        for new in sides[1].runs_of(values[1]) {
            let mut old_runs = sides[0].runs_of(values[0]).iter();
            if let Some(found) = old_runs.find_map(|old| HiddenRun::ranges_to_compare(old, new)) {
                counterparts.push(found);
            }
        }
        counterparts
    }
}
