//! Builds a [`Document`], one cell at a time.

use std::ops::Range;
use std::sync::Arc;

use super::{Cell, Document, Form, Kind, LabelId, Labels, Misfit, Problem};
use crate::base::memory;

// A new builder reserves one cell for each word of the entry, because most values take a word, and a few more
// for the structs and lists. The vector grows if that is too little.
const BYTES_PER_CELL: usize = 4;
const EXTRA_CELLS: usize = 8;
const MAX_RESERVED_CELLS: usize = 1 << 18;

/// The cells of a document that is being parsed. The parser must ensure that every range it gives lies inside
/// the bytes that it hands to [`Builder::finish`].
pub struct Builder {
    cells: Vec<Cell>,
    copied_texts: Vec<(usize, Box<str>)>,
}

/// A list or struct whose children are being added.
#[must_use = "pass it to `Builder::close`"]
pub struct Open(usize);

impl Builder {
    /// A builder for an entry of `size` bytes, with room for a usual number of values.
    pub fn new(size: usize) -> Self {
        let mut cells = Vec::new();
        if cells.try_reserve_exact((size / BYTES_PER_CELL + EXTRA_CELLS).min(MAX_RESERVED_CELLS)).is_err() {
            // The lack of memory is reported when the vector has to grow.
            cells.reserve_exact(EXTRA_CELLS);
        }
        Self { cells, copied_texts: Vec::new() }
    }

    /// The number of values so far.
    pub fn count(&self) -> usize {
        self.cells.len()
    }

    /// Adds a value that takes `len` bytes at `offset`.
    #[inline]
    pub fn leaf(&mut self, label: LabelId, kind: Kind, offset: usize, len: usize) {
        self.cells.push(Cell { offset: offset as u32, len: len as u32, label, kind, form: Form::Plain });
    }

    /// Like [`Builder::leaf`], but a lack of memory is a misfit and does not end the process.
    #[inline]
    pub fn try_leaf(
        &mut self,
        label: LabelId,
        kind: Kind,
        offset: usize,
        len: usize,
    ) -> Result<(), Box<Misfit>> {
        if self.cells.len() == self.cells.capacity() {
            self.grow(offset)?;
        }
        self.leaf(label, kind, offset, len);
        Ok(())
    }

    /// Like [`Builder::try_leaf`], for a number whose most significant byte comes first.
    pub fn try_big_endian(
        &mut self,
        label: LabelId,
        kind: Kind,
        range: Range<usize>,
    ) -> Result<(), Box<Misfit>> {
        self.try_leaf_in_form(label, kind, range, Form::BigEndian)
    }

    /// Like [`Builder::try_leaf`], for the string `text`, which `range` holds in another encoding.
    pub fn try_copied_text(
        &mut self,
        label: LabelId,
        range: Range<usize>,
        text: String,
    ) -> Result<(), Box<Misfit>> {
        memory::reserve(&mut self.copied_texts, 1, usize::MAX)
            .map_err(|error| Misfit::new(range.start, Problem::OutOfMemory(error)))?;
        self.try_leaf_in_form(label, Kind::Text, range, Form::CopiedText)?;
        self.copied_texts.push((self.cells.len() - 1, text.into()));
        Ok(())
    }

    fn try_leaf_in_form(
        &mut self,
        label: LabelId,
        kind: Kind,
        range: Range<usize>,
        form: Form,
    ) -> Result<(), Box<Misfit>> {
        let index = self.cells.len();
        self.try_leaf(label, kind, range.start, range.len())?;
        self.cells[index].form = form;
        Ok(())
    }

    #[cold]
    fn grow(&mut self, offset: usize) -> Result<(), Box<Misfit>> {
        memory::reserve(&mut self.cells, 1, usize::MAX)
            .map_err(|error| Misfit::new(offset, Problem::OutOfMemory(error)))
    }

    /// Like [`Builder::open`], but a lack of memory is a misfit. The root always has room.
    #[inline]
    pub fn try_open(&mut self, label: LabelId, kind: Kind, offset: usize) -> Result<Open, Box<Misfit>> {
        self.try_leaf(label, kind, offset, 0)?;
        Ok(Open(self.cells.len() - 1))
    }

    /// Starts a list or struct: what is added until [`Builder::close`] lies below it.
    #[inline]
    pub fn open(&mut self, label: LabelId, kind: Kind, offset: usize) -> Open {
        self.leaf(label, kind, offset, 0);
        Open(self.cells.len() - 1)
    }

    #[inline]
    pub fn close(&mut self, Open(index): Open) {
        self.cells[index].len = (self.cells.len() - index - 1) as u32;
    }

    /// The document, whose root is the first value that was added.
    pub fn finish(self, data: Vec<u8>, labels: Arc<Labels>, misfit: Option<Box<Misfit>>) -> Document {
        assert!(!self.cells.is_empty(), "a document has a root");
        Document { data, cells: self.cells, copied_texts: self.copied_texts, labels, misfit }
    }
}
