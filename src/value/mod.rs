//! The document: an immutable tree of the values of one entry. It knows no game.
//!
//! A [`Document`] owns an entry's bytes and one flat vector of twelve-byte cells, in depth-first order.
//! A cell holds no value: it says where in the bytes its value lies and how to read it. So building a tree
//! allocates nothing for a node, strings are never copied, and every value knows its offset.

pub mod align;
mod builder;
mod de;
mod label;
mod misfit;
mod node;
mod path;
mod vector;

use std::sync::Arc;

pub use builder::Builder;
pub use de::deserialize;
pub use label::{EnumNames, Label, LabelId, Labels, PaddedText};
pub use misfit::{Misfit, Problem};
pub use node::{Children, Node, Value};
pub use path::{FieldPath, Step};
pub use vector::Vector;

use crate::base::cache::Weigh;

/// How a cell's bytes are read. Numbers are little-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Null,
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    /// A 32-bit id or hash.
    Id,
    /// A `u32`, which the cell's label may have a name for.
    Enum,
    /// Two to four `f32`.
    Vector,
    Text,
    Bytes,
    List,
    Struct,
    /// A struct of ids, which XML writes as the attributes of one element.
    Ids,
}

impl Kind {
    fn has_children(self) -> bool {
        matches!(self, Self::List | Self::Struct | Self::Ids)
    }
}

#[derive(Clone, Copy)]
struct Cell {
    /// Where the value starts in the document's bytes.
    offset: u32,
    /// For a list or struct, the number of cells below it, so that a walk can skip them in one step. For any
    /// other value, the number of its bytes.
    len: u32,
    label: LabelId,
    kind: Kind,
}

/// One parsed asset: its bytes, and the tree of values that points into them.
pub struct Document {
    data: Vec<u8>,
    cells: Vec<Cell>,
    labels: Arc<Labels>,
    misfit: Option<Box<Misfit>>,
}

impl Document {
    /// The outermost value: a struct, or null for an entry of zero bytes.
    pub fn root(&self) -> Node<'_> {
        Node::new(self, &self.cells)
    }

    /// Every value, in depth-first order.
    pub(crate) fn values(&self) -> impl ExactSizeIterator<Item = Node<'_>> {
        (0..self.cells.len()).map(|index| Node::new(self, &self.cells[index..]))
    }

    pub(crate) fn data(&self) -> &[u8] {
        &self.data
    }

    pub(crate) fn into_data(self) -> Vec<u8> {
        self.data
    }

    /// Why the bytes do not fit their format. The tree then holds what was read up to there.
    pub(crate) fn misfit(&self) -> Option<&Misfit> {
        self.misfit.as_deref()
    }
}

impl std::fmt::Debug for Document {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.root().fmt(f)
    }
}

impl Weigh for Document {
    fn weight(&self) -> usize {
        self.data.capacity() + self.cells.capacity() * size_of::<Cell>()
    }
}
