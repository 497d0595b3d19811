//! The types that a field can have.

use std::ops::Range;

use super::{Catalog, EnumId, Field, StructId};
use crate::name::hash;
use crate::value::Kind;

// The sizes and offsets within the built-in types. "Types" in `docs/catalog.md` describes each type, and
// `docs/formats.md` credits the research that they come from.

/// The game is a 32-bit program.
pub const POINTER_SIZE: usize = 4;

pub const HASH_SIZE: usize = 4;
pub const ENUM_SIZE: usize = 4;
/// The size of one component of a vector, which is an `f32`.
pub const FLOAT_SIZE: usize = 4;

// A key is the hashes of its instance, type and group, and the pointer to its string. These offsets are
// within the hashes, and `KeyOrder` says where those lie.
pub const KEY_INSTANCE_OFFSET: usize = 0;
pub const KEY_GROUP_OFFSET: usize = 2 * HASH_SIZE;
pub const KEY_HASHES_SIZE: usize = 3 * HASH_SIZE;
pub const KEY_SIZE: usize = KEY_HASHES_SIZE + POINTER_SIZE;

// A localized string is the pointers to its text and to its id, and then the three hashes that a key would
// have for that id.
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
    /// What stands for this type in a `typeCrc`: the hash of the client's name for it.
    pub type_word: u32,
    pub kind: Kind,
    pub size: usize,
}

const fn scalar(name: &'static str, client_name: &str, kind: Kind, size: usize) -> Scalar {
    Scalar { name, type_word: hash::name(client_name.as_bytes()), kind, size }
}

// The client's names are from "The type hash" in `docs/formats.md`. Those of `i8`, `i16` and `f64` are
// guesses, because no known struct has such a field.
static SCALARS: [Scalar; 18] = [
    scalar("bool", "bool", Kind::Bool, 1),
    scalar("i8", "int8_t", Kind::I8, 1),
    scalar("u8", "uint8_t", Kind::U8, 1),
    scalar("i16", "int16_t", Kind::I16, 2),
    scalar("u16", "uint16_t", Kind::U16, 2),
    scalar("i32", "int", Kind::I32, 4),
    scalar("u32", "uint32_t", Kind::U32, 4),
    scalar("i64", "int64_t", Kind::I64, 8),
    scalar("u64", "uint64_t", Kind::U64, 8),
    scalar("f32", "float", Kind::F32, 4),
    scalar("f64", "double", Kind::F64, 8),
    scalar("guid", "guid", Kind::Id, 4),
    scalar("objid", "tObjID", Kind::Id, 4),
    scalar("enum", "enum", Kind::Enum, ENUM_SIZE),
    scalar("vec2", "cSPVector2", Kind::Vector, 8),
    scalar("vec3", "cSPVector3", Kind::Vector, 12),
    scalar("vec4", "cSPVector4", Kind::Vector, 16),
    scalar("quat", "cSPQuaternion", Kind::Vector, 16),
];

/// On which side of its hashes a key has its pointer. The client has both kinds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    HashesFirst,
    PointerFirst,
}

impl KeyOrder {
    #[inline]
    pub fn pointer_offset(self) -> usize {
        match self {
            Self::HashesFirst => KEY_HASHES_SIZE,
            Self::PointerFirst => 0,
        }
    }

    #[inline]
    pub fn hashes_offset(self) -> usize {
        match self {
            Self::HashesFirst => 0,
            Self::PointerFirst => POINTER_SIZE,
        }
    }

    /// The hashes of a key that starts at `at`.
    pub fn hashes_at(self, at: usize) -> Range<usize> {
        let start = at + self.hashes_offset();
        start..start + KEY_HASHES_SIZE
    }

    pub fn other(self) -> Self {
        match self {
            Self::HashesFirst => Self::PointerFirst,
            Self::PointerFirst => Self::HashesFirst,
        }
    }
}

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
    Key(KeyOrder),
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
    pub fn words() -> impl Iterator<Item = (&'static str, Self)> {
        let key = Self::Key(KeyOrder::HashesFirst);
        let pointers = [("cstr", Self::Cstr), ("asset", Self::Asset), ("key", key), ("locstr", Self::LocStr)];
        SCALARS.iter().map(|scalar| (scalar.name, Self::Scalar(scalar))).chain(pointers)
    }

    /// The type of the elements of a list, or else the type itself.
    pub fn element(&self) -> &Self {
        match self {
            Self::Array { of, .. } | Self::Repeat { of, .. } => of.element(),
            _ => self,
        }
    }

    /// This type with `element` in the place of its [own](Self::element).
    pub fn with_element(&self, element: Self) -> Self {
        match *self {
            Self::Array { count_offset, .. } => Self::Array { of: element.into(), count_offset },
            Self::Repeat { count, .. } => Self::Repeat { of: element.into(), count },
            _ => element,
        }
    }

    /// The type of what lies in the struct itself: that of the copies of a `repeat`, or else the type itself.
    pub fn in_place(&self) -> &Self {
        match self {
            Self::Repeat { of, .. } => of,
            _ => self,
        }
    }

    /// How far the pointer of a key that lies in place is from its first byte. For any other type it is 0.
    pub fn pointer_within_key(&self) -> usize {
        match self.in_place() {
            Self::Key(order) => order.pointer_offset(),
            _ => 0,
        }
    }

    pub fn is_pointer_first(&self) -> bool {
        *self.element() == Self::Key(KeyOrder::PointerFirst)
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
            Ty::Key(_) => KEY_SIZE,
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
            Ty::Cstr | Ty::Asset | Ty::Key(_) | Ty::LocStr | Ty::Nullable(_) | Ty::Array { .. } => true,
            Ty::Struct(id) => self[*id].fields.iter().all(|field| self.is_optional(&field.ty)),
            Ty::Scalar(_) | Ty::Enum(_) | Ty::Chars(_) | Ty::Opaque(_) | Ty::Repeat { .. } => false,
        }
    }

    /// `ty` as a catalog file spells it. Its `repeat`, `count_offset` and `pointer_first` are attributes of
    /// the field.
    pub fn spell(&self, ty: &Ty) -> String {
        match ty {
            Ty::Enum(id) => self[*id].name.clone(),
            Ty::Struct(id) => self[*id].name.clone(),
            Ty::Chars(size) => format!("chars<{size}>"),
            Ty::Opaque(size) => format!("opaque<{size}>"),
            Ty::Nullable(id) => format!("nullable<{}>", self[*id].name),
            Ty::Array { of, .. } => format!("array<{}>", self.spell(of)),
            Ty::Repeat { of, .. } => self.spell(of),
            Ty::Key(_) => "key".into(),
            Ty::Scalar(_) | Ty::Cstr | Ty::Asset | Ty::LocStr => {
                let (name, _) = Ty::words().find(|(_, word)| word == ty).expect("these types are all words");
                name.to_owned()
            }
        }
    }
}
