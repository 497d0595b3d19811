//! A small change to one struct that would undo a likely mistake in the catalog.

use super::candidates::ALIGNMENT;
use crate::schema::{Catalog, Struct, StructId, Ty};

#[derive(Clone, Copy)]
pub struct LayoutEdit {
    /// The struct that it changes.
    pub id: StructId,
    pub kind: EditKind,
}

/// A field is given by its position among the fields of the struct.
#[derive(Clone, Copy)]
pub enum EditKind {
    /// The field gets another offset.
    Move {
        field: usize,
        to: usize,
    },
    /// The array gets another `count_offset`.
    MoveCount {
        field: usize,
        to: usize,
    },
    /// The key has its pointer on the other side of its hashes.
    FlipKey {
        field: usize,
    },
    /// The struct gets another size.
    Resize {
        to: usize,
    },
    SwapOffsets(usize, usize),
    /// The two fields take their data from the blob in the other order.
    SwapOrder(usize, usize),
    /// There are more or fewer bytes before this field. That moves the field, all behind it, and the end.
    Shift {
        field: usize,
        by: isize,
    },
}

/// Of two edits that do equally well, the search takes the one whose mistake is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rarity {
    Common,
    Uncommon,
    Rare,
}

/// The layouts that the type whose root is `layout` has in other builds.
pub fn layouts_of_other_builds(catalog: &Catalog, layout: StructId) -> impl Iterator<Item = StructId> {
    let format = catalog[layout].extension.as_ref().and_then(|name| catalog.format_named(name));
    format.into_iter().flat_map(|format| &format.layouts).copied().filter(move |&other| other != layout)
}

impl LayoutEdit {
    pub fn rarity(self) -> Rarity {
        match self.kind {
            // Few structs have such a size. And it often fits by chance: the blob starts at the end of the
            // root, so a size that is a few bytes too large only drops the first letters of the first string.
            EditKind::Resize { to } if !to.is_multiple_of(ALIGNMENT) => Rarity::Rare,
            EditKind::Move { .. }
            | EditKind::MoveCount { .. }
            | EditKind::FlipKey { .. }
            | EditKind::Resize { .. } => Rarity::Common,
            EditKind::SwapOffsets(..) | EditKind::SwapOrder(..) => Rarity::Uncommon,
            EditKind::Shift { .. } => Rarity::Rare,
        }
    }

    /// Makes the change, and says whether the result is worth testing. If it is not, the catalog may be
    /// invalid, and nothing must be parsed with it before [`Self::undo`].
    #[must_use]
    pub fn apply(self, catalog: &mut Catalog) -> bool {
        let old_size = catalog[self.id].size;
        self.change(&mut catalog[self.id]);
        let size = catalog[self.id].size;
        // To give a root the size that it has in another build would only make that build's layout again.
        if size != old_size
            && layouts_of_other_builds(catalog, self.id).any(|other| catalog[other].size == size)
        {
            return false;
        }
        if !catalog.has_valid_offsets(self.id) {
            return false;
        }
        // A struct that has grown may now overlap the next field of a struct that holds it.
        let holds_it = |def: &Struct| def.fields.iter().any(|field| field.ty.target() == Some(self.id));
        size <= old_size
            || catalog.structs().filter(|(_, def)| holds_it(def)).all(|(id, _)| catalog.has_valid_offsets(id))
    }

    /// Makes the change, and checks nothing.
    pub fn change(self, def: &mut Struct) {
        let fields = &mut def.fields;
        match self.kind {
            EditKind::Move { field, to } => fields[field].offset = to,
            EditKind::MoveCount { field, to } => {
                if let Ty::Array { count_offset, .. } = &mut fields[field].ty {
                    *count_offset = to;
                }
            }
            EditKind::FlipKey { field } => {
                let ty = &mut fields[field].ty;
                if let Ty::Key(order) = *ty.element() {
                    *ty = ty.with_element(Ty::Key(order.other()));
                }
            }
            EditKind::Resize { to } => def.size = to,
            EditKind::SwapOffsets(a, b) => {
                (fields[a].offset, fields[b].offset) = (fields[b].offset, fields[a].offset)
            }
            EditKind::SwapOrder(a, b) => fields.swap(a, b),
            EditKind::Shift { field, by } => {
                let first_offset = fields[field].offset;
                for field in fields.iter_mut().filter(|field| field.offset >= first_offset) {
                    field.offset = field.offset.saturating_add_signed(by);
                }
                def.size = def.size.saturating_add_signed(by);
            }
        }
    }

    /// Takes the change back. `original` is the struct as it was. Cloning that would be simpler, but the
    /// search does this for every edit that it tries.
    pub fn undo(self, catalog: &mut Catalog, original: &Struct) {
        let def = &mut catalog[self.id];
        match self.kind {
            EditKind::SwapOrder(a, b) => def.fields.swap(a, b),
            EditKind::MoveCount { field, .. } | EditKind::FlipKey { field } => {
                def.fields[field].ty = original.fields[field].ty.clone()
            }
            _ => {
                for (field, original) in def.fields.iter_mut().zip(&original.fields) {
                    field.offset = original.offset;
                }
            }
        }
        def.size = original.size;
    }

    /// The name of the field that it is about, if any. `def` is the struct before the change.
    pub fn field_name(self, def: &Struct) -> Option<String> {
        match self.kind {
            EditKind::Resize { .. } => None,
            EditKind::Move { field, .. }
            | EditKind::MoveCount { field, .. }
            | EditKind::FlipKey { field }
            | EditKind::SwapOffsets(field, _)
            | EditKind::SwapOrder(field, _)
            | EditKind::Shift { field, .. } => Some(def.fields[field].name.clone()),
        }
    }

    /// What a user must change in the TOML of `def`, which is the struct before the change.
    pub fn remedy(self, def: &Struct) -> String {
        let name = |field: usize| &def.fields[field].name;
        let offset = |field: usize| def.fields[field].offset;
        match self.kind {
            EditKind::Resize { to } => format!("set size = {to} (it is {})", def.size),
            EditKind::Move { field, to } => {
                format!("give {} offset = {to:#05x} (it has {:#05x})", name(field), offset(field))
            }
            EditKind::MoveCount { field, to } => format!("give {} count_offset = {to:#x}", name(field)),
            EditKind::FlipKey { field } => {
                format!("give {} pointer_first = {}", name(field), !def.fields[field].ty.is_pointer_first())
            }
            EditKind::SwapOffsets(a, b) => {
                format!(
                    "give {} offset = {:#05x} and {} offset = {:#05x}",
                    name(a),
                    offset(b),
                    name(b),
                    offset(a)
                )
            }
            EditKind::SwapOrder(a, b) => format!("exchange the rows of {} and {}", name(a), name(b)),
            EditKind::Shift { field, by } => {
                format!("add {by} to the size and to every offset from {:#05x} on", offset(field))
            }
        }
    }
}
