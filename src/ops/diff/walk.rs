//! Walks two versions of an asset side by side. Every array of two here holds the old side, and then the new.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::change::{Change, MAX_HEX_BYTES, spell, spell_with_type};
use crate::decode::{HiddenBytes, HiddenKind};
use crate::value::align::{self, Origin};
use crate::value::{Document, FieldPath, Kind, Node, Step};

/// The changes between two documents that have all their fields.
pub fn changes<'a>(documents: [&'a Document; 2], hidden: [HiddenBytes<'a>; 2]) -> Vec<Change> {
    let data = documents.map(Document::data);
    let mut walk = Walk { data, hidden: &hidden, path: FieldPath::default(), changes: Vec::new() };
    walk.compare_values(documents.map(Document::root));

    let has_misfit = documents.iter().any(|document| document.misfit().is_some());
    let tail_kind = if has_misfit { HiddenKind::LeftOver } else { HiddenKind::Uncovered };
    walk.compare_bytes(tail_kind, hidden.each_ref().map(|side| side.tail.clone()));
    if walk.changes.is_empty() && hidden[0].are_incomplete && data[0] != data[1] {
        walk.changes.push(Change::of_bytes(String::new(), data[0], data[1]));
    }
    walk.changes
}

struct Walk<'a, 'h> {
    data: [&'a [u8]; 2],
    hidden: &'h [HiddenBytes<'a>; 2],
    /// The path of the values that are being compared.
    path: FieldPath<'a>,
    changes: Vec<Change>,
}

impl<'a> Walk<'a, '_> {
    fn compare_values(&mut self, [old, new]: [Node<'a>; 2]) {
        match (old.kind(), new.kind()) {
            _ if old.label().heading != new.label().heading => return self.add_retyped(old, new),
            (Kind::List, Kind::List) => self.compare_elements([old, new]),
            (Kind::Struct, Kind::Struct) | (Kind::Ids, Kind::Ids) => self.compare_fields([old, new]),
            _ if old.is_leaf() && new.is_leaf() && align::same_leaf(old, new) => {
                if old.bytes() != new.bytes() {
                    self.compare_bytes(HiddenKind::Encoding, [old.range(), new.range()]);
                }
            }
            _ => {
                self.add_changed(old, new);
                // The hidden bytes of a changed value, such as the hashes of a key field, change with it.
                return;
            }
        }
        for (kind, ranges) in HiddenBytes::counterparts(self.hidden, [old, new]) {
            self.compare_bytes(kind, ranges);
        }
    }

    fn add_changed(&mut self, old: Node<'_>, new: Node<'_>) {
        let path = self.path.to_string();
        let are_bytes = old.kind() == Kind::Bytes && new.kind() == Kind::Bytes;
        if are_bytes && old.bytes().len().max(new.bytes().len()) > MAX_HEX_BYTES {
            self.changes.push(Change::of_bytes(path, old.bytes(), new.bytes()));
        } else {
            self.changes.push(Change::Value { path, old: spell(old), new: spell(new) });
        }
    }

    /// A property of another type is another value, even if both are spelled alike.
    fn add_retyped(&mut self, old: Node<'_>, new: Node<'_>) {
        let [old, new] = [old, new].map(spell_with_type);
        self.changes.push(Change::Value { path: self.path.to_string(), old, new });
    }

    fn compare_fields(&mut self, structs: [Node<'a>; 2]) {
        let [mut old_fields, mut new_fields] = structs.map(|parent| parent.children().peekable());
        // Nearly always both sides have the same fields in the same order, and this loop compares them all.
        while let Some(&new) = new_fields.peek()
            && let Some(old) = old_fields.next_if(|old| old.has_name_of(new))
        {
            self.path.push(Step::Field(new.name()));
            self.compare_values([old, new]);
            self.path.pop();
            new_fields.next();
        }

        // The two sides may have the layouts of two builds, or other properties, so the remaining fields are
        // paired by name.
        let mut unpaired: Vec<_> = old_fields.map(Some).collect();
        let mut positions: HashMap<&str, VecDeque<usize>> = HashMap::default();
        for (position, old) in unpaired.iter().flatten().enumerate() {
            positions.entry(old.name()).or_default().push_back(position);
        }
        for new in new_fields {
            self.path.push(Step::Field(new.name()));
            let position = positions.get_mut(new.name()).and_then(VecDeque::pop_front);
            match position.and_then(|position| unpaired[position].take()) {
                Some(old) => self.compare_values([old, new]),
                None => self.add_inserted(new),
            }
            self.path.pop();
        }
        for old in unpaired.into_iter().flatten() {
            self.add_removed(Step::Field(old.name()), old);
        }
    }

    fn compare_elements(&mut self, lists: [Node<'a>; 2]) {
        let [old, new] = lists.map(|list| Vec::from_iter(list.children()));
        let pairing = align::pair(&old, &new);
        for index in pairing.removed {
            self.add_removed(Step::Index(index), old[index]);
        }
        for (index, origin) in pairing.origins.into_iter().enumerate() {
            self.path.push(Step::Index(index));
            if let Origin::Moved(from) = origin {
                self.changes.push(Change::Moved { path: self.path.to_string(), from });
            }
            match origin.index() {
                Some(from) => self.compare_values([old[from], new[index]]),
                None => self.add_inserted(new[index]),
            }
            self.path.pop();
        }
    }

    /// Reports two ranges if their bytes differ. If they have one length, it reports only the part that
    /// differs.
    fn compare_bytes(&mut self, what: HiddenKind, mut ranges: [Range<usize>; 2]) {
        let (old, new) = (&self.data[0][ranges[0].clone()], &self.data[1][ranges[1].clone()]);
        if old == new {
            return;
        }
        if old.len() == new.len() {
            let same_at_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
            let same_at_end = old.iter().zip(new).rev().take_while(|(old, new)| old == new).count();
            ranges = ranges.map(|range| range.start + same_at_start..range.end - same_at_end);
        }
        let [old, new] = ranges.map(Into::into);
        self.changes.push(Change::Hidden { path: self.path.to_string(), what, old, new });
    }

    fn add_inserted(&mut self, new: Node<'_>) {
        self.changes.push(Change::Inserted { path: self.path.to_string(), new: spell(new) });
    }

    fn add_removed(&mut self, step: Step<'a>, old: Node<'_>) {
        self.path.push(step);
        self.changes.push(Change::Removed { path: self.path.to_string(), old: spell(old) });
        self.path.pop();
    }
}
