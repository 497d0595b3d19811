//! Lists the changes of one table that are worth a try. Each try weakens a match, so they are few.

use std::iter;

use super::change::Change;
use super::spellings;
use crate::ops::check::candidates::StructMap;
use crate::ops::check::layout_edit::{EditKind, LayoutEdit};
use crate::schema::{Catalog, EnumId, KeyOrder, Named, StructId, Ty};
use crate::value::Kind;

/// The one version that is known to be other than 0 is 3; see "The type hash" in `docs/formats.md`.
const MAX_VERSION: u32 = 9;

/// How many bytes from its place a field may be registered where it would overlap another. The one known case
/// is 12 bytes off.
const MAX_REGISTRATION_ERROR: usize = 16;

/// How many places a row is moved. Two rows are exchanged at any distance.
const MAX_ROW_DISTANCE: usize = 8;

/// How far the number of an enum's value is taken to be wrong.
const MAX_NUMBER_ERROR: i32 = 4;

/// No change is tried on an enum with more values than this, because there would be too many.
const MAX_VALUES: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangeKind {
    Version,
    KeyOrder,
    Numbers,
    Labels,
    Size,
    Type,
    Offset,
    Order,
}

impl ChangeKind {
    pub const LIKELIEST_FIRST: [Self; 8] = [
        Self::Version,
        Self::KeyOrder,
        Self::Numbers,
        Self::Labels,
        Self::Size,
        Self::Type,
        Self::Offset,
        Self::Order,
    ];
}

type Changes<'a> = Box<dyn Iterator<Item = Change> + 'a>;

pub fn changes_of(catalog: &Catalog, table: Named, kind: ChangeKind) -> Changes<'_> {
    match table {
        Named::Struct(id) => changes_of_struct(catalog, id, kind),
        Named::Enum(id) => changes_of_enum(catalog, id, kind),
    }
}

fn changes_of_struct(catalog: &Catalog, id: StructId, kind: ChangeKind) -> Changes<'_> {
    let def = &catalog[id];
    let Some(map) = StructMap::new(catalog, def) else { return Box::new(iter::empty()) };
    let edit = move |kind| Change::Layout(LayoutEdit { id, kind });
    let fields = 0..def.fields.len();
    match kind {
        ChangeKind::Version => {
            let others = (0..=MAX_VERSION).filter(|&version| version != def.type_version);
            Box::new(others.map(move |to| Change::Version { id, to }))
        }
        ChangeKind::KeyOrder => {
            let keys = fields.filter(|&field| matches!(def.fields[field].ty.in_place(), Ty::Key(_)));
            Box::new(keys.map(move |field| edit(EditKind::FlipKey { field })))
        }
        ChangeKind::Size => {
            let mut kinds = Vec::new();
            map.add_resizes(&mut kinds);
            map.add_shifts(&mut kinds);
            Box::new(kinds.into_iter().map(edit))
        }
        ChangeKind::Type => Box::new(fields.flat_map(move |field| other_types(catalog, id, &map, field))),
        ChangeKind::Offset => Box::new(fields.flat_map(move |field| other_offsets(catalog, id, &map, field))),
        ChangeKind::Order => Box::new(fields.flat_map(move |field| other_positions(catalog, id, field))),
        ChangeKind::Numbers | ChangeKind::Labels => Box::new(iter::empty()),
    }
}

/// Each built-in type that has room in the place of `field`. A whole number may also be any enum.
fn other_types(catalog: &Catalog, id: StructId, map: &StructMap<'_>, field: usize) -> Vec<Change> {
    let old = &catalog[id].fields[field];
    // There are too many structs to try, and one of them in the place of another is no likely slip.
    if old.ty.target().is_some() {
        return Vec::new();
    }
    let mut elements: Vec<_> =
        Ty::words().map(|(_, ty)| ty).chain([Ty::Key(KeyOrder::PointerFirst)]).collect();
    let may_be_enum = match old.ty.in_place() {
        Ty::Scalar(scalar) => matches!(scalar.kind, Kind::I32 | Kind::U32 | Kind::Enum),
        ty => matches!(ty, Ty::Enum(_)),
    };
    if may_be_enum {
        elements.extend(catalog.enums().map(|(id, _)| Ty::Enum(id)));
    }

    let mut changes = Vec::new();
    for element in elements.into_iter().filter(|element| element != old.ty.element()) {
        let ty = old.ty.with_element(element);
        // What our sources give as the offset of a key may be its first byte, or that of its pointer.
        let by_pointer = (old.offset + old.ty.pointer_within_key()).checked_sub(ty.pointer_within_key());
        for offset in iter::once(old.offset).chain(by_pointer.filter(|&offset| offset != old.offset)) {
            let keeps_its_bytes = matches!(ty, Ty::Array { .. });
            if keeps_its_bytes || map.is_free(offset..offset.saturating_add(catalog.size_of(&ty)), &[field]) {
                changes.push(Change::Type { id, field, ty: ty.clone(), offset });
            }
        }
    }
    changes
}

/// Each place that is free for `field`, each exchange of places with a later field, and each offset nearby
/// under which the client might have registered it by mistake.
fn other_offsets(catalog: &Catalog, id: StructId, map: &StructMap<'_>, field: usize) -> Vec<Change> {
    let def = &catalog[id];
    let own = &def.fields[field];
    let moves = map.free_offsets(field).into_iter().map(|to| EditKind::Move { field, to });
    let partners = (field + 1..def.fields.len()).filter(|&other| map.can_swap_offsets(field, other));
    let edits = moves.chain(partners.map(|other| EditKind::SwapOffsets(field, other)));
    let mut changes: Vec<_> = edits.map(|kind| Change::Layout(LayoutEdit { id, kind })).collect();

    if own.registered_offset.is_some() {
        changes.push(Change::Register { id, field, at: None });
    }
    let nearby = own.offset.saturating_sub(MAX_REGISTRATION_ERROR)..=own.offset + MAX_REGISTRATION_ERROR;
    for start in nearby.step_by(map.alignment_of(field)) {
        // A place that is free has been tried as a move, unless the hash ignores where the field is.
        if start != own.offset && (own.registered_offset.is_some() || !map.has_room(field, start, field)) {
            changes.push(Change::Register { id, field, at: Some(start + own.ty.pointer_within_key()) });
        }
    }
    changes
}

fn other_positions(catalog: &Catalog, id: StructId, field: usize) -> Vec<Change> {
    let rows = catalog[id].fields.len();
    let swaps = (field + 1..rows)
        .map(|other| Change::Layout(LayoutEdit { id, kind: EditKind::SwapOrder(field, other) }));
    // A move by one place is an exchange.
    let places = (0..rows).filter(|to| (2..=MAX_ROW_DISTANCE).contains(&to.abs_diff(field)));
    swaps.chain(places.map(|to| Change::MoveRow { id, from: field, to })).collect()
}

type Values = Vec<(u32, Box<str>)>;

fn changes_of_enum(catalog: &Catalog, id: EnumId, kind: ChangeKind) -> Changes<'_> {
    let values = &*catalog[id].values;
    if values.len() > MAX_VALUES {
        return Box::new(iter::empty());
    }
    let rows = 0..values.len();
    let lists: Box<dyn Iterator<Item = Values>> = match kind {
        ChangeKind::Numbers => Box::new(rows.flat_map(|row| other_numbers(values, row))),
        ChangeKind::Labels => {
            Box::new(other_styles(values).into_iter().chain(rows.flat_map(|row| other_labels(values, row))))
        }
        ChangeKind::Order => {
            Box::new(rows.skip(1).map(|row| edited(values, |values| values.swap(row - 1, row))))
        }
        _ => Box::new(iter::empty()),
    };
    Box::new(lists.filter(move |list| list != values).map(move |list| Change::Values { id, to: list.into() }))
}

fn edited(values: &[(u32, Box<str>)], edit: impl FnOnce(&mut Values)) -> Values {
    let mut values = values.to_vec();
    edit(&mut values);
    values
}

/// The value in `row` alone gets a number nearby, or all values from there on do, or it exchanges its number
/// with a later value.
fn other_numbers(values: &[(u32, Box<str>)], row: usize) -> Vec<Values> {
    let mut lists = Vec::new();
    for by in (1..=MAX_NUMBER_ERROR).flat_map(|distance| [distance, -distance]) {
        let shift = |rows: &mut [(u32, Box<str>)]| {
            for (number, _) in rows {
                *number = number.wrapping_add_signed(by);
            }
        };
        lists.push(edited(values, |values| shift(&mut values[row..=row])));
        if row + 1 < values.len() {
            lists.push(edited(values, |values| shift(&mut values[row..])));
        }
    }
    for other in row + 1..values.len() {
        lists.push(edited(values, |values| {
            (values[row].0, values[other].0) = (values[other].0, values[row].0)
        }));
    }
    lists
}

/// All labels in another style. A project that turns labels into identifiers may also add a `None` before
/// them, so each style is tried without the first value too.
fn other_styles(values: &[(u32, Box<str>)]) -> Vec<Values> {
    let mut lists = Vec::new();
    for separator in spellings::SEPARATORS {
        let restyle =
            |(number, label): &(u32, Box<str>)| (*number, spellings::joined(label, separator).into());
        lists.push(values.iter().map(restyle).collect());
        lists.push(values.iter().skip(1).map(restyle).collect());
    }
    lists
}

/// The value in `row` is left out, or has its label spelled in another way.
fn other_labels(values: &[(u32, Box<str>)], row: usize) -> Vec<Values> {
    let respelled = spellings::others(&values[row].1).into_iter();
    let respelled = respelled.map(|label| edited(values, |values| values[row].1 = label.into()));
    iter::once(edited(values, |values| drop(values.remove(row)))).chain(respelled).collect()
}
