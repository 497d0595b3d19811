//! What each byte of an entry is.

use std::mem;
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

#[derive(PartialEq)]
pub enum Role {
    /// A value, as the text rendering spells it.
    Value(String),
    /// What leads to a value or goes with it: a pointer, a count or hashes.
    Metadata(String),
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
#[derive(Clone, Copy, PartialEq, Eq)]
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
            _ => render::value_text(node),
        };
        self.add(range, path, Role::Value(text));
    }

    pub fn add_metadata(&mut self, range: Range<usize>, path: &str, what: &str) {
        self.add(range, path, Role::Metadata(what.into()));
    }

    /// Puts the spans in order, and gives a span to every byte that has none.
    pub fn finish(mut self, order: ReadOrder) -> Vec<Span> {
        let len = self.document.data().len();
        let mut spans = Vec::with_capacity(self.spans.len());
        let mut end = 0;
        self.spans.sort_by_key(|span| span.range.start);
        for mut span in mem::take(&mut self.spans) {
            // In an entry that is cut short, a span may reach past the end. And where two spans overlap, the
            // one that starts first keeps the bytes.
            span.range = span.range.start.max(end)..span.range.end.min(len);
            if span.range.is_empty() {
                continue;
            }
            self.push_without_field(&mut spans, end..span.range.start, order);
            end = span.range.end;
            spans.push(span);
        }
        // The bytes after the last span have one role up to a misfit, and may have another from there on.
        let misfit_at = self.document.misfit().map_or(len, |misfit| misfit.offset.clamp(end, len));
        let split_at = if self.role_without_field(end, order) == Role::Uncovered { misfit_at } else { end };
        self.push_without_field(&mut spans, end..split_at, order);
        self.push_without_field(&mut spans, split_at..len, order);
        spans
    }

    fn push_without_field(&self, spans: &mut Vec<Span>, range: Range<usize>, order: ReadOrder) {
        if !range.is_empty() {
            let role = self.role_without_field(range.start, order);
            spans.push(Span { range, path: String::new(), role, anomaly: None });
        }
    }

    /// The role of a byte that no field has a span for.
    fn role_without_field(&self, offset: usize, order: ReadOrder) -> Role {
        let Some(misfit) = self.document.misfit() else { return Role::Uncovered };
        let is_before_misfit = offset < misfit.offset;
        let has_read_all_fields = matches!(misfit.problem, Problem::LeftOver(_));
        if is_before_misfit && (has_read_all_fields || order == ReadOrder::StartToEnd) {
            Role::Uncovered
        } else if has_read_all_fields {
            Role::LeftOver
        } else {
            Role::Unread
        }
    }
}
