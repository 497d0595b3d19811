//! Splits a CSV file into its header and its rows, as any spreadsheet may have saved it.

use std::borrow::Cow;

use csv::{ReaderBuilder, StringRecord};

use super::spelling;
use crate::base::text;
use crate::render::read::Diagnostic;
use crate::view::table::ASSET_COLUMN;

/// Spreadsheets use a semicolon in the countries that write a decimal comma.
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The header is looked for in this many rows, which leaves room for a title.
const MAX_ROWS_ABOVE_HEADER: usize = 100;

pub struct Sheet {
    pub separator: u8,
    pub header: SheetRow,
    pub asset_position: usize,
    /// A title, unless the header was sorted with the rows.
    pub above_header: Vec<SheetRow>,
    /// Those below the header that are not empty.
    pub rows: Vec<SheetRow>,
}

pub struct SheetRow {
    /// The line on which it starts.
    pub line: usize,
    /// They have no spaces at either end.
    pub cells: StringRecord,
}

impl SheetRow {
    fn asset_position(&self) -> Option<usize> {
        self.cells.iter().position(|cell| cell.eq_ignore_ascii_case(ASSET_COLUMN))
    }
}

/// Whether a row or a column with this heading is the user's own, for notes and formulas.
pub fn is_comment(heading: &str) -> bool {
    heading.starts_with('#') && !spelling::is_error_value(heading)
}

impl Sheet {
    /// It is `None` if the file has no header.
    pub fn parse(text: &str) -> Result<Option<Self>, Vec<Diagnostic>> {
        let text = text::unix_lines(text);
        let find_header = |separator| {
            let mut top = rows(&text, separator).take(MAX_ROWS_ABOVE_HEADER);
            top.find_map(|row| Some((separator, row.asset_position()?, row)))
        };
        // With the right separator, the header falls into the most cells.
        let headers = SEPARATORS.into_iter().rev().filter_map(find_header);
        let Some((separator, asset_position, header)) = headers.max_by_key(|(.., row)| row.cells.len())
        else {
            return Ok(None);
        };
        let counts = |position: usize| !header.cells.get(position).is_some_and(is_comment);
        let is_wanted = |row: &SheetRow| {
            let mut filled =
                row.cells.iter().enumerate().filter(|&(position, cell)| !cell.is_empty() && counts(position));
            // The name of an asset may start like a comment, and only the base can tell.
            let is_data = filled.next().is_some_and(|(_, first)| !is_comment(first))
                || row.cells.get(asset_position).is_some_and(|asset| !asset.is_empty());
            is_data && !row.cells.iter().map(str::to_lowercase).eq(header.cells.iter().map(str::to_lowercase))
        };
        let (above_header, rows): (Vec<_>, Vec<_>) =
            rows(&text, separator).filter(is_wanted).partition(|row| row.line < header.line);

        // The `csv` crate takes all that follows a lone quote for one cell, and with it the rows that are
        // there.
        let has_lone_quote = text.matches('"').count() % 2 == 1;
        let is_like_row = |line: &str| line.split(char::from(separator)).count() >= header.cells.len().max(2);
        let swallows_rows = |(position, cell): (usize, &str)| {
            cell.lines().skip(1).any(|line| has_lone_quote || (counts(position) && is_like_row(line)))
        };
        if let Some(row) = rows.iter().find(|row| row.cells.iter().enumerate().any(swallows_rows)) {
            let message = r"a cell goes on past its line; close its quotes, or write a line end as \n".into();
            return Err(vec![Diagnostic { line: row.line, path: String::new(), message }]);
        }
        Ok(Some(Self { separator, header, asset_position, above_header, rows }))
    }

    pub fn asset_of<'r>(&self, row: &'r SheetRow) -> &'r str {
        row.cells.get(self.asset_position).unwrap_or_default()
    }
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = SheetRow> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes()).into_records().map(move |record| {
        let cells = record.expect("text in memory can be read, and rows may have any length");
        let position = cells.position().expect("a record that was read has a position");
        // The position is that behind the last record, and so lies before any empty lines.
        let empty_lines =
            text.as_bytes()[position.byte() as usize..].iter().take_while(|&&byte| byte == b'\n');
        SheetRow {
            line: position.line() as usize + empty_lines.count(),
            cells: cells.iter().map(trim).collect(),
        }
    })
}

/// The `csv` crate does not see the quotes of a cell that has a space before them, as in `a, "b"`.
pub fn trim(cell: &str) -> Cow<'_, str> {
    let quoted = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match quoted.filter(|_| cell.starts_with(' ')) {
        Some(inner) => inner.trim().replace("\"\"", "\"").into(),
        None => cell.trim().into(),
    }
}
