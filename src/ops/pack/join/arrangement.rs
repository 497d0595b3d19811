//! What one version has done with a list.
//!
//! It is paired with the base as `diff` does it. That says which elements it has edited or removed, and what
//! it has put into each *gap*: the gap `n` lies before the element `n` of the base.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::value::Node;
use crate::value::align::{self, Origin};

/// An element of the joined list, or one that a version has put into a gap.
#[derive(Clone, Copy)]
pub enum Element<'a> {
    /// The element that has this index in the base.
    Old(usize),
    New {
        element: Node<'a>,
        version: usize,
        position: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub from: usize,
    to_gap: usize,
}

impl Move {
    /// The elements of the base whose order it changes.
    fn span(self) -> Range<usize> {
        self.from.min(self.to_gap)..self.to_gap.max(self.from + 1)
    }

    fn crosses(self, other: Self) -> bool {
        self.span().start < other.span().end && other.span().start < self.span().end
    }
}

pub struct Arrangement<'a> {
    pub version: usize,
    pub list: Node<'a>,
    pub elements: Vec<Node<'a>>,
    /// The position among those of each element of the base, unless it is removed.
    pub positions: Vec<Option<usize>>,
    /// What it has put into each gap.
    pub runs: BTreeMap<usize, Vec<Element<'a>>>,
    pub moves: Vec<Move>,
}

impl<'a> Arrangement<'a> {
    pub fn new(old: &[Node<'a>], version: usize, list: Node<'a>) -> Self {
        let elements = Vec::from_iter(list.children());
        let origins = if list.label().has_fixed_len {
            (0..elements.len()).map(Origin::Kept).collect()
        } else {
            align::pair(old, &elements).origins
        };
        let (mut positions, mut moves) = (vec![None; old.len()], Vec::new());
        let mut runs: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut gap = 0;
        for (position, (&element, origin)) in elements.iter().zip(origins).enumerate() {
            match origin {
                Origin::Kept(index) if index >= gap => gap = index + 1,
                Origin::Kept(from) | Origin::Moved(from) => {
                    moves.push(Move { from, to_gap: gap });
                    runs.entry(gap).or_default().push(Element::Old(from));
                }
                Origin::New => runs.entry(gap).or_default().push(Element::New { element, version, position }),
            }
            if let Some(index) = origin.index() {
                positions[index] = Some(position);
            }
        }
        Self { version, list, elements, positions, runs, moves }
    }

    /// What has become of the element that has this index in the base.
    pub fn counterpart(&self, index: usize) -> Option<Node<'a>> {
        self.positions[index].map(|position| self.elements[position])
    }

    /// Whether it has moved the element that has this index in the base, or another across it.
    pub fn reorders(&self, index: usize) -> bool {
        self.moves.iter().any(|moved| moved.span().contains(&index))
    }

    /// Whether both have the same elements of the base, in the same order. Their moves may still differ,
    /// because there are several ways to one order.
    pub fn has_order_of(&self, other: &Self) -> bool {
        let order = |one: &Self| {
            let mut kept =
                Vec::from_iter((0..one.positions.len()).filter(|&index| one.positions[index].is_some()));
            kept.sort_by_key(|&index| one.positions[index]);
            kept
        };
        order(self) == order(other)
    }

    /// One of its moves that cannot be made together with what `other` does.
    pub fn move_against(&self, other: &Self) -> Option<Move> {
        let is_at_odds = |own: &Move| {
            let is_crossed =
                || other.moves.iter().any(|&theirs| own.crosses(theirs) && !self.moves.contains(&theirs));
            other.positions[own.from].is_none() || (!other.moves.contains(own) && is_crossed())
        };
        self.moves.iter().copied().find(is_at_odds)
    }

    /// What it does with the element that `contested` moves, or else with the elements around that.
    pub fn describe(&self, contested: Move) -> String {
        let of_same_element = self.moves.iter().find(|own| own.from == contested.from);
        match of_same_element.or_else(|| self.moves.iter().find(|own| own.crosses(contested))) {
            _ if self.positions[contested.from].is_none() => "removed".into(),
            Some(Move { from, to_gap: 0 }) => format!("[{from}] moved to the start"),
            Some(Move { from, to_gap }) => format!("[{from}] moved behind [{}]", to_gap - 1),
            None => "in its place".into(),
        }
    }

    pub fn give_up_moves(&mut self) {
        self.moves.clear();
        self.runs.values_mut().for_each(|run| run.retain(|element| matches!(element, Element::New { .. })));
    }

    /// Takes back the removal of `element`, which has this index in the base.
    pub fn restore(&mut self, index: usize, element: Node<'a>) {
        self.positions[index] = Some(self.elements.len());
        self.elements.push(element);
    }
}
