//! The small changes to one struct that would undo a likely mistake in its table.

use crate::schema::{Catalog, Struct, StructId, Ty};
use crate::value::Kind;

/// No change is tried on a struct with more bytes or fields than this.
const LARGEST: (usize, usize) = (1 << 14, 512);

/// The most by which a size is taken to be wrong, and the most by which a run of offsets is.
const SIZE_ERROR: usize = 128;
const SHIFT_ERROR: usize = 16;

#[derive(Clone, Copy)]
pub struct Remedy {
    pub target: StructId,
    pub edit: Edit,
}

/// Fields go by their place in the table.
#[derive(Clone, Copy)]
pub enum Edit {
    Move {
        field: usize,
        to: usize,
    },
    CountOffset {
        field: usize,
        to: usize,
    },
    Resize {
        to: usize,
    },
    SwapOffsets(usize, usize),
    SwapRows(usize, usize),
    /// Bytes are missing or too many before this field, which moves it, all behind it, and the end.
    Shift {
        field: usize,
        by: isize,
    },
}

impl Edit {
    /// Of two edits that do equally well, the one with the lower rank is the likelier.
    pub fn rank(self) -> u8 {
        match self {
            // Few structs have such a size, and it easily fits by cutting a string.
            Self::Resize { to } if !to.is_multiple_of(4) => 2,
            Self::Move { .. } | Self::CountOffset { .. } | Self::Resize { .. } => 0,
            Self::SwapOffsets(..) | Self::SwapRows(..) => 1,
            Self::Shift { .. } => 2,
        }
    }
}

/// The layouts that the type whose root is `layout` has in other builds.
pub fn rivals(catalog: &Catalog, layout: StructId) -> impl Iterator<Item = StructId> {
    let format = catalog[layout].extension.as_ref().and_then(|name| catalog.format_named(name));
    format.into_iter().flat_map(|format| &format.layouts).copied().filter(move |&other| other != layout)
}

/// Whether a value of this type takes data from the blob.
fn has_pointer(catalog: &Catalog, ty: &Ty) -> bool {
    holds(catalog, ty, &|ty| !matches!(ty, Ty::Scalar(_) | Ty::Enum(_) | Ty::Chars(_) | Ty::Opaque(_)))
}

fn has_bool(catalog: &Catalog, ty: &Ty) -> bool {
    holds(catalog, ty, &|ty| matches!(ty, Ty::Scalar(scalar) if scalar.kind == Kind::Bool))
}

fn holds(catalog: &Catalog, ty: &Ty, wanted: &impl Fn(&Ty) -> bool) -> bool {
    match ty {
        Ty::Struct(id) => catalog[*id].fields.iter().any(|field| holds(catalog, &field.ty, wanted)),
        Ty::Repeat { of, .. } => holds(catalog, of, wanted),
        _ => wanted(ty),
    }
}

/// Every edit of `target` that the data could tell from its table. Not all of them [fit](Remedy::apply).
pub fn remedies(catalog: &Catalog, target: StructId) -> Vec<Remedy> {
    let Struct { size, min_size, ref fields, .. } = catalog[target];
    if size > LARGEST.0 || fields.len() > LARGEST.1 {
        return Vec::new();
    }
    let mut owners = vec![None; size];
    for (index, field) in fields.iter().enumerate() {
        catalog.ranges(field).for_each(|range| owners[range].fill(Some(index)));
    }
    // Whether a field could start at `to`, if it and `other` left their places.
    let room = |field: usize, to: usize, other: usize| {
        let from = fields[field].offset;
        let free = |owner: &Option<usize>| owner.is_none_or(|owner| owner == field || owner == other);
        let mut ranges = catalog.ranges(&fields[field]).map(|own| own.start - from + to..own.end - from + to);
        ranges.all(|range| owners.get(range).is_some_and(|owners| owners.iter().all(free)))
    };
    let pointers: Vec<_> = fields.iter().map(|field| has_pointer(catalog, &field.ty)).collect();
    // A plain number reads as well in one place as in another.
    let telling: Vec<_> =
        fields.iter().zip(&pointers).map(|(it, &is)| is || has_bool(catalog, &it.ty)).collect();

    let mut edits = Vec::new();
    for (field, row) in fields.iter().enumerate().filter(|&(field, _)| telling[field]) {
        let step = if catalog.size_of(&row.ty).is_multiple_of(4) { 4 } else { 1 };
        let mut places: Vec<_> = (0..size).step_by(step).filter(|&to| to != row.offset).collect();
        places.retain(|&to| room(field, to, field));
        places.sort_by_key(|to| to.abs_diff(row.offset));
        edits.extend(places.into_iter().map(|to| Edit::Move { field, to }));
        if let Ty::Array { .. } = row.ty {
            let free = (4..size - row.offset).step_by(4).filter(|to| owners[row.offset + to].is_none());
            edits.extend(free.map(|to| Edit::CountOffset { field, to }));
        }
        for other in (0..fields.len()).filter(|&other| other > field || !telling[other]) {
            if room(field, fields[other].offset, other) && room(other, row.offset, field) {
                edits.push(Edit::SwapOffsets(field, other));
            }
            edits.extend((pointers[field] && pointers[other]).then_some(Edit::SwapRows(field, other)));
        }
    }
    if min_size.is_none() {
        let sizes = (1..=SIZE_ERROR).flat_map(|by| [size + by, size.saturating_sub(by)]);
        let likely = |&to: &usize| to > 0 && (to % 4 == 0 || to.abs_diff(size) < 4);
        edits.extend(sizes.filter(likely).map(|to| Edit::Resize { to }));
        for (field, row) in fields.iter().enumerate() {
            for by in (4..=SHIFT_ERROR).step_by(4) {
                edits.push(Edit::Shift { field, by: by.cast_signed() });
                if by <= row.offset && owners[row.offset - by..row.offset].iter().all(Option::is_none) {
                    edits.push(Edit::Shift { field, by: -by.cast_signed() });
                }
            }
        }
    }
    edits.into_iter().map(|edit| Remedy { target, edit }).collect()
}

impl Remedy {
    /// Makes the change. The catalog may be parsed with only if this returns true.
    #[must_use]
    pub fn apply(self, catalog: &mut Catalog) -> bool {
        let Struct { size, fields, .. } = &mut catalog[self.target];
        let old_size = *size;
        match self.edit {
            Edit::Move { field, to } => fields[field].offset = to,
            Edit::CountOffset { field, to } => {
                if let Ty::Array { count_offset, .. } = &mut fields[field].ty {
                    *count_offset = to;
                }
            }
            Edit::Resize { to } => *size = to,
            Edit::SwapOffsets(a, b) => {
                (fields[a].offset, fields[b].offset) = (fields[b].offset, fields[a].offset)
            }
            Edit::SwapRows(a, b) => fields.swap(a, b),
            Edit::Shift { field, by } => {
                let from = fields[field].offset;
                let offsets = fields.iter_mut().map(|field| &mut field.offset).filter(|at| **at >= from);
                offsets.chain([&mut *size]).for_each(|at| *at = at.saturating_add_signed(by));
            }
        }
        let (size, grown) = (*size, *size > old_size);
        // To give a root the size of its other build's layout would only rebuild that layout.
        if size != old_size && rivals(catalog, self.target).any(|rival| catalog[rival].size == size) {
            return false;
        }
        let holder = |def: &Struct| def.fields.iter().any(|field| field.ty.target() == Some(self.target));
        catalog.fits(self.target)
            && (!grown || catalog.structs().all(|(id, def)| !holder(def) || catalog.fits(id)))
    }

    /// Takes the change back, by the struct as it was.
    pub fn undo(self, catalog: &mut Catalog, was: &Struct) {
        let def = &mut catalog[self.target];
        match self.edit {
            Edit::SwapRows(a, b) => def.fields.swap(a, b),
            Edit::CountOffset { field, .. } => def.fields[field].ty = was.fields[field].ty.clone(),
            _ => def.fields.iter_mut().zip(&was.fields).for_each(|(field, was)| field.offset = was.offset),
        }
        def.size = was.size;
    }

    /// The field that it is about, if any, and what to do to the table `def`.
    pub fn advice(self, def: &Struct) -> (Option<String>, String) {
        let (name, offset) = (|at: usize| &def.fields[at].name, |at: usize| def.fields[at].offset);
        let (field, advice) = match self.edit {
            Edit::Resize { to } => return (None, format!("set size = {to} (it is {})", def.size)),
            Edit::Move { field, to } => {
                (field, format!("give {} offset = {to:#05x} (it has {:#05x})", name(field), offset(field)))
            }
            Edit::CountOffset { field, to } => {
                (field, format!("give {} count_offset = {to:#x}", name(field)))
            }
            Edit::SwapOffsets(a, b) => {
                let (a_name, b_name, a_to, b_to) = (name(a), name(b), offset(b), offset(a));
                (a, format!("give {a_name} offset = {a_to:#05x} and {b_name} offset = {b_to:#05x}"))
            }
            Edit::SwapRows(a, b) => (a, format!("exchange the rows of {} and {}", name(a), name(b))),
            Edit::Shift { field, by } => {
                (field, format!("add {by} to the size and to every offset from {:#05x} on", offset(field)))
            }
        };
        (Some(name(field).clone()), advice)
    }
}
