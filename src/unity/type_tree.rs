//! A type tree as it is stored: nodes in depth-first order, each with its level, and then their strings.
//!
//! The fields of a node and their flags are those that UnityPy reads.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::cursor::Cursor;
use super::layout::Layout;
use super::{OpenError, decode, names};
use crate::base::input::u32_at;
use crate::base::{limits, text};
use crate::value::Document;

/// The field of the root that names an object.
pub const NAME_FIELD: &str = "m_Name";

/// The number of the first node, which stands for the whole object.
pub const ROOT: usize = 0;

const NODE_SIZE: usize = 24;
const LONG_NODE_SIZE: usize = 32;
/// From this version of the serialized file on, nodes have [`LONG_NODE_SIZE`].
const LONG_NODES_VERSION: u32 = 19;

// The offsets of the fields in a node.
const LEVEL: usize = 2;
const TYPE_NAME: usize = 4;
const FIELD_NAME: usize = 8;
const BYTE_SIZE: usize = 12;
const FLAGS: usize = 20;

/// This flag of a node says that its value is padded to a multiple of four bytes.
const ALIGNED: u32 = 0x4000;
/// This bit of a string's offset says that the string is one of [`names::COMMON`].
const IS_COMMON: u32 = 1 << 31;

pub struct TypeTree {
    /// The stored nodes, of which there is at least one.
    nodes: Box<[u8]>,
    node_size: usize,
    strings: Box<[u8]>,
    layout: OnceLock<Layout>,
    name_layout: OnceLock<Option<Layout>>,
}

impl TypeTree {
    /// Returns `None` for a type tree that has no nodes.
    pub fn read(metadata: &mut Cursor<'_>, version: u32) -> Result<Option<Self>, OpenError> {
        let node_size = if version >= LONG_NODES_VERSION { LONG_NODE_SIZE } else { NODE_SIZE };
        let count = metadata.le32("a type tree's node count")?;
        let strings = metadata.le32("the size of a type tree's strings")?;
        let nodes = metadata.take(u64::from(count) * node_size as u64, "a type tree's nodes")?.into();
        let strings = metadata.take(strings.into(), "a type tree's strings")?.into();
        let tree = Self { nodes, node_size, strings, layout: OnceLock::new(), name_layout: OnceLock::new() };
        Ok((count > 0).then_some(tree))
    }

    /// Reads `data`, which is an object of this type.
    pub fn parse(&self, data: Vec<u8>) -> Document {
        decode::parse(self, self.layout.get_or_init(|| Layout::compile(self, self.count())), data)
    }

    /// The layout of the root's fields up to its name, if it has one. Listing the objects needs only their
    /// names, so it does not compile the whole type tree.
    pub fn name_layout(&self) -> Option<&Layout> {
        let compile = || {
            let mut fields = (1..self.count()).filter(|&node| self.level(node) == 1);
            fields.find(|&node| self.field_name(node).is_some_and(|name| name == NAME_FIELD))?;
            // The nodes of the name end where the next field starts.
            Some(Layout::compile(self, fields.next().unwrap_or(self.count())))
        };
        self.name_layout.get_or_init(compile).as_ref()
    }

    fn count(&self) -> usize {
        self.nodes.len() / self.node_size
    }

    pub fn level(&self, node: usize) -> usize {
        self.nodes[node * self.node_size + LEVEL].into()
    }

    /// The name is empty if it cannot be read. That is no error, because a struct can be read by its fields
    /// alone.
    pub fn type_name(&self, node: usize) -> Cow<'_, str> {
        self.string(self.word(node, TYPE_NAME)).unwrap_or_default()
    }

    pub fn field_name(&self, node: usize) -> Option<Cow<'_, str>> {
        self.string(self.word(node, FIELD_NAME))
    }

    /// Whether the node states a size above zero. One that varies is given as -1.
    pub fn takes_bytes(&self, node: usize) -> bool {
        self.word(node, BYTE_SIZE).cast_signed() > 0
    }

    pub fn is_aligned(&self, node: usize) -> bool {
        self.word(node, FLAGS) & ALIGNED != 0
    }

    fn word(&self, node: usize, field_offset: usize) -> u32 {
        u32_at(&self.nodes, node * self.node_size + field_offset)
    }

    /// The string at `offset`, or `None` if it lies outside the strings or is too long.
    fn string(&self, offset: u32) -> Option<Cow<'_, str>> {
        if offset & IS_COMMON != 0 {
            // Later engines have more common strings than are known here. The offset then serves as the name.
            let offset = offset & !IS_COMMON;
            return Some(
                name_at(names::COMMON.as_bytes(), offset).unwrap_or_else(|| offset.to_string().into()),
            );
        }
        name_at(&self.strings, offset)
    }
}

fn name_at(strings: &[u8], offset: u32) -> Option<Cow<'_, str>> {
    let rest = strings.get(offset as usize..)?;
    let len = memchr::memchr(0, &rest[..rest.len().min(limits::NAME + 1)])?;
    Some(text::decode(&rest[..len]))
}
