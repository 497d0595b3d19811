//! The hidden bytes of an asset that the catalog describes.

use super::CatalogDecoder;
use crate::base::input::u32_at;
use crate::decode::hidden::{HiddenBytes, HiddenRun};
use crate::parser::FieldVisit;
use crate::schema::{LOCSTR_HASHES_OFFSET, LOCSTR_SIZE, POINTER_SIZE, StructId, Ty};
use crate::value::{Document, Kind, Node};

pub fn find<'a>(decoder: &CatalogDecoder<'a>, document: &'a Document) -> HiddenBytes<'a> {
    let mut hidden = HiddenBytes::new(document);
    if let Some(min_size) = decoder.catalog[decoder.layout].min_size
        && document.misfit().is_none()
    {
        // Such a root accepts an entry of any greater length, and none of its fields lies in the rest.
        hidden.tail.start = min_size;
    }
    add_gaps(&mut hidden, decoder, decoder.layout, document.root());
    decoder.walk_fields(document, |FieldVisit { ty, at, node, .. }| match *ty {
        Ty::Struct(id) | Ty::Nullable(id) => add_gaps(&mut hidden, decoder, id, node),
        // A key field without a string shows its hashes as its value, so they are not hidden.
        Ty::Key(order) if node.kind() != Kind::Ids => {
            hidden.add(node, HiddenRun::Hashes { range: order.hashes_at(at), hashed: None });
        }
        Ty::LocStr => {
            let hashed = node.get("id").and_then(Node::text);
            hidden
                .add(node, HiddenRun::Hashes { range: at + LOCSTR_HASHES_OFFSET..at + LOCSTR_SIZE, hashed });
        }
        Ty::Chars(size) => {
            hidden.add(node, HiddenRun::AfterNul { buffer: at..at + size, text_len: node.bytes().len() });
        }
        Ty::Array { .. } => {
            let is_null = u32_at(document.data(), at) == 0;
            hidden.add(
                node,
                HiddenRun::Pointer { range: at..at + POINTER_SIZE, is_null, is_empty: node.is_leaf() },
            );
        }
        _ => {}
    });
    hidden
}

fn add_gaps<'a>(hidden: &mut HiddenBytes<'a>, decoder: &CatalogDecoder<'a>, id: StructId, node: Node<'_>) {
    if node.kind() == Kind::Struct {
        for gap in decoder.gaps_of(id) {
            hidden.add(node, HiddenRun::Gap { gap, struct_start: node.offset() });
        }
    }
}
