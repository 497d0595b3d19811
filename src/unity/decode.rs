//! Turns the bytes of an object into a document, by the layout of its type.
//!
//! This runs once for each value, so it keeps no path to the current field. A misfit gains its path while the
//! error returns through the callers, and it is boxed so that a result without one stays small.

use super::layout::{Field, Layout, Shape};
use super::type_tree::{ROOT, TypeTree};
use crate::base::input::u32_at;
use crate::base::limits;
use crate::value::{Builder, Document, Kind, LabelId, Misfit, Problem, Step};

type Outcome<T = ()> = Result<T, Box<Misfit>>;

/// The builder reserves room for the values of at most this many bytes. A larger object is mostly one byte
/// array, which is a single value.
const MAX_RESERVED_SIZE: usize = 16 << 10;

/// An aligned value is padded to a multiple of this, counted from the start of the object, as in UnityPy.
const ALIGNMENT: usize = 4;

/// Reads all of `data`. Where it does not fit, the document holds what was read, and the misfit.
pub fn parse(tree: &TypeTree, layout: &Layout, data: Vec<u8>) -> Document {
    let (builder, max_values) = (Builder::new(data.len().min(MAX_RESERVED_SIZE)), limits::values(data.len()));
    let mut parser = Parser { tree, layout, data: &data, offset: 0, builder, max_values };
    let misfit = parser.root().err().map(|misfit| misfit.inside(&tree.type_name(ROOT)));
    parser.builder.finish(data, layout.labels.clone(), misfit)
}

struct Parser<'a> {
    tree: &'a TypeTree,
    layout: &'a Layout,
    data: &'a [u8],
    offset: usize,
    builder: Builder,
    max_values: usize,
}

impl Parser<'_> {
    fn root(&mut self) -> Outcome {
        let Field { shape, label, .. } = self.layout.fields[ROOT];
        if self.data.is_empty() {
            self.builder.try_leaf(label, Kind::Null, 0, 0)?;
            return Ok(());
        }
        if let Shape::Refused(refusal) = shape {
            return self.nest(label, Kind::Struct, 0, 0, |_| Err(Misfit::new(0, refusal.into())));
        }
        self.value(ROOT, label, 0)?;
        match self.left() {
            0 => Ok(()),
            left => Err(Misfit::new(self.offset, Problem::LeftOver(left))),
        }
    }

    /// Reads one value of `node`, inside `depth` structs and lists.
    #[inline(always)] // Most values are scalars, which then cost no call.
    fn value(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let Field { shape, aligned, .. } = self.layout.fields[node];
        match shape {
            Shape::Scalar(kind, size) => self.leaf(label, kind, size.into())?,
            Shape::Counted(kind) => self.read_count().and_then(|len| self.leaf(label, kind, len))?,
            Shape::List(element) => self.list(element as usize, label, depth)?,
            Shape::Pair => self.pair(node, label, depth)?,
            Shape::Struct => self.structure(node, label, depth)?,
            Shape::Refused(refusal) => return Err(Misfit::new(self.offset, refusal.into())),
        }
        if aligned {
            self.take(self.offset.next_multiple_of(ALIGNMENT) - self.offset)?;
        }
        Ok(())
    }

    fn structure(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let Layout { fields, labels } = self.layout;
        self.nest(label, Kind::Struct, self.offset, depth, |this| {
            let mut child = node + 1;
            while child < fields[node].end as usize {
                let Field { label, end, .. } = fields[child];
                this.value(child, label, depth + 1).map_err(|misfit| {
                    misfit.below(Step::Field(labels[label].name.as_str())).inside(&this.tree.type_name(node))
                })?;
                child = end as usize;
            }
            Ok(())
        })
    }

    fn list(&mut self, element: usize, label: LabelId, depth: usize) -> Outcome {
        let (start, count) = (self.offset, self.read_count()?);
        self.elements(std::iter::repeat_n(element, count), label, start, depth)
    }

    fn pair(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let (key, value) = (node + 1, self.layout.fields[node + 1].end as usize);
        self.elements([key, value].into_iter(), label, self.offset, depth)
    }

    /// A list with one value of each of `nodes`.
    fn elements(
        &mut self,
        nodes: impl Iterator<Item = usize>,
        label: LabelId,
        start: usize,
        depth: usize,
    ) -> Outcome {
        self.nest(label, Kind::List, start, depth, |this| {
            nodes.enumerate().try_for_each(|(index, node)| {
                this.value(node, label, depth + 1).map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    /// Adds a struct or list around what `fill` reads. Every other value takes at least one byte, so the
    /// limits need to be checked only here, with each byte that is left counted as a value to come.
    #[inline]
    fn nest(
        &mut self,
        label: LabelId,
        kind: Kind,
        start: usize,
        depth: usize,
        fill: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if depth >= limits::DEPTH {
            return Err(Misfit::new(start, Problem::TooDeep));
        }
        if self.builder.count() + self.left() >= self.max_values {
            return Err(Misfit::new(start, Problem::TooManyValues));
        }
        let open = self.builder.try_open(label, kind, start)?;
        let outcome = fill(self);
        self.builder.close(open);
        outcome
    }

    #[inline]
    fn leaf(&mut self, label: LabelId, kind: Kind, len: usize) -> Outcome {
        let start = self.take(len)?;
        self.builder.try_leaf(label, kind, start, len)?;
        Ok(())
    }

    /// Reads the signed count that precedes a string or an array.
    #[inline]
    fn read_count(&mut self) -> Outcome<usize> {
        let start = self.take(size_of::<i32>())?;
        usize::try_from(u32_at(self.data, start).cast_signed())
            .map_err(|_| Misfit::new(start, Problem::NegativeCount))
    }

    /// Advances by `len` bytes, and returns where they start.
    #[inline]
    fn take(&mut self, len: usize) -> Outcome<usize> {
        let (start, left) = (self.offset, self.left());
        if len > left {
            return Err(Misfit::new(start, Problem::EndsEarly { needed: len as u64, left }));
        }
        self.offset += len;
        Ok(start)
    }

    #[inline]
    fn left(&self) -> usize {
        self.data.len() - self.offset
    }
}
