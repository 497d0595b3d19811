//! Writes a text as a cell that stays text in every spreadsheet. Each guard can be undone.

use std::fmt::Write;

/// A spreadsheet takes a cell for a formula if it starts with one of these.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

const GUARD: char = '\'';

/// LibreOffice splits at this as well as at the comma, and Excel does so in many countries. That is why the
/// quoting is not left to a CSV library, which knows only one separator.
const OTHER_SEPARATOR: char = ';';

/// Backslashes and control characters have JSON's escapes, because LibreOffice drops a tab and changes a CR.
pub fn push_text(out: &mut String, text: &str) {
    let needs_quotes = text.contains([',', '"', OTHER_SEPARATOR]);
    if needs_quotes {
        out.push('"');
    }
    let mut may_start_cell = true;
    for c in text.chars() {
        if may_start_cell && (FORMULA_SIGNS.contains(&c) || c == GUARD) {
            out.push(GUARD);
        }
        match c {
            '"' => out.push_str("\"\""),
            '\\' | '\t' | '\r' | '\n' => out.extend(c.escape_default()),
            _ if c.is_control() => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
        // A program that splits only at the other separator does not see our quotes, so a cell may start
        // there.
        may_start_cell = c == OTHER_SEPARATOR || (may_start_cell && matches!(c, ' ' | '"'));
    }
    if needs_quotes {
        out.push('"');
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_becomes_a_formula_or_leaves_its_cell() {
        for (text, cell) in [
            ("plain - text é", "plain - text é"),
            ("=1+1", "'=1+1"),
            ("  @x", "  '@x"),
            ("'quoted'", "''quoted'"),
            ("a,b", r#""a,b""#),
            ("a;=1", r#""a;'=1""#),
            (r#"say "hi""#, r#""say ""hi""""#),
            ("\t+1\r\n-1", r"\t+1\r\n-1"),
            ("\x1b[0m\\x", r"\u001b[0m\\x"),
        ] {
            let mut out = String::new();
            push_text(&mut out, text);
            assert_eq!(out, cell);
        }
    }
}
