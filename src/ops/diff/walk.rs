//! Walks two versions of an asset side by side. Every array of two here is the old side, then the new.

use std::collections::VecDeque;
use std::ops::Range;

use super::change::{Change, Hidden, SHORT_HEX, spell};
use crate::base::input::u32_at;
use crate::ops::extent::unity_extent;
use crate::ops::gaps::Gaps;
use crate::schema::{KEY_POINTER, StructId, Ty};
use crate::value::align::{self, Origin};
use crate::value::{Document, FieldPath, Kind, Node, Step};

/// A value, and where the catalog has a say in it, its type and its place in its struct or block.
#[derive(Clone, Copy)]
struct Side<'a> {
    node: Node<'a>,
    ty: Option<&'a Ty>,
    at: usize,
}

/// The changes between two documents that have all their fields. A Unity object has no layout.
pub fn changes(gaps: &Gaps<'_>, documents: [&Document; 2], layouts: [Option<StructId>; 2]) -> Vec<Change> {
    let data = documents.map(Document::data);
    let ends = [0, 1].map(|side| {
        let min_size = layouts[side].and_then(|layout| gaps.catalog[layout].min_size);
        documents[side].misfit().map(|misfit| misfit.offset).or(min_size).unwrap_or(data[side].len())
    });
    let starts =
        (layouts == [None; 2]).then(|| [0, 1].map(|side| starts(documents[side].root(), ends[side])));
    let roots = layouts.map(|layout| layout.map(Ty::Struct));

    let mut walk = Walk { gaps, data, starts, path: FieldPath::default(), changes: Vec::new() };
    walk.value([0, 1].map(|side| Side { node: documents[side].root(), ty: roots[side].as_ref(), at: 0 }));
    let misfit = documents.iter().any(|document| document.misfit().is_some());
    let what = if misfit { Hidden::LeftOver } else { Hidden::Uncovered };
    walk.bytes(what, [0, 1].map(|side| ends[side]..data[side].len()));
    walk.changes
}

/// Where the values of a Unity object start, in order, and then `end`.
fn starts(root: Node<'_>, end: usize) -> Vec<usize> {
    fn add(starts: &mut Vec<usize>, node: Node<'_>) {
        starts.push(unity_extent(node).start);
        node.children().for_each(|child| add(starts, child));
    }
    let mut starts = Vec::new();
    add(&mut starts, root);
    starts.push(end);
    starts
}

struct Walk<'a> {
    gaps: &'a Gaps<'a>,
    data: [&'a [u8]; 2],
    /// Set for Unity objects, whose only gaps are the padding between their values.
    starts: Option<[Vec<usize>; 2]>,
    path: FieldPath<'a>,
    changes: Vec<Change>,
}

impl<'a> Walk<'a> {
    fn value(&mut self, sides: [Side<'a>; 2]) {
        let [old, new] = sides.map(|side| side.node);
        match (old.kind(), new.kind()) {
            (Kind::List, Kind::List) => self.elements(sides),
            (Kind::Struct, Kind::Struct) | (Kind::Ids, Kind::Ids) => self.fields(sides),
            _ if old.is_leaf() && new.is_leaf() && align::same_leaf(old, new) => {
                self.bytes(Hidden::Encoding, [old.range(), new.range()]);
            }
            (Kind::Bytes, Kind::Bytes) if old.bytes().len().max(new.bytes().len()) > SHORT_HEX => {
                return self.changes.extend(Change::data(self.path.to_string(), old.bytes(), new.bytes()));
            }
            // A changed value speaks for all of its bytes, such as the hashes of a key.
            _ => return self.add(|path| Change::Value { path, old: spell(old), new: spell(new) }),
        }
        self.unshown(sides);
    }

    /// Compares the bytes that belong to a value and are not part of it.
    fn unshown(&mut self, sides: [Side<'a>; 2]) {
        let within = |part: Range<usize>| sides.map(|side| side.at + part.start..side.at + part.end);
        let [old, new] = sides.map(|side| side.node);
        let id = |locstr: Node<'a>| locstr.get("id").and_then(Node::text);
        let null = |side: usize| u32_at(self.data[side], sides[side].at) == 0;
        match sides.map(|side| side.ty) {
            [Some(Ty::Key), Some(Ty::Key)] if new.kind() != Kind::Ids => {
                self.bytes(Hidden::Hashes, within(0..KEY_POINTER));
            }
            [Some(Ty::LocStr), Some(Ty::LocStr)] if id(old) == id(new) => {
                self.bytes(Hidden::Hashes, within(8..20))
            }
            [Some(&Ty::Chars(old_size)), Some(&Ty::Chars(new_size))] => {
                let end = old.bytes().len().max(new.bytes().len());
                let size = old_size.min(new_size);
                self.bytes(Hidden::AfterNul, within(end.min(size)..size));
            }
            [Some(Ty::Array { .. }), Some(Ty::Array { .. })]
                if old.is_leaf() == new.is_leaf() && null(0) != null(1) =>
            {
                self.bytes(Hidden::Pointer, within(0..4))
            }
            _ if old.is_leaf() && new.is_leaf() => self.padding([old, new]),
            _ => {}
        }
    }

    fn padding(&mut self, nodes: [Node<'_>; 2]) {
        let Some(starts) = &self.starts else { return };
        let [old, new] = [0, 1].map(|side| {
            let (starts, end) = (&starts[side], unity_extent(nodes[side]).end);
            end..starts.get(starts.partition_point(|&start| start < end)).copied().unwrap_or(end)
        });
        // Padding of another length follows from a change before it.
        if old.len() == new.len() {
            self.bytes(Hidden::Uncovered, [old, new]);
        }
    }

    fn fields(&mut self, sides: [Side<'a>; 2]) {
        let layouts = sides.map(|side| side.ty.and_then(Ty::target));
        let catalog = self.gaps.catalog;
        let members = |side: usize| {
            let parent = sides[side].node;
            let mut fields = layouts[side].into_iter().flat_map(|layout| &catalog[layout].fields);
            parent.children().map(move |node| match fields.next() {
                Some(field) => Side { node, ty: Some(&field.ty), at: parent.at() + field.offset },
                None => Side { node, ty: None, at: node.at() },
            })
        };
        let mut unpaired: VecDeque<_> = members(0).collect();
        for new in members(1) {
            let position = unpaired.iter().position(|old| old.node.name() == new.node.name());
            self.below(Step::Field(new.node.name()), |this| {
                match position.and_then(|at| unpaired.remove(at)) {
                    Some(old) => this.value([old, new]),
                    None => this.add(|path| Change::Inserted { path, new: spell(new.node) }),
                }
            });
        }
        for old in unpaired {
            self.removed(Step::Field(old.node.name()), old.node);
        }
        if let [Some(old), Some(new)] = layouts {
            let bases = sides.map(|side| side.node.at());
            for gap in self.gaps.paired([old, new]) {
                let placed = |side: usize| bases[side] + gap[side].start..bases[side] + gap[side].end;
                self.bytes(Hidden::Uncovered, [0, 1].map(placed));
            }
        }
    }

    fn elements(&mut self, sides: [Side<'a>; 2]) {
        let nodes = sides.map(|side| side.node.children().collect::<Vec<_>>());
        let catalog = self.gaps.catalog;
        let element = |side: usize, index: usize| {
            let ty = sides[side].ty.map(Ty::element);
            let stride = ty.map_or(0, |ty| catalog.size_of(ty));
            Side { node: nodes[side][index], ty, at: sides[side].node.at() + index * stride }
        };
        let pairing = align::pair(&nodes[0], &nodes[1]);
        for index in pairing.removed {
            self.removed(Step::Index(index), nodes[0][index]);
        }
        for (index, origin) in pairing.origins.into_iter().enumerate() {
            self.below(Step::Index(index), |this| {
                if let Origin::Moved(from) = origin {
                    this.add(|path| Change::Moved { path, from });
                }
                match origin.index() {
                    Some(from) => this.value([element(0, from), element(1, index)]),
                    None => this.add(|path| Change::Inserted { path, new: spell(nodes[1][index]) }),
                }
            });
        }
    }

    /// Reports two ranges if their bytes differ. Of ranges of one length, only the part that does.
    fn bytes(&mut self, what: Hidden, mut ranges: [Range<usize>; 2]) {
        let [old, new] = [0, 1].map(|side| &self.data[side][ranges[side].clone()]);
        if old == new {
            return;
        }
        if old.len() == new.len() {
            let same = |(old, new): &(&u8, &u8)| old == new;
            let head = old.iter().zip(new).take_while(same).count();
            let tail = old.iter().zip(new).rev().take_while(same).count();
            ranges = ranges.map(|range| range.start + head..range.end - tail);
        }
        let [old, new] = ranges.map(Into::into);
        self.add(|path| Change::Hidden { path, what, old, new });
    }

    fn removed(&mut self, step: Step<'a>, old: Node<'_>) {
        self.below(step, |this| this.add(|path| Change::Removed { path, old: spell(old) }));
    }

    fn below(&mut self, step: Step<'a>, visit: impl FnOnce(&mut Self)) {
        self.path.push(step);
        visit(self);
        self.path.pop();
    }

    fn add(&mut self, change: impl FnOnce(String) -> Change) {
        self.changes.push(change(self.path.to_string()));
    }
}
