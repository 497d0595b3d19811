//! The types that a field can have.

use std::ops::Range;

use super::{Catalog, EnumId, Field, StructId};
use crate::value::Kind;

// The sizes and offsets within the built-in types. "Types" in `docs/catalog.md` describes each type, and
// `docs/formats.md` credits the research that they come from.

/// The game is a 32-bit program.
pub const POINTER_SIZE: usize = 4;

pub const HASH_SIZE: usize = 4;
pub const ENUM_SIZE: usize = 4;
/// The size of one component of a vector, which is an `f32`.
pub const FLOAT_SIZE: usize = 4;

// A key is the hashes of its instance, type and group, and then the pointer to its string.
pub const KEY_INSTANCE_OFFSET: usize = 0;
pub const KEY_GROUP_OFFSET: usize = 2 * HASH_SIZE;
pub const KEY_HASHES_SIZE: usize = 3 * HASH_SIZE;
pub const KEY_POINTER_OFFSET: usize = KEY_HASHES_SIZE;
pub const KEY_SIZE: usize = KEY_POINTER_OFFSET + POINTER_SIZE;

// A localized string is the pointers to its text and to its id, and then three words that seem to be the
// hashes of the id.
pub const LOCSTR_TEXT_OFFSET: usize = 0;
pub const LOCSTR_ID_OFFSET: usize = POINTER_SIZE;
pub const LOCSTR_HASHES_OFFSET: usize = 2 * POINTER_SIZE;
pub const LOCSTR_SIZE: usize = LOCSTR_HASHES_OFFSET + 3 * HASH_SIZE;

/// Where an array's count lies, unless the catalog says otherwise.
pub const COUNT_OFFSET: usize = POINTER_SIZE;
pub const COUNT_SIZE: usize = 4;

/// A value that lies whole in its struct.
#[derive(Debug, PartialEq, Eq)]
pub struct Scalar {
    pub name: &'static str,
    pub kind: Kind,
    pub size: usize,
}

const fn scalar(name: &'static str, kind: Kind, size: usize) -> Scalar {
    Scalar { name, kind, size }
}

static SCALARS: [Scalar; 18] = [
    scalar("bool", Kind::Bool, 1),
    scalar("i8", Kind::I8, 1),
    scalar("u8", Kind::U8, 1),
    scalar("i16", Kind::I16, 2),
    scalar("u16", Kind::U16, 2),
    scalar("i32", Kind::I32, 4),
    scalar("u32", Kind::U32, 4),
    scalar("i64", Kind::I64, 8),
    scalar("u64", Kind::U64, 8),
    scalar("f32", Kind::F32, 4),
    scalar("f64", Kind::F64, 8),
    scalar("guid", Kind::Id, 4),
    scalar("objid", Kind::Id, 4),
    scalar("enum", Kind::Enum, ENUM_SIZE),
    scalar("vec2", Kind::Vector, 8),
    scalar("vec3", Kind::Vector, 12),
    scalar("vec4", Kind::Vector, 16),
    scalar("quat", Kind::Vector, 16),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Scalar(&'static Scalar),
    /// An enum that has a table of names.
    Enum(EnumId),
    /// A buffer of this many bytes, with text up to the first NUL.
    Chars(usize),
    /// This many bytes that mean nothing outside the running game.
    Opaque(usize),
    /// A pointer to a string.
    Cstr,
    /// A pointer to the name of an asset.
    Asset,
    /// Three hashes, and a pointer to `[group!]name[.type]`.
    Key,
    /// Pointers to a text and to its id, and twelve more bytes.
    LocStr,
    Struct(StructId),
    /// A pointer to a struct.
    Nullable(StructId),
    /// A pointer to elements, whose count lies `count_offset` behind it.
    Array {
        of: Box<Ty>,
        count_offset: usize,
    },
    /// Copies side by side.
    Repeat {
        of: Box<Ty>,
        count: usize,
    },
}

impl Ty {
    /// The types that are spelled as one word of their own.
    pub(super) fn words() -> impl Iterator<Item = (&'static str, Self)> {
        let pointers =
            [("cstr", Self::Cstr), ("asset", Self::Asset), ("key", Self::Key), ("locstr", Self::LocStr)];
        SCALARS.iter().map(|scalar| (scalar.name, Self::Scalar(scalar))).chain(pointers)
    }

    /// The type of the elements of a list, or else the type itself.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array { of, .. } | Self::Repeat { of, .. } => of.element(),
            _ => self,
        }
    }

    /// The struct that a value of this type is, points to, or is a list of.
    pub fn target(&self) -> Option<StructId> {
        match self.element() {
            Self::Struct(id) | Self::Nullable(id) => Some(*id),
            _ => None,
        }
    }
}

impl Catalog {
    /// The bytes from the start of a value of type `ty` to its end, without what it points to.
    #[inline]
    pub fn size_of(&self, ty: &Ty) -> usize {
        match ty {
            Ty::Scalar(scalar) => scalar.size,
            Ty::Enum(_) => ENUM_SIZE,
            Ty::Cstr | Ty::Asset | Ty::Nullable(_) => POINTER_SIZE,
            Ty::Chars(size) | Ty::Opaque(size) => *size,
            Ty::Key => KEY_SIZE,
            Ty::LocStr => LOCSTR_SIZE,
            Ty::Struct(id) => self[*id].size,
            Ty::Array { count_offset, .. } => count_offset.saturating_add(COUNT_SIZE),
            Ty::Repeat { of, count } => self.size_of(of).saturating_mul(*count),
        }
    }

    /// The bytes of its struct that a field owns. Other fields may lie between an array's pointer and count.
    pub fn field_ranges(&self, field: &Field) -> impl Iterator<Item = Range<usize>> + use<> {
        let (start, end) = (field.offset, field.offset.saturating_add(self.size_of(&field.ty)));
        let (first, second) = match field.ty {
            Ty::Array { .. } => (start..start + POINTER_SIZE, Some(end - COUNT_SIZE..end)),
            _ => (start..end, None),
        };
        [first].into_iter().chain(second)
    }

    /// Whether a rendering may leave out a value of type `ty`. A struct is optional if all of its fields are.
    pub fn is_optional(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Cstr | Ty::Asset | Ty::Key | Ty::LocStr | Ty::Nullable(_) | Ty::Array { .. } => true,
            Ty::Struct(id) => self[*id].fields.iter().all(|field| self.is_optional(&field.ty)),
            Ty::Scalar(_) | Ty::Enum(_) | Ty::Chars(_) | Ty::Opaque(_) | Ty::Repeat { .. } => false,
        }
    }

    /// `ty` as a catalog file spells it. Its `repeat` and `count_offset` are attributes of the field.
    pub fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::Enum(id) => self[*id].name.clone(),
            Ty::Struct(id) => self[*id].name.clone(),
            Ty::Chars(size) => format!("chars<{size}>"),
            Ty::Opaque(size) => format!("opaque<{size}>"),
            Ty::Nullable(id) => format!("nullable<{}>", self[*id].name),
            Ty::Array { of, .. } => format!("array<{}>", self.spell(of)),
            Ty::Repeat { of, .. } => self.spell(of),
            Ty::Scalar(_) | Ty::Cstr | Ty::Asset | Ty::Key | Ty::LocStr => {
                let (name, _) = Ty::words().find(|(_, word)| word == ty).expect("these types are all words");
                name.to_owned()
            }
        }
    }
}
