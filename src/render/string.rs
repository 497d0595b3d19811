//! Stored strings as JSON and XML can carry them.

use super::Out;

/// Whether `bytes` are printable ASCII, and none of `special`. Nearly every string is.
#[inline]
fn is_simple<const N: usize>(bytes: &[u8], special: [u8; N]) -> bool {
    // `fold` and `&` have no early exit, unlike `all` and `&&`, so this compiles to vector instructions.
    let simple = |byte: &u8| (b' '..=b'~').contains(byte) & special.iter().all(|other| other != byte);
    bytes.iter().fold(true, |all, byte| all & simple(byte))
}

/// A JSON string. Every control character is escaped, so that none reaches a terminal.
pub fn json(out: &mut Out, bytes: &[u8]) {
    out.quoted(|out| {
        if is_simple(bytes, *b"\"\\") {
            return out.put(bytes);
        }
        for c in out.decode(bytes).chars() {
            match c {
                '"' => out.put("\\\""),
                '\\' => out.put("\\\\"),
                '\n' => out.put("\\n"),
                '\r' => out.put("\\r"),
                '\t' => out.put("\\t"),
                _ if c.is_control() => {
                    out.put("\\u00");
                    out.hex(&[c as u8]);
                }
                _ => out.put(c.encode_utf8(&mut [0; 4])),
            }
        }
    });
}

/// Whether XML has no way to write `c`, by the rule `Char` of XML 1.0.
pub fn is_illegal_in_xml(c: char) -> bool {
    matches!(c, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}

/// The end of an XML start tag, and the string as the element's text.
#[inline]
pub fn xml_content(out: &mut Out, bytes: &[u8]) {
    if is_simple(bytes, *b"<>&") {
        out.put(">");
        return out.put(bytes);
    }
    let text = out.decode(bytes);
    if text.contains(is_illegal_in_xml) {
        // The text will have U+FFFD in those places, so the attribute keeps the true bytes for `pack`.
        out.put(" hex=");
        out.quoted(|out| out.hex(bytes));
    }
    out.put(">");
    xml_escaped(out, &text, false);
}

/// ` name="text"`.
pub fn xml_attribute(out: &mut Out, name: &str, text: &str) {
    out.put(" ");
    out.put(name);
    out.put("=");
    out.quoted(|out| {
        if is_simple(text.as_bytes(), *b"<>&\"") { out.put(text) } else { xml_escaped(out, text, true) }
    });
}

fn xml_escaped(out: &mut Out, text: &str, in_quotes: bool) {
    for c in text.chars() {
        match c {
            '<' => out.put("&lt;"),
            '>' => out.put("&gt;"),
            '&' => out.put("&amp;"),
            '"' if in_quotes => out.put("&quot;"),
            _ if is_illegal_in_xml(c) => out.put("\u{FFFD}"),
            // As references, tabs and line ends survive every XML reader.
            _ if c.is_control() => {
                out.put("&#");
                out.int(u32::from(c));
                out.put(";");
            }
            _ => out.put(c.encode_utf8(&mut [0; 4])),
        }
    }
}
