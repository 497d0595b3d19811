//! Definitions as a catalog file, ready to edit and to pass to `--catalog`.

use super::Named;
use crate::name::hash;
use crate::schema::file::VERSION;
use crate::schema::ty::COUNT_OFFSET;
use crate::schema::{Catalog, Enum, Field, Struct, Ty};

/// `text` as a TOML string. A JSON string is one too, except that TOML wants DEL escaped.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}

/// `key = value` for each value that is there.
fn pairs<const N: usize>(pairs: [(&str, Option<String>); N]) -> Vec<String> {
    pairs.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}", value?))).collect()
}

/// The value of a key that is left out unless it is true.
fn flag(is_set: bool) -> Option<String> {
    is_set.then(|| "true".into())
}

/// A list of inline tables, one a line.
fn list(rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows.map(|row| format!("  {{ {} }},\n", row.join(", "))).collect();
    format!("[\n{rows}]")
}

fn table(header: String, keys: Vec<String>) -> String {
    format!("\n[{header}]\n{}\n", keys.join("\n"))
}

impl Catalog {
    pub fn toml(&self, definitions: impl IntoIterator<Item = Named>) -> String {
        let tables = definitions.into_iter().map(|named| match named {
            Named::Struct(id) => self.struct_table(&self[id]),
            Named::Enum(id) => enum_table(&self[id]),
        });
        format!("version = {VERSION}\n{}", tables.collect::<String>())
    }

    fn struct_table(&self, def: &Struct) -> String {
        let keys = pairs([
            ("extension", def.extension.as_deref().map(quoted)),
            ("type_id", def.type_id.map(hash::spell_id)),
            ("build", def.build.map(|build| build.to_string())),
            ("size", Some(def.size.to_string())),
            ("min_size", def.min_size.map(|size| size.to_string())),
            ("type_version", (def.type_version != 0).then(|| def.type_version.to_string())),
            ("placeholder_names", flag(def.has_placeholder_names)),
            ("confidence", def.confidence.map(|confidence| quoted(confidence.name()))),
            ("note", def.note.as_deref().map(quoted)),
            ("fields", Some(list(def.fields.iter().map(|field| self.field_row(def, field))))),
        ]);
        table(format!("struct.{}", def.name), keys)
    }

    fn field_row(&self, def: &Struct, field: &Field) -> Vec<String> {
        let (count_offset, repeat) = match field.ty {
            Ty::Array { count_offset, .. } if count_offset != COUNT_OFFSET => {
                (Some(format!("{count_offset:#x}")), None)
            }
            Ty::Repeat { count, .. } => (None, Some(count.to_string())),
            _ => (None, None),
        };
        let aliases: Vec<_> = field.aliases.iter().map(|alias| quoted(alias)).collect();
        let confidence = field.confidence.filter(|&own| Some(own) != def.confidence);
        pairs([
            ("offset", Some(format!("0x{:03x}", field.offset))),
            ("name", Some(quoted(&field.name))),
            ("type", Some(quoted(&self.spell(&field.ty)))),
            ("count_offset", count_offset),
            ("repeat", repeat),
            ("pointer_first", flag(field.ty.is_pointer_first())),
            ("registered_offset", field.registered_offset.map(|offset| format!("0x{offset:03x}"))),
            ("refers_to", field.refers_to.as_deref().map(quoted)),
            ("script_group", field.script_group.as_deref().map(quoted)),
            ("xml_flatten", flag(self.labels[field.label].flatten)),
            ("aliases", (!aliases.is_empty()).then(|| format!("[{}]", aliases.join(", ")))),
            ("confidence", confidence.map(|confidence| quoted(confidence.name()))),
            ("note", field.note.as_deref().map(quoted)),
        ])
    }
}

fn enum_table(def: &Enum) -> String {
    let row = |(value, name): &(u32, Box<str>)| {
        pairs([("value", Some(value.to_string())), ("name", Some(quoted(name)))])
    };
    let keys = pairs([
        ("placeholder_names", flag(def.has_placeholder_names)),
        ("note", def.note.as_deref().map(quoted)),
        ("values", Some(list(def.values.iter().map(row)))),
        ("earlier_values", def.earlier_values.as_ref().map(|values| list(values.iter().map(row)))),
    ]);
    table(format!("enum.{}", def.name), keys)
}
