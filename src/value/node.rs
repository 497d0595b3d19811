//! Walks a [`Document`].

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::{Cell, Document, FieldPath, Form, Kind, Label, Step, Vector};
use crate::base::input::bytes_at;
use crate::base::text;

/// One value of a [`Document`], and all that lies below it.
///
/// A `Node` is also a [`serde::Deserializer`], so any part of an asset can fill a struct of yours.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    cell: &'a Cell,
    below: &'a [Cell],
}

/// What a [`Node`] holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An absent string or struct.
    Null,
    /// A flag.
    Bool(bool),
    /// An integer of up to 32 bits, signed or not.
    Int(i64),
    /// A signed 64-bit integer.
    I64(i64),
    /// An unsigned 64-bit integer.
    U64(u64),
    /// A single-precision float.
    F32(f32),
    /// A double-precision float.
    F64(f64),
    /// A 32-bit id or hash.
    Id(u32),
    /// A number, and its name if it has one.
    Enum(u32, Option<&'a str>),
    /// A vector or quaternion.
    Vector(Vector),
    /// A string as it is stored, except that UTF-16 has become UTF-8. [`Node::text`] decodes it.
    Text(&'a [u8]),
    /// Bytes with no further structure.
    Bytes(&'a [u8]),
    /// A list, whose elements are the node's [children](Node::children).
    List,
    /// A struct, whose fields are the node's [children](Node::children).
    Struct,
}

impl<'a> Node<'a> {
    /// The node whose cell is the first of `cells`.
    #[inline]
    pub(super) fn new(document: &'a Document, cells: &'a [Cell]) -> Self {
        let cell = &cells[0];
        let below = if cell.kind.has_children() { &cells[1..][..cell.len as usize] } else { &[] };
        Self { document, cell, below }
    }

    /// The value itself.
    #[inline(always)] // Lets a caller's `match` on the value merge with this one.
    pub fn value(self) -> Value<'a> {
        match self.cell.kind {
            Kind::Null => Value::Null,
            Kind::Bool => Value::Bool(self.array() != [0]),
            Kind::I8 => Value::Int(i8::from_le_bytes(self.array()).into()),
            Kind::U8 => Value::Int(u8::from_le_bytes(self.array()).into()),
            Kind::I16 => Value::Int(i16::from_le_bytes(self.array()).into()),
            Kind::U16 => Value::Int(u16::from_le_bytes(self.array()).into()),
            Kind::I32 => Value::Int(i32::from_le_bytes(self.array()).into()),
            Kind::U32 => Value::Int(u32::from_le_bytes(self.array()).into()),
            Kind::I64 => Value::I64(i64::from_le_bytes(self.array())),
            Kind::U64 => Value::U64(u64::from_le_bytes(self.array())),
            Kind::F32 => Value::F32(f32::from_le_bytes(self.array())),
            Kind::F64 => Value::F64(f64::from_le_bytes(self.array())),
            Kind::Id | Kind::HexId => Value::Id(u32::from_le_bytes(self.array())),
            Kind::Enum => {
                let number = u32::from_le_bytes(self.array());
                Value::Enum(number, self.label().name_of(number))
            }
            Kind::Vector => Value::Vector(Vector::from_le_bytes(self.bytes())),
            Kind::Text => Value::Text(self.bytes()),
            Kind::Bytes => Value::Bytes(self.bytes()),
            Kind::List => Value::List,
            Kind::Struct | Kind::Ids => Value::Struct,
        }
    }

    /// The name of the field that this value is, or is an element of.
    pub fn name(self) -> &'a str {
        self.label().name.as_str()
    }

    /// The fields of a struct or the elements of a list, in order. Other values have none.
    #[inline]
    pub fn children(self) -> Children<'a> {
        Children { document: self.document, cells: self.below }
    }

    /// The field `name` of a struct.
    #[inline]
    pub fn get(self, name: &str) -> Option<Self> {
        // The elements of a list carry the list's name, but they are not fields.
        self.children().find(|field| field.name() == name).filter(|_| self.kind() != Kind::List)
    }

    /// The string, if this is one: as UTF-8, or else as Windows-1252.
    pub fn text(self) -> Option<Cow<'a, str>> {
        (self.kind() == Kind::Text).then(|| text::decode(self.bytes()))
    }

    /// Where the value starts in the asset's decompressed bytes, which [`View::Data`](crate::View::Data)
    /// gives.
    ///
    /// For a value behind a pointer, this is where the value itself lies. Only an absent value, which has no
    /// bytes of its own, gives the offset of the field that would point to it.
    #[inline]
    pub fn offset(self) -> usize {
        self.cell.offset as usize
    }

    #[inline]
    pub(crate) fn kind(self) -> Kind {
        self.cell.kind
    }

    #[inline]
    pub(crate) fn label(self) -> &'a Label {
        &self.document.labels[self.cell.label]
    }

    pub(crate) fn document(self) -> &'a Document {
        self.document
    }

    /// Its position among all values of its document, which are in depth-first order.
    pub(crate) fn index(self) -> usize {
        // Computing this from the address of the cell keeps a node small, and nodes are copied all the time.
        (std::ptr::from_ref(self.cell).addr() - self.document.cells.as_ptr().addr()) / size_of::<Cell>()
    }

    /// The path from this value down to the one with the given [index](Self::index).
    pub(crate) fn path_to(self, index: usize) -> FieldPath<'a> {
        let (mut path, mut parent) = (FieldPath::default(), self);
        // In depth-first order, the value lies in the last child that does not start after it.
        while let Some((position, child)) =
            parent.children().enumerate().take_while(|(_, child)| child.index() <= index).last()
        {
            path.push(parent.step_to(position, child));
            parent = child;
        }
        path
    }

    #[inline]
    pub(crate) fn has_name_of(self, other: Node<'_>) -> bool {
        // Documents of one catalog share their labels, which spares comparing the text.
        std::ptr::eq(self.label(), other.label()) || self.name() == other.name()
    }

    /// The step to `child`, which is at `position` among this value's children.
    pub(crate) fn step_to(self, position: usize, child: Self) -> Step<'a> {
        if self.kind() == Kind::List { Step::Index(position) } else { Step::Field(child.name()) }
    }

    /// Where the bytes of a value lie. A list or struct has none of its own.
    #[inline]
    pub(crate) fn range(self) -> Range<usize> {
        self.offset()..self.offset() + if self.kind().has_children() { 0 } else { self.cell.len as usize }
    }

    /// The bytes of a value, which for UTF-16 are those of the same text in UTF-8.
    #[inline]
    pub(crate) fn bytes(self) -> &'a [u8] {
        if self.cell.form == Form::CopiedText { self.copied_text().as_bytes() } else { self.stored_bytes() }
    }

    #[inline]
    pub(crate) fn stored_bytes(self) -> &'a [u8] {
        self.document.data.get(self.range()).unwrap_or_default()
    }

    /// Whether it is a string that the document's bytes do not hold as it is shown.
    pub(crate) fn is_copied_text(self) -> bool {
        self.cell.form == Form::CopiedText
    }

    #[cold]
    fn copied_text(self) -> &'a str {
        let texts = &self.document.copied_texts;
        &texts[texts.partition_point(|&(index, _)| index < self.index())].1
    }

    #[inline]
    pub(crate) fn is_leaf(self) -> bool {
        self.below.is_empty()
    }

    /// The bytes of a value whose kind has the fixed size `N`, with the least significant first.
    #[inline]
    fn array<const N: usize>(self) -> [u8; N] {
        let mut bytes = bytes_at(&self.document.data, self.offset());
        if self.cell.form == Form::BigEndian {
            bytes.reverse();
        }
        bytes
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value() {
            Value::List => f.debug_list().entries(self.children()).finish(),
            Value::Struct => {
                f.debug_map().entries(self.children().map(|field| (field.name(), field))).finish()
            }
            Value::Text(bytes) => text::decode(bytes).fmt(f),
            value => value.fmt(f),
        }
    }
}

/// The nodes directly below a [`Node`].
#[derive(Clone)]
pub struct Children<'a> {
    document: &'a Document,
    cells: &'a [Cell],
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        if self.cells.is_empty() {
            return None;
        }
        let node = Node::new(self.document, self.cells);
        self.cells = &self.cells[1 + node.below.len()..];
        Some(node)
    }
}
