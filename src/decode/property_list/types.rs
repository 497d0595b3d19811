//! The types that a property can have. "Property lists" in `docs/spore-formats.md` gives their source.

use crate::value::Kind;

pub const WORD_SIZE: usize = 4;

/// The bytes of the buffer in a `text`, which has room for 256 units of UTF-16.
pub const TEXT_BUFFER_SIZE: usize = 512;

/// The cells of the matrix in a `transform`.
pub const MATRIX_CELLS: usize = 9;

/// How one value is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaf {
    /// A number of this kind and size, with its most significant byte first.
    BigEndian(Kind, usize),
    LittleEndian(Kind, usize),
    /// This many little-endian floats, shown as a vector.
    Vector(usize),
    /// [`MATRIX_CELLS`] little-endian floats, shown as a list. Some arrays lack the last cell of every item.
    Matrix,
    /// A big-endian length, and that many bytes.
    String8,
    /// A big-endian length, and that many units of little-endian UTF-16.
    String16,
    /// [`TEXT_BUFFER_SIZE`] bytes of little-endian UTF-16, which a NUL ends.
    TextBuffer,
    /// This many bytes that mean nothing.
    Opaque(usize),
}

impl Leaf {
    /// It is `None` for a string, which has a length of its own.
    pub fn size(self) -> Option<usize> {
        match self {
            Self::BigEndian(_, size) | Self::LittleEndian(_, size) | Self::Opaque(size) => Some(size),
            Self::Vector(len) => Some(len * WORD_SIZE),
            Self::Matrix => Some(MATRIX_CELLS * WORD_SIZE),
            Self::TextBuffer => Some(TEXT_BUFFER_SIZE),
            Self::String8 | Self::String16 => None,
        }
    }
}

/// What one item of a property is: its only value, or one element of its array.
#[derive(Clone, Copy)]
pub enum Shape {
    Leaf(Leaf),
    /// The name of each field, and how it is stored.
    Struct(&'static [(&'static str, Leaf)]),
}

pub struct PropertyType {
    pub code: u16,
    pub name: &'static str,
    pub shape: Shape,
    /// The bytes that follow an item, unless it is in an array.
    pub padding: usize,
}

impl PropertyType {
    pub fn by_code(code: u16) -> Option<&'static Self> {
        TYPES.iter().find(|ty| ty.code == code)
    }

    pub fn by_name(name: &str) -> Option<&'static Self> {
        TYPES.iter().find(|ty| ty.name.eq_ignore_ascii_case(name))
    }

    /// The bytes of one item. It is `None` for a string.
    pub fn item_size(&self) -> Option<usize> {
        match self.shape {
            Shape::Leaf(leaf) => leaf.size(),
            Shape::Struct(fields) => fields.iter().map(|(_, leaf)| leaf.size()).sum(),
        }
    }

    pub fn has_matrix(&self) -> bool {
        matches!(self.shape, Shape::Struct([.., (_, Leaf::Matrix)]))
    }
}

pub const KEY: &str = "key";
pub const TEXT: &str = "text";

const ID: Leaf = Leaf::LittleEndian(Kind::HexId, WORD_SIZE);

const TRANSFORM_FIELDS: &[(&str, Leaf)] = &[
    ("flags", Leaf::LittleEndian(Kind::U16, 2)),
    ("count", Leaf::LittleEndian(Kind::U16, 2)),
    ("offset", Leaf::Vector(3)),
    ("scale", Leaf::LittleEndian(Kind::F32, WORD_SIZE)),
    ("rotation", Leaf::Matrix),
];

const fn row(code: u16, name: &'static str, shape: Shape, padding: usize) -> PropertyType {
    PropertyType { code, name, shape, padding }
}

const fn number(code: u16, name: &'static str, kind: Kind, size: usize) -> PropertyType {
    row(code, name, Shape::Leaf(Leaf::BigEndian(kind, size)), 0)
}

pub static TYPES: [PropertyType; 25] = [
    row(0x00, "none", Shape::Leaf(Leaf::Opaque(16)), 0),
    number(0x01, "bool", Kind::Bool, 1),
    number(0x02, "char", Kind::U8, 1),
    number(0x03, "wchar", Kind::U16, 2),
    number(0x05, "int8", Kind::I8, 1),
    number(0x06, "uint8", Kind::U8, 1),
    number(0x07, "int16", Kind::I16, 2),
    number(0x08, "uint16", Kind::U16, 2),
    number(0x09, "int32", Kind::I32, 4),
    number(0x0A, "uint32", Kind::U32, 4),
    number(0x0B, "int64", Kind::I64, 8),
    number(0x0C, "uint64", Kind::U64, 8),
    number(0x0D, "float", Kind::F32, 4),
    number(0x0E, "double", Kind::F64, 8),
    row(0x12, "string8", Shape::Leaf(Leaf::String8), 0),
    row(0x13, "string16", Shape::Leaf(Leaf::String16), 0),
    row(0x20, KEY, Shape::Struct(&[("instance", ID), ("type", ID), ("group", ID)]), 4),
    row(0x22, TEXT, Shape::Struct(&[("table", ID), ("id", ID), ("text", Leaf::TextBuffer)]), 0),
    row(0x30, "vector2", Shape::Leaf(Leaf::Vector(2)), 8),
    row(0x31, "vector3", Shape::Leaf(Leaf::Vector(3)), 4),
    row(0x32, "colorRGB", Shape::Leaf(Leaf::Vector(3)), 4),
    row(0x33, "vector4", Shape::Leaf(Leaf::Vector(4)), 0),
    row(0x34, "colorRGBA", Shape::Leaf(Leaf::Vector(4)), 0),
    row(0x38, "transform", Shape::Struct(TRANSFORM_FIELDS), 0),
    row(0x39, "bbox", Shape::Struct(&[("min", Leaf::Vector(3)), ("max", Leaf::Vector(3))]), 0),
];
