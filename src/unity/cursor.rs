//! Reads the fields of a header or table, and names the one in which the bytes run out.

use super::OpenError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

impl ByteOrder {
    /// The bytes of a number that is stored in this order, with the least significant first.
    #[inline]
    pub fn to_little<const N: usize>(self, mut bytes: [u8; N]) -> [u8; N] {
        if self == Self::Big {
            bytes.reverse();
        }
        bytes
    }
}

pub struct Cursor<'a> {
    /// What the bytes are, for messages.
    part: &'static str,
    bytes: &'a [u8],
    /// Where `bytes` start in their file.
    start: usize,
    /// It counts from the start of the file.
    pub offset: usize,
    pub order: ByteOrder,
}

impl<'a> Cursor<'a> {
    pub fn new(part: &'static str, bytes: &'a [u8], order: ByteOrder) -> Self {
        Self { part, bytes, start: 0, offset: 0, order }
    }

    /// For bytes that lie at `start` in their file.
    pub fn starting_at(self, start: usize) -> Self {
        Self { start, offset: start, ..self }
    }

    pub fn take(&mut self, len: u64, field: &'static str) -> Result<&'a [u8], OpenError> {
        let taken = usize::try_from(len).ok().and_then(|len| self.rest().get(..len));
        let taken = taken.ok_or(OpenError::EndsEarly { part: self.part, field, offset: self.offset })?;
        self.offset += taken.len();
        Ok(taken)
    }

    /// A cursor over the next `len` bytes, which this one passes.
    pub fn split_off(&mut self, len: u64, field: &'static str) -> Result<Self, OpenError> {
        let start = self.offset;
        Ok(Self::new(self.part, self.take(len, field)?, self.order).starting_at(start))
    }

    /// A string, without the NUL that ends it.
    pub fn string(&mut self, field: &'static str) -> Result<&'a [u8], OpenError> {
        let len = memchr::memchr(0, self.rest()).unwrap_or(self.rest().len());
        Ok(&self.take(len as u64 + 1, field)?[..len])
    }

    pub fn array<const N: usize>(&mut self, field: &'static str) -> Result<[u8; N], OpenError> {
        Ok(self.take(N as u64, field)?.try_into().expect("N bytes were taken"))
    }

    pub fn u8(&mut self, field: &'static str) -> Result<u8, OpenError> {
        self.array(field).map(u8::from_le_bytes)
    }

    pub fn u16(&mut self, field: &'static str) -> Result<u16, OpenError> {
        Ok(u16::from_le_bytes(self.order.to_little(self.array(field)?)))
    }

    pub fn u32(&mut self, field: &'static str) -> Result<u32, OpenError> {
        Ok(u32::from_le_bytes(self.order.to_little(self.array(field)?)))
    }

    pub fn i32(&mut self, field: &'static str) -> Result<i32, OpenError> {
        self.u32(field).map(u32::cast_signed)
    }

    pub fn u64(&mut self, field: &'static str) -> Result<u64, OpenError> {
        Ok(u64::from_le_bytes(self.order.to_little(self.array(field)?)))
    }

    pub fn is_at_end(&self) -> bool {
        self.rest().is_empty()
    }

    fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.offset - self.start..).unwrap_or_default()
    }
}
