//! Compiles a type tree into a layout, which the decoder follows for each object. All type names are compared
//! here, once, so that the decoder compares no strings.
//!
//! Three rules say which bytes a node takes. An array is a count and that many of its second child. Any other
//! node is its children, or without any, its size in bytes. An aligned node is followed by padding. The names
//! of types, which are UnityPy's, say how those bytes are shown. `docs/unity.md` lists them under "Values".

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use foldhash::HashMap;

use super::FILE_ID_FIELD;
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
    Rare(RareShape),
}

/// The shapes that few objects have, and that the decoder's inner loop therefore leaves to a call.
#[derive(Clone, Copy)]
pub enum RareShape {
    /// This many bytes, of a type that is not known.
    Opaque(u32),
    /// The sound of a clip from before Unity 5: counted bytes, or only the count and where the bytes lie.
    OldSound,
    // The module `managed` explains these four.
    Registry,
    EntriesUpToTerminus,
    ReferencedTypeNames,
    ReferencedValue,
    /// Reading stops here. An object that never reaches this node, as in an empty list, can still be read.
    Refused(Refusal),
}

/// Why a node, or the whole type tree, cannot be followed.
#[derive(Clone, Copy)]
pub enum Refusal {
    BadArray,
    BadLevels,
    BadName,
    TooManyNames,
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::Unreadable(match refusal {
            Refusal::BadArray => "the type tree gives an array that is not a size and an element",
            Refusal::BadLevels => "the levels of the type tree's nodes do not form a tree",
            Refusal::BadName => {
                "the type tree gives a field name that is too long or lies outside its strings"
            }
            Refusal::TooManyNames => "the type tree has more field names than the limit of 65,535",
        })
    }
}

impl From<Refusal> for Shape {
    fn from(refusal: Refusal) -> Self {
        Self::Rare(RareShape::Refused(refusal))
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
    /// The label of the field of a pointer that says which file it leads into, if the tree has a pointer.
    pub file_id: Option<LabelId>,
}

impl Layout {
    /// The layout of the first `count` nodes.
    pub fn compile(tree: &TypeTree, count: usize) -> Self {
        let mut labels = Labels::default();
        let root = labels.add(Label::root(&tree.type_name(ROOT))).expect("it is the first label");
        let fields = compile_fields(tree, count, root, &mut labels).unwrap_or_else(|refusal| {
            Box::new([Field { shape: refusal.into(), label: root, aligned: false, end: 1 }])
        });
        let file_id =
            fields.iter().map(|field| field.label).find(|&id| labels[id].name.as_str() == FILE_ID_FIELD);
        Self { fields, labels: labels.into(), file_id }
    }
}

fn compile_fields(
    tree: &TypeTree,
    count: usize,
    root: LabelId,
    labels: &mut Labels,
) -> Result<Box<[Field]>, Refusal> {
    let ends = subtree_ends(tree, count)?;
    let shapes = Shapes { tree, ends: &ends };
    let mut label_ids: HashMap<(Cow<'_, str>, bool), LabelId> = HashMap::default();
    let mut fields = Vec::with_capacity(count);
    let aligned = tree.node(ROOT).is_aligned;
    fields.push(Field { shape: Shape::Struct, label: root, aligned, end: count as u32 });
    for (node, &end) in ends.iter().enumerate().skip(1) {
        let (shape, is_padded) = shapes.of(node);
        let is_uncounted = matches!(shape, Shape::Rare(RareShape::Opaque(_)));
        let label = match label_ids.entry((tree.field_name(node).ok_or(Refusal::BadName)?, is_uncounted)) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let label = Label { is_uncounted, ..Label::in_any_script(&entry.key().0) };
                *entry.insert(labels.add(label).ok_or(Refusal::TooManyNames)?)
            }
        };
        let aligned = is_padded || tree.node(node).is_aligned;
        fields.push(Field { shape, label, aligned, end: end as u32 });
    }
    Ok(fields.into())
}

/// For each node, the first that is not below it.
fn subtree_ends(tree: &TypeTree, count: usize) -> Result<Vec<usize>, Refusal> {
    let mut ends = vec![count; count];
    // The nodes from the root down to the current one, whose ends are not known yet.
    let mut open: Vec<usize> = Vec::new();
    for node in 0..count {
        let level = usize::from(tree.node(node).level);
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

/// Works out the shapes of the nodes of a tree.
struct Shapes<'a> {
    tree: &'a TypeTree,
    /// For each node, the first that is not below it.
    ends: &'a [usize],
}

impl Shapes<'_> {
    /// A node's shape, and whether it is padded because of a node below it that has no value of its own.
    fn of(&self, node: usize) -> (Shape, bool) {
        let type_name = self.tree.type_name(node);
        if self.ends[node] == node + 1 {
            return self.of_leaf(node, &type_name);
        }
        if self.is_array(node) {
            return self.of_array(node);
        }
        if type_name == "string"
            && let Some(is_padded) = self.padding_of_text(node)
        {
            return (Shape::Counted(Kind::Text), is_padded);
        }
        if let Some(array) = self.wrapped_array(node) {
            let is_old_sound = self.tree.field_name(node).is_some_and(|name| name == "m_AudioData");
            return match self.of_array(array) {
                (Shape::Counted(_), is_padded) if is_old_sound => {
                    (Shape::Rare(RareShape::OldSound), is_padded)
                }
                other => other,
            };
        }
        let shape = match &*type_name {
            "pair" if self.second_of_two(node).is_some() => Shape::Pair,
            "ManagedReferencesRegistry" => Shape::Rare(RareShape::Registry),
            "ReferencedManagedType" => Shape::Rare(RareShape::ReferencedTypeNames),
            // The first version of the registry has no array. Its one entry, behind the version, stands for
            // all.
            "ReferencedObject" if self.tree.field_name(node - 1).is_some_and(|name| name == "version") => {
                Shape::Rare(RareShape::EntriesUpToTerminus)
            }
            _ => Shape::Struct,
        };
        (shape, false)
    }

    fn of_leaf(&self, node: usize, type_name: &str) -> (Shape, bool) {
        let shape = match (type_name, self.scalar(node), self.tree.node(node).byte_size) {
            ("string", ..) => return (Shape::Counted(Kind::Text), true),
            ("TypelessData", ..) => Shape::Counted(Kind::Bytes),
            ("ReferencedObjectData", ..) => Shape::Rare(RareShape::ReferencedValue),
            _ if self.tree.node(node).is_array => Refusal::BadArray.into(),
            (_, Some((kind, size)), _) => Shape::Scalar(kind, size),
            (_, None, size @ 1..) => Shape::Rare(RareShape::Opaque(size.cast_unsigned())),
            _ => Shape::Struct,
        };
        (shape, false)
    }

    /// Programs other than Unity leave the flag out, so the two names that Unity gives arrays count too.
    fn is_array(&self, node: usize) -> bool {
        let is_named_so = || {
            matches!(&*self.tree.type_name(node), "Array" | "TypelessData")
                && self.second_of_two(node).is_some()
                && self.tree.field_name(node + 1).is_some_and(|name| name == "size")
        };
        self.tree.node(node).is_array || is_named_so()
    }

    /// The two children of an array are the count and the element.
    fn of_array(&self, node: usize) -> (Shape, bool) {
        let Some(element) = self.second_of_two(node) else { return (Refusal::BadArray.into(), false) };
        let shape = match self.scalar(element) {
            Some((Kind::U8, _)) => Shape::Counted(Kind::Bytes),
            _ => Shape::List(element as u32),
        };
        (shape, self.tree.node(node).is_aligned || self.tree.node(element).is_aligned)
    }

    /// A vector, map, set or string only wraps its array, which is then not shown as a field.
    fn wrapped_array(&self, node: usize) -> Option<usize> {
        self.only_child(node).filter(|&child| self.tree.type_name(child) == "Array" && self.is_array(child))
    }

    /// Whether the `string` at `node` is padded, or `None` if it is no text. It may hold an id instead, or
    /// wrap another string.
    fn padding_of_text(&self, node: usize) -> Option<bool> {
        let inner =
            self.only_child(node).filter(|&child| self.tree.type_name(child) == "string").unwrap_or(node);
        let array = self.wrapped_array(inner)?;
        let (_, size) = self.scalar(self.second_of_two(array)?)?;
        (size == 1).then(|| self.of_array(array).1 || self.tree.node(inner).is_aligned)
    }

    fn only_child(&self, node: usize) -> Option<usize> {
        Some(node + 1).filter(|&first| first < self.ends[node] && self.ends[first] == self.ends[node])
    }

    /// The second child of a node that has exactly two.
    fn second_of_two(&self, node: usize) -> Option<usize> {
        let second = *self.ends.get(node + 1)?;
        (second < self.ends[node] && self.ends[second] == self.ends[node]).then_some(second)
    }

    /// The kind and the size in bytes of a node that is a number or a flag.
    fn scalar(&self, node: usize) -> Option<(Kind, u8)> {
        if self.ends[node] != node + 1 {
            return None;
        }
        match (&*self.tree.type_name(node), self.tree.node(node).byte_size) {
            ("char", 2) => Some((Kind::U16, 2)),
            // It has grown from four bytes to eight within Unity 6.
            ("EntityId", 4) => Some((Kind::I32, 4)),
            ("EntityId", 8) => Some((Kind::I64, 8)),
            (name, _) => scalar(name),
        }
    }
}

/// The kind and the size in bytes of a type whose name gives both.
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
