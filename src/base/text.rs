//! Decodes and encodes text, and formats it for messages and reports.

use std::borrow::Cow;
use std::fmt::Display;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

// The rules of `did_you_mean`. The similarity of two names runs from 0 to 1.
const MAX_SUGGESTIONS: usize = 3;
const MIN_SIMILARITY: f64 = 0.5;
/// A name is suggested only if it is less than this behind the best one.
const SIMILARITY_MARGIN: f64 = 0.15;
/// A name that contains what the user typed has at least this similarity, however much longer it is.
const SUBSTRING_SIMILARITY: f64 = 0.6;
/// Anything shorter is contained in too many names by chance.
const MIN_SUBSTRING_LEN: usize = 3;

const GUESSED_WINDOWS_1252: &str =
    "it is not UTF-8, so it was read as Windows-1252; if that is wrong, save it as UTF-8";
const BROKEN_UTF_16: &str = "it is marked as UTF-16, but parts of it are not, and were read as U+FFFD";

/// Reads a stored string as UTF-8, or else as Windows-1252.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => WINDOWS_1252.decode_without_bom_handling(bytes).0,
    }
}

/// The shortest bytes that [`decode`] reads as `text`: Windows-1252 where that will do, else UTF-8.
pub fn encode(text: &str) -> Cow<'_, [u8]> {
    let (bytes, _, has_unmappable) = WINDOWS_1252.encode(text);
    // Bytes that happen to be valid UTF-8 would be read back as other text, unless they are ASCII.
    let reads_back = !has_unmappable && (text.is_ascii() || str::from_utf8(&bytes).is_err());
    if reads_back { bytes } else { text.as_bytes().into() }
}

/// What a program shows that opens the UTF-8 of `text` as Windows-1252.
pub fn misread_as_windows_1252(text: &str) -> Cow<'_, str> {
    WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0
}

/// The text of a file that an editor saved.
pub struct FileText<'a> {
    pub text: Cow<'a, str>,
    warning: Option<&'static str>,
}

impl FileText<'_> {
    /// What to tell the user who gave the file, if the text may not be what they typed.
    pub fn warning(&self) -> Option<&'static str> {
        self.warning
    }
}

/// Reads a file that an editor saved: by its byte-order mark if it has one, and otherwise like [`decode`].
pub fn decode_file(bytes: &[u8]) -> FileText<'_> {
    let bytes = match Encoding::for_bom(bytes) {
        Some((encoding, mark_len)) if encoding == UTF_8 => &bytes[mark_len..],
        Some((encoding, _)) => {
            let (text, has_errors) = encoding.decode_with_bom_removal(bytes);
            return FileText { text, warning: has_errors.then_some(BROKEN_UTF_16) };
        }
        None => bytes,
    };
    match str::from_utf8(bytes) {
        Ok(text) => FileText { text: text.into(), warning: None },
        Err(_) => FileText { text: decode(bytes), warning: Some(GUESSED_WINDOWS_1252) },
    }
}

/// `text` with CRLF and a lone CR written as LF.
pub fn unix_lines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether `c` can stand for itself on a terminal and in XML.
pub fn is_plain(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}

/// `text` with its control characters written as escapes, so that it cannot drive a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |c: char| match c {
        '\t' | '\n' | '\r' => c.escape_default().to_string(),
        _ if c.is_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A report as indented JSON that ends in a newline, with every control character escaped.
pub fn json(report: &impl serde::Serialize) -> String {
    let json = serde_json::to_string_pretty(report).expect("the keys of reports are strings") + "\n";
    // `serde_json` escapes only the control characters below U+0020, and leaves U+007F to U+009F as they are.
    let unescaped = |c: char| c != '\n' && c.is_control();
    if !json.contains(unescaped) {
        return json;
    }
    json.chars().map(|c| if unescaped(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() }).collect()
}

/// `text` without `suffix`, in any letter case.
pub fn strip_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(rest)
}

/// `1 entry`, `2 entries`.
pub fn count(n: impl Display, one: &str, many: &str) -> String {
    let n = n.to_string();
    format!("{n} {}", if n == "1" { one } else { many })
}

/// `; did you mean a, b or c?` with the candidates that are nearest to `wanted`, or nothing if none is near.
pub fn did_you_mean<S: AsRef<str>>(wanted: &str, candidates: impl IntoIterator<Item = S>) -> String {
    suggest(&nearest(wanted, candidates))
}

/// `; did you mean a, b or c?`, or nothing if there are no `names`.
pub fn suggest(names: &[String]) -> String {
    match names {
        [] => String::new(),
        [only] => format!("; did you mean {only}?"),
        [rest @ .., last] => format!("; did you mean {} or {last}?", rest.join(", ")),
    }
}

/// The few of `candidates` that are most like `wanted`, nearest first.
pub fn nearest<S: AsRef<str>>(wanted: &str, candidates: impl IntoIterator<Item = S>) -> Vec<String> {
    let wanted = wanted.to_lowercase();
    let mut near: Vec<(f64, String)> = Vec::new();
    for candidate in candidates {
        let lower = candidate.as_ref().to_lowercase();
        let mut similarity = strsim::normalized_damerau_levenshtein(&wanted, &lower);
        if wanted.len() >= MIN_SUBSTRING_LEN && lower.contains(&wanted) {
            similarity = SUBSTRING_SIMILARITY + (1.0 - SUBSTRING_SIMILARITY) * similarity;
        }
        if similarity >= MIN_SIMILARITY {
            near.push((similarity, candidate.as_ref().to_owned()));
        }
    }
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    near.dedup();
    let best = near.first().map_or(0.0, |first| first.0);
    let mut names = Vec::new();
    for (similarity, name) in near.into_iter().take(MAX_SUGGESTIONS) {
        if similarity > best - SIMILARITY_MARGIN {
            names.push(name);
        }
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoded_text_reads_back_the_same() {
        assert_eq!(encode("€5 café").as_ref(), b"\x805 caf\xe9");
        // As Windows-1252 the second would pass for the UTF-8 of "é".
        for text in ["€5 café", "Ã©", "日本 é", "plain"] {
            assert_eq!(decode(&encode(text)), text);
        }
    }

    #[test]
    fn files_are_read_by_their_byte_order_mark() {
        for bytes in [&b"\xef\xbb\xbfa\xc3\xa9"[..], b"\xff\xfea\0\xe9\0", b"\xfe\xff\0a\0\xe9", b"a\xe9"] {
            assert_eq!(decode_file(bytes).text, "aé");
        }
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[0m\n\u{9b}é"), r"a\x1b[0m\n\x9bé");
    }

    #[test]
    fn only_near_names_are_suggested() {
        assert_eq!(did_you_mean("nuon", ["Level", "Noun"]), "; did you mean Noun?");
        assert_eq!(did_you_mean("zzz", ["Level", "Noun"]), "");
    }
}
