//! Compiles a type tree into a layout, which the decoder follows for each object. All type names are compared
//! here, once, so that the decoder compares no strings.
//!
//! The type names and the rules for padding are those of UnityPy's reader. `docs/unity.md` lists the types
//! under "Values".

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::type_tree::{ROOT, TypeTree};
use crate::value::{Kind, Label, LabelId, Labels, Problem};

/// How a value is read.
#[derive(Clone, Copy)]
pub enum Shape {
    /// A number or flag, and its size in bytes.
    Scalar(Kind, u8),
    /// A count and that many bytes, as `Text` or `Bytes`.
    Counted(Kind),
    /// A count and that many values of the given node.
    List(u32),
    /// The node's two children, as a list.
    Pair,
    /// The node's children.
    Struct,
    /// Reading stops here. An object that never reaches this node, as in an empty list, can still be read.
    Refused(Refusal),
}

/// Why a node, or the whole type tree, cannot be followed.
#[derive(Clone, Copy)]
pub enum Refusal {
    ManagedReferences,
    UnknownType,
    BadArray,
    BadLevels,
    BadName,
    TooManyNames,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::Unreadable(match refusal {
            Refusal::ManagedReferences => "managed references are not supported",
            Refusal::UnknownType => "the type tree gives a type that is not known and has no fields",
            Refusal::BadArray => "the type tree gives an array that is not a size and an element",
            Refusal::BadLevels => "the levels of the type tree's nodes do not form a tree",
            Refusal::BadName => {
                "the type tree gives a field name that is too long or lies outside its strings"
            }
            Refusal::TooManyNames => "the type tree has more field names than the limit of 65,535",
        })
    }
}

#[derive(Clone, Copy)]
pub struct Field {
    pub shape: Shape,
    pub label: LabelId,
    /// Padding follows, up to a multiple of four bytes.
    pub aligned: bool,
    /// The first node that is not below this one.
    pub end: u32,
}

pub struct Layout {
    /// One for each node of the tree, the root first.
    pub fields: Box<[Field]>,
    pub labels: Arc<Labels>,
}

impl Layout {
    /// The layout of the first `count` nodes.
    pub fn compile(tree: &TypeTree, count: usize) -> Self {
        let mut labels = Labels::default();
        let root = labels.add(Label::root(&tree.type_name(ROOT))).expect("it is the first label");
        let fields = compile_fields(tree, count, root, &mut labels).unwrap_or_else(|refusal| {
            Box::new([Field { shape: Shape::Refused(refusal), label: root, aligned: false, end: 1 }])
        });
        Self { fields, labels: labels.into() }
    }
}

fn compile_fields(
    tree: &TypeTree,
    count: usize,
    root: LabelId,
    labels: &mut Labels,
) -> Result<Box<[Field]>, Refusal> {
    let ends = subtree_ends(tree, count)?;
    let mut label_ids: HashMap<Cow<'_, str>, LabelId> = HashMap::default();
    let mut fields = Vec::with_capacity(count);
    fields.push(Field {
        shape: Shape::Struct,
        label: root,
        aligned: tree.is_aligned(ROOT),
        end: count as u32,
    });
    for node in 1..count {
        let label = match label_ids.entry(tree.field_name(node).ok_or(Refusal::BadName)?) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let label = labels.add(Label::new(entry.key())).ok_or(Refusal::TooManyNames)?;
                *entry.insert(label)
            }
        };
        let (shape, padded) = shape(tree, &ends, node);
        fields.push(Field { shape, label, aligned: padded || tree.is_aligned(node), end: ends[node] as u32 });
    }
    // An element's padding comes once, after the whole list. A string's is part of the string.
    for node in 0..count {
        if let Shape::List(element) = fields[node].shape
            && let element = &mut fields[element as usize]
            && matches!(element.shape, Shape::Scalar(..) | Shape::Pair | Shape::Struct)
        {
            element.aligned = false;
        }
    }
    Ok(fields.into())
}

/// For each node, the first that is not below it.
fn subtree_ends(tree: &TypeTree, count: usize) -> Result<Vec<usize>, Refusal> {
    let mut ends = vec![count; count];
    // The nodes from the root down to the current one, whose ends are not known yet.
    let mut open: Vec<usize> = Vec::new();
    for node in 0..count {
        let level = tree.level(node);
        if level > open.len() || (level == 0 && node > 0) {
            return Err(Refusal::BadLevels);
        }
        for closed in open.drain(level..) {
            ends[closed] = node;
        }
        open.push(node);
    }
    Ok(ends)
}

/// A node's shape, and whether it is padded even if the node itself does not say so.
fn shape(tree: &TypeTree, ends: &[usize], node: usize) -> (Shape, bool) {
    let first = node + 1;
    let has_children = first < ends[node];
    let shape = match &*tree.type_name(node) {
        "string" => return (Shape::Counted(Kind::Text), true),
        "TypelessData" => Shape::Counted(Kind::Bytes),
        "ManagedReferencesRegistry" | "ReferencedObject" => Shape::Refused(Refusal::ManagedReferences),
        "pair" if second_of_two(ends, node).is_some() => Shape::Pair,
        "Array" => return array_shape(tree, ends, node),
        // A vector, map or set only wraps its array.
        _ if has_children && ends[first] == ends[node] && tree.type_name(first) == "Array" => {
            return array_shape(tree, ends, first);
        }
        name => match scalar(name) {
            Some((kind, size)) => Shape::Scalar(kind, size),
            None if !has_children && tree.takes_bytes(node) => Shape::Refused(Refusal::UnknownType),
            None => Shape::Struct,
        },
    };
    (shape, false)
}

/// Like [`shape`], for a node of the type `Array`. Its two children are the count and the element.
fn array_shape(tree: &TypeTree, ends: &[usize], node: usize) -> (Shape, bool) {
    let Some(element) = second_of_two(ends, node) else { return (Shape::Refused(Refusal::BadArray), false) };
    let shape = match scalar(&tree.type_name(element)) {
        Some((Kind::U8, _)) => Shape::Counted(Kind::Bytes),
        _ => Shape::List(element as u32),
    };
    (shape, tree.is_aligned(node) || tree.is_aligned(element))
}

/// The second child of a node that has exactly two.
fn second_of_two(ends: &[usize], node: usize) -> Option<usize> {
    let second = *ends.get(node + 1)?;
    (second < ends[node] && ends[second] == ends[node]).then_some(second)
}

/// The kind and the size in bytes of a type that is a number or a flag.
fn scalar(type_name: &str) -> Option<(Kind, u8)> {
    Some(match type_name {
        "bool" => (Kind::Bool, 1),
        "SInt8" => (Kind::I8, 1),
        "UInt8" | "char" => (Kind::U8, 1),
        "SInt16" | "short" => (Kind::I16, 2),
        "UInt16" | "unsigned short" => (Kind::U16, 2),
        "SInt32" | "int" => (Kind::I32, 4),
        "UInt32" | "unsigned int" | "Type*" => (Kind::U32, 4),
        "SInt64" | "long long" => (Kind::I64, 8),
        "UInt64" | "unsigned long long" | "FileSize" => (Kind::U64, 8),
        "float" => (Kind::F32, 4),
        "double" => (Kind::F64, 8),
        _ => return None,
    })
}
