//! A table in CSV, with a row for each asset of one type. "`tables/`" in `docs/tree.md` specifies it.

mod cell;
mod columns;

use std::ops::Range;

use foldhash::HashMap;

pub use self::cell::{escape_text, read_text};
pub use self::columns::Columns;
use crate::base::input::buffer_len;
use crate::base::memory;
use crate::error::Error;
use crate::render;
use crate::value::{Kind, Node, Value, Vector};

pub const SUFFIX: &str = ".csv";

pub const ASSET_COLUMN: &str = "asset";
pub const ERROR_COLUMN: &str = "$error";

/// Without this, Excel reads a file in the system's own encoding.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// RFC 4180 ends a row like this.
const ROW_END: &str = "\r\n";

enum Column {
    /// By its position in the [`Columns`].
    Usual(usize),
    /// One that the formats do not foresee, such as a hash of a key without a string. It goes before the
    /// usual column at the position `before`.
    Extra { path: Box<str>, before: usize },
}

/// The cells of one asset that are not empty.
pub struct Row {
    /// All cells side by side, ready to be written. The first names the asset.
    text: String,
    name_len: usize,
    cells: Vec<(Column, Range<usize>)>,
    /// The position of the usual column after the last one that has been met.
    next_column: usize,
}

impl Row {
    pub fn new(asset: &str) -> Self {
        let mut text = String::new();
        cell::push_text(&mut text, asset);
        Self { name_len: text.len(), text, cells: Vec::new(), next_column: 0 }
    }

    /// Adds the values below `root` that are in no list.
    pub fn add_values(&mut self, columns: &Columns, root: Node<'_>) {
        self.add_fields(columns, &mut String::new(), root);
    }

    /// Says why the row is not whole, in a last column that a table has only if it needs it.
    pub fn add_error(&mut self, description: &str) {
        let start = self.text.len();
        cell::push_text(&mut self.text, description);
        let column = Column::Extra { path: ERROR_COLUMN.into(), before: usize::MAX };
        self.cells.push((column, start..self.text.len()));
    }

    fn add_fields(&mut self, columns: &Columns, path: &mut String, parent: Node<'_>) {
        let parent_len = path.len();
        for field in parent.children() {
            columns::push_step(path, field.name());
            match field.value() {
                Value::List | Value::Null => {}
                Value::Struct => {
                    // The hashes of a key go behind the column of its string.
                    self.next_column =
                        columns.position(path).map_or(self.next_column, |position| position + 1);
                    self.add_fields(columns, path, field);
                }
                Value::Vector(parts) => {
                    for (&part, axis) in parts.iter().zip(Vector::AXES) {
                        let cell = render::float_text(part);
                        self.add_cell(columns, &format!("{path}.{axis}"), |text| text.push_str(&cell));
                    }
                }
                _ => self.add_cell(columns, path, |text| push_value(text, field)),
            }
            path.truncate(parent_len);
        }
    }

    fn add_cell(&mut self, columns: &Columns, path: &str, push: impl FnOnce(&mut String)) {
        let column = match columns.position(path) {
            Some(position) => {
                self.next_column = position + 1;
                Column::Usual(position)
            }
            None => Column::Extra { path: path.into(), before: self.next_column },
        };
        let start = self.text.len();
        push(&mut self.text);
        self.cells.push((column, start..self.text.len()));
    }
}

fn push_value(text: &mut String, node: Node<'_>) {
    match node.value() {
        _ if node.kind() == Kind::Text => cell::push_text(text, &node.text().unwrap_or_default()),
        Value::Enum(_, Some(name)) => cell::push_text(text, name),
        _ => text.push_str(render::value_text(node).trim_matches('"')),
    }
}

pub fn csv(columns: &Columns, rows: &[Row]) -> Result<Vec<u8>, Error> {
    let header = Header::new(columns, rows);
    let mut names = String::from(BYTE_ORDER_MARK) + ASSET_COLUMN;
    for path in &header.paths {
        names.push(',');
        cell::push_text(&mut names, path);
    }
    names += ROW_END;
    let size_of_row = |row: &Row| row.text.len() + header.paths.len() + ROW_END.len();
    let size = names.len() + rows.iter().map(size_of_row).sum::<usize>();
    buffer_len(size as u64).map_err(Error::from_read_error)?;
    let mut bytes = memory::with_capacity(size).map_err(|error| Error::from_read_error(error.into()))?;
    bytes.extend(names.as_bytes());

    let mut cells = vec![""; header.paths.len()];
    for row in rows {
        cells.fill("");
        for (column, range) in &row.cells {
            cells[header.position(column)] = &row.text[range.clone()];
        }
        bytes.extend(&row.text.as_bytes()[..row.name_len]);
        for cell in &cells {
            bytes.push(b',');
            bytes.extend(cell.as_bytes());
        }
        bytes.extend(ROW_END.as_bytes());
    }
    Ok(bytes)
}

/// The usual columns and the extra ones of some rows, in their final order.
struct Header<'a> {
    paths: Vec<&'a str>,
    usual_positions: Vec<usize>,
    extra_positions: HashMap<&'a str, usize>,
}

impl<'a> Header<'a> {
    fn new(columns: &'a Columns, rows: &'a [Row]) -> Self {
        let mut extra_positions = HashMap::default();
        let mut all = Vec::new();
        for (column, _) in rows.iter().flat_map(|row| &row.cells) {
            if let Column::Extra { path, before } = column
                && extra_positions.insert(&**path, 0).is_none()
            {
                all.push((*before, &**path));
            }
        }
        all.extend(columns.paths().enumerate());
        // The sort is stable, so an extra column stays before the usual one that has its number.
        all.sort_by_key(|&(position, _)| position);

        let mut usual_positions = Vec::new();
        for (position, (_, path)) in all.iter().enumerate() {
            match extra_positions.get_mut(path) {
                Some(extra_position) => *extra_position = position,
                None => usual_positions.push(position),
            }
        }
        Self { paths: all.into_iter().map(|(_, path)| path).collect(), usual_positions, extra_positions }
    }

    fn position(&self, column: &Column) -> usize {
        match column {
            Column::Usual(position) => self.usual_positions[*position],
            Column::Extra { path, .. } => self.extra_positions[&**path],
        }
    }
}
