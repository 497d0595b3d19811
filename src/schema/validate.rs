//! Checks all that the parser takes for granted: fields lie inside their struct and apart, structs have a
//! size and do not hold themselves, and names are fit for paths and renderings.

use foldhash::HashMap;

use super::{Catalog, CatalogError, Field, Format, Struct, StructId, Ty};
use crate::base::{limits, text};

pub fn catalog(catalog: &Catalog) -> Result<(), CatalogError> {
    let mut mistakes = CatalogError::default();
    let mut depths = vec![Depth::Unknown; catalog.structs.len()];
    for (id, def) in catalog.structs() {
        if depth(catalog, id, &mut depths, 0).is_none() {
            let limit = limits::DEPTH;
            let why = format!("its structs lie inside each other without end, or more than {limit} deep");
            mistakes.add(&def.location, format_args!("{}: {why}", def.name));
            // Every struct that holds this one would repeat the message.
            break;
        }
    }
    for (_, def) in catalog.structs() {
        if let Err(why) = whole(catalog, def) {
            mistakes.add(&def.location, format_args!("{}: {why}", def.name));
        }
        for (field, why) in names(catalog, def).into_iter().chain(misplaced_fields(catalog, def)) {
            mistakes.add(&field.location, format_args!("{}.{}: {why}", def.name, field.name));
        }
    }
    for (_, def) in catalog.enums() {
        let values = def.values.iter().try_for_each(|(_, name)| member_name(name));
        if let Err(why) = type_name(&def.name).and(values) {
            mistakes.add(&def.location, format_args!("{}: {why}", def.name));
        }
    }
    for format in &catalog.formats {
        layouts(catalog, format, &mut mistakes);
        type_ids(catalog, format, &mut mistakes);
    }
    mistakes.stop_if_any()
}

#[derive(Clone, Copy)]
enum Depth {
    Unknown,
    Known(usize),
}

/// How deep structs lie in place inside this one, unless that passes the limit. Pointers may form cycles,
/// because the data ends them.
fn depth(catalog: &Catalog, id: StructId, depths: &mut [Depth], above: usize) -> Option<usize> {
    if above > limits::DEPTH {
        return None;
    }
    if let Depth::Known(depth) = depths[id.0] {
        return (above + depth <= limits::DEPTH).then_some(depth);
    }
    let mut deepest = 0;
    for field in catalog[id].fields.iter().filter(|field| !matches!(field.ty, Ty::Array { .. })) {
        if let Ty::Struct(inner) = field.ty.element() {
            deepest = deepest.max(1 + depth(catalog, *inner, depths, above + 1)?);
        }
    }
    depths[id.0] = Depth::Known(deepest);
    Some(deepest)
}

fn whole(catalog: &Catalog, def: &Struct) -> Result<(), String> {
    type_name(&def.name)?;
    def.extension.as_deref().map_or(Ok(()), type_name)?;
    if def.size == 0 || def.size as u64 > limits::ENTRY_SIZE {
        return Err(format!("its size must be between 1 and {}", limits::ENTRY_SIZE));
    }
    if def.extension.is_none() && (def.build.is_some() || def.min_size.is_some()) {
        return Err("only a struct with an extension can have a build or a min_size".into());
    }
    if def.extension.is_none() && def.type_id.is_some() {
        return Err("only a struct with an extension can have a type_id".into());
    }
    let flattened = |field: &Field| catalog.labels[field.label].flatten;
    if def.fields.iter().filter(|field| flattened(field)).count() > 1 {
        return Err("only one of its lists can have xml_flatten".into());
    }
    let plain = |ty: &Ty| matches!(ty, Ty::Scalar(_) | Ty::Enum(_) | Ty::Chars(_) | Ty::Opaque(_));
    match def.min_size {
        Some(min_size) if min_size > def.size => Err("its min_size is larger than its size".into()),
        Some(_) if !def.fields.iter().all(|field| plain(&field.ty)) => {
            Err("a struct with a min_size can hold no pointers, lists or structs".into())
        }
        _ => Ok(()),
    }
}

/// Each name must lead to one field, in JSON and in XML.
fn names<'a>(catalog: &'a Catalog, def: &'a Struct) -> Vec<(&'a Field, String)> {
    let mut mistakes = Vec::new();
    let mut taken: HashMap<&str, &Field> = HashMap::default();
    for field in &def.fields {
        let label = &catalog.labels[field.label];
        let tag = if label.flatten { "entry" } else { label.tag.as_str() };
        for name in [&*field.name, tag].into_iter().chain(field.aliases.iter().map(String::as_str)) {
            let first = *taken.entry(name).or_insert(field);
            let unique = if std::ptr::eq(first, field) {
                Ok(())
            } else {
                Err(format!("the name {name} is taken by the field at {}", first.location))
            };
            if let Err(why) = member_name(name).and(unique) {
                mistakes.push((field, why));
                break;
            }
        }
    }
    mistakes
}

impl Catalog {
    /// Whether the fields of a struct lie inside it and apart.
    pub fn fits(&self, id: StructId) -> bool {
        misplaced_fields(self, &self[id]).is_empty()
    }
}

fn misplaced_fields<'a>(catalog: &Catalog, def: &'a Struct) -> Vec<(&'a Field, String)> {
    let size = def.min_size.unwrap_or(def.size);
    let mut owned: Vec<_> =
        def.fields.iter().flat_map(|field| catalog.ranges(field).map(move |range| (range, field))).collect();
    owned.sort_by_key(|(range, _)| range.start);

    let mut mistakes = Vec::new();
    let mut furthest: Option<(usize, &Field)> = None;
    for (range, field) in owned {
        if range.is_empty() {
            mistakes.push((field, "it has no bytes".into()));
        } else if range.end > size {
            mistakes
                .push((field, format!("it ends at {:#x}, past the struct's size of {size:#x}", range.end)));
        } else if let Some((end, other)) = furthest.filter(|(end, _)| range.start < *end) {
            let why = format!("at {:#x} it overlaps {}, which ends at {end:#x}", range.start, other.name);
            mistakes.push((field, why));
        }
        if furthest.is_none_or(|(end, _)| range.end > end) {
            furthest = Some((range.end, field));
        }
    }
    mistakes
}

fn layouts(catalog: &Catalog, format: &Format, mistakes: &mut CatalogError) {
    for (position, &id) in format.layouts.iter().enumerate() {
        let def = &catalog[id];
        let mut earlier = format.layouts[..position].iter().map(|&id| &catalog[id]);
        let rivals = |other: &&Struct| def.build.zip(other.build).is_none_or(|(ours, theirs)| ours == theirs);
        if let Some(Struct { name, location, .. }) = earlier.find(rivals) {
            let why = format!("{name} at {location} has the same extension; give each a build of its own");
            mistakes.add(&def.location, format_args!("{}: {why}", def.name));
        }
    }
}

/// An entry's type id must lead to one format, and all layouts of that format must agree on it.
fn type_ids(catalog: &Catalog, format: &Format, mistakes: &mut CatalogError) {
    let first = &catalog[format.layouts[0]];
    for def in format.layouts[1..].iter().map(|&id| &catalog[id]) {
        if def.type_id != first.type_id {
            let why =
                format!("{} at {} has the same extension; give both one type_id", first.name, first.location);
            mistakes.add(&def.location, format_args!("{}: {why}", def.name));
        }
    }
    if let Some(other) = catalog.format(format.type_id)
        && other.name != format.name
    {
        let why = format!("{} at {} has the same type id", other.name, catalog[other.layouts[0]].location);
        mistakes.add(&first.location, format_args!("{}: {why}, {:#010x}", first.name, format.type_id));
    }
}

/// The name of a type becomes the name of a file.
fn type_name(name: &str) -> Result<(), String> {
    let legal = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    if legal { member_name(name) } else { Err(format!("{name:?} must consist of letters, digits, _ and -")) }
}

fn member_name(name: &str) -> Result<(), String> {
    if name.is_empty() || name.len() > limits::NAME {
        Err(format!("a name must have between 1 and {} bytes", limits::NAME))
    } else if name.starts_with('$') || name.contains(|c| c == '"' || c == '\\' || !text::is_plain(c)) {
        Err(format!("{name:?} must not start with $, or hold a quote, a backslash or a control character"))
    } else {
        Ok(())
    }
}
