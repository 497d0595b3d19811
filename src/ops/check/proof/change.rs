//! One change of one table that alters its `typeCrc`.

use crate::ops::check::layout_edit::{EditKind, LayoutEdit};
use crate::schema::{Catalog, Enum, EnumId, StructId, Ty};
use crate::value::EnumNames;

/// A field is given by its position among the fields of the struct.
pub enum Change {
    /// One that the bytes of an asset could show too.
    Layout(LayoutEdit),
    Version {
        id: StructId,
        to: u32,
    },
    /// The field gets another type, and with it perhaps another first byte.
    Type {
        id: StructId,
        field: usize,
        ty: Ty,
        offset: usize,
    },
    /// The field stays where it is, and is registered under another offset, or under its own.
    Register {
        id: StructId,
        field: usize,
        at: Option<usize>,
    },
    MoveRow {
        id: StructId,
        from: usize,
        to: usize,
    },
    Values {
        id: EnumId,
        to: EnumNames,
    },
}

impl Change {
    /// Nothing must be parsed with the catalog afterwards, because it may be invalid.
    pub fn apply(&self, catalog: &mut Catalog) {
        match *self {
            Self::Layout(edit) => edit.change(&mut catalog[edit.id]),
            Self::Version { id, to } => catalog[id].type_version = to,
            Self::Type { id, field, ref ty, offset } => {
                let field = &mut catalog[id].fields[field];
                (field.ty, field.offset) = (ty.clone(), offset);
            }
            Self::Register { id, field, at } => catalog[id].fields[field].registered_offset = at,
            Self::MoveRow { id, from, to } => move_row(catalog, id, from, to),
            Self::Values { id, ref to } => catalog[id].values = to.clone(),
        }
    }

    /// Takes the change back, so that `catalog` equals `original` again.
    pub fn undo(&self, catalog: &mut Catalog, original: &Catalog) {
        match *self {
            Self::Layout(edit) => edit.undo(catalog, &original[edit.id]),
            Self::Version { id, .. } => catalog[id].type_version = original[id].type_version,
            Self::Type { id, field, .. } | Self::Register { id, field, .. } => {
                let (own, original) = (&mut catalog[id].fields[field], &original[id].fields[field]);
                (own.ty, own.offset) = (original.ty.clone(), original.offset);
                own.registered_offset = original.registered_offset;
            }
            Self::MoveRow { id, from, to } => move_row(catalog, id, to, from),
            Self::Values { id, .. } => catalog[id].values = original[id].values.clone(),
        }
    }

    /// What a user must change in the table. `original` is the catalog before the change.
    pub fn describe(&self, original: &Catalog) -> String {
        let name = |id: StructId, field: usize| &original[id].fields[field].name;
        match *self {
            Self::Layout(edit @ LayoutEdit { kind: EditKind::Move { .. }, .. }) => {
                let remedy = edit.remedy(&original[edit.id]);
                format!("{remedy}; if its values then make no sense, that is only its registered_offset")
            }
            Self::Layout(edit) => edit.remedy(&original[edit.id]),
            Self::Version { to, .. } => format!("set type_version = {to}"),
            Self::Type { id, field, ref ty, offset } => {
                let old = &original[id].fields[field];
                let moved =
                    if offset == old.offset { String::new() } else { format!(" and offset = {offset:#05x}") };
                let order = if ty.is_pointer_first() { " and pointer_first = true" } else { "" };
                let (new_type, old_type) = (original.spell(ty), original.spell(&old.ty));
                format!("give {} type = {new_type:?} (it has {old_type:?}){moved}{order}", old.name)
            }
            Self::Register { id, field, at: Some(at) } => {
                format!("give {} registered_offset = {at:#05x}", name(id, field))
            }
            Self::Register { id, field, at: None } => {
                format!("remove the registered_offset of {}", name(id, field))
            }
            Self::MoveRow { id, from, to } => {
                let side = if to < from { "before" } else { "behind" };
                format!("move the row of {} {side} that of {}", name(id, from), name(id, to))
            }
            Self::Values { id, ref to } => describe_values(&original[id], to),
        }
    }
}

fn move_row(catalog: &mut Catalog, id: StructId, from: usize, to: usize) {
    let fields = &mut catalog[id].fields;
    let field = fields.remove(from);
    fields.insert(to, field);
}

fn describe_values(def: &Enum, new: &[(u32, Box<str>)]) -> String {
    let lost: Vec<_> = def.values.iter().filter(|row| !new.contains(row)).collect();
    let gained: Vec<_> = new.iter().filter(|row| !def.values.contains(row)).collect();
    match (&lost[..], &gained[..]) {
        ([], []) => "put the values in another order".into(),
        ([(_, name)], []) => format!("remove {name:?}"),
        ([(old, name)], [(new, same_name)]) if name == same_name => {
            format!("give {name:?} value = {new} (it has {old})")
        }
        ([(_, old)], [(_, new)]) => format!("rename {old:?} to {new:?}"),
        _ => format!("change {} of the values", lost.len()),
    }
}
