//! Lists the edits of one struct that are worth testing.

use std::ops::Range;

use super::layout_edit::{EditKind, LayoutEdit};
use crate::schema::{Catalog, Field, Struct, StructId, Ty};
use crate::value::Kind;

/// The game is a 32-bit program, so its compiler puts pointers and most numbers at multiples of this. See "An
/// asset" in `docs/formats.md`.
pub const ALIGNMENT: usize = 4;

/// No edit is tried on a struct with more bytes or more fields than these, because there would be too many.
const MAX_SIZE: usize = 1 << 14;
const MAX_FIELDS: usize = 512;

/// The most bytes by which a size is taken to be wrong.
const MAX_SIZE_ERROR: usize = 128;

/// The most bytes by which all offsets from some field on are taken to be wrong.
const MAX_SHIFT: usize = 16;

/// Every edit of the struct `id` whose effect the data could show. Some may still not
/// [apply](LayoutEdit::apply).
pub fn edits_of(catalog: &Catalog, id: StructId) -> Vec<LayoutEdit> {
    let def = &catalog[id];
    let Some(map) = StructMap::new(catalog, def) else { return Vec::new() };
    let mut kinds = Vec::new();
    for field in (0..def.fields.len()).filter(|&field| map.is_offset_detectable[field]) {
        map.add_moves(field, &mut kinds);
        map.add_swaps(field, &mut kinds);
        if matches!(def.fields[field].ty.element(), Ty::Key(_)) {
            kinds.push(EditKind::FlipKey { field });
        }
    }
    // A struct with a `min_size` fits entries of many sizes, so the data says nothing about its own.
    if def.min_size.is_none() {
        map.add_resizes(&mut kinds);
        map.add_shifts(&mut kinds);
    }
    kinds.into_iter().map(|kind| LayoutEdit { id, kind }).collect()
}

/// What is known about the bytes and the fields of one struct.
pub struct StructMap<'a> {
    catalog: &'a Catalog,
    def: &'a Struct,
    /// For each byte, the field that covers it.
    covered_by: Vec<Option<usize>>,
    /// For each field, whether it takes data from the blob.
    has_pointer: Vec<bool>,
    /// For each field, whether a wrong offset would show. It does for a pointer and for a bool, but a plain
    /// number reads as well in one place as in another.
    is_offset_detectable: Vec<bool>,
}

impl<'a> StructMap<'a> {
    /// It is `None` for a struct that is too large to try edits on.
    pub fn new(catalog: &'a Catalog, def: &'a Struct) -> Option<Self> {
        if def.size > MAX_SIZE || def.fields.len() > MAX_FIELDS {
            return None;
        }
        let mut covered_by = vec![None; def.size];
        for (position, field) in def.fields.iter().enumerate() {
            for range in catalog.field_ranges(field) {
                covered_by[range].fill(Some(position));
            }
        }
        let is_pointer = |ty: &Ty| {
            matches!(ty, Ty::Cstr | Ty::Asset | Ty::Key(_) | Ty::LocStr | Ty::Nullable(_) | Ty::Array { .. })
        };
        let is_bool = |ty: &Ty| matches!(ty, Ty::Scalar(scalar) if scalar.kind == Kind::Bool);
        let for_each_field = |test: &dyn Fn(&Ty) -> bool| -> Vec<bool> {
            def.fields.iter().map(|field: &Field| is_or_contains(catalog, &field.ty, test)).collect()
        };
        let has_pointer = for_each_field(&is_pointer);
        let is_offset_detectable = for_each_field(&|ty| is_pointer(ty) || is_bool(ty));
        Some(Self { catalog, def, covered_by, has_pointer, is_offset_detectable })
    }

    /// Whether `bytes` lie within the struct, and belong to no other fields than `leaving`.
    pub fn is_free(&self, bytes: Range<usize>, leaving: &[usize]) -> bool {
        let is_free = |byte: &Option<usize>| byte.is_none_or(|owner| leaving.contains(&owner));
        self.covered_by.get(bytes).is_some_and(|bytes| bytes.iter().all(is_free))
    }

    /// Whether `field` could start at `to`, once it and the field `also_moved` have left their places.
    pub fn has_room(&self, field: usize, to: usize, also_moved: usize) -> bool {
        let from = self.def.fields[field].offset;
        self.catalog
            .field_ranges(&self.def.fields[field])
            .all(|range| self.is_free(range.start - from + to..range.end - from + to, &[field, also_moved]))
    }

    pub fn can_swap_offsets(&self, a: usize, b: usize) -> bool {
        self.has_room(a, self.def.fields[b].offset, b) && self.has_room(b, self.def.fields[a].offset, a)
    }

    /// The distance between the offsets that are tried for `field`.
    pub fn alignment_of(&self, field: usize) -> usize {
        let size = self.catalog.size_of(&self.def.fields[field].ty);
        if size.is_multiple_of(ALIGNMENT) { ALIGNMENT } else { 1 }
    }

    /// The other offsets at which `field` has room, nearest first.
    pub fn free_offsets(&self, field: usize) -> Vec<usize> {
        let offset = self.def.fields[field].offset;
        let mut offsets: Vec<_> = (0..self.def.size).step_by(self.alignment_of(field)).collect();
        offsets.retain(|&to| to != offset && self.has_room(field, to, field));
        offsets.sort_by_key(|to| to.abs_diff(offset));
        offsets
    }

    /// Adds each free offset for `field`, and for an array each free offset for its count.
    fn add_moves(&self, field: usize, kinds: &mut Vec<EditKind>) {
        kinds.extend(self.free_offsets(field).into_iter().map(|to| EditKind::Move { field, to }));

        let Field { offset, ref ty, .. } = self.def.fields[field];
        if let Ty::Array { .. } = ty {
            for to in (ALIGNMENT..self.def.size - offset).step_by(ALIGNMENT) {
                if self.covered_by[offset + to].is_none() {
                    kinds.push(EditKind::MoveCount { field, to });
                }
            }
        }
    }

    fn add_swaps(&self, field: usize, kinds: &mut Vec<EditKind>) {
        for other in 0..self.def.fields.len() {
            // A pair of two detectable fields is added once, for the earlier of them.
            if other <= field && self.is_offset_detectable[other] {
                continue;
            }
            if self.can_swap_offsets(field, other) {
                kinds.push(EditKind::SwapOffsets(field, other));
            }
            if self.has_pointer[field] && self.has_pointer[other] {
                kinds.push(EditKind::SwapOrder(field, other));
            }
        }
    }

    /// Adds the sizes near the struct's own, nearest first. Those within three bytes are added even if they
    /// are not aligned.
    pub fn add_resizes(&self, kinds: &mut Vec<EditKind>) {
        let size = self.def.size;
        for distance in 1..=MAX_SIZE_ERROR {
            for to in [size + distance, size.saturating_sub(distance)] {
                if to > 0 && (to.is_multiple_of(ALIGNMENT) || distance < ALIGNMENT) {
                    kinds.push(EditKind::Resize { to });
                }
            }
        }
    }

    pub fn add_shifts(&self, kinds: &mut Vec<EditKind>) {
        for (field, &Field { offset, .. }) in self.def.fields.iter().enumerate() {
            for by in (ALIGNMENT..=MAX_SHIFT).step_by(ALIGNMENT) {
                kinds.push(EditKind::Shift { field, by: by.cast_signed() });
                if by <= offset && self.covered_by[offset - by..offset].iter().all(Option::is_none) {
                    kinds.push(EditKind::Shift { field, by: -by.cast_signed() });
                }
            }
        }
    }
}

/// Whether `test` holds for `ty`, or for a type that lies in place inside it.
fn is_or_contains(catalog: &Catalog, ty: &Ty, test: &dyn Fn(&Ty) -> bool) -> bool {
    match ty {
        Ty::Struct(id) => catalog[*id].fields.iter().any(|field| is_or_contains(catalog, &field.ty, test)),
        Ty::Repeat { of, .. } => is_or_contains(catalog, of, test),
        _ => test(ty),
    }
}
