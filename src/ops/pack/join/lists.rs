//! Joins the versions of a list.
//!
//! Each version is paired with the base as `diff` does it. That says which elements it has edited or removed,
//! and what it has put into each *gap*: the gap `n` lies before the element `n` of the base.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use similar::{Algorithm, DiffOp};

use super::values::{Joiner, Side, are_same};
use super::{Conflict, Prefer};
use crate::ops::diff::spell;
use crate::render::{Draft, Origins};
use crate::value::align::{self, Origin};
use crate::value::{Node, Step};

/// An element of the joined list, or one that a version has put into a gap.
#[derive(Clone, Copy)]
enum Element<'a> {
    /// The element that has this index in the base.
    Old(usize),
    New {
        element: Node<'a>,
        version: usize,
        position: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Move {
    from: usize,
    to_gap: usize,
}

impl Move {
    /// The elements of the base whose order it changes.
    fn span(self) -> Range<usize> {
        self.from.min(self.to_gap)..self.to_gap.max(self.from + 1)
    }

    fn disturbs(self, other: Self) -> bool {
        self != other && self.span().start < other.span().end && other.span().start < self.span().end
    }
}

/// What one version has done with the list.
struct Arrangement<'a> {
    version: usize,
    /// What has become of each element of the base.
    counterparts: Vec<Option<Node<'a>>>,
    /// The position of each of those in this version.
    positions: Vec<Option<usize>>,
    /// What it has put into each gap.
    runs: BTreeMap<usize, Vec<Element<'a>>>,
    moves: Vec<Move>,
    /// The elements that are new or edited.
    changed: Vec<Node<'a>>,
    /// The digests of the fields of each of those. Most lists never need them.
    changed_fields: OnceCell<Vec<Vec<u64>>>,
}

impl<'a> Arrangement<'a> {
    fn new(old: &[Node<'a>], version: usize, list: Node<'a>) -> Self {
        let new = Vec::from_iter(list.children());
        let origins = if list.label().has_fixed_len {
            (0..new.len()).map(Origin::Kept).collect()
        } else {
            align::pair(old, &new).origins
        };
        let mut this = Self {
            version,
            counterparts: vec![None; old.len()],
            positions: vec![None; old.len()],
            runs: BTreeMap::new(),
            moves: Vec::new(),
            changed: Vec::new(),
            changed_fields: OnceCell::new(),
        };
        let mut gap = 0;
        for (position, (element, origin)) in new.into_iter().zip(origins).enumerate() {
            match origin {
                Origin::Kept(index) if index >= gap => gap = index + 1,
                Origin::Kept(from) | Origin::Moved(from) => {
                    this.moves.push(Move { from, to_gap: gap });
                    this.runs.entry(gap).or_default().push(Element::Old(from));
                }
                Origin::New => {
                    this.runs.entry(gap).or_default().push(Element::New { element, version, position })
                }
            }
            if let Some(index) = origin.index() {
                (this.counterparts[index], this.positions[index]) = (Some(element), Some(position));
            }
            if !list.label().has_fixed_len
                && origin.index().is_none_or(|index| !align::same_value(old[index], element))
            {
                this.changed.push(element);
            }
        }
        this
    }

    /// Whether another of its elements is more like `old` than its `counterpart` is. An edit between an
    /// insertion and a removal looks like two edits, and another version's edit would land on the wrong one.
    fn may_be_mispaired(&self, old: Node<'_>, counterpart: Node<'_>) -> bool {
        let old = align::field_digests(old);
        let agreement = |fields: &[u64]| old.iter().zip(fields).filter(|(old, new)| old == new).count();
        let paired = agreement(&align::field_digests(counterpart));
        let all = self
            .changed_fields
            .get_or_init(|| self.changed.iter().copied().map(align::field_digests).collect());
        all.iter().any(|fields| agreement(fields) > paired)
    }

    /// One of its moves that cannot be made together with what `other` does.
    fn move_against(&self, other: &Self) -> Option<Move> {
        let is_at_odds = |own: &Move| {
            other.counterparts[own.from].is_none() || other.moves.iter().any(|&theirs| own.disturbs(theirs))
        };
        self.moves.iter().copied().find(is_at_odds)
    }

    /// What it does with the element that `contested` moves, or else with the elements around that.
    fn describe(&self, contested: Move) -> String {
        let is_relevant = |own: &&Move| **own == contested || own.disturbs(contested);
        match self.moves.iter().find(is_relevant) {
            _ if self.counterparts[contested.from].is_none() => "removed".into(),
            Some(Move { from, to_gap: 0 }) => format!("[{from}] moved to the start"),
            Some(Move { from, to_gap }) => format!("[{from}] moved behind [{}]", to_gap - 1),
            None => "in its place".into(),
        }
    }

    fn give_up_moves(&mut self) {
        self.moves.clear();
        self.runs.values_mut().for_each(|run| run.retain(|element| matches!(element, Element::New { .. })));
    }
}

impl<'a> Joiner<'a> {
    pub(super) fn elements(&mut self, old: Node<'a>, versions: &[(usize, Node<'a>)]) -> Draft<'a> {
        let old = Vec::from_iter(old.children());
        let mut arrangements =
            Vec::from_iter(versions.iter().map(|&(version, list)| Arrangement::new(&old, version, list)));
        self.settle_moves(&old, &mut arrangements);

        let mut joined = Vec::new();
        for (index, &element) in old.iter().enumerate() {
            self.path.push(Step::Index(index));
            joined.push(self.element(element, index, &arrangements));
            self.path.pop();
        }
        let mut is_moved = vec![false; old.len()];
        arrangements.iter().flat_map(|one| &one.moves).for_each(|moved| is_moved[moved.from] = true);

        let mut order = Vec::new();
        for gap in 0..=old.len() {
            order.extend(join_runs(arrangements.iter().filter_map(|one| one.runs.get(&gap))));
            order.extend((is_moved.get(gap) == Some(&false)).then_some(Element::Old(gap)));
        }
        let (mut drafts, mut kept) = (Vec::new(), Vec::new());
        for element in order {
            let draft = match element {
                Element::Old(index) => joined[index].take(),
                Element::New { element, .. } => Some(Draft::Stored(element)),
            };
            kept.extend(draft.is_some().then_some(element));
            drafts.extend(draft);
        }
        Draft::List(drafts, origins(&kept, &arrangements))
    }

    fn element(
        &mut self,
        old: Node<'a>,
        index: usize,
        arrangements: &[Arrangement<'a>],
    ) -> Option<Draft<'a>> {
        let has_changed = |one: &&Arrangement<'a>| !are_same(Some(old), one.counterparts[index]);
        let changers = Vec::from_iter(arrangements.iter().filter(has_changed));
        let sides = Vec::from_iter(
            changers.iter().map(|one| Side { version: one.version, value: one.counterparts[index] }),
        );
        let is_in_doubt = |one: &&Arrangement<'a>| {
            one.counterparts[index].is_some_and(|new| one.may_be_mispaired(old, new))
        };
        if sides.iter().any(|side| !are_same(side.value, sides[0].value)) && changers.iter().any(is_in_doubt)
        {
            self.add_conflict(Some(old), &sides);
            return self.prefer.pick(&sides).value.map(Draft::Stored);
        }
        self.value(Some(old), sides)
    }

    /// Records a conflict where one version moves what another moves elsewhere or removes. The version that
    /// is not preferred then gives way.
    fn settle_moves(&mut self, old: &[Node<'a>], arrangements: &mut [Arrangement<'a>]) {
        for last in 1..arrangements.len() {
            let (earlier, [later, ..]) = arrangements.split_at_mut(last) else { break };
            for first in earlier {
                while let Some(contested) = first.move_against(later).or_else(|| later.move_against(first)) {
                    self.path.push(Step::Index(contested.from));
                    self.conflicts.push(Conflict {
                        field: self.path.to_string(),
                        in_base: spell(old[contested.from]),
                        values: [&*first, &*later].map(|one| (one.version, one.describe(contested))).into(),
                    });
                    self.path.pop();
                    let (winner, loser) = if self.prefer == Prefer::First {
                        (&*first, &mut *later)
                    } else {
                        (&*later, &mut *first)
                    };
                    if winner.moves.contains(&contested) && loser.counterparts[contested.from].is_none() {
                        loser.counterparts[contested.from] = Some(old[contested.from]);
                    } else {
                        loser.give_up_moves();
                    }
                }
            }
        }
    }
}

fn origins(elements: &[Element<'_>], arrangements: &[Arrangement<'_>]) -> Origins {
    let in_base = |element: &Element<'_>| match *element {
        Element::Old(index) => Some(index),
        Element::New { .. } => None,
    };
    let in_version = |one: &Arrangement<'_>| {
        let position = |element: &Element<'_>| match *element {
            Element::Old(index) => one.positions[index],
            Element::New { version, position, .. } => (version == one.version).then_some(position),
        };
        (one.version, elements.iter().map(position).collect())
    };
    Origins {
        in_base: elements.iter().map(in_base).collect(),
        in_versions: arrangements.iter().map(in_version).collect(),
    }
}

/// What several versions have put into one gap. What they have in common is there once, and the order of the
/// versions does not matter.
fn join_runs<'a, 'r>(runs: impl Iterator<Item = &'r Vec<Element<'a>>>) -> Vec<Element<'a>>
where
    'a: 'r,
{
    // The spelling comes first, so that a user can foresee the order. It may be cut short, unlike the digest.
    let identities = |run: &[Element<'_>]| {
        Vec::from_iter(run.iter().map(|element| match *element {
            Element::Old(index) => (None, index as u64),
            Element::New { element, .. } => (Some(spell(element)), align::digest(element)),
        }))
    };
    let mut runs = Vec::from_iter(runs);
    runs.sort_by_cached_key(|run| identities(run));

    let mut joined = Vec::new();
    for run in runs {
        let earlier = std::mem::take(&mut joined);
        for op in similar::capture_diff_slices(Algorithm::Myers, &identities(&earlier), &identities(run)) {
            joined.extend(&earlier[op.old_range()]);
            if !matches!(op, DiffOp::Equal { .. }) {
                joined.extend(&run[op.new_range()]);
            }
        }
    }
    joined
}
