//! The hash that turns a name into an id.

/// The 32-bit FNV-1 (multiply, then xor) of `name` in ASCII lower case.
pub const fn name(name: &[u8]) -> u32 {
    extend(0x811C_9DC5, name)
}

/// The hash of a name that continues with `more`.
pub const fn extend(mut hash: u32, mut more: &[u8]) -> u32 {
    while let [byte, rest @ ..] = more {
        hash = hash.wrapping_mul(0x0100_0193) ^ byte.to_ascii_lowercase() as u32;
        more = rest;
    }
    hash
}

/// The number in a name that is written `0x…`.
pub fn literal(text: &[u8]) -> Option<u64> {
    let [b'0', b'x' | b'X', digits @ ..] = text else { return None };
    if !(1..=16).contains(&digits.len()) {
        return None;
    }
    digits.iter().try_fold(0, |id, &digit| Some(id << 4 | u64::from(char::from(digit).to_digit(16)?)))
}

/// The 32-bit id that `text` stands for: the number where it is written `0x…`, else its hash.
pub fn id(text: &[u8]) -> u32 {
    literal(text).and_then(|id| id.try_into().ok()).unwrap_or_else(|| name(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn published_hashes() {
        assert_eq!(name(b"Noun"), 0x33A3_46AD);
        assert_eq!(extend(name(b"NOUN"), b".bin"), 0x76A8_F7D8);
        assert_eq!(name(b"catalog_131"), 0xDF1F_D552);
    }

    #[test]
    fn only_whole_hex_numbers_are_literals() {
        assert_eq!(id(b"0X00c0FFee"), 0xC0_FFEE);
        for text in [&b"0x"[..], b"0x+1", b"0x1g", b"0x100000000", b"12"] {
            assert_eq!(id(text), name(text));
        }
    }
}
