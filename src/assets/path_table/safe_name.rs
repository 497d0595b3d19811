//! Makes a name from an archive safe to use as the name of a file.

/// Whose rules for paths apply.
#[derive(Clone, Copy, PartialEq)]
enum System {
    Unix,
    Windows,
}

impl System {
    const THIS: Self = if cfg!(windows) { Self::Windows } else { Self::Unix };

    /// Whether `byte` could lead out of a folder. On Windows, `C:x` is a path on the drive `C`.
    fn is_separator(self, byte: u8) -> bool {
        (byte == b'/') | (byte == b'\\') | ((self == Self::Windows) & (byte == b':'))
    }
}

/// Appends at most `room` bytes of `name` to `out`. It writes `_` for each character that could lead out of
/// the folder, make it a dot file or control a terminal, and for an empty name.
pub fn push_safe(out: &mut String, name: &str, room: usize) {
    push_safe_on(System::THIS, out, name, room);
}

#[inline]
fn push_safe_on(system: System, out: &mut String, name: &str, room: usize) {
    // Nearly every name is plain ASCII. This test has no early exit, so that the compiler can test many bytes
    // at once.
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) & !system.is_separator(byte);
    let is_all_plain = name.bytes().fold(true, |all, byte| all & is_plain(byte));
    if name.is_empty() {
        out.push('_');
    } else if is_all_plain && name.len() <= room && !name.starts_with('.') {
        out.push_str(name);
    } else {
        let start = out.len();
        for (position, c) in name.char_indices() {
            let is_separator = c.is_ascii() && system.is_separator(c as u8);
            let c = if c.is_control() || is_separator || (position == 0 && c == '.') { '_' } else { c };
            if out.len() - start + c.len_utf8() > room {
                break;
            }
            out.push(c);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits;

    #[test]
    fn a_colon_is_replaced_only_where_it_names_a_drive() {
        let safe = |system, name| {
            let mut out = String::new();
            push_safe_on(system, &mut out, name, limits::FILE_NAME);
            out
        };
        assert_eq!(["C:x", "C:é"].map(|name| safe(System::Windows, name)), ["C_x", "C_é"]);
        assert_eq!(["C:x", "C:é"].map(|name| safe(System::Unix, name)), ["C:x", "C:é"]);
    }
}
