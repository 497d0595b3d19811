//! The parser. An asset is its root struct, then a blob of all that its pointers led to. One cursor moves
//! through the blob as the fields are visited in order, and must end exactly at the end.

use crate::base::input::u32_at;
use crate::base::limits;
use crate::schema::{
    Catalog, ENUM_SIZE, HASH_SIZE, KEY_INSTANCE_OFFSET, KeyOrder, LOCSTR_ID_OFFSET, LOCSTR_TEXT_OFFSET,
    StructId, Ty,
};
use crate::value::{Builder, Document, Kind, LabelId, Misfit, Problem, Step};

/// The misfit is boxed so that the result of every step stays small.
type DecodeResult<T = ()> = Result<T, Box<Misfit>>;

/// Parses `data` as the struct `root`. Bytes that do not fit give a document with a misfit.
pub fn decode(catalog: &Catalog, root: StructId, data: Vec<u8>) -> Document {
    let def = &catalog[root];
    let root_size = def.min_size.map_or(def.size, |min_size| min_size.max(data.len()));
    let mut parser = Parser {
        catalog,
        data: &data,
        cursor: root_size,
        depth: 0,
        max_values: limits::values(data.len()),
        builder: Builder::new(data.len()),
    };
    let mut outcome = Ok(());
    if data.is_empty() {
        parser.builder.leaf(def.label, Kind::Null, 0, 0);
    } else {
        outcome = parser.structure(root, def.label, 0).and_then(|()| parser.require_end());
    }
    let mut misfit = outcome.err().map(|misfit| misfit.inside(&def.name));
    if let Some(misfit) = &mut misfit
        && data.len() < root_size
    {
        // The length of the root says more than the size of the one field that did not fit.
        misfit.offset = misfit.offset.min(data.len() - 1);
        misfit.problem = Problem::ShortRoot { needed: root_size, len: data.len() };
    }
    parser.builder.finish(data, catalog.labels.clone(), misfit)
}

struct Parser<'a> {
    catalog: &'a Catalog,
    data: &'a [u8],
    /// The first byte of the blob that is not taken. It lies past the end if the root itself is cut short.
    cursor: usize,
    depth: usize,
    max_values: usize,
    builder: Builder,
}

impl Parser<'_> {
    /// Fails unless the whole blob has been taken.
    fn require_end(&self) -> DecodeResult {
        self.require(0, self.cursor as u64)?;
        match self.data.len() - self.cursor {
            0 => Ok(()),
            left => Err(Misfit::new(self.cursor, Problem::LeftOver(left))),
        }
    }

    /// Fails unless the data has `needed` bytes from `at` on.
    #[inline]
    fn require(&self, at: usize, needed: u64) -> DecodeResult {
        let left = self.data.len().saturating_sub(at);
        if needed <= left as u64 { Ok(()) } else { Err(Misfit::new(at, Problem::EndsEarly { needed, left })) }
    }

    /// Takes `len` bytes from the blob, and returns where they start.
    fn take(&mut self, len: u64) -> DecodeResult<usize> {
        self.require(self.cursor, len)?;
        let at = self.cursor;
        self.cursor += len as usize;
        Ok(at)
    }

    /// Adds a list or struct. It is closed even if `fill` fails, so that the document keeps what was read.
    #[inline]
    fn nest(
        &mut self,
        label: LabelId,
        kind: Kind,
        at: usize,
        fill: impl FnOnce(&mut Self) -> DecodeResult,
    ) -> DecodeResult {
        if self.depth == limits::DEPTH {
            return Err(Misfit::new(at, Problem::TooDeep));
        }
        if self.builder.count() > self.max_values {
            return Err(Misfit::new(at, Problem::TooManyValues));
        }
        let open = self.builder.try_open(label, kind, at)?;
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        self.builder.close(open);
        outcome
    }

    fn structure(&mut self, id: StructId, label: LabelId, base: usize) -> DecodeResult {
        let def = &self.catalog[id];
        // Only a root that is cut short, and the structs in it, can lack some of their fields. All others
        // need no bounds check for each field.
        let is_complete = base + def.size <= self.data.len();
        self.nest(label, Kind::Struct, base, |this| {
            for field in &def.fields {
                let at = base + field.offset;
                let in_bounds = match field.ty {
                    _ if is_complete => Ok(()),
                    // A struct checks its own fields, so that those which are there are still read.
                    Ty::Struct(_) => this.require(at, 1),
                    _ => this.require(at, this.catalog.size_of(&field.ty) as u64),
                };
                if let Err(misfit) = in_bounds.and_then(|()| this.value(&field.ty, field.label, at)) {
                    return Err(misfit.below(Step::Field(&field.name)).inside(&def.name));
                }
            }
            Ok(())
        })
    }

    /// Adds the value of type `ty` that lies at `at`.
    #[inline(always)] // Most values are scalars, which then cost no call.
    fn value(&mut self, ty: &Ty, label: LabelId, at: usize) -> DecodeResult {
        match *ty {
            Ty::Scalar(scalar) => self.builder.try_leaf(label, scalar.kind, at, scalar.size)?,
            Ty::Enum(_) => self.builder.try_leaf(label, Kind::Enum, at, ENUM_SIZE)?,
            Ty::Opaque(size) => self.builder.try_leaf(label, Kind::Bytes, at, size)?,
            Ty::Chars(size) => {
                let len = memchr::memchr(0, &self.data[at..at + size]).unwrap_or(size);
                self.builder.try_leaf(label, Kind::Text, at, len)?;
            }
            Ty::Cstr | Ty::Asset => self.string(label, at)?,
            Ty::Key(order) => self.key(order, label, at)?,
            Ty::LocStr => self.locstr(label, at)?,
            Ty::Struct(id) => self.structure(id, label, at)?,
            Ty::Nullable(_) if !self.is_present(at) => self.builder.try_leaf(label, Kind::Null, at, 0)?,
            Ty::Nullable(id) => {
                let base = self.take(self.catalog[id].size as u64)?;
                self.structure(id, label, base)?;
            }
            // The game goes by the count and not by the pointer; see "Types" in `docs/catalog.md`.
            Ty::Array { ref of, count_offset } => {
                let count = u32_at(self.data, at + count_offset);
                let block = self.take(u64::from(count) * self.catalog.size_of(of) as u64)?;
                self.list(of, label, block, count as usize)?;
            }
            Ty::Repeat { ref of, count } => self.list(of, label, at, count)?,
        }
        Ok(())
    }

    /// Whether the pointer at this offset is set. Pointers are stale addresses, so they only tell whether
    /// something is there.
    #[inline]
    fn is_present(&self, pointer: usize) -> bool {
        u32_at(self.data, pointer) != 0
    }

    fn list(&mut self, of: &Ty, label: LabelId, block: usize, count: usize) -> DecodeResult {
        let stride = self.catalog.size_of(of);
        self.nest(label, Kind::List, block, |this| {
            (0..count).try_for_each(|index| {
                this.value(of, label, block + index * stride)
                    .map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    #[inline]
    fn string(&mut self, label: LabelId, pointer: usize) -> DecodeResult {
        if !self.is_present(pointer) {
            self.builder.try_leaf(label, Kind::Null, pointer, 0)?;
            return Ok(());
        }
        self.require(self.cursor, 1)?;
        let len = memchr::memchr(0, &self.data[self.cursor..]);
        let len = len.ok_or_else(|| Misfit::new(self.cursor, Problem::Unterminated))?;
        self.builder.try_leaf(label, Kind::Text, self.cursor, len)?;
        self.cursor += len + 1;
        Ok(())
    }

    /// Adds a key as its string. A key that has an instance hash but no string is added as its three hashes;
    /// see "Renderings" in `docs/tree.md`.
    fn key(&mut self, order: KeyOrder, label: LabelId, at: usize) -> DecodeResult {
        let (pointer, hashes) = (at + order.pointer_offset(), at + order.hashes_offset());
        // An instance hash of all zeros or all ones names nothing, so such a key is absent.
        if self.is_present(pointer) || matches!(u32_at(self.data, hashes + KEY_INSTANCE_OFFSET), 0 | u32::MAX)
        {
            return self.string(label, pointer);
        }
        self.nest(label, Kind::Ids, at, |this| {
            for (index, part) in this.catalog.part_labels.key.into_iter().enumerate() {
                this.builder.try_leaf(part, Kind::Id, hashes + index * HASH_SIZE, HASH_SIZE)?;
            }
            Ok(())
        })
    }

    fn locstr(&mut self, label: LabelId, at: usize) -> DecodeResult {
        if !self.is_present(at + LOCSTR_TEXT_OFFSET) && !self.is_present(at + LOCSTR_ID_OFFSET) {
            self.builder.try_leaf(label, Kind::Null, at, 0)?;
            return Ok(());
        }
        let catalog = self.catalog;
        self.nest(label, Kind::Struct, at, |this| {
            for (part, pointer) in
                catalog.part_labels.locstr.into_iter().zip([LOCSTR_TEXT_OFFSET, LOCSTR_ID_OFFSET])
            {
                let step = Step::Field(catalog.labels[part].name.as_str());
                this.string(part, at + pointer).map_err(|misfit| misfit.below(step))?;
            }
            Ok(())
        })
    }
}
