//! One change within an asset, as a line and as JSON.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::base::text::count;
use crate::decode::HiddenKind;
use crate::render;
use crate::value::{Heading, Kind, Node};

/// The most bytes that are spelled out in hex.
pub const MAX_HEX_BYTES: usize = 32;

/// The length at which the spelling of a list or struct stops taking more members.
const MAX_LINE: usize = 100;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Change {
    Value {
        path: String,
        old: String,
        new: String,
    },
    Inserted {
        path: String,
        new: String,
    },
    Removed {
        path: String,
        old: String,
    },
    Moved {
        path: String,
        from: usize,
    },
    /// Bytes that differ although the values do not show it.
    Hidden {
        path: String,
        what: HiddenKind,
        old: Extent,
        new: Extent,
    },
    /// A whole entry, or a long run of bytes in one, which first differs at `offset`.
    Data {
        path: String,
        old_size: usize,
        new_size: usize,
        offset: usize,
    },
}

/// Where some bytes lie in an entry.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Extent {
    offset: usize,
    size: usize,
}

impl From<Range<usize>> for Extent {
    fn from(range: Range<usize>) -> Self {
        Self { offset: range.start, size: range.len() }
    }
}

impl Change {
    /// The change from the bytes `old` to the different bytes `new`.
    pub fn of_bytes(path: String, old: &[u8], new: &[u8]) -> Self {
        let offset = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        Self::Data { path, old_size: old.len(), new_size: new.len(), offset }
    }

    /// The path of the field that changed.
    fn path(&self) -> &str {
        match self {
            Self::Value { path, .. }
            | Self::Inserted { path, .. }
            | Self::Removed { path, .. }
            | Self::Moved { path, .. }
            | Self::Hidden { path, .. }
            | Self::Data { path, .. } => path,
        }
    }
}

/// A value on one line. Long hex, lists and structs are cut short.
pub fn spell(node: Node<'_>) -> String {
    let mut line = String::new();
    push_value(&mut line, node);
    line
}

/// Like [`spell`], with the type in front if the value is a property.
pub fn spell_with_type(node: Node<'_>) -> String {
    match node.label().heading {
        Some(Heading::Property { type_name, .. }) => format!("{type_name} {}", spell(node)),
        _ => spell(node),
    }
}

fn push_value(line: &mut String, node: Node<'_>) {
    if node.kind() == Kind::Bytes && node.bytes().len() > MAX_HEX_BYTES {
        line.push_str(&format!("<{} bytes>", node.bytes().len()));
    } else if node.is_leaf() {
        line.push_str(&render::value_text(node));
    } else if node.kind() == Kind::List {
        line.push('[');
        push_children(line, node);
        line.push(']');
    } else {
        line.push('{');
        push_children(line, node);
        line.push('}');
    }
}

fn push_children(line: &mut String, parent: Node<'_>) {
    for (position, child) in parent.children().enumerate() {
        if position > 0 {
            line.push_str(", ");
        }
        if line.len() > MAX_LINE {
            line.push('…');
            break;
        }
        if parent.kind() != Kind::List {
            line.extend([child.name(), ": "]);
        }
        push_value(line, child);
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path();
        // The root has no path.
        if !path.is_empty() {
            write!(f, "{path}: ")?;
        }
        match self {
            Self::Value { old, new, .. } => write!(f, "{old} -> {new}"),
            Self::Inserted { new, .. } => write!(f, "inserted {new}"),
            Self::Removed { old, .. } => write!(f, "removed {old}"),
            Self::Moved { from, .. } => write!(f, "moved from [{from}]"),
            Self::Hidden { what, old, new, .. } if old == new => write!(f, "{what}: {new}"),
            Self::Hidden { what, old, new, .. } => write!(f, "{what}: {old} -> {new}"),
            Self::Data { old_size, new_size, offset, .. } => {
                write!(f, "size {old_size} -> {new_size}, first difference at offset {offset:#x}")
            }
        }
    }
}

impl fmt::Display for HiddenKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uncovered => "bytes that no field covers differ",
            Self::LeftOver => "bytes that are left over differ",
            Self::Hashes => "the hashes differ",
            Self::AfterNul => "bytes after the NUL differ",
            Self::Pointer => "the pointer is zero on one side only",
            Self::Flags => "the flags differ",
            Self::Encoding => "the same value is stored differently",
        })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at offset {:#x}", count(self.size, "byte", "bytes"), self.offset)
    }
}
