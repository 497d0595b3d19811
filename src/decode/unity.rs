//! The decoder of Unity objects, which follows the type tree that their file holds.

use std::ops::Range;

use super::{Decoder, HiddenBytes, Span, in_order};
use crate::unity::TypeTree;
use crate::value::{Document, Kind, Node};

/// Unity stores a 32-bit count before each string, byte array and list. See `docs/unity.md`.
const COUNT_SIZE: usize = 4;

pub struct UnityDecoder<'a>(pub &'a TypeTree);

impl Decoder for UnityDecoder<'_> {
    fn decode(&self, data: Vec<u8>) -> Document {
        self.0.parse(data)
    }

    fn spans(&self, document: &Document) -> Vec<Span> {
        in_order::spans(document, own_bytes)
    }

    fn hidden_bytes<'a>(&'a self, document: &'a Document) -> HiddenBytes<'a> {
        in_order::hidden_bytes(document, own_bytes)
    }
}

/// The bytes that a value takes itself: with its count, and without its children.
fn own_bytes(node: Node<'_>) -> Range<usize> {
    let start = node.offset();
    match node.kind() {
        Kind::Text | Kind::Bytes => start.saturating_sub(COUNT_SIZE)..node.range().end,
        Kind::List => match node.children().next() {
            // A list's own bytes end where its first element begins. They are its count, or nothing for an
            // entry of a map, which is shown as a list of two but is stored without a count.
            Some(first) => start..own_bytes(first).start,
            None => start..start + COUNT_SIZE,
        },
        _ => node.range(),
    }
}
