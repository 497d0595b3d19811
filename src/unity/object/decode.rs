//! Turns the bytes of an object into a document, by the layout of its type.
//!
//! This runs once for each value, so it keeps no path to the current field. A misfit gains its path while the
//! error returns through the callers, and it is boxed so that a result without one stays small.

use std::sync::Arc;

use super::layout::{Field, Layout, RareShape, Refusal, Shape};
use super::managed::ManagedState;
use super::type_tree::{ROOT, TypeTree};
use super::{ObjectFormat, SCRIPT_FIELDS_UNKNOWN};
use crate::base::input::bytes_at;
use crate::base::limits;
use crate::unity::cursor::ByteOrder;
use crate::unity::serialized::SerializedFile;
use crate::value::{Builder, Document, Kind, Label, LabelId, LabelShift, Labels, Misfit, Problem, Step};

pub(super) type Outcome<T = ()> = Result<T, Box<Misfit>>;

/// The builder reserves room for the values of at most this many bytes. A larger object is mostly one byte
/// array, which is a single value.
const MAX_RESERVED_SIZE: usize = 16 << 10;

/// An aligned value is padded to a multiple of this, counted from the start of the object, as in UnityPy.
pub(super) const ALIGNMENT: usize = 4;

/// A count of this size precedes each string and array.
pub const COUNT_SIZE: usize = size_of::<i32>();

/// What a document shows beyond the object's own bytes.
#[derive(Clone, Copy, Default)]
pub struct Additions<'a> {
    /// For an object of which only the head is known: the class of its script, or why that is not known.
    pub script: Option<Result<&'a str, &'a str>>,
    /// Whether each pointer into another file shows the name of that file in place of its number.
    pub names_files: bool,
}

/// What follows an element of a list, if the element's own node is aligned.
#[derive(Clone, Copy, PartialEq)]
enum ElementPadding {
    AfterEach,
    /// UnityPy pads only the whole list, and programs that write with it do the same.
    AfterLast,
}

pub fn parse(format: ObjectFormat<'_>, layout: &Layout, data: Vec<u8>, additions: Additions<'_>) -> Document {
    let read = |padding| {
        let mut parser = Parser::new(format, layout, &data, additions, padding);
        let outcome = parser.root(format.is_head_only);
        (parser, outcome)
    };
    let (mut parser, mut outcome) = read(ElementPadding::AfterEach);
    if outcome.is_err()
        && parser.has_aligned_elements
        && let (other, Ok(())) = read(ElementPadding::AfterLast)
    {
        (parser, outcome) = (other, Ok(()));
    }
    let Parser { builder, labels, .. } = parser;
    builder.finish(data, labels, outcome.err().map(|misfit| misfit.inside(&format.tree.type_name(ROOT))))
}

/// The type whose nodes are being followed: the object's own, or one behind a managed reference.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub tree: &'a TypeTree,
    pub layout: &'a Layout,
    /// Where the labels of `layout` lie among those of the document.
    pub shift: LabelShift,
}

pub(super) struct Parser<'a> {
    pub scope: Scope<'a>,
    pub file: &'a SerializedFile,
    pub data: &'a [u8],
    pub offset: usize,
    /// They are those of the object's layout, until a label is added.
    pub labels: Arc<Labels>,
    pub managed: ManagedState<'a>,
    pub max_values: usize,
    builder: Builder,
    additions: Additions<'a>,
    /// Whether every number is shown as it is stored, and is little-endian.
    has_plain_numbers: bool,
    element_padding: ElementPadding,
    /// Whether a list was met for which `element_padding` matters.
    has_aligned_elements: bool,
}

impl<'a> Parser<'a> {
    fn new(
        ObjectFormat { tree, file, .. }: ObjectFormat<'a>,
        layout: &'a Layout,
        data: &'a [u8],
        additions: Additions<'a>,
        element_padding: ElementPadding,
    ) -> Self {
        Self {
            scope: Scope { tree, layout, shift: LabelShift::default() },
            file,
            data,
            offset: 0,
            labels: layout.labels.clone(),
            managed: ManagedState::default(),
            max_values: limits::values(data.len()),
            builder: Builder::new(data.len().min(MAX_RESERVED_SIZE)),
            additions,
            has_plain_numbers: file.byte_order == ByteOrder::Little && !additions.names_files,
            element_padding,
            has_aligned_elements: false,
        }
    }

    fn root(&mut self, is_head_only: bool) -> Outcome {
        let Field { shape, label, aligned, .. } = self.scope.layout.fields[ROOT];
        if self.data.is_empty() {
            return self.builder.try_leaf(label, Kind::Null, 0, 0);
        }
        self.nest(label, Kind::Struct, 0, 0, |this| {
            if let Shape::Rare(RareShape::Refused(refusal)) = shape {
                return Err(Misfit::new(0, refusal.into()));
            }
            this.fields(ROOT, 0)?;
            if is_head_only { this.rest_of_script() } else { this.pad_if(aligned) }
        })?;
        match self.left() {
            0 => Ok(()),
            left => Err(Misfit::new(self.offset, Problem::LeftOver(left))),
        }
    }

    /// Reads one value of `node` and its padding, inside `depth` structs and lists.
    #[inline(always)] // Most values are scalars, which then cost no call.
    pub fn value(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let Field { shape, aligned, .. } = self.scope.layout.fields[node];
        self.unpadded_value(node, shape, label, depth)?;
        self.pad_if(aligned)
    }

    #[inline(always)]
    fn unpadded_value(&mut self, node: usize, shape: Shape, label: LabelId, depth: usize) -> Outcome {
        match shape {
            Shape::Scalar(kind, size) if self.has_plain_numbers => self.leaf(label, kind, size.into()),
            Shape::Scalar(kind, size) => self.number(label, kind, size.into()),
            Shape::Counted(kind) => self.read_count().and_then(|len| self.leaf(label, kind, len)),
            Shape::List(element) => self.list(element as usize, label, depth),
            Shape::Pair => self.pair(node, label, depth),
            Shape::Struct => self.structure(node, label, depth),
            Shape::Rare(shape) => self.rare_value(node, shape, label, depth),
        }
    }

    #[cold]
    fn rare_value(&mut self, node: usize, shape: RareShape, label: LabelId, depth: usize) -> Outcome {
        match shape {
            RareShape::Opaque(size) => self.leaf(label, Kind::Bytes, size as usize),
            RareShape::OldSound => self.old_sound(label, depth),
            RareShape::Registry => self.registry(node, label, depth),
            RareShape::EntriesUpToTerminus => self.entries_up_to_terminus(node, depth),
            RareShape::ReferencedTypeNames => self.referenced_type_names(node, label, depth),
            RareShape::ReferencedValue => self.referenced_value(label, depth),
            RareShape::Refused(refusal) => Err(Misfit::new(self.offset, refusal.into())),
        }
    }

    pub fn structure(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        self.nest(label, Kind::Struct, self.offset, depth, |this| this.fields(node, depth))
    }

    /// Reads the fields of the struct `node`.
    #[inline]
    fn fields(&mut self, node: usize, depth: usize) -> Outcome {
        let Scope { tree, layout: Layout { fields, labels, .. }, shift } = self.scope;
        let mut child = node + 1;
        while child < fields[node].end as usize {
            let Field { label, end, .. } = fields[child];
            self.value(child, label + shift, depth + 1).map_err(|misfit| {
                misfit.below(Step::Field(labels[label].name.as_str())).inside(&tree.type_name(node))
            })?;
            child = end as usize;
        }
        Ok(())
    }

    fn list(&mut self, element: usize, label: LabelId, depth: usize) -> Outcome {
        let (start, count) = (self.offset, self.read_count()?);
        let Field { shape, mut aligned, .. } = self.scope.layout.fields[element];
        // The padding of a string or a list is a part of it for UnityPy too.
        if aligned && matches!(shape, Shape::Scalar(..) | Shape::Pair | Shape::Struct) {
            self.has_aligned_elements = true;
            aligned = self.element_padding == ElementPadding::AfterEach;
        }
        self.nest(label, Kind::List, start, depth, |this| {
            (0..count).try_for_each(|index| {
                let outcome = this.unpadded_value(element, shape, label, depth + 1);
                outcome.and_then(|()| this.pad_if(aligned)).map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    fn pair(&mut self, node: usize, label: LabelId, depth: usize) -> Outcome {
        let (key, value) = (node + 1, self.scope.layout.fields[node + 1].end as usize);
        self.nest(label, Kind::List, self.offset, depth, |this| {
            [key, value].into_iter().enumerate().try_for_each(|(index, node)| {
                this.value(node, label, depth + 1).map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    /// A streamed clip has the count of its bytes, and then only their offset in its file's `.resS`, as
    /// AssetStudio reads it.
    fn old_sound(&mut self, label: LabelId, depth: usize) -> Outcome {
        let (start, len) = (self.offset, self.read_count()?);
        if len <= self.left() || self.left() != size_of::<u32>() {
            return self.leaf(label, Kind::Bytes, len);
        }
        self.offset = start;
        self.nest(label, Kind::Struct, start, depth, |this| {
            ["size", "offset"].into_iter().try_for_each(|name| {
                let label = this.add_label(Label::new(name))?;
                this.number(label, Kind::U32, size_of::<u32>())
            })
        })
    }

    /// Adds what follows the head of a script's object. No C# name starts with a `$`.
    fn rest_of_script(&mut self) -> Outcome {
        let mut notes = Vec::new();
        if let Some(script) = self.additions.script {
            let label = self.add_label(Label::tagged("$script", "_script"))?;
            match script {
                Ok(class) => self.builder.try_copied_text(label, self.offset..self.offset, class.into())?,
                Err(why_not) => {
                    self.builder.try_leaf(label, Kind::Null, self.offset, 0)?;
                    notes.push(why_not);
                }
            }
        }
        if self.left() > 0 {
            let label = self.add_label(Label { is_uncounted: true, ..Label::tagged("$rest", "_rest") })?;
            self.leaf(label, Kind::Bytes, self.left())?;
            notes.push(SCRIPT_FIELDS_UNKNOWN);
        }
        if notes.is_empty() || self.additions.script.is_none() {
            return Ok(());
        }
        let label = self.add_label(Label::tagged("$note", "_note"))?;
        self.builder.try_copied_text(label, self.offset..self.offset, notes.join("; "))
    }

    /// Adds a label that no node has.
    pub fn add_label(&mut self, label: Label) -> Outcome<LabelId> {
        let id = Arc::make_mut(&mut self.labels).add(label);
        id.ok_or_else(|| Misfit::new(self.offset, Refusal::TooManyNames.into()))
    }

    /// Adds a struct or list around what `fill` reads. Every other value takes at least one byte, so the
    /// limits need to be checked only here, with each byte that is left counted as a value to come.
    #[inline]
    pub fn nest(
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
        self.check_value_count(start)?;
        let open = self.builder.try_open(label, kind, start)?;
        let outcome = fill(self);
        self.builder.close(open);
        outcome
    }

    #[inline]
    pub fn check_value_count(&self, offset: usize) -> Outcome {
        if self.builder.count() + self.left() >= self.max_values {
            return Err(Misfit::new(offset, Problem::TooManyValues));
        }
        Ok(())
    }

    #[inline]
    fn leaf(&mut self, label: LabelId, kind: Kind, len: usize) -> Outcome {
        let start = self.take(len)?;
        self.builder.try_leaf(label, kind, start, len)
    }

    /// Like [`Self::leaf`], for a number that may be big-endian, or that of a file which is to be named.
    fn number(&mut self, label: LabelId, kind: Kind, len: usize) -> Outcome {
        let start = self.take(len)?;
        let is_file_id = || self.scope.layout.file_id.is_some_and(|id| id + self.scope.shift == label);
        if self.additions.names_files
            && kind == Kind::I32
            && is_file_id()
            && let Some(link) = self.file.external(self.i32_at(start).into())
        {
            return self.builder.try_copied_text(label, start..self.offset, link.link_name.to_string());
        }
        match self.file.byte_order {
            ByteOrder::Little => self.builder.try_leaf(label, kind, start, len),
            ByteOrder::Big => self.builder.try_big_endian(label, kind, start..self.offset),
        }
    }

    /// Reads the signed count that precedes a string or an array.
    #[inline]
    fn read_count(&mut self) -> Outcome<usize> {
        let start = self.take(COUNT_SIZE)?;
        usize::try_from(self.i32_at(start)).map_err(|_| Misfit::new(start, Problem::NegativeCount))
    }

    /// The caller has checked that the four bytes are there.
    #[inline]
    pub fn i32_at(&self, offset: usize) -> i32 {
        i32::from_le_bytes(self.file.byte_order.to_little(bytes_at(self.data, offset)))
    }

    #[inline]
    pub fn pad_if(&mut self, is_aligned: bool) -> Outcome {
        if is_aligned {
            self.take(self.offset.next_multiple_of(ALIGNMENT) - self.offset)?;
        }
        Ok(())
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
