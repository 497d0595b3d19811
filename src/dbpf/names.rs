//! Name lists: the text of `sporemaster/names`, `reg_file.txt` and `reg_type.txt`.

use crate::base::text;
use crate::name::{Key, hash};

/// Whether `key` is that of `sporemaster/names`, the list that modding tools put into their packages. Like
/// SporeModder-FX, this ignores the type.
pub fn is_embedded_list(key: Key) -> bool {
    const GROUP: u32 = hash::name(b"sporemaster");
    const INSTANCE: u32 = hash::name(b"names");
    key.group == GROUP && key.instance == u64::from(INSTANCE)
}

/// What pads a list, and the byte-order mark of one that was appended to another.
const PADDING: [char; 2] = ['\0', '\u{FEFF}'];

/// Whether `name` is an alias: a made-up name for an id whose real name is unknown. SporeModder-FX ends those
/// in `~`.
pub fn is_alias(name: &str) -> bool {
    name.ends_with('~')
}

/// Calls `found` with the id and name of each line, in order. For one id, the last line is meant to win.
pub fn read(bytes: &[u8], mut found: impl FnMut(u32, &str)) {
    for line in lines(&text::decode_file(bytes).text) {
        match split(line) {
            (name, Some(id)) => number(id).into_iter().for_each(|id| found(id, name)),
            // An alias stands for an id whose name is unknown, so its hash means nothing.
            (name, None) if is_alias(name) => {}
            (name, None) => {
                found(hash::name(name.as_bytes()), name);
                if !name.is_ascii() {
                    found(hash::name(&text::encode(name)), name);
                }
            }
        }
    }
}

/// The first line that tries to give an id, if no line succeeds: the list then has another form, such as CSV.
pub fn foreign_line(bytes: &[u8]) -> Option<String> {
    let text = text::decode_file(bytes).text;
    let mut first = None;
    for line in lines(&text) {
        let is_id = |cell: &str| hash::hex_id(cell.trim_matches([' ', '"']).as_bytes()).is_some();
        match split(line).1.map(number) {
            Some(Some(_)) => return None,
            None if !line.contains([',', ';']) || !line.split([',', ';']).any(is_id) => {}
            _ => first = first.or(Some(line)),
        }
    }
    first.map(Into::into)
}

/// The lines that say something, without their comments.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let lines =
        text.split(['\n', '\r']).map(|line| line.split_once("//").map_or(line, |(line, _comment)| line));
    lines.map(trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || PADDING.contains(&c))
}

/// A tab comes before the id. Names may hold spaces, so a space does only before `0x…`.
fn split(line: &str) -> (&str, Option<&str>) {
    let spaced = || line.rsplit_once(' ').filter(|(_, id)| hash::hex_id(id.as_bytes()).is_some());
    match line.split_once('\t').or_else(spaced) {
        Some((name, id)) => (trim(name), id.trim_start().split('\t').next().map(str::trim_end)),
        None => (line, None),
    }
}

fn number(text: &str) -> Option<u32> {
    if let Some(id) = hash::hex_id(text.as_bytes()) {
        id.try_into().ok()
    } else if let Some(hex) = text.strip_prefix('#') {
        u32::from_str_radix(hex, 16).ok()
    } else if let Some(name) = text.strip_prefix('$') {
        Some(hash::name(name.as_bytes()))
    } else if let Some(binary) = text.strip_suffix('b') {
        u32::from_str_radix(binary, 2).ok()
    } else {
        text.parse().ok().or_else(|| text.parse().ok().map(i32::cast_unsigned))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(bytes: &[u8]) -> Vec<String> {
        let mut all = Vec::new();
        read(bytes, |id, name| all.push(format!("{id:x} {name}")));
        all
    }

    #[test]
    fn every_way_to_give_an_id() {
        let list = b"Noun\na\t0x1F\nb\t#1f\nc\t31\nd\t11111b\ne\t$noun\nf g 0x1f\nh~\t0x0\ni\t-1";
        let expected =
            ["33a346ad Noun", "1f a", "1f b", "1f c", "1f d", "33a346ad e", "1f f g", "0 h~", "ffffffff i"];
        assert_eq!(names(list), expected);
    }

    #[test]
    fn untidy_lines() {
        let list =
            b"\xef\xbb\xbf# title\r\n\r\n  Noun  // why\r\nalias~\r\na \t 0x2 \r\nbad\tzz\r\nb#1\t3\0\0";
        assert_eq!(names(list), ["33a346ad Noun", "2 a", "3 b#1"]);
    }
}
