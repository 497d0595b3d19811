//! The buffer that renderers write to, and the spellings of numbers that they share.

use super::TooLarge;
use crate::value::PaddedText;

const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

/// The spaces for each level of nesting.
const INDENT: usize = 2;

pub struct Out {
    bytes: Vec<u8>,
    limit: usize,
}

impl Out {
    pub fn new(mut bytes: Vec<u8>, limit: usize) -> Self {
        bytes.clear();
        Self { bytes, limit }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len);
    }

    /// Fails if the output has passed its limit. The renderers ask once for each list, struct or line, so
    /// that `put` needs no check.
    #[inline]
    pub fn within_limit(&self) -> Result<(), TooLarge> {
        if self.bytes.len() <= self.limit { Ok(()) } else { Err(TooLarge(self.limit)) }
    }

    #[inline(always)]
    pub fn put(&mut self, text: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(text.as_ref());
    }

    #[inline(always)]
    pub fn name(&mut self, name: &PaddedText) {
        name.append_to(&mut self.bytes);
    }

    /// Ends the line, and indents the next by two spaces for each level.
    #[inline(always)]
    pub fn new_line(&mut self, depth: usize) {
        // A copy of a fixed size compiles to a few moves, whereas one of the exact length is a call. So this
        // writes a fixed number of spaces, and then cuts or extends them.
        const PADDED_NEW_LINE: &[u8; 32] = b"\n                               ";
        let end = self.bytes.len() + 1 + INDENT * depth;
        self.put(PADDED_NEW_LINE);
        self.bytes.resize(end, b' ');
    }

    #[inline]
    pub fn bool(&mut self, flag: bool) {
        if flag { self.put("true") } else { self.put("false") }
    }

    #[inline]
    pub fn int(&mut self, number: impl itoa::Integer) {
        self.put(itoa::Buffer::new().format(number));
    }

    /// The shortest decimal that reads back the same, or `NaN`, `inf` or `-inf`.
    #[inline]
    pub fn float(&mut self, number: impl zmij::Float) {
        self.put(zmij::Buffer::new().format(number));
    }

    pub fn hex(&mut self, bytes: &[u8]) {
        let digits = |byte: &u8| [HEX_DIGITS[usize::from(byte >> 4)], HEX_DIGITS[usize::from(byte & 15)]];
        self.bytes.extend(bytes.iter().flat_map(digits));
    }

    /// `0x` and eight hex digits.
    pub fn id(&mut self, id: u32) {
        self.put("0x");
        self.hex(&id.to_be_bytes());
    }

    #[inline]
    pub fn quoted(&mut self, write: impl FnOnce(&mut Self)) {
        self.put("\"");
        write(self);
        self.put("\"");
    }
}
