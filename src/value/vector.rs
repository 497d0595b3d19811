//! The components of a vector.

use std::fmt;
use std::ops::Deref;

/// The two to four components of a vector or quaternion, in stored order. It derefs to a slice of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Vector {
    /// The parts from `len` on are zero, so that the derived comparison is right.
    parts: [f32; 4],
    len: usize,
}

impl Vector {
    /// The names of the components.
    pub(crate) const AXES: [&'static str; 4] = ["x", "y", "z", "w"];

    #[inline]
    pub(super) fn from_le_bytes(bytes: &[u8]) -> Self {
        let (words, _) = bytes.as_chunks();
        let part = |i: usize| words.get(i).map_or(0.0, |word| f32::from_le_bytes(*word));
        Self { parts: std::array::from_fn(part), len: words.len() }
    }
}

impl Deref for Vector {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.parts[..self.len]
    }
}

impl fmt::Debug for Vector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
