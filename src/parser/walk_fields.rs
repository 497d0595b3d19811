//! Walks a document beside its layout, for callers that need each field's type and offset as well as its
//! value. It is a walk of its own, so that decoding does not pay for it.

use crate::schema::{Catalog, Field, StructId, Ty};
use crate::value::{Document, FieldPath, Kind, Node, Step};

/// A field, or an element of a list, in one asset.
#[derive(Clone, Copy)]
pub struct FieldVisit<'a, 'p> {
    /// The struct that `field` belongs to.
    pub owner: StructId,
    pub field: &'a Field,
    /// The type of the field, or of its elements.
    pub ty: &'a Ty,
    /// Its own offset in the asset. What it points to lies at `node.offset()`.
    pub at: usize,
    pub node: Node<'a>,
    pub path: &'p FieldPath<'a>,
}

/// Visits every field and element of `document`, which was decoded as `root`, each before those below it.
pub fn walk_fields<'a>(
    catalog: &'a Catalog,
    root: StructId,
    document: &'a Document,
    visit: impl FnMut(FieldVisit<'a, '_>),
) {
    Walker { catalog, path: FieldPath::default(), visit }.fields(root, document.root());
}

struct Walker<'a, F> {
    catalog: &'a Catalog,
    path: FieldPath<'a>,
    visit: F,
}

impl<'a, F: FnMut(FieldVisit<'a, '_>)> Walker<'a, F> {
    fn fields(&mut self, owner: StructId, parent: Node<'a>) {
        for (field, node) in self.catalog[owner].fields.iter().zip(parent.children()) {
            self.path.push(Step::Field(&field.name));
            self.value(owner, field, &field.ty, parent.offset() + field.offset, node);
            self.path.pop();
        }
    }

    fn value(&mut self, owner: StructId, field: &'a Field, ty: &'a Ty, at: usize, node: Node<'a>) {
        (self.visit)(FieldVisit { owner, field, ty, at, node, path: &self.path });
        match ty {
            Ty::Struct(id) | Ty::Nullable(id) if node.kind() == Kind::Struct => self.fields(*id, node),
            Ty::Array { of, .. } | Ty::Repeat { of, .. } => {
                let stride = self.catalog.size_of(of);
                for (index, element) in node.children().enumerate() {
                    self.path.push(Step::Index(index));
                    self.value(owner, field, of, node.offset() + index * stride, element);
                    self.path.pop();
                }
            }
            _ => {}
        }
    }
}
