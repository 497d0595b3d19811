//! The catalog written out for people and editors: Markdown, JSON Schema and TOML.

mod fingerprint;
mod json_schema;
mod markdown;
mod toml;

use super::{Catalog, EnumId, StructId};
use crate::base::text;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    Struct(StructId),
    Enum(EnumId),
}

/// A file of the `schema/` view.
pub struct Page {
    pub name: String,
    subject: Subject,
}

enum Subject {
    Index,
    Markdown(Named),
    JsonSchema(Vec<StructId>),
}

impl Catalog {
    /// Every struct, then every enum.
    pub fn names(&self) -> impl Iterator<Item = (&str, Named)> {
        let structs = self.structs().map(|(id, def)| (def.name.as_str(), Named::Struct(id)));
        structs.chain(self.enums().map(|(id, def)| (def.name.as_str(), Named::Enum(id))))
    }

    /// The struct, enum or type that a user calls `name`, in any letter case.
    pub fn named(&self, name: &str) -> Result<Named, String> {
        let exact = self.names().find(|(own, _)| *own == name);
        let found = exact.or_else(|| self.names().find(|(own, _)| own.eq_ignore_ascii_case(name)));
        let root = || Some(Named::Struct(*self.format_named(name)?.layouts.last()?));
        found.map(|(_, named)| named).or_else(root).ok_or_else(|| {
            format!(
                "there is no struct or enum {name}{}",
                text::did_you_mean(name, self.names().map(|(name, _)| name))
            )
        })
    }

    /// The layouts that the JSON Schema of a struct admits: those of both builds where it is named as its type.
    pub fn admitted(&self, id: StructId) -> Vec<StructId> {
        let format = self.format_named(&self[id].name).filter(|format| format.layouts.contains(&id));
        format.map_or(vec![id], |format| format.layouts.clone())
    }

    pub fn pages(&self) -> Vec<Page> {
        let schema = |name: &str, layouts| Page {
            name: format!("{name}.schema.json"),
            subject: Subject::JsonSchema(layouts),
        };
        let mut pages = vec![Page { name: "index.md".into(), subject: Subject::Index }];
        pages.extend(self.formats().iter().map(|format| schema(&format.name, format.layouts.clone())));
        pages.extend(self.structs().map(|(id, def)| schema(&def.name, vec![id])));
        let markdown = |(name, named)| Page { name: format!("{name}.md"), subject: Subject::Markdown(named) };
        pages.extend(self.names().map(markdown));
        // Where a type and a struct have one name, the type's schema stays.
        pages.sort_by(|a, b| a.name.cmp(&b.name));
        pages.dedup_by(|a, b| a.name == b.name);
        pages
    }

    pub fn page(&self, page: &Page) -> String {
        match &page.subject {
            Subject::Index => self.markdown_index(),
            Subject::Markdown(named) => self.markdown(*named),
            Subject::JsonSchema(layouts) => self.json_schema(layouts, &[]),
        }
    }

    /// `roots` and every struct that they reach, each once, in the order in which they are met.
    pub fn reached(&self, roots: &[StructId]) -> Vec<StructId> {
        let mut reached = roots.to_vec();
        let mut seen: foldhash::HashSet<_> = roots.iter().copied().collect();
        let mut done = 0;
        while let Some(&id) = reached.get(done) {
            reached.extend(
                self[id].fields.iter().filter_map(|field| field.ty.target()).filter(|&id| seen.insert(id)),
            );
            done += 1;
        }
        reached
    }
}

#[cfg(test)]
mod tests;
