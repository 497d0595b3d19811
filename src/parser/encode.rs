//! The encoder: the decoder's walk, writing.
//!
//! An asset holds more than its values: bytes that no field covers, stale pointers, the hashes of keys, the
//! payloads of NaNs. So each struct starts as a copy of its counterpart in the base, where it has one, and
//! only the values that differ are written over it.

use std::borrow::Cow;

use crate::base::input::{bytes_at, u32_at};
use crate::base::{limits, text};
use crate::name::AssetName;
use crate::schema::{Catalog, KEY_POINTER, StructId, Ty};
use crate::value::align::{self, Origin, same_leaf};
use crate::value::{Document, FieldPath, Kind, Node, Step};

/// Any word but zero will do for a pointer.
const POINTER: u32 = 1;

/// Where a localized string has the three words that seem to be the hashes of its id.
const LOCSTR_WORDS: usize = 8;

#[derive(Debug, thiserror::Error)]
#[error("the asset would pass the limit of {} bytes for one entry", limits::ENTRY_SIZE)]
pub struct Oversized;

pub struct Encoded {
    pub data: Vec<u8>,
    /// The paths of elements of the base that may have become one of the new elements of their list, and
    /// whose bytes held more than their values. Those bytes are not in `data`.
    pub unpaired: Vec<String>,
}

type Walk<T = ()> = Result<T, Oversized>;

/// Writes `document`, whose values are those of the struct `root`. `base` is the asset that it was edited
/// from, decoded as `root` without a misfit.
pub fn encode(
    catalog: &Catalog,
    root: StructId,
    document: &Document,
    base: Option<&Document>,
) -> Result<Encoded, Oversized> {
    let base = base.filter(|base| base.root().kind() == Kind::Struct);
    let mut encoder = Encoder::new(catalog, base.map_or(&[], Document::data));
    if document.root().kind() == Kind::Struct {
        let def = &catalog[root];
        let size = def.min_size.and(base).map_or(def.size, |base| base.data().len());
        encoder.append(size, base.map(|_| 0))?;
        encoder.structure(root, 0, document.root(), base.map(Document::root))?;
    }
    Ok(Encoded { data: encoder.out, unpaired: encoder.unpaired })
}

/// In its methods, `new` is written at `at` in `out`, where the bytes of `old` already lie.
struct Encoder<'a> {
    catalog: &'a Catalog,
    base: &'a [u8],
    out: Vec<u8>,
    keep_pointers: bool,
    path: FieldPath<'a>,
    unpaired: Vec<String>,
}

impl<'a> Encoder<'a> {
    fn new(catalog: &'a Catalog, base: &'a [u8]) -> Self {
        Self {
            catalog,
            base,
            out: Vec::new(),
            keep_pointers: true,
            path: FieldPath::default(),
            unpaired: Vec::new(),
        }
    }

    /// Adds `len` bytes to the blob, from the base or else zeros, and returns where they start.
    fn append(&mut self, len: usize, from: Option<usize>) -> Walk<usize> {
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

    fn point(&mut self, at: usize, present: bool) {
        if !(present && self.keep_pointers && u32_at(&self.out, at) != 0) {
            self.write(at, &if present { POINTER } else { 0 }.to_le_bytes());
        }
    }

    fn structure(&mut self, id: StructId, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> Walk {
        let mut olds = old.map(Node::children);
        for (field, new) in self.catalog[id].fields.iter().zip(new.children()) {
            self.path.push(Step::Field(&field.name));
            self.value(&field.ty, at + field.offset, new, olds.as_mut().and_then(Iterator::next))?;
            self.path.pop();
        }
        Ok(())
    }

    fn value(&mut self, ty: &Ty, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> Walk {
        match *ty {
            Ty::Scalar(_) | Ty::Enum(_) | Ty::Opaque(_) | Ty::Chars(_) => self.in_place(ty, at, new, old),
            Ty::Cstr | Ty::Asset => self.string(at, Some(new), old)?,
            Ty::Key => self.key(at, new, old)?,
            Ty::LocStr => self.locstr(at, new, old)?,
            Ty::Struct(id) => self.structure(id, at, new, old)?,
            Ty::Nullable(id) => {
                self.point(at, new.kind() == Kind::Struct);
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
                    self.point(at, count > 0);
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

    #[inline]
    fn in_place(&mut self, ty: &Ty, at: usize, new: Node<'_>, old: Option<Node<'_>>) {
        let bytes = new.bytes();
        match (old, ty) {
            (None, _) => self.write(at, bytes),
            (Some(old), _) if old.bytes() == bytes || same_leaf(old, new) => {}
            // What lay behind the old text stays, as far as the new one leaves room.
            (Some(old), Ty::Chars(size)) => {
                let encoded = stored(new, Some(old));
                let bytes = if encoded.len() < *size { &encoded } else { bytes };
                self.out[at..][..old.bytes().len().max(bytes.len() + 1).min(*size)].fill(0);
                self.write(at, bytes);
            }
            (Some(_), _) if new.kind() == Kind::Vector => {
                let is_nan = |word| f32::from_le_bytes(word).is_nan();
                for (at, &word) in (at..).step_by(4).zip(bytes.as_chunks().0) {
                    if !(is_nan(word) && is_nan(bytes_at(&self.out, at))) {
                        self.write(at, &word);
                    }
                }
            }
            (Some(_), _) => self.write(at, bytes),
        }
    }

    /// Writes the elements of `new` into a block of zeros.
    fn list(&mut self, of: &Ty, block: usize, new: Node<'_>, old: Option<Node<'_>>) -> Walk {
        let stride = self.catalog.size_of(of);
        let (old_block, olds) = old.map_or((0, Vec::new()), |old| (old.offset(), old.children().collect()));
        let mut origins = Vec::new();
        if !olds.is_empty() {
            let pairing = align::pair(&olds, &new.children().collect::<Vec<_>>());
            // With no new element, the missing ones were simply deleted.
            let suspects = if pairing.origins.contains(&Origin::New) { &pairing.removed[..] } else { &[] };
            for &index in suspects {
                if self.hides_bytes(of, old_block + index * stride, olds[index])? {
                    self.unpaired.push(format!("{}[{index}]", self.path));
                }
            }
            origins = pairing.origins;
        }
        for (index, new) in new.children().enumerate() {
            let (at, origin) = (block + index * stride, origins.get(index).and_then(|origin| origin.index()));
            if let Some(origin) = origin {
                self.write(at, &self.base[old_block + origin * stride..][..stride]);
            }
            self.path.push(Step::Index(index));
            self.value(of, at, new, origin.map(|origin| olds[origin]))?;
            self.path.pop();
        }
        Ok(())
    }

    /// Whether the value `old`, at `from` in the base, has bytes that neither its values nor its pointers explain.
    fn hides_bytes(&self, ty: &Ty, from: usize, old: Node<'_>) -> Walk<bool> {
        let written = |with_base: bool| {
            let mut encoder = Self { keep_pointers: false, ..Self::new(self.catalog, self.base) };
            encoder.append(self.catalog.size_of(ty), with_base.then_some(from))?;
            encoder.value(ty, 0, old, with_base.then_some(old))?;
            Ok(encoder.out)
        };
        Ok(written(true)? != written(false)?)
    }

    fn string(&mut self, pointer: usize, new: Option<Node<'_>>, old: Option<Node<'_>>) -> Walk {
        let new = new.filter(|new| new.kind() == Kind::Text);
        self.point(pointer, new.is_some());
        if let Some(new) = new {
            let bytes = stored(new, old);
            let at = self.append(bytes.len() + 1, None)?;
            self.write(at, &bytes);
        }
        Ok(())
    }

    fn key(&mut self, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> Walk {
        match (new.kind(), old) {
            (Kind::Ids, _) => {
                (at..).step_by(4).zip(new.children()).for_each(|(at, word)| self.write(at, word.bytes()));
            }
            (_, Some(old)) if same_leaf(old, new) => {}
            // Each hash follows its own part of the string.
            (Kind::Text, _) => {
                let before = key_words(old);
                for (index, word) in
                    AssetName::parse_key(&*stored(new, old)).key_words().into_iter().enumerate()
                {
                    if before.is_none_or(|before| before[index] != word) {
                        self.write(at + 4 * index, &word.to_le_bytes());
                    }
                }
            }
            _ => self.write(at, &[0; KEY_POINTER]),
        }
        self.string(at + KEY_POINTER, Some(new), old)
    }

    fn locstr(&mut self, at: usize, new: Node<'_>, old: Option<Node<'_>>) -> Walk {
        let [(new_text, old_text), (new_id, old_id)] =
            [0, 1].map(|part| (new.children().nth(part), old.and_then(|old| old.children().nth(part))));
        // The words follow an edited id only where the base shows that they are its hashes.
        let words = [0, 4, 8].map(|word| u32_at(&self.out, at + LOCSTR_WORDS + word));
        let edited = !old_id.zip(new_id).is_some_and(|(old, new)| same_leaf(old, new));
        if edited && key_words(old_id) == Some(words) {
            let words = key_words(new_id).unwrap_or_default().map(u32::to_le_bytes);
            self.write(at + LOCSTR_WORDS, words.as_flattened());
        }
        self.string(at, new_text, old_text)?;
        self.string(at + 4, new_id, old_id)
    }
}

/// The bytes of the string `new`. It keeps those of `old` if it reads alike, and stays UTF-8 if `old` was.
fn stored<'a>(new: Node<'a>, old: Option<Node<'a>>) -> Cow<'a, [u8]> {
    match old {
        Some(old) if same_leaf(old, new) => old.bytes().into(),
        Some(old) if !old.bytes().is_ascii() && str::from_utf8(old.bytes()).is_ok() => {
            text::decode(new.bytes()).into_owned().into_bytes().into()
        }
        _ => new.bytes().into(),
    }
}

/// The hashes of a value that is a string.
fn key_words(node: Option<Node<'_>>) -> Option<[u32; 3]> {
    node.filter(|node| node.kind() == Kind::Text).map(|node| AssetName::parse_key(node.bytes()).key_words())
}

#[cfg(test)]
mod tests;
