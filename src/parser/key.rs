//! The string of a key: `[group!]name[.type]`.

use crate::base::hash;

/// The parts of a key's string. A missing part is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KeyName<'a> {
    pub group: &'a [u8],
    pub name: &'a [u8],
    pub extension: &'a [u8],
}

impl<'a> KeyName<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let split = |text: &'a [u8], at: usize| (&text[..at], &text[at + 1..]);
        let (group, rest) = memchr::memrchr(b'!', text).map_or((&[][..], text), |at| split(text, at));
        let (name, extension) = memchr::memchr(b'.', rest).map_or((rest, &[][..]), |at| split(rest, at));
        Self { group, name, extension }
    }

    /// The instance, type and group words that belong to this string.
    pub fn words(self) -> [u32; 3] {
        let optional = |part: &[u8]| if part.is_empty() { 0 } else { hash::id(part) };
        [hash::id(self.name), optional(self.extension), optional(self.group)]
    }
}
