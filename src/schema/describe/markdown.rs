//! A linked Markdown page for each struct and enum.

use super::Named;
use crate::name::hash;
use crate::schema::ty::COUNT_OFFSET;
use crate::schema::{Catalog, Confidence, EnumId, Field, StructId, Ty};

const LEGEND: &str = "\
\"How sure\" rates an offset or a size:

| word | meaning |
|---|---|
| reported | another project reports that it reads the game's package with this value |
| agreed | two or more projects give it |
| single | one project gives it |
| conflict | projects disagree |
| inferred | it follows from its neighbours |

assetfs itself has not been checked against the game's package: `assetfs check` does that on your copy.

A fingerprint changes with any name, type, offset, order or nested layout. It is assetfs's own, and not the
game's `typeCrc`.

A `typeCrc` here is what the game's hash gives for our table. If your package holds the same value, that proves
the table.
";

fn link(name: &str) -> String {
    format!("[{name}]({name}.md)")
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> =
        cells.iter().map(|cell| cell.replace('|', "\\|").replace(char::is_control, " ")).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn table(header: &[&str], rows: impl Iterator<Item = String>) -> String {
    format!("{}{}|\n{}", row(header), "|---".repeat(header.len()), rows.collect::<String>())
}

fn confidence_name(confidence: Option<Confidence>) -> &'static str {
    confidence.map_or("not stated", Confidence::name)
}

impl Catalog {
    pub fn markdown_index(&self) -> String {
        let mut rows = Vec::new();
        for format in self.formats() {
            for &id in &format.layouts {
                let def = &self[id];
                let build = def.build.map_or("any".into(), |build| build.to_string());
                let (type_id, size) = (hash::spell_id(format.type_id), def.size.to_string());
                let confidence = confidence_name(def.confidence);
                let type_crc = self.type_crc(id).map_or("none".into(), hash::spell_id);
                rows.push(row(&[
                    &format.name,
                    &type_id,
                    &link(&def.name),
                    &build,
                    &size,
                    confidence,
                    &type_crc,
                ]));
            }
        }
        let header = ["type", "type id", "root struct", "build", "size", "how sure", "typeCrc"];
        let formats = table(&header, rows.into_iter());
        let item = |name: &str| format!("- {}\n", link(name));
        let others = self.structs().filter(|(_, def)| def.extension.is_none());
        let structs: String = others.map(|(_, def)| item(&def.name)).collect();
        let enums: String = self.enums().map(|(_, def)| item(&def.name)).collect();
        format!("# Formats\n\n{formats}\n{LEGEND}\n## Other structs\n\n{structs}\n## Enums\n\n{enums}")
    }

    pub fn markdown(&self, named: Named) -> String {
        let (name, note, location, facts, body) = match named {
            Named::Struct(id) => {
                let def = &self[id];
                (&def.name, &def.note, &def.location, self.struct_facts(id), self.field_table(id))
            }
            Named::Enum(id) => {
                (&self[id].name, &self[id].note, &self[id].location, String::new(), self.value_table(id))
            }
        };
        let note = note.as_ref().map_or(String::new(), |note| format!("{note}\n\n"));
        let type_crc = match named {
            Named::Struct(id) => self.type_crc_line(id),
            Named::Enum(_) => String::new(),
        };
        format!(
            "# {name}\n\n{note}{facts}- Used by: {}\n- Fingerprint: `{}` (assetfs's own, not the game's `typeCrc`)\n\
             {type_crc}- Defined in `{}`\n\n{body}\n[All formats](index.md)\n",
            self.used_by(named),
            self.fingerprint(named),
            location.path(),
        )
    }

    fn type_crc_line(&self, id: StructId) -> String {
        let Some(value) = self.type_crc(id) else {
            return "- `typeCrc`: none, because a struct in it reaches itself\n".into();
        };
        let remark = match self.placeholder_in_type_crc(id) {
            Some(name) => format!("not the game's, because the names of {} are placeholders", link(name)),
            None => "the game's hash of this table; `assetfs check` compares it with your package's".into(),
        };
        format!("- `typeCrc`: `{}` ({remark})\n", hash::spell_id(value))
    }

    fn struct_facts(&self, id: StructId) -> String {
        let def = &self[id];
        let mut facts = String::new();
        if let Some(extension) = &def.extension {
            let build = def.build.map_or(String::new(), |build| format!(" in build {build}"));
            facts += &format!("- The root of `*.{extension}`{build}\n");
        }
        let min_size =
            def.min_size.map_or(String::new(), |size| format!("; any entry of {size} or more fits"));
        facts += &format!("- Size: {} bytes ({}){min_size}\n", def.size, confidence_name(def.confidence));
        if def.type_version != 0 {
            facts += &format!("- Registered with version {}\n", def.type_version);
        }
        facts + &format!("- JSON Schema: [{0}.schema.json]({0}.schema.json)\n", def.name)
    }

    fn field_table(&self, id: StructId) -> String {
        let rows = self[id].fields.iter().map(|field| {
            let (offset, name) = (format!("0x{:03x}", field.offset), format!("`{}`", field.name));
            row(&[
                &offset,
                &name,
                &self.linked_type(&field.ty),
                confidence_name(field.confidence),
                &self.field_notes(field),
            ])
        });
        let table = table(&["offset", "field", "type", "how sure", "note"], rows);
        format!("Fields take their data from the blob in this order.\n\n{table}")
    }

    fn linked_type(&self, ty: &Ty) -> String {
        match ty {
            Ty::Struct(_) | Ty::Enum(_) => link(&self.spell(ty)),
            Ty::Nullable(id) => format!("nullable {}", link(&self[*id].name)),
            Ty::Array { of, .. } => format!("array of {}", self.linked_type(of)),
            Ty::Repeat { of, count } => format!("{count} × {}", self.linked_type(of)),
            _ => format!("`{}`", self.spell(ty)),
        }
    }

    fn field_notes(&self, field: &Field) -> String {
        let mut notes = Vec::new();
        if let Ty::Array { count_offset, .. } = field.ty
            && count_offset != COUNT_OFFSET
        {
            notes.push(format!("Count at +{count_offset:#x}."));
        }
        if field.ty.is_pointer_first() {
            notes.push("Its pointer comes before its hashes.".into());
        }
        if let Some(offset) = field.registered_offset {
            notes.push(format!("Registered at {offset:#x}."));
        }
        if let Some(name) = &field.refers_to {
            notes.push(match self.named(name) {
                Ok(Named::Struct(id)) => format!("Names an asset of {}.", link(&self[id].name)),
                _ => format!("Names an asset of {name}."),
            });
        }
        if let Some(group) = &field.script_group {
            notes.push(format!("Names a script in {group}."));
        }
        if !field.aliases.is_empty() {
            notes.push(format!("Earlier: `{}`.", field.aliases.join("`, `")));
        }
        notes.extend(field.note.clone());
        notes.join(" ")
    }

    fn value_table(&self, id: EnumId) -> String {
        let table_of = |values: &[(u32, Box<str>)]| {
            let rows = values.iter().map(|(value, name)| row(&[&value.to_string(), &format!("`{name}`")]));
            table(&["value", "name"], rows)
        };
        let earlier = match self[id].earlier_values.as_deref() {
            None => String::new(),
            Some([]) => "\nEarlier renderings have only the numbers.\n".into(),
            Some(values) => format!("\nEarlier renderings have these:\n\n{}", table_of(values)),
        };
        table_of(&self[id].values) + &earlier
    }

    fn used_by(&self, named: Named) -> String {
        let uses = |field: &Field| match named {
            Named::Struct(id) => field.ty.target() == Some(id),
            Named::Enum(id) => *field.ty.element() == Ty::Enum(id),
        };
        let users: Vec<_> = self
            .structs()
            .filter(|(_, def)| def.fields.iter().any(uses))
            .map(|(_, def)| link(&def.name))
            .collect();
        if users.is_empty() { "no other struct".into() } else { users.join(", ") }
    }
}
