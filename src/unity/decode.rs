//! An object's bytes to a value tree, by its type's layout.

use super::layout::{Field, Layout, Shape};
use super::type_tree::TypeTree;
use crate::base::input::u32_at;
use crate::base::limits;
use crate::value::{Builder, Document, Kind, LabelId, Misfit, Problem, Step};

type Outcome<T = ()> = Result<T, Box<Misfit>>;

/// Room for values is made ahead for this many bytes at most. A larger object is mostly one byte array.
const EXPECTED_SIZE: usize = 16 << 10;

/// Reads all of `data`. Where it does not fit, the document holds what was read, and the misfit.
pub fn parse(tree: &TypeTree, layout: &Layout, data: Vec<u8>) -> Document {
    let (builder, most_values) = (Builder::new(data.len().min(EXPECTED_SIZE)), limits::values(data.len()));
    let mut parser = Parser { tree, layout, data: &data, at: 0, builder, most_values };
    let misfit = parser.root().err().map(|misfit| misfit.inside(&tree.type_name(0)));
    parser.builder.finish(data, layout.labels.clone(), misfit)
}

struct Parser<'a> {
    tree: &'a TypeTree,
    layout: &'a Layout,
    data: &'a [u8],
    at: usize,
    builder: Builder,
    most_values: usize,
}

impl Parser<'_> {
    fn root(&mut self) -> Outcome {
        let Field { shape, label, .. } = self.layout.fields[0];
        if self.data.is_empty() {
            self.builder.leaf(label, Kind::Null, 0, 0);
            return Ok(());
        }
        if let Shape::Refused(refusal) = shape {
            return self.nest(label, Kind::Struct, 0, 0, |_| Err(Misfit::new(0, refusal.into())));
        }
        self.value(0, label, 0)?;
        match self.left() {
            0 => Ok(()),
            left => Err(Misfit::new(self.at, Problem::LeftOver(left))),
        }
    }

    /// Reads one value of `node`, inside `depth` structs and lists.
    #[inline(always)] // Most values are scalars, which then cost no call.
    fn value(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let Field { shape, aligned, .. } = self.layout.fields[node];
        match shape {
            Shape::Scalar(kind, size) => self.leaf(label, kind, size.into())?,
            Shape::Run(kind) => self.count().and_then(|len| self.leaf(label, kind, len))?,
            Shape::List(element) => self.list(element as usize, label, depth)?,
            Shape::Pair => self.pair(node, label, depth)?,
            Shape::Struct => self.structure(node, label, depth)?,
            Shape::Refused(refusal) => return Err(Misfit::new(self.at, refusal.into())),
        }
        if aligned {
            self.take(self.at.next_multiple_of(4) - self.at)?;
        }
        Ok(())
    }

    fn structure(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let Layout { fields, labels } = self.layout;
        self.nest(label, Kind::Struct, self.at, depth, |this| {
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
        let (at, count) = (self.at, self.count()?);
        self.elements(std::iter::repeat_n(element, count), label, at, depth)
    }

    fn pair(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let (key, value) = (node + 1, self.layout.fields[node + 1].end as usize);
        self.elements([key, value].into_iter(), label, self.at, depth)
    }

    /// A list with one value of each of `nodes`.
    fn elements(
        &mut self,
        nodes: impl Iterator<Item = usize>,
        label: LabelId,
        at: usize,
        depth: usize,
    ) -> Outcome {
        self.nest(label, Kind::List, at, depth, |this| {
            nodes.enumerate().try_for_each(|(index, node)| {
                this.value(node, label, depth + 1).map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    /// Adds a struct or list around what `fill` reads. Only these can take no bytes, so the limits are here.
    #[inline]
    fn nest(
        &mut self,
        label: LabelId,
        kind: Kind,
        at: usize,
        depth: usize,
        fill: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if depth >= limits::DEPTH {
            return Err(Misfit::new(at, Problem::TooDeep));
        }
        if self.builder.count() + self.left() >= self.most_values {
            return Err(Misfit::new(at, Problem::TooManyValues));
        }
        let open = self.builder.open(label, kind, at);
        let outcome = fill(self);
        self.builder.close(open);
        outcome
    }

    #[inline]
    fn leaf(&mut self, label: LabelId, kind: Kind, len: usize) -> Outcome {
        let at = self.take(len)?;
        self.builder.leaf(label, kind, at, len);
        Ok(())
    }

    #[inline]
    fn count(&mut self) -> Outcome<usize> {
        let at = self.take(4)?;
        usize::try_from(u32_at(self.data, at).cast_signed())
            .map_err(|_| Misfit::new(at, Problem::NegativeCount))
    }

    /// Passes `len` bytes, and says where they start.
    #[inline]
    fn take(&mut self, len: usize) -> Outcome<usize> {
        let (at, left) = (self.at, self.left());
        if len > left {
            return Err(Misfit::new(at, Problem::EndsEarly { needed: len as u64, left }));
        }
        self.at += len;
        Ok(at)
    }

    #[inline]
    fn left(&self) -> usize {
        self.data.len() - self.at
    }
}
