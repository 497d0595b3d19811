//! Says what each byte of one asset is.

use std::ops::Range;

use super::extent::unity_extent;
use super::gaps::Gaps;
use crate::assets::{Asset, Error};
use crate::base::input::u32_at;
use crate::base::text::count;
use crate::parser::{self, Anomaly, FieldVisit};
use crate::render;
use crate::schema::{KEY_POINTER, StructId, Ty};
use crate::value::{Document, FieldPath, Kind, Node, Problem, Step};

pub struct Explanation {
    pub document: Document,
    /// In order. Every byte of the document lies in exactly one.
    pub spans: Vec<Span>,
}

pub struct Span {
    pub range: Range<usize>,
    /// The field, or for uncovered bytes the struct.
    pub path: String,
    pub role: Role,
    pub anomaly: Option<Anomaly>,
}

pub enum Role {
    /// A value, as the text rendering spells it.
    Value(String),
    /// What leads to a value or goes with it: a pointer, a count, hashes.
    Support(String),
    /// The field at which the parser stopped.
    Stopped,
    Uncovered,
    LeftOver,
    Unread,
}

/// Fails if the asset cannot be read or has no format. One that does not fit is explained as far as it does.
pub fn explain(asset: Asset<'_>) -> Result<Explanation, Error> {
    let document = asset.parse()?;
    let mut notes = Notes { document: &document, spans: Vec::new() };
    let layout = asset.pick().map(|pick| pick.layout);
    match layout {
        Some(layout) => {
            let gaps = Gaps::new(asset.assets().catalog());
            notes.structure(&gaps, layout, document.root(), "");
            parser::walk_fields(gaps.catalog, layout, &document, |site| notes.site(&gaps, site));
        }
        None => notes.object(&mut FieldPath::default(), document.root()),
    }
    let spans = notes.finish(layout.is_some());
    Ok(Explanation { document, spans })
}

struct Notes<'a> {
    document: &'a Document,
    spans: Vec<Span>,
}

fn below(path: &str, field: &str) -> String {
    if path.is_empty() { field.into() } else { format!("{path}.{field}") }
}

fn support(what: &str) -> Role {
    Role::Support(what.into())
}

fn value(node: Node<'_>) -> Role {
    match node.kind() {
        // The dump shows them.
        Kind::Bytes => Role::Value(count(node.bytes().len(), "byte", "bytes")),
        _ => Role::Value(render::inline(node)),
    }
}

impl<'a> Notes<'a> {
    fn add(&mut self, range: Range<usize>, path: &str, role: Role) {
        self.spans.push(Span { range, path: path.into(), role, anomaly: None });
    }

    fn site(&mut self, gaps: &Gaps<'_>, site: FieldVisit<'_, '_>) {
        let (FieldVisit { at, node, .. }, path, first) = (site, &site.path.to_string(), self.spans.len());
        match *site.ty {
            Ty::Scalar(_) | Ty::Enum(_) | Ty::Opaque(_) => self.add(node.range(), path, value(node)),
            Ty::Chars(size) => {
                let end = (node.range().end + 1).min(at + size);
                self.add(at..end, path, value(node));
                self.add(end..at + size, path, support("after the NUL"));
            }
            Ty::Cstr | Ty::Asset => self.string(at, path, node),
            Ty::Key if node.kind() == Kind::Ids => {
                node.children().for_each(|id| self.add(id.range(), &below(path, id.name()), value(id)));
                self.add(at + KEY_POINTER..at + KEY_POINTER + 4, path, support("no string"));
            }
            Ty::Key => {
                self.add(at..at + KEY_POINTER, path, support("hashes"));
                self.string(at + KEY_POINTER, path, node);
            }
            Ty::LocStr if node.kind() == Kind::Null => self.add(at..at + 20, path, value(node)),
            Ty::LocStr => {
                for (word, part) in node.children().enumerate() {
                    self.string(at + 4 * word, &below(path, part.name()), part);
                }
                self.add(at + 8..at + 20, path, support("hashes"));
            }
            Ty::Struct(id) => self.structure(gaps, id, node, path),
            Ty::Nullable(_) if node.kind() == Kind::Null => self.add(at..at + 4, path, value(node)),
            Ty::Nullable(id) => {
                self.pointer(at, path, node);
                self.structure(gaps, id, node, path);
            }
            Ty::Array { count_offset, .. } => {
                let count = u32_at(self.document.data(), at + count_offset);
                self.pointer(at, path, node);
                self.add(
                    at + count_offset..at + count_offset + 4,
                    path,
                    Role::Support(format!("count {count}")),
                );
            }
            Ty::Repeat { .. } => {}
        }
        if let Some(span) = self.spans.get_mut(first) {
            span.anomaly = site.anomaly();
        }
    }

    /// A stored pointer is a stale address, so this says where the parser found its data.
    fn pointer(&mut self, at: usize, path: &str, target: Node<'_>) {
        let empty = target.kind() == Kind::List && target.is_leaf();
        let role = if empty { "pointer".into() } else { format!("pointer, data at {:#x}", target.at()) };
        self.add(at..at + 4, path, Role::Support(role));
    }

    fn string(&mut self, pointer: usize, path: &str, node: Node<'_>) {
        if node.kind() == Kind::Null {
            return self.add(pointer..pointer + 4, path, value(node));
        }
        self.pointer(pointer, path, node);
        self.add(node.at()..node.range().end + 1, path, value(node));
    }

    /// Adds the bytes of a struct that none of its values has.
    fn structure(&mut self, gaps: &Gaps<'_>, id: StructId, node: Node<'_>, path: &str) {
        let placed = |range: Range<usize>| node.at() + range.start..node.at() + range.end;
        gaps.of(id).for_each(|gap| self.add(placed(gap), path, Role::Uncovered));
        if let Some(misfit) = self.document.misfit()
            && let Some(field) = gaps.catalog[id].fields.get(node.children().count())
            && misfit.path == below(path, &field.name)
        {
            gaps.catalog.ranges(field).for_each(|range| self.add(placed(range), &misfit.path, Role::Stopped));
        }
    }

    /// Adds a value of a Unity object, and all below it.
    fn object(&mut self, path: &mut FieldPath<'a>, node: Node<'a>) {
        let (extent, name) = (unity_extent(node), path.to_string());
        if node.kind() == Kind::List {
            self.add(extent, &name, support("count"));
        } else {
            self.add(extent.start..node.at(), &name, support("length"));
            self.add(node.range(), &name, value(node));
        }
        for (index, child) in node.children().enumerate() {
            path.push(if node.kind() == Kind::List { Step::Index(index) } else { Step::Field(child.name()) });
            self.object(path, child);
            path.pop();
        }
    }

    /// Puts the spans in order, and fills the holes between them. With `pointers` the parser jumps about, so
    /// that bytes before a misfit can be unread too.
    fn finish(mut self, pointers: bool) -> Vec<Span> {
        let len = self.document.data().len();
        let (stop, rest) = match self.document.misfit() {
            None => (len, Role::Unread),
            Some(misfit) if matches!(misfit.problem, Problem::LeftOver(_)) => (misfit.offset, Role::LeftOver),
            Some(misfit) => (if pointers { 0 } else { misfit.offset }, Role::Unread),
        };
        let hole = |range, role| Span { range, path: String::new(), role, anomaly: None };
        self.spans.sort_by_key(|span| span.range.start);
        let (mut spans, mut end) = (Vec::with_capacity(self.spans.len()), 0);
        for mut span in self.spans {
            span.range = span.range.start.max(end)..span.range.end.min(len);
            if !span.range.is_empty() {
                let role = if end < stop { Role::Uncovered } else { Role::Unread };
                spans.push(hole(end..span.range.start, role));
                end = span.range.end;
                spans.push(span);
            }
        }
        let stop = stop.clamp(end, len);
        spans.extend([hole(end..stop, Role::Uncovered), hole(stop..len, rest)]);
        spans.retain(|span| !span.range.is_empty());
        spans
    }
}
