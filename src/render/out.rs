//! The buffer that renderers write to, and the spellings of numbers that they share.

use super::TooLarge;
use crate::value::Snippet;

const HEX: &[u8; 16] = b"0123456789abcdef";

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

    /// Renderers ask once for each list or struct.
    #[inline]
    pub fn within_limit(&self) -> Result<(), TooLarge> {
        if self.bytes.len() <= self.limit { Ok(()) } else { Err(TooLarge(self.limit)) }
    }

    #[inline(always)]
    pub fn put(&mut self, text: impl AsRef<[u8]>) {
        self.bytes.extend_from_slice(text.as_ref());
    }

    #[inline(always)]
    pub fn name(&mut self, name: &Snippet) {
        name.append_to(&mut self.bytes);
    }

    /// Ends the line, and indents the next by two spaces for each level.
    #[inline(always)]
    pub fn new_line(&mut self, depth: usize) {
        // One fixed-size move is cheaper than a copy of the exact length.
        const WIDE: &[u8; 32] = b"\n                               ";
        let end = self.bytes.len() + 1 + 2 * depth;
        self.put(WIDE);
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
        let digits = |byte: &u8| [HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]];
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
