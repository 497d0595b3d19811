//! Parses the digits of a number, or the word of a bool, into its bits.

use std::num::IntErrorKind;

use super::syntax_tree::SyntaxKind;
use crate::name::hash;
use crate::value::Kind;

/// From here on, a double no longer holds every integer.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

pub enum NumberError {
    Type,
    Range,
    /// An integer that some tool has turned into a double, which cannot hold it.
    Rounded,
}

impl NumberError {
    /// What to tell a user who has given the text `written` for a value of `kind`.
    pub fn describe(self, kind: Kind, written: &str) -> String {
        match self {
            Self::Type => format!("expected {}, found {written:?}", expected(kind)),
            Self::Range => format!("{written} is out of range: {}", range(kind)),
            Self::Rounded => format!("{written} may have been rounded; write all its digits"),
        }
    }
}

/// The bits of a value of `kind` that was written as `text`.
#[inline]
pub fn parse(kind: Kind, syntax_kind: SyntaxKind, text: &str) -> Result<u64, NumberError> {
    let is_word = || matches!(text, "NaN" | "inf" | "-inf");
    let is_right_syntax = match (kind, syntax_kind) {
        (_, SyntaxKind::Element | SyntaxKind::Attribute) => true,
        (Kind::Bool, _) => syntax_kind == SyntaxKind::Bool,
        (Kind::F32 | Kind::F64, SyntaxKind::String) => is_word(),
        (Kind::I64 | Kind::U64 | Kind::Id | Kind::HexId | Kind::Enum, SyntaxKind::String) => true,
        _ => syntax_kind == SyntaxKind::Number,
    };
    if !is_right_syntax {
        return Err(NumberError::Type);
    }
    // A number that is too large for a float parses as infinity, but unlike `inf` it has digits.
    let overflowed = |infinite: bool| infinite && text.contains(|c: char| c.is_ascii_digit());
    match kind {
        Kind::Bool if text.eq_ignore_ascii_case("true") || text == "1" => Ok(1),
        Kind::Bool if text.eq_ignore_ascii_case("false") || text == "0" => Ok(0),
        Kind::Bool => Err(NumberError::Type),
        // An f32 is parsed straight from the digits, because by way of an f64 some would be rounded twice.
        Kind::F32 => match text.parse::<f32>().map_err(|_| NumberError::Type)? {
            number if overflowed(number.is_infinite()) => Err(NumberError::Range),
            number => Ok(number.to_bits().into()),
        },
        Kind::F64 => match text.parse::<f64>().map_err(|_| NumberError::Type)? {
            number if overflowed(number.is_infinite()) => Err(NumberError::Range),
            number => Ok(number.to_bits()),
        },
        _ => integer(text, bounds(kind)).map(|number| number as u64),
    }
}

#[inline]
fn integer(text: &str, (min, max): (i128, i128)) -> Result<i128, NumberError> {
    let (number, is_exact) = match text.parse::<i128>() {
        Ok(number) => (number, true),
        Err(error) if matches!(error.kind(), IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
            return Err(NumberError::Range);
        }
        Err(_) => match (hash::hex_id(text.as_bytes()), text.parse::<f64>()) {
            (Some(number), _) => (number.into(), true),
            (None, Ok(number)) if number.fract() == 0.0 => (number as i128, number.abs() < FIRST_INEXACT),
            _ => return Err(NumberError::Type),
        },
    };
    if !(min..=max).contains(&number) {
        return Err(NumberError::Range);
    }
    if !is_exact {
        return Err(NumberError::Rounded);
    }
    Ok(number)
}

fn bounds(kind: Kind) -> (i128, i128) {
    match kind {
        Kind::I8 => (i8::MIN.into(), i8::MAX.into()),
        Kind::U8 => (0, u8::MAX.into()),
        Kind::I16 => (i16::MIN.into(), i16::MAX.into()),
        Kind::U16 => (0, u16::MAX.into()),
        Kind::I32 => (i32::MIN.into(), i32::MAX.into()),
        Kind::I64 => (i64::MIN.into(), i64::MAX.into()),
        Kind::U64 => (0, u64::MAX.into()),
        _ => (0, u32::MAX.into()),
    }
}

/// What a value of `kind` looks like, for a message.
pub fn expected(kind: Kind) -> &'static str {
    match kind {
        Kind::Bool => "true or false",
        Kind::F32 | Kind::F64 => "a number",
        Kind::Id | Kind::HexId => "an id such as 0x1234abcd",
        Kind::Enum => "the name or number of an enum value",
        _ => "a whole number",
    }
}

/// The numbers that `kind` holds, for a message.
fn range(kind: Kind) -> String {
    let (min, max) = bounds(kind);
    match kind {
        Kind::F32 => format!("the field holds up to {:e}", f32::MAX),
        Kind::F64 => format!("the field holds up to {:e}", f64::MAX),
        _ => format!("the field holds {min} to {max}"),
    }
}
