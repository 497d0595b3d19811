//! One change within an asset, as a line and as JSON.

use std::fmt;
use std::ops::Range;

use serde::Serialize;

use crate::base::text::count;
use crate::decode::HiddenKind;
use crate::render;
use crate::value::{Kind, Node};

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
    /// The change from the bytes `old` to `new`, if they differ.
    pub fn of_bytes(path: String, old: &[u8], new: &[u8]) -> Option<Self> {
        let offset = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        (old != new).then_some(Self::Data { path, old_size: old.len(), new_size: new.len(), offset })
    }
}

/// A value on one line. Long hex, lists and structs are cut short.
pub fn spell(node: Node<'_>) -> String {
    fn append(line: &mut String, node: Node<'_>) {
        if node.kind() == Kind::Bytes && node.bytes().len() > MAX_HEX_BYTES {
            return line.push_str(&format!("<{} bytes>", node.bytes().len()));
        }
        if node.is_leaf() {
            return line.push_str(&render::inline(node));
        }
        let list = node.kind() == Kind::List;
        line.push(if list { '[' } else { '{' });
        for (position, child) in node.children().enumerate() {
            line.push_str(if position > 0 { ", " } else { "" });
            if line.len() > MAX_LINE {
                line.push('…');
                break;
            }
            if !list {
                line.extend([child.name(), ": "]);
            }
            append(line, child);
        }
        line.push(if list { ']' } else { '}' });
    }
    let mut line = String::new();
    append(&mut line, node);
    line
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use Change::{Data, Inserted, Moved, Removed, Value};
        let (Value { path, .. }
        | Inserted { path, .. }
        | Removed { path, .. }
        | Moved { path, .. }
        | Self::Hidden { path, .. }
        | Data { path, .. }) = self;
        // The root has no path.
        if !path.is_empty() {
            write!(f, "{path}: ")?;
        }
        match self {
            Value { old, new, .. } => write!(f, "{old} -> {new}"),
            Inserted { new, .. } => write!(f, "inserted {new}"),
            Removed { old, .. } => write!(f, "removed {old}"),
            Moved { from, .. } => write!(f, "moved from [{from}]"),
            Self::Hidden { what, old, new, .. } if old == new => write!(f, "{what}: {new}"),
            Self::Hidden { what, old, new, .. } => write!(f, "{what}: {old} -> {new}"),
            Data { old_size, new_size, offset, .. } => {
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
            Self::Encoding => "the same value is stored differently",
        })
    }
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at offset {:#x}", count(self.size, "byte", "bytes"), self.offset)
    }
}
