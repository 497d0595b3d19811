//! Puts the edited cells of one row into its asset.

use std::mem;

use super::cell::{self, Verdict};
use super::column::{CellType, Column, Columns};
use super::sheet::{Sheet, SheetRow};
use super::spelling::NumberStyle;
use crate::assets::{Asset, Assets};
use crate::ops::pack::compile::Compiler;
use crate::parser;
use crate::render::read::{Diagnostic, clip};
use crate::render::{self, Draft, Member, Origins};
use crate::schema::StructId;
use crate::value::{Document, Kind, Node, Value};

#[derive(Default)]
pub struct RowOutcome {
    /// The bytes of the asset, if the row changes them.
    pub data: Option<Vec<u8>>,
    pub mistakes: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// A warning for each cell that is taken for the base's value without its decimal point.
    pub lost_points: Vec<Diagnostic>,
}

pub struct RowEditor<'a> {
    base: &'a Assets,
    sheet: &'a Sheet,
    columns: &'a Columns<'a>,
    style: NumberStyle,
}

/// A column, and the JSON of the value that a row gives it.
type Edit<'a> = (&'a Column<'a>, String);

impl<'a> RowEditor<'a> {
    pub fn new(base: &'a Assets, sheet: &'a Sheet, columns: &'a Columns<'a>) -> Self {
        let float_columns = columns.all().filter(|column| column.ty.is_float());
        let floats = float_columns
            .flat_map(|column| sheet.rows.iter().filter_map(|row| row.cells.get(column.position)));
        Self { base, sheet, columns, style: NumberStyle::of(sheet.separator, floats) }
    }

    pub fn edit(&self, compiler: &Compiler<'_>, row: &SheetRow, asset: Asset<'_>) -> RowOutcome {
        let layout = asset.layout_choice().expect("only an asset with a format has a row").layout;
        let cannot_edit = |why: &str| format!("its entry in the base cannot be read whole: {why}");
        let document = match asset.decode() {
            Ok(document) => document,
            // Such an entry has an empty row in `tables/`, which must do no harm.
            Err(error) => {
                let empty = parser::decode(self.base.catalog(), layout, Vec::new());
                return self.require_unchanged(row, layout, &empty, &cannot_edit(error.description()));
            }
        };
        if let Err(misfit) = asset.check_fit(&document) {
            return self.require_unchanged(row, layout, &document, &cannot_edit(misfit.description()));
        }

        let mut outcome = RowOutcome::default();
        let edits = self.edits(row, layout, &document, &mut outcome);
        if edits.is_empty() {
            return outcome;
        }
        let mut draft = Draft::Stored(document.root());
        for (column, json) in edits {
            if let Err(problem) = put(&mut draft, &column.steps, column.ty, Draft::Json(json)) {
                outcome.mistakes.push(self.at_cell(row, column.position, problem.into()));
            }
        }
        if !outcome.mistakes.is_empty() {
            return outcome;
        }
        let at_row = |diagnostic: Diagnostic| self.at_column(row, &diagnostic.path, diagnostic.message);
        match compiler.compile_draft(layout, &draft, &document) {
            Ok(encoding) => {
                outcome.warnings.extend(encoding.warnings.into_iter().map(at_row));
                outcome.data = Some(encoding.data).filter(|data| data != document.data());
            }
            Err(mistakes) => outcome.mistakes.extend(mistakes.into_iter().map(at_row)),
        }
        outcome
    }

    /// For an asset that a table cannot change, for the reason `why`.
    pub fn require_unchanged(
        &self,
        row: &SheetRow,
        layout: StructId,
        document: &Document,
        why: &str,
    ) -> RowOutcome {
        let mut outcome = RowOutcome::default();
        if let Some((column, _)) = self.edits(row, layout, document, &mut outcome).first() {
            outcome.mistakes.push(self.at_cell(row, column.position, why.into()));
        }
        outcome
    }

    /// The cells of `row` that differ from `document`.
    fn edits(
        &self,
        row: &SheetRow,
        layout: StructId,
        document: &Document,
        outcome: &mut RowOutcome,
    ) -> Vec<Edit<'a>> {
        let columns = self.columns.of_layout(layout);
        if let Some(mistake) = self.stray_cell(row, columns) {
            outcome.mistakes.push(mistake);
            return Vec::new();
        }
        let mut edits = Vec::new();
        for column in columns {
            let old = column.steps.iter().try_fold(document.root(), |parent, step| parent.get(step));
            let old = old.and_then(|node| spell(node, column.ty));
            let verdict = match row.cells.get(column.position) {
                Some(written) => cell::judge(written, column.ty, old.as_deref(), self.style),
                // Excel leaves out the empty cells at the end of a row.
                None if old.as_deref().is_none_or(str::is_empty) => Ok(Verdict::Unchanged),
                None => {
                    outcome.mistakes.push(self.at_cell(
                        row,
                        column.position,
                        "the row ends before this column".into(),
                    ));
                    break;
                }
            };
            match verdict {
                Ok(Verdict::Unchanged) => {}
                Ok(Verdict::Edited(json)) => edits.push((column, json)),
                Ok(Verdict::LostPoint(warning)) => {
                    outcome.lost_points.push(self.at_cell(row, column.position, warning))
                }
                Err(mistake) => outcome.mistakes.push(self.at_cell(row, column.position, mistake)),
            }
        }
        edits
    }

    /// A mistake for the first cell that has a value but no place in an asset with these `columns`.
    fn stray_cell(&self, row: &SheetRow, columns: &[Column<'_>]) -> Option<Diagnostic> {
        let header = &self.sheet.header.cells;
        let mut filled = row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        if let Some((_, cell)) = filled.find(|&(position, _)| header.get(position).is_none_or(str::is_empty))
        {
            let cure = "put quotes around a cell that holds the separator, such as a decimal comma";
            return Some(self.at_column(row, "", format!("the cell {:?} has no header; {cure}", clip(cell))));
        }
        if columns.len() == self.columns.positions.len() {
            return None;
        }
        let is_stray = |&position: &usize| {
            row.cells.get(position).is_some_and(|cell| !cell.is_empty())
                && columns.iter().all(|column| column.position != position)
        };
        let position = self.columns.positions.iter().copied().find(is_stray)?;
        Some(self.at_cell(row, position, "only the game's other build has this field".into()))
    }

    fn at_cell(&self, row: &SheetRow, position: usize, message: String) -> Diagnostic {
        self.at_column(row, &self.sheet.header.cells[position], message)
    }

    fn at_column(&self, row: &SheetRow, column: &str, message: String) -> Diagnostic {
        let asset = clip(self.sheet.asset_of(row));
        let path = if column.is_empty() { asset } else { format!("{asset}: {column}") };
        Diagnostic { line: row.line, path, message }
    }
}

/// The value of the base that a cell is compared with. It is `None` if that is absent.
fn spell(node: Node<'_>, ty: CellType<'_>) -> Option<String> {
    match (node.value(), ty) {
        (Value::Null | Value::Struct, _) => None,
        (Value::Vector(parts), CellType::Component { axis, .. }) => Some(render::float_text(parts[axis])),
        (Value::Text(_), _) => node.text().map(Into::into),
        (Value::Enum(number, _), _) => Some(number.to_string()),
        _ => Some(render::value_text(node).trim_matches('"').into()),
    }
}

/// Sets the value that `steps` lead to from `value`, and makes the structs on the way that are absent.
fn put<'a>(
    value: &mut Draft<'a>,
    steps: &[&'a str],
    ty: CellType<'_>,
    new: Draft<'a>,
) -> Result<(), &'static str> {
    let &[name, ref rest @ ..] = steps else {
        match ty {
            CellType::Component { axis, len } => put_component(value, axis, len, new),
            _ => *value = new,
        }
        return Ok(());
    };
    let mut members = match value {
        Draft::Stored(node) if matches!(node.kind(), Kind::Struct | Kind::Ids) => Member::all_of(*node),
        Draft::Struct(members) => mem::take(members),
        // These are the hashes of a key that has just got a string.
        _ if new.is_null() => return Ok(()),
        _ if value.is_null() => Vec::new(),
        _ => return Err("a key has a string or its hashes, but not both; empty one of them"),
    };
    let position = members.iter().position(|member| member.name == name).unwrap_or(members.len());
    if position == members.len() {
        members.push(Member { name, heading: None, value: Draft::null() });
    }
    let outcome = put(&mut members[position].value, rest, ty, new);
    let is_key = matches!(ty, CellType::KeyHash) && rest.is_empty();
    let is_emptied_key = is_key && members.iter().all(|hash| hash.value.is_null());
    *value = if is_emptied_key { Draft::null() } else { Draft::Struct(members) };
    outcome
}

fn put_component<'a>(vector: &mut Draft<'a>, axis: usize, len: usize, new: Draft<'a>) {
    let mut parts = match vector {
        Draft::List(parts, _) => mem::take(parts),
        Draft::Stored(node) => match node.value() {
            Value::Vector(parts) => parts.iter().map(|&part| Draft::Json(cell::float_json(part))).collect(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    parts.resize_with(len, Draft::null);
    parts[axis] = new;
    *vector = Draft::List(parts, Origins::default());
}
