//! What each byte of an entry is.

use std::ops::Range;

use crate::base::text::count;
use crate::parser::Anomaly;
use crate::render;
use crate::value::{Document, Kind, Node, Problem};

/// A run of bytes that have one role.
pub struct Span {
    pub range: Range<usize>,
    /// The field that the bytes belong to. For uncovered bytes, it is the struct around them.
    pub path: String,
    pub role: Role,
    pub anomaly: Option<Anomaly>,
}

pub enum Role {
    /// A value, as the text rendering spells it.
    Value(String),
    /// What leads to a value or goes with it: a pointer, a count or hashes.
    Support(String),
    /// The field at which the decoder stopped.
    Stopped,
    /// Bytes that no field covers, such as padding.
    Uncovered,
    /// Bytes after the last value.
    LeftOver,
    /// Bytes that the decoder did not reach, because it stopped.
    Unread,
}

/// The order in which a decoder visits the bytes of an entry.
#[derive(Clone, Copy)]
pub enum ReadOrder {
    StartToEnd,
    /// It follows pointers, so when it stops, earlier bytes may be unread too.
    FollowsPointers,
}

/// The spans of one document, which a decoder adds in any order.
pub struct SpanList<'a> {
    pub document: &'a Document,
    pub spans: Vec<Span>,
}

impl<'a> SpanList<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, spans: Vec::new() }
    }

    pub fn add(&mut self, range: Range<usize>, path: &str, role: Role) {
        self.spans.push(Span { range, path: path.into(), role, anomaly: None });
    }

    pub fn add_value(&mut self, range: Range<usize>, path: &str, node: Node<'_>) {
        let text = match node.kind() {
            // The hex dump shows the bytes themselves.
            Kind::Bytes => count(node.bytes().len(), "byte", "bytes"),
            _ => render::inline(node),
        };
        self.add(range, path, Role::Value(text));
    }

    pub fn add_support(&mut self, range: Range<usize>, path: &str, what: &str) {
        self.add(range, path, Role::Support(what.into()));
    }

    /// Puts the spans in order, and gives a span to every byte that has none.
    pub fn finish(mut self, order: ReadOrder) -> Vec<Span> {
        let len = self.document.data().len();
        // The decoder has passed every byte before `read_up_to`, so one that has no span is uncovered.
        let (read_up_to, role_of_rest) = match (self.document.misfit(), order) {
            (None, _) => (len, Role::Unread),
            (Some(misfit), _) if matches!(misfit.problem, Problem::LeftOver(_)) => {
                (misfit.offset, Role::LeftOver)
            }
            (Some(misfit), ReadOrder::StartToEnd) => (misfit.offset, Role::Unread),
            (Some(_), ReadOrder::FollowsPointers) => (0, Role::Unread),
        };
        let without_field = |range, role| Span { range, path: String::new(), role, anomaly: None };

        self.spans.sort_by_key(|span| span.range.start);
        let (mut spans, mut end) = (Vec::with_capacity(self.spans.len()), 0);
        for mut span in self.spans {
            span.range = span.range.start.max(end)..span.range.end.min(len);
            if !span.range.is_empty() {
                let role = if end < read_up_to { Role::Uncovered } else { Role::Unread };
                spans.push(without_field(end..span.range.start, role));
                end = span.range.end;
                spans.push(span);
            }
        }
        let rest = read_up_to.clamp(end, len);
        spans.push(without_field(end..rest, Role::Uncovered));
        spans.push(without_field(rest..len, role_of_rest));
        spans.retain(|span| !span.range.is_empty());
        spans
    }
}
