//! The parser. An asset is its root struct, then a blob of all that its pointers led to. One cursor moves
//! through the blob as the fields are visited in order, and must end exactly at the end.

use crate::base::input::u32_at;
use crate::base::limits;
use crate::schema::{Catalog, KEY_POINTER, StructId, Ty};
use crate::value::{Builder, Document, Kind, LabelId, Misfit, Problem, Step};

type Walk<T = ()> = Result<T, Box<Misfit>>;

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
        tree: Builder::new(data.len()),
    };
    let mut outcome = Ok(());
    if data.is_empty() {
        parser.tree.leaf(def.label, Kind::Null, 0, 0);
    } else {
        outcome = parser.structure(root, def.label, 0).and_then(|()| parser.end());
    }
    let mut misfit = outcome.err().map(|misfit| misfit.inside(&def.name));
    if let Some(misfit) = misfit.as_mut().filter(|_| data.len() < root_size) {
        misfit.offset = misfit.offset.min(data.len() - 1);
        misfit.problem = Problem::ShortRoot { needed: root_size, len: data.len() };
    }
    parser.tree.finish(data, catalog.labels.clone(), misfit)
}

struct Parser<'a> {
    catalog: &'a Catalog,
    data: &'a [u8],
    /// The first byte of the blob that is not taken. It lies past the end if the root itself is cut short.
    cursor: usize,
    depth: usize,
    max_values: usize,
    tree: Builder,
}

impl Parser<'_> {
    fn end(&self) -> Walk {
        self.holds(0, self.cursor as u64)?;
        match self.data.len() - self.cursor {
            0 => Ok(()),
            left => Err(Misfit::new(self.cursor, Problem::LeftOver(left))),
        }
    }

    #[inline]
    fn holds(&self, at: usize, needed: u64) -> Walk {
        let left = self.data.len().saturating_sub(at);
        if needed <= left as u64 { Ok(()) } else { Err(Misfit::new(at, Problem::EndsEarly { needed, left })) }
    }

    /// Takes `len` bytes from the blob, and returns where they start.
    fn take(&mut self, len: u64) -> Walk<usize> {
        self.holds(self.cursor, len)?;
        let at = self.cursor;
        self.cursor += len as usize;
        Ok(at)
    }

    /// Adds a list or struct. It is closed even if `fill` fails, so that the tree keeps what was read.
    #[inline]
    fn nest(&mut self, label: LabelId, kind: Kind, at: usize, fill: impl FnOnce(&mut Self) -> Walk) -> Walk {
        if self.depth == limits::DEPTH {
            return Err(Misfit::new(at, Problem::TooDeep));
        }
        if self.tree.count() > self.max_values {
            return Err(Misfit::new(at, Problem::TooManyValues));
        }
        let open = self.tree.open(label, kind, at);
        self.depth += 1;
        let outcome = fill(self);
        self.depth -= 1;
        self.tree.close(open);
        outcome
    }

    fn structure(&mut self, id: StructId, label: LabelId, base: usize) -> Walk {
        let def = &self.catalog[id];
        // Only a root that is cut short, and the structs in it, can lack some of their fields.
        let whole = base + def.size <= self.data.len();
        self.nest(label, Kind::Struct, base, |this| {
            for field in &def.fields {
                let at = base + field.offset;
                let here = match field.ty {
                    _ if whole => Ok(()),
                    Ty::Struct(_) => this.holds(at, 1),
                    _ => this.holds(at, this.catalog.size_of(&field.ty) as u64),
                };
                if let Err(misfit) = here.and_then(|()| this.value(&field.ty, field.label, at)) {
                    return Err(misfit.below(Step::Field(&field.name)).inside(&def.name));
                }
            }
            Ok(())
        })
    }

    /// Adds the value of type `ty` that lies at `at`.
    #[inline(always)] // Most values are scalars, which then cost no call.
    fn value(&mut self, ty: &Ty, label: LabelId, at: usize) -> Walk {
        match *ty {
            Ty::Scalar(scalar) => self.tree.leaf(label, scalar.kind, at, scalar.size),
            Ty::Enum(_) => self.tree.leaf(label, Kind::Enum, at, 4),
            Ty::Opaque(size) => self.tree.leaf(label, Kind::Bytes, at, size),
            Ty::Chars(size) => {
                let len = memchr::memchr(0, &self.data[at..at + size]).unwrap_or(size);
                self.tree.leaf(label, Kind::Text, at, len);
            }
            Ty::Cstr | Ty::Asset => self.string(label, at)?,
            Ty::Key => self.key(label, at)?,
            Ty::LocStr => self.locstr(label, at)?,
            Ty::Struct(id) => self.structure(id, label, at)?,
            Ty::Nullable(_) if !self.present(at) => self.tree.leaf(label, Kind::Null, at, 0),
            Ty::Nullable(id) => {
                let base = self.take(self.catalog[id].size as u64)?;
                self.structure(id, label, base)?;
            }
            // Like the game, go by the count and not by the pointer.
            Ty::Array { ref of, count_offset } => {
                let count = u32_at(self.data, at + count_offset);
                let block = self.take(u64::from(count) * self.catalog.size_of(of) as u64)?;
                self.list(of, label, block, count as usize)?;
            }
            Ty::Repeat { ref of, count } => self.list(of, label, at, count)?,
        }
        Ok(())
    }

    /// Pointers are stale addresses: they only tell whether something is there.
    #[inline]
    fn present(&self, pointer: usize) -> bool {
        u32_at(self.data, pointer) != 0
    }

    fn list(&mut self, of: &Ty, label: LabelId, block: usize, count: usize) -> Walk {
        let stride = self.catalog.size_of(of);
        self.nest(label, Kind::List, block, |this| {
            (0..count).try_for_each(|index| {
                this.value(of, label, block + index * stride)
                    .map_err(|misfit| misfit.below(Step::Index(index)))
            })
        })
    }

    #[inline]
    fn string(&mut self, label: LabelId, pointer: usize) -> Walk {
        if !self.present(pointer) {
            self.tree.leaf(label, Kind::Null, pointer, 0);
            return Ok(());
        }
        self.holds(self.cursor, 1)?;
        let len = memchr::memchr(0, &self.data[self.cursor..]);
        let len = len.ok_or_else(|| Misfit::new(self.cursor, Problem::Unterminated))?;
        self.tree.leaf(label, Kind::Text, self.cursor, len);
        self.cursor += len + 1;
        Ok(())
    }

    fn key(&mut self, label: LabelId, at: usize) -> Walk {
        if self.present(at + KEY_POINTER) || matches!(u32_at(self.data, at), 0 | u32::MAX) {
            return self.string(label, at + KEY_POINTER);
        }
        self.nest(label, Kind::Ids, at, |this| {
            for (word, part) in this.catalog.part_labels.key.into_iter().enumerate() {
                this.tree.leaf(part, Kind::Id, at + 4 * word, 4);
            }
            Ok(())
        })
    }

    fn locstr(&mut self, label: LabelId, at: usize) -> Walk {
        if !self.present(at) && !self.present(at + 4) {
            self.tree.leaf(label, Kind::Null, at, 0);
            return Ok(());
        }
        let catalog = self.catalog;
        self.nest(label, Kind::Struct, at, |this| {
            catalog.part_labels.locstr.into_iter().enumerate().try_for_each(|(word, part)| {
                let step = Step::Field(catalog.labels[part].name.as_str());
                this.string(part, at + 4 * word).map_err(|misfit| misfit.below(step))
            })
        })
    }
}
