//! Writes a text as a cell that stays text in every spreadsheet. [`read_text`] undoes each guard.

use std::fmt::Write;
use std::str::Chars;

/// A spreadsheet takes a cell for a formula if it starts with one of these.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

const GUARD: char = '\'';

/// LibreOffice splits at this as well as at the comma, and Excel does so in many countries. That is why the
/// quoting is not left to a CSV library, which knows only one separator.
const OTHER_SEPARATOR: char = ';';

pub fn push_text(out: &mut String, text: &str) {
    if text.contains([',', '"', OTHER_SEPARATOR]) {
        out.extend(["\"", &escape_text(text).replace('"', "\"\""), "\""]);
    } else {
        push_escaped(out, text);
    }
}

/// The cell for `text`, before it gets its quotes.
pub fn escape_text(text: &str) -> String {
    let mut cell = String::new();
    push_escaped(&mut cell, text);
    cell
}

/// Backslashes and control characters have JSON's escapes, because LibreOffice drops a tab and changes a CR.
fn push_escaped(out: &mut String, text: &str) {
    let mut may_start_cell = true;
    for c in text.chars() {
        if may_start_cell && needs_guard(c) {
            out.push(GUARD);
        }
        match c {
            '\\' | '\t' | '\r' | '\n' => out.extend(c.escape_default()),
            _ if c.is_control() => _ = write!(out, "\\u{:04x}", u32::from(c)),
            _ => out.push(c),
        }
        may_start_cell = may_start_cell_after(c, may_start_cell);
    }
}

/// The text of a cell whose quotes are gone. The error says what is wrong with it.
pub fn read_text(cell: &str) -> Result<String, String> {
    let (mut text, mut rest, mut may_start_cell) = (String::new(), cell.chars(), true);
    while let Some(written) = rest.next() {
        let c = match written {
            GUARD if may_start_cell && rest.as_str().starts_with(needs_guard) => rest.next(),
            '\\' => unescape(&mut rest),
            _ => Some(written),
        };
        let c = c.ok_or(r"a backslash must start one of \\, \n, \r, \t and \u0000; double it to keep it")?;
        text.push(c);
        may_start_cell = may_start_cell_after(c, may_start_cell);
    }
    Ok(text)
}

/// Takes what follows a backslash.
fn unescape(rest: &mut Chars<'_>) -> Option<char> {
    match rest.next()? {
        '\\' => Some('\\'),
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        'u' => char::from_u32((0..4).try_fold(0, |code, _| Some(code << 4 | rest.next()?.to_digit(16)?))?),
        _ => None,
    }
}

fn needs_guard(c: char) -> bool {
    FORMULA_SIGNS.contains(&c) || c == GUARD
}

/// A program that splits only at the other separator does not see our quotes, so a cell may start there.
fn may_start_cell_after(c: char, may_start_cell_at_c: bool) -> bool {
    c == OTHER_SEPARATOR || (may_start_cell_at_c && matches!(c, ' ' | '"'))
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
