//! Reads the fields of a header or table, and names the one in which the bytes run out.

use super::OpenError;

pub struct Cursor<'a> {
    /// What the bytes are, for messages.
    part: &'static str,
    bytes: &'a [u8],
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(part: &'static str, bytes: &'a [u8]) -> Self {
        Self { part, bytes, offset: 0 }
    }

    pub fn take(&mut self, len: u64, field: &'static str) -> Result<&'a [u8], OpenError> {
        let taken = usize::try_from(len).ok().and_then(|len| self.rest().get(..len));
        let taken = taken.ok_or(OpenError::EndsEarly { part: self.part, field, offset: self.offset })?;
        self.offset += taken.len();
        Ok(taken)
    }

    /// A string, without the NUL that ends it.
    pub fn string(&mut self, field: &'static str) -> Result<&'a [u8], OpenError> {
        let len = memchr::memchr(0, self.rest()).unwrap_or(self.rest().len());
        Ok(&self.take(len as u64 + 1, field)?[..len])
    }

    pub fn array<const N: usize>(&mut self, field: &'static str) -> Result<[u8; N], OpenError> {
        Ok(self.take(N as u64, field)?.try_into().expect("N bytes were taken"))
    }

    pub fn be32(&mut self, field: &'static str) -> Result<u32, OpenError> {
        self.array(field).map(u32::from_be_bytes)
    }

    pub fn be64(&mut self, field: &'static str) -> Result<u64, OpenError> {
        self.array(field).map(u64::from_be_bytes)
    }

    pub fn le32(&mut self, field: &'static str) -> Result<u32, OpenError> {
        self.array(field).map(u32::from_le_bytes)
    }

    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset..).unwrap_or_default()
    }
}

/// Returns `count`, or an error that names `what` was counted if it is past `limit`.
pub fn at_most(limit: u64, what: &'static str, count: u32) -> Result<u32, OpenError> {
    if u64::from(count) <= limit { Ok(count) } else { Err(OpenError::TooMany { what, count, limit }) }
}
