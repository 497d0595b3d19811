//! Writes a text as a cell that stays text in every spreadsheet. Each guard can be undone.

use std::fmt::Write;

/// A spreadsheet takes a cell for a formula if it starts with one of these.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];

const GUARD: char = '\'';

/// LibreOffice splits at all of these, and Excel at the one of the user's country. That is why the quoting is
/// not left to a CSV library, which knows only one separator.
const OTHER_SEPARATORS: [char; 4] = [';', '\t', '\r', '\n'];

pub fn push_text(out: &mut String, text: &str) {
    let needs_quotes = text.contains([',', '"']) || text.contains(OTHER_SEPARATORS);
    if needs_quotes {
        out.push('"');
    }
    // A program that splits at another separator does not see the quotes either, so a cell may start behind it.
    let mut may_start_cell = true;
    for (offset, c) in text.char_indices() {
        let is_leading_blank = offset == 0 && matches!(c, '\t' | '\r');
        if may_start_cell && (FORMULA_SIGNS.contains(&c) || c == GUARD || is_leading_blank) {
            out.push(GUARD);
        }
        let looks_like_escape = text[offset..].starts_with("\\u00");
        if c == '"' {
            out.push_str("\"\"");
        } else if (c.is_control() && !OTHER_SEPARATORS.contains(&c)) || looks_like_escape {
            let _ = write!(out, "\\u{:04x}", u32::from(c));
        } else {
            out.push(c);
        }
        may_start_cell = OTHER_SEPARATORS.contains(&c) || (may_start_cell && matches!(c, ' ' | '"'));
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
            ("a,b", "\"a,b\""),
            ("a;=1", "\"a;'=1\""),
            ("a\n-1", "\"a\n'-1\""),
            ("\t+1", "\"'\t'+1\""),
            ("say \"hi\"", "\"say \"\"hi\"\"\""),
            ("\x1b[0m", "\\u001b[0m"),
            ("dir\\u001b\\x", "dir\\u005cu001b\\x"),
        ] {
            let mut out = String::new();
            push_text(&mut out, text);
            assert_eq!(out, cell);
        }
    }
}
