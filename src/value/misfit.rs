//! Where and why bytes do not fit their format.

use std::fmt;

use super::Step;
use crate::base::limits;
use crate::base::memory::OutOfMemory;
use crate::base::text::count;

#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Problem {
    #[error("the data ends early: {} needed and {} left", count(.needed, "byte is", "bytes are"), count(.left, "is", "are"))]
    EndsEarly { needed: u64, left: usize },
    #[error("the data ends early: the entry has {}, and its root struct needs {needed}", count(.len, "byte", "bytes"))]
    ShortRoot { needed: usize, len: usize },
    #[error("the data ends inside a string")]
    Unterminated,
    #[error("{} left over", count(.0, "byte is", "bytes are"))]
    LeftOver(usize),
    #[error("values are nested deeper than the limit of {}", limits::DEPTH)]
    TooDeep,
    #[error("there are more values than the limit for an entry of this size")]
    TooManyValues,
    #[error(transparent)]
    OutOfMemory(OutOfMemory),
    #[error("the count is negative")]
    NegativeCount,
    #[error("the type {0:#04x} is unknown, so its length is unknown too")]
    UnknownType(u16),
    #[error("the items are said to have {found} bytes, but those of this type have {expected}")]
    ItemSize { found: usize, expected: usize },
    #[error("there are more members than the limit of {}", limits::MEMBERS)]
    TooManyMembers,
    #[error("the pixel format {0:#x} is not read")]
    UnknownPixelFormat(u32),
    #[error("the texture format {0} is not read")]
    UnknownTextureFormat(u64),
    #[error("a side of a texture must have from 1 to {} pixels", limits::TEXTURE_SIDE)]
    TextureSide,
    #[error("there are more textures than the limit of {}", limits::TEXTURES)]
    TooManyTextures,
    #[error("it leads to {0}, which no source has")]
    Missing(Box<str>),
    #[error("it lacks the field {0}")]
    LacksField(&'static str),
    /// The bytes, or the description that came with them, cannot be followed, for this reason.
    #[error("{0}")]
    Unreadable(&'static str),
}

impl Problem {
    /// A value that is equal for two problems if they differ only in their numbers.
    pub fn without_numbers(&self) -> Self {
        match self {
            Self::EndsEarly { .. } | Self::ShortRoot { .. } => Self::EndsEarly { needed: 0, left: 0 },
            Self::LeftOver(_) => Self::LeftOver(0),
            Self::ItemSize { .. } => Self::ItemSize { found: 0, expected: 0 },
            other => other.clone(),
        }
    }

    /// The message without its numbers, which may be content of the asset.
    pub fn summary(&self) -> String {
        match self {
            Self::EndsEarly { .. } | Self::ShortRoot { .. } => "the data ends early".into(),
            Self::LeftOver(_) => "bytes are left over".into(),
            Self::ItemSize { .. } => "the items are said to have another size than their type has".into(),
            other => other.to_string(),
        }
    }
}

/// Where and why the bytes of an entry do not fit their format.
///
/// A parser creates a misfit where it stops, and completes it on its way back to the root. So it needs to
/// keep no path while all goes well.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Misfit {
    /// The innermost struct.
    pub structure: String,
    /// The field of that struct in which it lies. Empty for the root itself.
    pub field: String,
    /// The field, from the root. Empty for the root itself.
    pub path: String,
    pub offset: usize,
    pub problem: Problem,
}

impl Misfit {
    #[cold]
    pub fn new(offset: usize, problem: Problem) -> Box<Self> {
        Box::new(Self {
            structure: String::new(),
            field: String::new(),
            path: String::new(),
            offset,
            problem,
        })
    }

    /// Records that the misfit lies below `step`.
    #[cold]
    pub fn below(mut self: Box<Self>, step: Step<'_>) -> Box<Self> {
        if let Step::Field(name) = step
            && self.structure.is_empty()
        {
            name.clone_into(&mut self.field);
        }
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = match step {
            Step::Field(name) => format!("{name}{dot}{}", self.path),
            Step::Index(index) => format!("[{index}]{dot}{}", self.path),
        };
        self
    }

    /// Records that the misfit lies inside `structure`, unless one further in is known.
    #[cold]
    pub fn inside(mut self: Box<Self>, structure: &str) -> Box<Self> {
        if self.structure.is_empty() {
            structure.clone_into(&mut self.structure);
        }
        self
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}, ", self.structure)?;
        if !self.path.is_empty() {
            write!(f, "field {}, ", self.path)?;
        }
        write!(f, "offset {:#x}: {}", self.offset, self.problem)
    }
}

impl std::error::Error for Misfit {}
