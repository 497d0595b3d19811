//! Writes a document as the bytes of an asset, by the same walk as the parser's.
//!
//! An asset holds more than its values: bytes that no field covers, stale pointers, the hashes of keys, the
//! payloads of NaNs. So each struct starts as a copy of its counterpart in the base, where it has one, and
//! only the values that differ are written over it.

mod doubts;
mod likeness;
mod pairing;

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

pub use doubts::Doubt;
pub use pairing::Cause;

use self::doubts::Doubts;
use self::pairing::{Alternative, Pairing};
use crate::base::input::{bytes_at, u32_at};
use crate::base::{limits, text};
use crate::name::AssetName;
use crate::schema::{
    Catalog, FLOAT_SIZE, HASH_SIZE, KEY_HASHES_SIZE, KeyOrder, LOCSTR_HASHES_OFFSET, LOCSTR_ID_OFFSET,
    LOCSTR_TEXT_OFFSET, StructId, Ty,
};
use crate::value::align::same_leaf;
use crate::value::{Document, FieldPath, Kind, Node, Step};

/// What a new pointer is set to. Any word but zero will do, because a pointer only says whether something is
/// there; see "An asset" in `docs/formats.md`.
const NEW_POINTER: u32 = 1;

#[derive(Debug, thiserror::Error)]
#[error("the asset would pass the limit of {} bytes for one entry", limits::ENTRY_SIZE)]
pub struct Oversized;

pub struct Encoded {
    pub data: Vec<u8>,
    pub doubts: Vec<Doubt>,
    pub mended_enum_values: Vec<MendedEnumValue>,
}

/// A value of an enum that has [earlier values](crate::schema::Enum::earlier_values). What its name stands
/// for may depend on the base, and only the encoder knows its counterpart there.
pub struct MendedEnumValue {
    pub path: String,
    /// Its offset in the data of the document that was encoded.
    pub in_document: usize,
    /// Its offset in the encoded asset.
    pub at: usize,
    /// The number that its counterpart in the base has.
    pub in_base: Option<u32>,
}

/// For each list whose elements need not be paired by their values: its path, and the position that each of
/// its elements has in the base.
pub type KnownOrigins = HashMap<String, Vec<Option<usize>>>;

type EncodeResult<T = ()> = Result<T, Oversized>;

/// Writes `document`, whose values are those of the struct `root`. `base` is the asset that it was edited
/// from, decoded as `root` without a misfit.
pub fn encode(
    catalog: &Catalog,
    root: StructId,
    document: &Document,
    base: Option<&Document>,
) -> Result<Encoded, Oversized> {
    encode_with_origins(catalog, root, document, base, None)
}

/// Like [`encode`], for a caller who may know where the elements of some lists come from.
pub fn encode_with_origins(
    catalog: &Catalog,
    root: StructId,
    document: &Document,
    base: Option<&Document>,
    known_origins: Option<&KnownOrigins>,
) -> Result<Encoded, Oversized> {
    let base = base.filter(|base| base.root().kind() == Kind::Struct);
    let mut encoder = Encoder { known_origins, ..Encoder::new(catalog, base.map_or(&[], Document::data)) };
    if document.root().kind() == Kind::Struct {
        let def = &catalog[root];
        let size = match base {
            // A root of uncertain size has no blob, and keeps the length that it had.
            Some(base) if def.min_size.is_some() => base.data().len(),
            _ => def.size,
        };
        encoder.append(size, base.map(|_| 0))?;
        encoder.structure(root, 0, document.root(), base.map(Document::root))?;
    }
    let Encoder { out, doubts, mended_enum_values, .. } = encoder;
    Ok(Encoded { data: out, doubts: doubts.finish(), mended_enum_values })
}

/// Its methods write the value `new` at the offset `at` in `out`. `old` is the value's counterpart in the
/// base, if it has one, and its bytes lie at `at` already.
struct Encoder<'a> {
    catalog: &'a Catalog,
    base: &'a [u8],
    out: Vec<u8>,
    /// Whether the stale addresses of the base stay. It is off only where two encodings are to be compared.
    keep_pointers: bool,
    known_origins: Option<&'a KnownOrigins>,
    path: FieldPath<'a>,
    doubts: Doubts<'a>,
    mended_enum_values: Vec<MendedEnumValue>,
}

impl<'a> Encoder<'a> {
    fn new(catalog: &'a Catalog, base: &'a [u8]) -> Self {
        Self {
            catalog,
            base,
            out: Vec::new(),
            keep_pointers: true,
            known_origins: None,
            path: FieldPath::default(),
            doubts: Doubts::default(),
            mended_enum_values: Vec::new(),
        }
    }

    /// Adds `len` bytes to the blob, from the base or else zeros, and returns where they start.
    fn append(&mut self, len: usize, from: Option<usize>) -> EncodeResult<usize> {
        let at = self.out.len();
        if at.saturating_add(len) as u64 > limits::ENTRY_SIZE {
            return Err(Oversized);
        }
        match from {
            Some(from) => self.out.extend_from_slice(&self.base[from..][..len]),
            None => self.out.resize(at + len, 0),
        }
        Ok(at)
    }

    #[inline]
    fn write(&mut self, at: usize, bytes: &[u8]) {
        self.out[at..][..bytes.len()].copy_from_slice(bytes);
    }

    fn set_pointer(&mut self, at: usize, present: bool) {
        if present && self.keep_pointers && u32_at(&self.out, at) != 0 {
            return;
        }
        let pointer = if present { NEW_POINTER } else { 0 };
        self.write(at, &pointer.to_le_bytes());
    }

    fn structure(&mut self, id: StructId, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> EncodeResult {
        let mut old_values = old.map(Node::children);
        for (field, new) in self.catalog[id].fields.iter().zip(new.children()) {
            self.path.push(Step::Field(&field.name));
            self.value(&field.ty, at + field.offset, new, old_values.as_mut().and_then(Iterator::next))?;
            self.path.pop();
        }
        Ok(())
    }

    fn value(&mut self, ty: &'a Ty, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> EncodeResult {
        match *ty {
            Ty::Scalar(_) | Ty::Opaque(_) | Ty::Chars(_) => self.write_in_place(ty, at, new, old),
            Ty::Enum(id) => {
                self.write_in_place(ty, at, new, old);
                if self.catalog[id].earlier_values.is_some() {
                    let (path, in_base) = (self.path.to_string(), old.map(|old| u32_at(old.bytes(), 0)));
                    self.mended_enum_values.push(MendedEnumValue {
                        path,
                        in_document: new.offset(),
                        at,
                        in_base,
                    });
                }
            }
            Ty::Cstr | Ty::Asset => self.string(at, Some(new), old)?,
            Ty::Key(order) => self.key(order, at, new, old)?,
            Ty::LocStr => self.locstr(at, new, old)?,
            Ty::Struct(id) => self.structure(id, at, new, old)?,
            Ty::Nullable(id) => {
                self.set_pointer(at, new.kind() == Kind::Struct);
                if new.kind() == Kind::Struct {
                    let old = old.filter(|old| old.kind() == Kind::Struct);
                    let target = self.append(self.catalog[id].size, old.map(Node::offset))?;
                    self.structure(id, target, new, old)?;
                }
            }
            Ty::Array { ref of, count_offset } => {
                let count = new.children().count();
                let block = self.append(count.saturating_mul(self.catalog.size_of(of)), None)?;
                // The count alone decides what is read, so a pointer that disagrees with it can stay.
                if u32_at(&self.out, at + count_offset) as usize != count || !self.keep_pointers {
                    self.set_pointer(at, count > 0);
                    self.write(at + count_offset, &(count as u32).to_le_bytes());
                }
                self.list(of, block, new, old)?;
            }
            Ty::Repeat { ref of, .. } => {
                self.out[at..][..self.catalog.size_of(ty)].fill(0);
                self.list(of, at, new, old)?;
            }
        }
        Ok(())
    }

    /// Writes a value that lies whole in its struct, unless it reads the same as the old one.
    #[inline]
    fn write_in_place(&mut self, ty: &Ty, at: usize, new: Node<'_>, old: Option<Node<'_>>) {
        let bytes = new.bytes();
        match (old, ty) {
            (None, _) => self.write(at, bytes),
            (Some(old), _) if old.bytes() == bytes || same_leaf(old, new) => {}
            // What lay behind the old text stays, as far as the new one leaves room.
            (Some(old), Ty::Chars(size)) => {
                let encoded = stored_text(new, Some(old));
                let bytes = if encoded.len() < *size { &encoded } else { bytes };
                let cleared = old.bytes().len().max(bytes.len() + 1).min(*size);
                self.out[at..][..cleared].fill(0);
                self.write(at, bytes);
            }
            // A rendering does not show the payload of a NaN, so a component that stays NaN keeps its bits.
            (Some(_), _) if new.kind() == Kind::Vector => {
                let is_nan = |word| f32::from_le_bytes(word).is_nan();
                for (at, &word) in (at..).step_by(FLOAT_SIZE).zip(bytes.as_chunks().0) {
                    if !(is_nan(word) && is_nan(bytes_at(&self.out, at))) {
                        self.write(at, &word);
                    }
                }
            }
            (Some(_), _) => self.write(at, bytes),
        }
    }

    /// Writes the elements of `new` into a block of zeros.
    fn list(&mut self, of: &'a Ty, block: usize, new: Node<'_>, old: Option<Node<'_>>) -> EncodeResult {
        let stride = self.catalog.size_of(of);
        let (old_block, old_values) =
            old.map_or((0, Vec::new()), |old| (old.offset(), old.children().collect()));
        let mut origins = Vec::new();
        if let Some(known) = self.known_origins.and_then(|known| known.get(&self.path.to_string())) {
            origins.extend(known.iter().map(|origin| origin.filter(|&origin| origin < old_values.len())));
        } else if !self.base.is_empty() {
            let new_values: Vec<_> = new.children().collect();
            let pairing = pairing::pair(&old_values, &new_values);
            self.record_doubts(of, old_block, [&old_values, &new_values], &pairing)?;
            origins = pairing.origins;
        }
        for (index, new) in new.children().enumerate() {
            let (at, origin) = (block + index * stride, origins.get(index).copied().flatten());
            if let Some(origin) = origin {
                self.write(at, &self.base[old_block + origin * stride..][..stride]);
            }
            self.path.push(Step::Index(index));
            self.value(of, at, new, origin.map(|origin| old_values[origin]))?;
            self.path.pop();
        }
        Ok(())
    }

    /// Records where another pairing of the `old` and `new` elements would give other bytes.
    fn record_doubts(
        &mut self,
        of: &'a Ty,
        old_block: usize,
        [old, new]: [&[Node<'_>]; 2],
        pairing: &Pairing,
    ) -> EncodeResult {
        let Pairing { origins, targets, changed_old, changed_new, alternatives } = pairing;
        if changed_old.is_empty() && changed_new.is_empty() && alternatives.is_empty() {
            return Ok(());
        }
        // `None` stands for a new element, as it does in an alternative.
        let mut hidden = HashMap::from_iter([(None, Vec::new())]);
        let in_doubt = alternatives.iter().flat_map(|it| [Some(it.index), it.other]).flatten();
        for index in in_doubt.chain(changed_old.iter().copied()) {
            if let Entry::Vacant(entry) = hidden.entry(Some(index)) {
                entry.insert(self.hidden_bytes(
                    of,
                    old_block + index * self.catalog.size_of(of),
                    old[index],
                )?);
            }
        }

        let list = self.path.to_string();
        for &Alternative { index, other, cause } in alternatives {
            if hidden[&Some(index)] != hidden[&other] {
                self.doubts.add(Doubt { list: list.clone(), index, cause });
            }
        }
        for &index in changed_old.iter().filter(|&&index| !hidden[&Some(index)].is_empty()) {
            self.doubts.add_departure(&list, index, old[index], targets[index].is_none().then_some(of));
        }
        for &index in changed_new {
            self.doubts.add_arrival(&list, new[index], origins[index].is_none().then_some(of));
        }
        Ok(())
    }

    /// The hidden bytes of the value `old`, at `from` in the base, each with its offset. They are those that
    /// are encoded differently with and without the base. Its pointers are left out, because they mean
    /// nothing.
    fn hidden_bytes(&self, ty: &'a Ty, from: usize, old: Node<'_>) -> EncodeResult<Vec<(usize, u8)>> {
        let written = |with_base: bool| {
            let base = if with_base { self.base } else { &[] };
            let mut encoder = Self { keep_pointers: false, ..Self::new(self.catalog, base) };
            encoder.append(self.catalog.size_of(ty), with_base.then_some(from))?;
            encoder.value(ty, 0, old, with_base.then_some(old))?;
            Ok(encoder.out)
        };
        let (stored, bare) = (written(true)?, written(false)?);
        Ok(stored.into_iter().enumerate().filter(|(at, byte)| bare.get(*at) != Some(byte)).collect())
    }

    fn string(&mut self, pointer: usize, new: Option<Node<'_>>, old: Option<Node<'_>>) -> EncodeResult {
        let new = new.filter(|new| new.kind() == Kind::Text);
        self.set_pointer(pointer, new.is_some());
        if let Some(new) = new {
            let bytes = stored_text(new, old);
            let at = self.append(bytes.len() + 1, None)?;
            self.write(at, &bytes);
        }
        Ok(())
    }

    fn key(&mut self, order: KeyOrder, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> EncodeResult {
        let hashes = at + order.hashes_offset();
        match (new.kind(), old) {
            (Kind::Ids, _) => {
                for (index, hash) in new.children().enumerate() {
                    self.write(hashes + index * HASH_SIZE, hash.bytes());
                }
            }
            (_, Some(old)) if same_leaf(old, new) => {}
            // Only the hashes of the edited parts are written, because the stored ones need not match their
            // parts; see "What keeps its bytes" in `docs/editing.md`.
            (Kind::Text, _) => {
                let before = key_field_hashes(old);
                let after = AssetName::parse_key(&*stored_text(new, old)).key_field_hashes();
                for (index, word) in after.into_iter().enumerate() {
                    if before.is_none_or(|before| before[index] != word) {
                        self.write(hashes + index * HASH_SIZE, &word.to_le_bytes());
                    }
                }
            }
            _ => self.write(hashes, &[0; KEY_HASHES_SIZE]),
        }
        self.string(at + order.pointer_offset(), Some(new), old)
    }

    fn locstr(&mut self, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> EncodeResult {
        let [(new_text, old_text), (new_id, old_id)] =
            [0, 1].map(|part| (new.children().nth(part), old.and_then(|old| old.children().nth(part))));
        let is_text = |id: &Node<'_>| id.kind() == Kind::Text;
        let is_same_id = match (old_id.filter(is_text), new_id.filter(is_text)) {
            (Some(old), Some(new)) => same_leaf(old, new),
            (old, new) => old.is_none() && new.is_none(),
        };
        if !is_same_id {
            // An id that is absent or empty names nothing, so its hashes are zero.
            let id = new_id.filter(|id| is_text(id) && !id.bytes().is_empty());
            let words = id.map(|id| AssetName::parse_key(&*stored_text(id, old_id)).key_field_hashes());
            let bytes = words.unwrap_or_default().map(u32::to_le_bytes);
            self.write(at + LOCSTR_HASHES_OFFSET, bytes.as_flattened());
        }
        self.string(at + LOCSTR_TEXT_OFFSET, new_text, old_text)?;
        self.string(at + LOCSTR_ID_OFFSET, new_id, old_id)
    }
}

/// The bytes of the string `new`. It keeps those of `old` if it reads alike, and stays UTF-8 if `old` was.
fn stored_text<'a>(new: Node<'a>, old: Option<Node<'a>>) -> Cow<'a, [u8]> {
    match old {
        Some(old) if same_leaf(old, new) => old.bytes().into(),
        Some(old) if !old.bytes().is_ascii() && str::from_utf8(old.bytes()).is_ok() => {
            text::decode(new.bytes()).into_owned().into_bytes().into()
        }
        _ => new.bytes().into(),
    }
}

/// The hashes of a value that is a string.
fn key_field_hashes(node: Option<Node<'_>>) -> Option<[u32; 3]> {
    node.filter(|node| node.kind() == Kind::Text)
        .map(|node| AssetName::parse_key(node.bytes()).key_field_hashes())
}

#[cfg(test)]
mod tests;
