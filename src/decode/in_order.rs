//! The spans and hidden bytes of a format that stores its values one after the other, with no pointers.

use std::ops::Range;

use super::hidden::{HiddenBytes, HiddenRun};
use super::span::{ReadOrder, Span, SpanList};
use crate::value::{Document, FieldPath, Kind, Node};

/// Gives the bytes that a value takes itself: with any length or count before it, and without its children.
pub type OwnBytes<'a> = fn(Node<'a>) -> Range<usize>;

pub fn spans<'a>(document: &'a Document, own_bytes: OwnBytes<'a>) -> Vec<Span> {
    let mut list = SpanList::new(document);
    add_spans(&mut list, &mut FieldPath::default(), document.root(), own_bytes);
    list.finish(ReadOrder::StartToEnd)
}

/// Adds the spans of `node`, which is at `path`, and of all below it.
pub fn add_spans<'a>(
    list: &mut SpanList<'a>,
    path: &mut FieldPath<'a>,
    node: Node<'a>,
    own_bytes: OwnBytes<'a>,
) {
    let (own, name) = (own_bytes(node), path.to_string());
    if node.kind() == Kind::List {
        list.add_metadata(own, &name, "count");
    } else {
        list.add_metadata(own.start..node.offset(), &name, "length");
        list.add_value(node.range(), &name, node);
    }
    for (position, child) in node.children().enumerate() {
        path.push(node.step_to(position, child));
        add_spans(list, path, child, own_bytes);
        path.pop();
    }
}

/// The only hidden bytes of such a format are the padding between one value and the next.
pub fn hidden_bytes<'a>(document: &'a Document, own_bytes: OwnBytes<'a>) -> HiddenBytes<'a> {
    let mut hidden = HiddenBytes::new(document);
    let mut values = document.values().peekable();
    while let Some(value) = values.next() {
        let next_start = values.peek().map_or(hidden.tail.start, |&next| own_bytes(next).start);
        let padding = own_bytes(value).end..next_start;
        if !padding.is_empty() {
            hidden.add(value, HiddenRun::Padding(padding));
        }
    }
    hidden
}
