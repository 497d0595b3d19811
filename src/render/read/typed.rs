//! Walks a syntax tree beside the catalog, and builds the document that the parser would have built.

use std::fmt::Display;

use super::members::{FieldNames, FieldState};
use super::syntax_tree::{Item, SyntaxKind, clip};
use super::{Diagnostic, NamedValue, Omitted, Syntax};
use crate::base::{limits, text};
use crate::schema::{Catalog, ENUM_SIZE, FLOAT_SIZE, Field, HASH_SIZE, StructId, Ty};
use crate::value::{Builder, Document, FieldPath, Kind, LabelId, Step};

/// The most mistakes, and the most warnings, of one file. A file with more is hardly of this format at all.
const MAX_REMARKS: usize = 1000;

/// A guess at how much longer a rendering is than its values. It only sets capacities.
const TEXT_BYTES_PER_DATA_BYTE: usize = 4;

/// XML's tag for an element of a list.
pub const ENTRY: &str = "entry";

pub struct TypedDocument {
    pub document: Document,
    pub warnings: Vec<Diagnostic>,
    pub strings: Vec<(usize, usize)>,
    pub named_values: Vec<NamedValue>,
}

/// Gives each value of a syntax tree its type. After a mistake the document is never used, so a value that is
/// wrong need not be added to it.
pub struct DocumentReader<'a> {
    pub catalog: &'a Catalog,
    pub syntax: Syntax,
    omitted: Omitted,
    text: &'a str,
    pub path: FieldPath<'a>,
    pub builder: Builder,
    /// The bytes of the values in `builder`.
    pub data: Vec<u8>,
    /// For each string, its offset in `data` and its offset in `text`.
    pub strings: Vec<(usize, usize)>,
    pub named_values: Vec<NamedValue>,
    /// What the file says about each field of the structs that are being read, outermost first.
    pub field_states: Vec<FieldState<'a>>,
    mistakes: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// Set when a limit is met. Nothing more is read or reported.
    pub stopped: bool,
}

impl<'a> DocumentReader<'a> {
    pub fn new(catalog: &'a Catalog, syntax: Syntax, omitted: Omitted, text: &'a str) -> Self {
        Self {
            catalog,
            syntax,
            omitted,
            text,
            path: FieldPath::default(),
            builder: Builder::new(text.len() / TEXT_BYTES_PER_DATA_BYTE),
            data: Vec::with_capacity(text.len() / TEXT_BYTES_PER_DATA_BYTE),
            strings: Vec::new(),
            named_values: Vec::new(),
            field_states: Vec::new(),
            mistakes: Vec::new(),
            warnings: Vec::new(),
            stopped: false,
        }
    }

    pub fn document(mut self, root: StructId, item: Item<'a>) -> Result<TypedDocument, Vec<Diagnostic>> {
        let def = &self.catalog[root];
        let tag = self.catalog.labels[def.label].tag.as_str();
        let is_xml = self.syntax == Syntax::Xml;
        let is_misfit = |member: &Item<'_>| {
            if is_xml {
                // A field may be called `error` too, but it has no such attribute.
                member.name() == "error" && member.attribute("offset").is_some()
            } else {
                member.name() == "$error"
            }
        };
        if let Some(misfit) = item.children().find(is_misfit) {
            let why = "it renders an entry that did not fit its format, and lacks what was not read";
            self.mistake(
                misfit,
                format_args!("the file holds {}: {why}", if is_xml { "<error>" } else { "$error" }),
            );
        } else if is_xml && !item.name().eq_ignore_ascii_case(tag) {
            self.mistake(item, format_args!("expected the root <{tag}>, found <{}>", clip(item.name())));
        } else if self.is_null(item, "empty") {
            self.null(def.label);
        } else {
            self.structure(root, def.label, item);
        }
        if !self.mistakes.is_empty() {
            self.mistakes.sort_by_key(|mistake| mistake.line);
            return Err(self.mistakes);
        }
        let document = self.builder.finish(self.data, self.catalog.labels.clone(), None);
        Ok(TypedDocument {
            document,
            warnings: self.warnings,
            strings: self.strings,
            named_values: self.named_values,
        })
    }

    fn diagnostic(&self, item: Item<'_>, message: impl Display) -> Diagnostic {
        let line = text::line_of(self.text, item.offset());
        Diagnostic { line, path: self.path.to_string(), message: message.to_string() }
    }

    #[cold]
    pub fn mistake(&mut self, item: Item<'_>, message: impl Display) {
        if self.mistakes.len() == MAX_REMARKS {
            self.stop(item, format_args!("the rest of the file is not read, after {MAX_REMARKS} mistakes"));
        } else if !self.stopped {
            self.mistakes.push(self.diagnostic(item, message));
        }
    }

    #[cold]
    pub fn warning(&mut self, item: Item<'_>, message: impl Display) {
        if self.warnings.len() < MAX_REMARKS {
            self.warnings.push(self.diagnostic(item, message));
        }
    }

    #[cold]
    pub fn mismatch(&mut self, item: Item<'_>, expected: impl Display) {
        self.mistake(item, format_args!("expected {expected}, found {}", item.describe()));
    }

    fn stop(&mut self, item: Item<'_>, message: impl Display) {
        if !self.stopped {
            self.stopped = true;
            self.mistakes.push(self.diagnostic(item, message));
        }
    }

    /// Whether `item` is JSON's `null`, or an XML element whose attribute `mark` says the same.
    fn is_null(&mut self, item: Item<'_>, mark: &str) -> bool {
        if item.syntax_kind() != SyntaxKind::Element {
            return item.syntax_kind() == SyntaxKind::Null;
        }
        let marked = item.attribute(mark).is_some_and(|mark| mark.text().eq_ignore_ascii_case("true"));
        if marked && (item.children().count() > 1 || !item.text().trim_ascii().is_empty()) {
            self.mistake(item, format_args!("it has content, but also {mark}=\"true\"; remove one of them"));
        }
        marked
    }

    fn null(&mut self, label: LabelId) {
        self.builder.leaf(label, Kind::Null, 0, 0);
    }

    /// Adds a list or struct, within the limits that the parser will apply.
    fn nest(&mut self, label: LabelId, kind: Kind, item: Item<'_>, fill: impl FnOnce(&mut Self)) {
        if self.path.depth() >= limits::DEPTH {
            self.stop(item, format_args!("values are nested deeper than the limit of {}", limits::DEPTH));
        } else if self.builder.count() > limits::values(self.text.len()) {
            self.stop(item, "there are more values than the limit for a file of this size");
        }
        if !self.stopped {
            let open = self.builder.open(label, kind, 0);
            fill(self);
            self.builder.close(open);
        }
    }

    fn structure(&mut self, id: StructId, label: LabelId, item: Item<'a>) {
        let catalog = self.catalog;
        let def = &catalog[id];
        if !item.is_container(SyntaxKind::Object) {
            return self.mismatch(item, format_args!("the fields of {}", def.name));
        }
        let flattened =
            |field: &Field| item.syntax_kind() == SyntaxKind::Element && catalog.labels[field.label].flatten;
        let names = |index: usize| {
            let field = &def.fields[index];
            FieldNames {
                aliases: &field.aliases,
                flattened: flattened(field),
                ..FieldNames::of(catalog, field.label)
            }
        };
        self.nest(label, Kind::Struct, item, |this| {
            this.members(item, def.fields.len(), names, |this, index, member| {
                let field = &def.fields[index];
                match member {
                    Some(first) if first.name() == ENTRY && flattened(field) => {
                        let entries = item.children().filter(|child| child.name() == ENTRY);
                        this.list(&field.ty, field.label, first, entries);
                    }
                    Some(member) => this.value(&field.ty, field.label, member),
                    None if this.omitted == Omitted::Zero || catalog.is_optional(&field.ty) => {
                        this.zero(&field.ty, field.label, item);
                    }
                    None => this.missing(item),
                }
            });
        });
    }

    pub fn missing(&mut self, parent: Item<'_>) {
        self.mistake(parent, "this field is required, but missing");
    }

    /// Adds the value that zero bytes stand for.
    fn zero(&mut self, ty: &'a Ty, label: LabelId, parent: Item<'_>) {
        let catalog = self.catalog;
        match ty {
            Ty::Scalar(scalar) => self.put(label, scalar.kind, &vec![0; scalar.size]),
            Ty::Enum(_) => self.put(label, Kind::Enum, &[0; ENUM_SIZE]),
            Ty::Opaque(size) => self.put(label, Kind::Bytes, &vec![0; *size]),
            Ty::Chars(_) => self.put(label, Kind::Text, &[]),
            Ty::Cstr | Ty::Asset | Ty::Key(_) | Ty::LocStr | Ty::Nullable(_) => self.null(label),
            Ty::Array { .. } => self.nest(label, Kind::List, parent, |_| {}),
            Ty::Repeat { of, count } => {
                self.nest(label, Kind::List, parent, |this| {
                    for _ in 0..*count {
                        this.zero(of, label, parent);
                    }
                });
            }
            Ty::Struct(id) => self.nest(label, Kind::Struct, parent, |this| {
                for field in &catalog[*id].fields {
                    this.zero(&field.ty, field.label, parent);
                }
            }),
        }
    }

    #[inline]
    pub fn put(&mut self, label: LabelId, kind: Kind, bytes: &[u8]) {
        self.builder.leaf(label, kind, self.data.len(), bytes.len());
        self.data.extend_from_slice(bytes);
    }

    fn value(&mut self, ty: &'a Ty, label: LabelId, item: Item<'a>) {
        match *ty {
            Ty::Scalar(scalar) if scalar.kind == Kind::Vector => {
                self.vector(label, scalar.size / FLOAT_SIZE, item)
            }
            Ty::Scalar(scalar) => self.scalar(label, scalar.kind, scalar.size, item),
            Ty::Enum(id) => self.enum_with_names(label, id, item),
            Ty::Opaque(size) => self.opaque(label, size, item),
            Ty::Chars(size) => self.string(label, Some(size), item),
            Ty::Struct(id) => self.structure(id, label, item),
            Ty::Repeat { .. } => self.elements(ty, label, item),
            // Only the types from here on can be absent.
            _ if self.is_null(item, "null") => self.zero(ty, label, item),
            Ty::Key(_)
                if item.syntax_kind() == SyntaxKind::Object || item.attribute("instance").is_some() =>
            {
                self.key_hashes(label, item);
            }
            Ty::Cstr | Ty::Asset | Ty::Key(_) => self.string(label, None, item),
            Ty::LocStr => self.locstr(label, item),
            Ty::Nullable(id) => self.structure(id, label, item),
            Ty::Array { .. } => self.elements(ty, label, item),
        }
    }

    fn elements(&mut self, ty: &'a Ty, label: LabelId, item: Item<'a>) {
        if item.is_container(SyntaxKind::Array) {
            self.list(ty, label, item, item.children());
        } else {
            self.mismatch(item, "a list");
        }
    }

    fn list(&mut self, ty: &'a Ty, label: LabelId, item: Item<'a>, elements: impl Iterator<Item = Item<'a>>) {
        self.nest(label, Kind::List, item, |this| {
            let mut found = 0;
            for element in elements {
                this.path.push(Step::Index(found));
                if this.syntax == Syntax::Xml && element.name() != ENTRY {
                    this.mistake(element, format_args!("expected <{ENTRY}>, found {}", clip(element.name())));
                } else {
                    this.value(ty.element(), label, element);
                }
                this.path.pop();
                found += 1;
            }
            if let Ty::Repeat { count, .. } = *ty
                && count != found
            {
                this.mistake(item, format_args!("expected a list of exactly {count}, found one of {found}"));
            }
        });
    }

    /// A key that has hashes but no string.
    fn key_hashes(&mut self, label: LabelId, item: Item<'a>) {
        if !item.is_container(SyntaxKind::Object) {
            return self.mistake(item, "a key has a string or the attributes of its hashes, but not both");
        }
        let (catalog, parts) = (self.catalog, self.catalog.part_labels.key);
        self.nest(label, Kind::Ids, item, |this| {
            let names = |index: usize| FieldNames::of(catalog, parts[index]);
            this.members(item, parts.len(), names, |this, index, member| match member {
                Some(member) => this.scalar(parts[index], Kind::Id, HASH_SIZE, member),
                None => this.missing(item),
            });
        });
    }

    fn locstr(&mut self, label: LabelId, item: Item<'a>) {
        let (catalog, parts) = (self.catalog, self.catalog.part_labels.locstr);
        let names = |index: usize| FieldNames::of(catalog, parts[index]);
        if !item.is_container(SyntaxKind::Object) {
            let text = names(0).spelled(self.syntax);
            return self.mismatch(item, format_args!("the fields {text} and id of a localized string"));
        }
        self.nest(label, Kind::Struct, item, |this| {
            this.members(item, parts.len(), names, |this, index, member| match member {
                Some(member) => this.value(&Ty::Cstr, parts[index], member),
                None => this.null(parts[index]),
            });
        });
    }
}
