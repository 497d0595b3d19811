//! Finds the value that a header stands for.

use foldhash::{HashMap, HashSet};

use super::sheet::{self, Sheet};
use crate::base::{limits, text};
use crate::render::read::{Diagnostic, clip};
use crate::schema::{Catalog, Enum, FLOAT_SIZE, Format, StructId, Ty};
use crate::value::{Kind, Label, Vector};
use crate::view::table::{self, ASSET_COLUMN, ERROR_COLUMN};

/// What the cells of a column hold.
#[derive(Clone, Copy)]
pub enum CellType<'a> {
    Number(Kind),
    Enum(&'a Enum),
    /// A string that may be absent.
    String,
    /// A text buffer, which is empty where a string would be absent.
    Buffer,
    Hex,
    /// One hash of a key that has no string.
    KeyHash,
    /// The part `axis` of a vector that has `len` of them.
    Component {
        axis: usize,
        len: usize,
    },
}

impl CellType<'_> {
    pub fn is_float(self) -> bool {
        matches!(self, Self::Number(Kind::F32 | Kind::F64) | Self::Component { .. })
    }
}

pub struct Column<'a> {
    /// Its position in each row.
    pub position: usize,
    /// The names of the fields from the root to its value. The axis of a vector is not among them.
    pub steps: Vec<&'a str>,
    pub ty: CellType<'a>,
}

/// The columns of a sheet that hold values.
pub struct Columns<'a> {
    /// For each layout of the format, those that it has. A key's string comes before its hashes.
    by_layout: HashMap<StructId, Vec<Column<'a>>>,
    /// The positions of those that some layout has.
    pub positions: Vec<usize>,
}

enum Meaning<'a> {
    Value(Vec<&'a str>, CellType<'a>),
    /// What `--locale` adds, which is no part of the asset.
    Ignored,
    InList,
}

impl<'a> Columns<'a> {
    pub fn new(catalog: &'a Catalog, format: &Format, sheet: &Sheet) -> Result<Self, Vec<Diagnostic>> {
        let mistake =
            |header: &str, message| Diagnostic { line: sheet.header.line, path: clip(header), message };
        if sheet.header.cells.len() > limits::COLUMNS {
            return Err(vec![mistake(
                "",
                format!("the table passes the limit of {} columns", limits::COLUMNS),
            )]);
        }
        let by_layout = format.layouts.iter().map(|&layout| (layout, Vec::new())).collect();
        let (mut columns, mut mistakes) = (Self { by_layout, positions: Vec::new() }, Vec::new());
        let mut seen = HashSet::default();
        for (position, header) in sheet.header.cells.iter().enumerate() {
            if position == sheet.asset_position
                || header.is_empty()
                || header == ERROR_COLUMN
                || sheet::is_comment(header)
            {
                continue;
            }
            let (mut is_known, mut problem) = (false, None);
            for (&layout, of_layout) in &mut columns.by_layout {
                let meaning = meaning(catalog, layout, header, Vec::new());
                is_known |= meaning.is_some();
                match meaning {
                    Some(Meaning::Value(steps, ty)) => {
                        let axis = if let CellType::Component { axis, .. } = ty { Some(axis) } else { None };
                        if !seen.insert((layout, steps.clone(), axis)) {
                            problem = Some("this column is repeated".into());
                        }
                        columns.positions.push(position);
                        of_layout.push(Column { position, steps, ty });
                    }
                    Some(Meaning::InList) => {
                        problem = Some("a table cannot change a list; edit the JSON".into())
                    }
                    Some(Meaning::Ignored) | None => {}
                }
            }
            if header.eq_ignore_ascii_case(ASSET_COLUMN) {
                problem = Some("this column is repeated".into());
            } else if !is_known {
                problem = Some(unknown_column(catalog, format, header));
            }
            mistakes.extend(problem.map(|message| mistake(header, message)));
        }
        columns.positions.dedup();
        columns
            .by_layout
            .values_mut()
            .for_each(|of_layout| of_layout.sort_by_key(|column| column.steps.len()));
        if mistakes.is_empty() { Ok(columns) } else { Err(mistakes) }
    }

    pub fn of_layout(&self, layout: StructId) -> &[Column<'a>] {
        &self.by_layout[&layout]
    }

    pub fn all(&self) -> impl Iterator<Item = &Column<'a>> {
        self.by_layout.values().flatten()
    }
}

fn unknown_column(catalog: &Catalog, format: &Format, header: &str) -> String {
    let usual = table::Columns::new(catalog, format.layouts.iter().copied(), false);
    let hint = usual.map(|usual| text::did_you_mean(&clip(header), usual.paths())).unwrap_or_default();
    let cure = if hint.is_empty() { "; start the header of a column of your own with #" } else { &hint };
    format!("{} has no such column{cure}", format.name)
}

/// What `header` means within the struct `id`, which the fields `steps` lead to.
fn meaning<'a>(catalog: &'a Catalog, id: StructId, header: &str, steps: Vec<&'a str>) -> Option<Meaning<'a>> {
    if steps.len() >= limits::DEPTH {
        return None;
    }
    let names = catalog[id].fields.iter().flat_map(|field| {
        let name = catalog.labels[field.label].name.as_str();
        [name]
            .into_iter()
            .chain(field.aliases.iter().map(String::as_str))
            .map(move |written| (written, name, field))
    });
    // Two fields may differ only in letter case, so the exact spelling goes first.
    let (exact, others): (Vec<_>, Vec<_>) = names.partition(|(written, ..)| header.starts_with(written));
    exact.into_iter().chain(others).find_map(|(written, name, field)| {
        let (_, rest) = header
            .split_at_checked(written.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(written))?;
        meaning_in_field(catalog, &field.ty, rest, [&steps[..], &[name]].concat())
    })
}

/// `rest` is what the header has behind the name of a field of type `ty`.
fn meaning_in_field<'a>(
    catalog: &'a Catalog,
    ty: &Ty,
    rest: &str,
    steps: Vec<&'a str>,
) -> Option<Meaning<'a>> {
    if matches!(ty, Ty::Array { .. } | Ty::Repeat { .. }) {
        return (rest.is_empty() || rest.starts_with(['[', '.'])).then_some(Meaning::InList);
    }
    let Some(part) = rest.strip_prefix('.') else {
        let ty = match *ty {
            Ty::Scalar(scalar) if scalar.kind != Kind::Vector => CellType::Number(scalar.kind),
            Ty::Enum(id) => CellType::Enum(&catalog[id]),
            Ty::Cstr | Ty::Asset | Ty::Key(_) => CellType::String,
            Ty::Chars(_) => CellType::Buffer,
            Ty::Opaque(_) => CellType::Hex,
            _ => return None,
        };
        return rest.is_empty().then_some(Meaning::Value(steps, ty));
    };
    let (parts, part_type) = match *ty {
        Ty::Struct(id) | Ty::Nullable(id) => return meaning(catalog, id, part, steps),
        Ty::Scalar(scalar) if scalar.kind == Kind::Vector => {
            let len = scalar.size / FLOAT_SIZE;
            let axis = Vector::AXES[..len].iter().position(|axis| axis.eq_ignore_ascii_case(part))?;
            return Some(Meaning::Value(steps, CellType::Component { axis, len }));
        }
        Ty::LocStr if part.eq_ignore_ascii_case(Label::LOCALIZED_NAME) => return Some(Meaning::Ignored),
        Ty::LocStr => (&catalog.part_labels.locstr[..], CellType::String),
        Ty::Key(_) => (&catalog.part_labels.key[..], CellType::KeyHash),
        _ => return None,
    };
    let mut names = parts.iter().map(|&label| catalog.labels[label].name.as_str());
    let name = names.find(|name| name.eq_ignore_ascii_case(part))?;
    Some(Meaning::Value([&steps[..], &[name]].concat(), part_type))
}
