//! The columns that a format has. They come from the catalog and not from the assets, so that a query works
//! on every package.

use foldhash::HashMap;

use crate::base::limits;
use crate::error::{Error, ErrorKind};
use crate::schema::{Catalog, FLOAT_SIZE, StructId, Ty};
use crate::value::{Kind, Label, Vector};

pub struct Columns {
    paths: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Columns {
    /// The columns of all `layouts`. If `is_localized`, each localized string has one for the user's
    /// language.
    pub fn new(
        catalog: &Catalog,
        layouts: impl IntoIterator<Item = StructId>,
        is_localized: bool,
    ) -> Result<Self, Error> {
        let columns = Self { paths: Vec::new(), positions: HashMap::default() };
        let mut walk = Walk { catalog, is_localized, columns, open_structs: Vec::new(), fields: 0 };
        for layout in layouts {
            walk.add_struct(layout, "");
            if walk.is_past_limit() {
                let (name, limit) = (&catalog[layout].name, limits::COLUMNS);
                let description = format!("the table of {name} passes the limit of {limit} columns");
                return Err(Error::new(ErrorKind::Catalog, description));
            }
        }
        Ok(walk.columns)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    pub(super) fn position(&self, path: &str) -> Option<usize> {
        self.positions.get(path).copied()
    }

    fn add(&mut self, path: String) {
        if !self.positions.contains_key(&path) {
            self.positions.insert(path.clone(), self.paths.len());
            self.paths.push(path);
        }
    }
}

/// Adds the field `name` to `path`, as the view `text` spells it.
pub fn push_step(path: &mut String, name: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(name);
}

struct Walk<'a> {
    catalog: &'a Catalog,
    is_localized: bool,
    columns: Columns,
    /// A struct may point to another of its own kind. Only the assets can tell how deep that goes.
    open_structs: Vec<StructId>,
    /// How many fields were visited. Structs that point to each other can have very many without a column.
    fields: usize,
}

impl Walk<'_> {
    fn is_past_limit(&self) -> bool {
        self.fields.max(self.columns.paths.len()) >= limits::COLUMNS
    }

    fn add_struct(&mut self, id: StructId, parent: &str) {
        if self.open_structs.contains(&id) || self.open_structs.len() == limits::DEPTH || self.is_past_limit()
        {
            return;
        }
        self.open_structs.push(id);
        let catalog = self.catalog;
        for field in &catalog[id].fields {
            let mut path = String::from(parent);
            push_step(&mut path, catalog.labels[field.label].name.as_str());
            self.fields += 1;
            self.add_field(&field.ty, path);
        }
        self.open_structs.pop();
    }

    fn add_field(&mut self, ty: &Ty, path: String) {
        let parts = match ty {
            Ty::Array { .. } | Ty::Repeat { .. } => return,
            Ty::Struct(id) | Ty::Nullable(id) => return self.add_struct(*id, &path),
            Ty::Scalar(scalar) if scalar.kind == Kind::Vector => {
                Vector::AXES[..scalar.size / FLOAT_SIZE].to_vec()
            }
            Ty::LocStr => {
                let stored =
                    self.catalog.part_labels.locstr.map(|part| self.catalog.labels[part].name.as_str());
                stored.into_iter().chain(self.is_localized.then_some(Label::LOCALIZED_NAME)).collect()
            }
            _ => return self.columns.add(path),
        };
        for part in parts {
            self.columns.add(format!("{path}.{part}"));
        }
    }
}
