//! Finds where a version of a list can be read in two ways.
//!
//! A list does not say where its elements came from, so the pairing is a guess. For `diff` a wrong one only
//! reads oddly. Here it would put another version's edit on the wrong element, so that is a conflict.

use std::cell::OnceCell;

use super::arrangement::Arrangement;
use super::values::are_same;
use crate::value::{Node, Value, align};

/// The index of the first element that one version changes, while it is in doubt what another has made of it.
pub fn first_in_doubt(old: &[Node<'_>], arrangements: &[Arrangement<'_>]) -> Option<usize> {
    let old_fields = OnceCell::new();
    let readings = Vec::from_iter(arrangements.iter().map(|one| Reading::new(old, &old_fields, one)));
    (0..old.len()).find(|&index| {
        let is_in_doubt_with = |one: &Reading<'_, '_>, other: &Reading<'_, '_>| {
            let is_shifted = one.may_be_in_place && one.arrangement.positions[index] != Some(index);
            let (own, theirs) = (one.arrangement, other.arrangement);
            let is_same_change = |lookalike| {
                are_same(own.counterpart(index), theirs.counterpart(index))
                    && theirs.elements.iter().any(|&element| align::same_value(element, lookalike))
            };
            let may_be_elsewhere =
                || one.changes(index) && one.lookalike(index).is_some_and(|it| !is_same_change(it));
            (is_shifted && !align::same_value(own.list, theirs.list)) || may_be_elsewhere()
        };
        readings
            .iter()
            .filter(|other| other.changes(index))
            .any(|other| readings.iter().any(|one| !std::ptr::eq(one, other) && is_in_doubt_with(one, other)))
    })
}

/// The digests of the fields of an element.
type Fields = Vec<u64>;

struct Reading<'a, 'r> {
    old: &'r [Node<'a>],
    arrangement: &'r Arrangement<'a>,
    /// Whether each element may as well have stayed in its place, with other numbers. Adding 1 to each of
    /// `[1, 2, 3]` looks like a removal and an insertion.
    may_be_in_place: bool,
    // Most lists never need these two.
    old_fields: &'r OnceCell<Vec<Fields>>,
    /// The elements that are new or edited.
    changed: OnceCell<Vec<(Node<'a>, Fields)>>,
}

impl<'a, 'r> Reading<'a, 'r> {
    fn new(
        old: &'r [Node<'a>],
        old_fields: &'r OnceCell<Vec<Fields>>,
        arrangement: &'r Arrangement<'a>,
    ) -> Self {
        let new = &arrangement.elements;
        let may_be_in_place = old.len() == new.len()
            && old.iter().zip(new).all(|(&old, &new)| differ_only_in_numbers(old, new));
        Self { old, arrangement, may_be_in_place, old_fields, changed: OnceCell::new() }
    }

    fn changes(&self, index: usize) -> bool {
        !are_same(Some(self.old[index]), self.arrangement.counterpart(index))
    }

    /// Another element that may be what has become of the one at `index`. An edit beside an insertion can
    /// look like two edits, and an element that is edited and moved looks like a new one.
    fn lookalike(&self, index: usize) -> Option<Node<'a>> {
        if self.arrangement.list.label().has_fixed_len {
            return None;
        }
        let all_old =
            self.old_fields.get_or_init(|| self.old.iter().copied().map(align::field_digests).collect());
        let old = &all_old[index];
        let paired = self.arrangement.counterpart(index).map(align::field_digests).unwrap_or_default();
        let agreement = |fields: &Fields| old.iter().zip(fields).filter(|(old, new)| old == new).count();
        // A value that no other element of the base has is like a name.
        let is_unique = |at: usize| all_old.iter().filter(|other| other.get(at) == old.get(at)).count() == 1;
        let lost_names =
            Vec::from_iter((0..old.len()).filter(|&at| paired.get(at) != old.get(at) && is_unique(at)));
        let has_lost_name = |fields: &Fields| lost_names.iter().any(|&at| fields.get(at) == old.get(at));
        let to_match = if paired.is_empty() { old.len().div_ceil(2) } else { agreement(&paired) };
        let is_likely = |fields: &Fields| {
            let agreement = agreement(fields);
            (agreement > to_match && !paired.is_empty()) || (agreement >= to_match && has_lost_name(fields))
        };
        self.changed().iter().find(|(_, fields)| is_likely(fields)).map(|&(element, _)| element)
    }

    fn changed(&self) -> &[(Node<'a>, Fields)] {
        self.changed.get_or_init(|| {
            let mut elements = Vec::from_iter(self.arrangement.elements.iter().copied().map(Some));
            for index in (0..self.old.len()).filter(|&index| !self.changes(index)) {
                self.arrangement.positions[index].inspect(|&position| elements[position] = None);
            }
            elements.into_iter().flatten().map(|element| (element, align::field_digests(element))).collect()
        })
    }
}

fn differ_only_in_numbers(a: Node<'_>, b: Node<'_>) -> bool {
    match a.value() {
        _ if a.kind() != b.kind() || a.children().count() != b.children().count() => false,
        Value::Int(_) | Value::I64(_) | Value::U64(_) | Value::F32(_) | Value::F64(_) | Value::Vector(_) => {
            true
        }
        Value::List | Value::Struct => {
            a.children().zip(b.children()).all(|(a, b)| differ_only_in_numbers(a, b))
        }
        _ => align::same_leaf(a, b),
    }
}
