//! Where the values of a Unity object lie, which no layout in the catalog says.

use std::ops::Range;

use crate::value::{Kind, Node};

/// The bytes that a value of a Unity object takes itself: with its count, and without its members.
pub fn unity_extent(node: Node<'_>) -> Range<usize> {
    match node.kind() {
        Kind::Text | Kind::Bytes => node.at().saturating_sub(4)..node.range().end,
        // A pair is a list without a count.
        Kind::List => {
            node.at()..node.children().next().map_or(node.at() + 4, |first| unity_extent(first).start)
        }
        _ => node.range(),
    }
}
