//! Splits a string table as the game does, which reads tokens and not lines. "String tables" in
//! `docs/spore-formats.md` gives the grammar and its source.

use std::ops::Range;

use crate::base::limits;
use crate::value::{Misfit, Problem};

const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();
const MAX_DIGITS: usize = 8;

/// This id stands for none.
pub const NO_ID: u32 = u32::MAX;

/// One string, which a later one with its id may replace.
pub struct Token {
    pub id: u32,
    /// Where the id is written. It is empty if the id follows from the one before.
    pub id_bytes: Range<usize>,
    pub text: Range<usize>,
}

pub struct Tokens {
    pub strings: Vec<Token>,
    /// Where the game stops reading: at the end of the entry, at a NUL, or at the misfit.
    pub end: usize,
    /// Where the last id starts, if no text follows it.
    pub last_id_without_text: Option<usize>,
    pub misfit: Option<Box<Misfit>>,
}

pub fn split(data: &[u8]) -> Tokens {
    let end = memchr::memchr(0, data).unwrap_or(data.len());
    let mut tokens = Tokens { strings: Vec::new(), end, last_id_without_text: None, misfit: None };
    if let Err(misfit) = tokens.read(&data[..end]) {
        (tokens.end, tokens.misfit) = (misfit.offset, Some(misfit));
    }
    tokens
}

impl Tokens {
    fn read(&mut self, data: &[u8]) -> Result<(), Box<Misfit>> {
        if data.starts_with(b"\xFF\xFE") || data.starts_with(b"\xFE\xFF") {
            let why = "the table is UTF-16, which the game cannot read; save it as UTF-8";
            return Err(Misfit::new(0, Problem::Unreadable(why)));
        }
        let start = if data.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        let (mut at, mut previous_id) = (skip_blanks(data, start), NO_ID);
        while at < data.len() {
            if self.strings.len() == limits::MEMBERS {
                return Err(Misfit::new(at, Problem::TooManyMembers));
            }
            let (written_id, id_bytes) = id_at(data, at)?;
            let text_start = skip_blanks(data, id_bytes.end);
            if text_start == data.len() {
                self.last_id_without_text = Some(at);
                break;
            }
            let id = if written_id == NO_ID { previous_id.wrapping_add(1) } else { written_id };
            let text = text_start..line_end(data, text_start);
            (at, previous_id) = (skip_blanks(data, text.end), id);
            self.strings.push(Token { id, id_bytes, text });
        }
        Ok(())
    }
}

/// The id that starts at `at`, or [`NO_ID`] if a text starts there.
fn id_at(data: &[u8], at: usize) -> Result<(u32, Range<usize>), Box<Misfit>> {
    match &data[at..] {
        [b'0', b'x' | b'X', rest @ ..] => {
            let digits = rest.iter().take(MAX_DIGITS).map_while(|&byte| char::from(byte).to_digit(16));
            let (id, count) = digits.fold((0, 0), |(id, count), digit| (id << 4 | digit, count + 1));
            Ok((id, at..at + "0x".len() + count))
        }
        [b'0', ..] => {
            let why = "a line starts with 0 but not with 0x, and the game reads nothing from there on";
            Err(Misfit::new(at, Problem::Unreadable(why)))
        }
        _ => Ok((NO_ID, at..at)),
    }
}

pub fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The offset of the next byte that is neither white space nor in a comment.
fn skip_blanks(data: &[u8], mut at: usize) -> usize {
    loop {
        match data.get(at) {
            Some(b'#') => at = line_end(data, at),
            Some(&byte) if is_blank(byte) => at += 1,
            _ => return at,
        }
    }
}

fn line_end(data: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\r', b'\n', &data[at..]).map_or(data.len(), |len| at + len)
}
