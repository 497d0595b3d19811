//! Tab-separated rows that are safe in a terminal and in a spreadsheet.

use std::fmt::{Display, Write};

use crate::base::text;

pub struct Tsv(String);

impl Tsv {
    pub fn new(header: &[&str]) -> Self {
        Self(header.join("\t") + "\n")
    }

    pub fn without_header() -> Self {
        Self(String::new())
    }

    /// A cell in which a backslash escapes itself, control characters, and a first character that would make
    /// the cell a formula or a quotation.
    pub fn text(&mut self, cell: &str) -> &mut Self {
        if cell.starts_with(['=', '+', '-', '@', '"']) {
            self.0.push('\\');
        }
        self.0.push_str(&text::printable(&cell.replace('\\', "\\\\")));
        self.0.push('\t');
        self
    }

    /// A cell that is empty for `None`.
    pub fn number(&mut self, cell: Option<impl Display>) -> &mut Self {
        if let Some(number) = cell {
            let _ = write!(self.0, "{number}");
        }
        self.0.push('\t');
        self
    }

    pub fn end_row(&mut self) {
        self.0.pop();
        self.0.push('\n');
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_boxed_str().into_boxed_bytes().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_in_its_cell_and_is_no_formula() {
        let mut tsv = Tsv::new(&["h"]);
        tsv.text("a\tb\r\n\\\x1b").text("=1+1").text("-x").text("@a").text("+").number(Some(-1)).end_row();
        assert_eq!(tsv.0, "h\na\\tb\\r\\n\\\\\\x1b\t\\=1+1\t\\-x\t\\@a\t\\+\t-1\n");
    }
}
