//! Decides whether a cell is an edit, or only what a spreadsheet has made of the base's value.

use super::column::CellType;
use super::sheet;
use super::spelling::{self, NumberStyle, Reading};
use crate::base::text;
use crate::render;
use crate::render::read::{SyntaxKind, clip, number, number_named};
use crate::schema::Enum;
use crate::value::Kind;
use crate::view::table;

/// In a spreadsheet, a cell that starts with this is text.
const AS_TYPED: char = '\'';

const NO_BREAK_SPACE: char = '\u{A0}';

pub enum Verdict {
    Unchanged,
    /// It has the JSON of the new value.
    Edited(String),
    /// It is taken for unchanged, with this warning.
    LostPoint(String),
}

/// `old` is the value in the base, unless that is absent. The error is a mistake.
pub fn judge(
    written: &str,
    ty: CellType<'_>,
    old: Option<&str>,
    style: NumberStyle,
) -> Result<Verdict, String> {
    // An empty string and an absent one both have an empty cell.
    if written == old.unwrap_or_default() && !written.contains(['\\', AS_TYPED]) {
        return Ok(Verdict::Unchanged);
    }
    match ty {
        CellType::String | CellType::Buffer | CellType::Hex => {
            judge_text(written, ty, old.unwrap_or_default())
        }
        CellType::KeyHash if written.is_empty() => Ok(Verdict::Edited("null".into())),
        _ if written.is_empty() => Err(format!(
            "the cell is empty, but this value cannot be absent; the base has {}",
            old.unwrap_or_default()
        )),
        CellType::KeyHash => judge_number(written, Kind::Id, old, style),
        CellType::Component { .. } => judge_number(written, Kind::F32, old, style),
        CellType::Number(Kind::Bool) => {
            let flag = spelling::flag(written).map(|flag| flag.to_string());
            judge_number(flag.as_deref().unwrap_or(written), Kind::Bool, old, style)
        }
        CellType::Number(kind) => judge_number(written, kind, old, style),
        CellType::Enum(def) => judge_enum(written, def, old, style),
    }
}

fn judge_enum(written: &str, def: &Enum, old: Option<&str>, style: NumberStyle) -> Result<Verdict, String> {
    let name = table::read_text(written)?;
    match number_named(&def.values, &name) {
        Some(number) => judge_number(&number.to_string(), Kind::Enum, old, style),
        // The compiler lists the names.
        None if name.starts_with(char::is_alphabetic) => Ok(Verdict::Edited(string_json(&name))),
        None => judge_number(written, Kind::Enum, old, style),
    }
}

fn judge_text(written: &str, ty: CellType<'_>, old: &str) -> Result<Verdict, String> {
    let as_typed = written.strip_prefix(AS_TYPED).filter(|rest| spelling::may_be_converted(rest));
    let new = table::read_text(as_typed.unwrap_or(written))?;
    // Text that has been through a word processor or a web page may have other spaces.
    let has_other_spaces = written.contains(NO_BREAK_SPACE) && new.replace(NO_BREAK_SPACE, " ") == old;
    if new == old
        || is_trimmed(written, old)
        || has_other_spaces
        || (as_typed.is_none() && spelling::is_respelled(old, &new))
    {
        return Ok(Verdict::Unchanged);
    }
    let (shown, old_shown) = (clip(&new), clip(old));
    if as_typed.is_none() && spelling::may_be_damaged_text(old, &new) {
        let cure = format!("import the column as text, or write {AS_TYPED}{shown} if you mean it");
        return Err(format!("{shown:?} may be what a spreadsheet has made of {old_shown:?}; {cure}"));
    }
    if is_misencoded(old, &new) {
        return Err(format!(
            "{shown:?} is {old_shown:?} in a wrong encoding; open and save the table as UTF-8"
        ));
    }
    let is_absent = new.is_empty() && matches!(ty, CellType::String);
    Ok(Verdict::Edited(if is_absent { "null".into() } else { string_json(&new) }))
}

/// Whether `written` is the cell that `tables/` has for `old`, as the sheet has trimmed it.
fn is_trimmed(written: &str, old: &str) -> bool {
    let cell = table::escape_text(old);
    sheet::trim(&cell) == written
}

/// Whether `new` is `old` after it was opened, or saved, as Windows-1252.
fn is_misencoded(old: &str, new: &str) -> bool {
    let has_lost_letters = old.chars().count() == new.chars().count()
        && old.chars().zip(new.chars()).all(|(old, new)| old == new || (new == '?' && !old.is_ascii()));
    has_lost_letters || text::misread_as_windows_1252(old) == new
}

fn judge_number(written: &str, kind: Kind, old: Option<&str>, style: NumberStyle) -> Result<Verdict, String> {
    let bits_of = |text: &str| number::parse(kind, SyntaxKind::Element, text);
    let old_bits = old.and_then(|old| bits_of(old).ok());
    let is_old = |text: &str| old_bits.is_some() && bits_of(text).ok() == old_bits;
    let (shown, as_typed) = (clip(written), written.strip_prefix(AS_TYPED));

    let is_float = matches!(kind, Kind::F32 | Kind::F64);
    let plain = match style.read(as_typed.unwrap_or(written), is_float) {
        Reading::Plain(plain) => plain,
        Reading::Ambiguous { decimal, .. } if is_old(&decimal) => decimal,
        Reading::Ambiguous { grouped, .. } if is_old(&grouped) && !is_float => grouped,
        Reading::Ambiguous { decimal, grouped } => {
            let cure = if is_float {
                format!("{AS_TYPED}{decimal}0 or {grouped}")
            } else {
                "only its digits".into()
            };
            return Err(format!("{shown} may be {decimal} or {grouped}; write {cure}"));
        }
    };
    if is_old(&plain) {
        return Ok(Verdict::Unchanged);
    }
    if as_typed.is_none()
        && let Some(verdict) = judge_damage(&shown, &plain, kind, old.unwrap_or_default(), style)
    {
        return verdict;
    }
    let bits = bits_of(&plain).map_err(|error| {
        let hint =
            if spelling::is_like_date(written) { "; has a spreadsheet made a date of it?" } else { "" };
        format!("{}{hint}", error.describe(kind, &shown))
    })?;
    Ok(Verdict::Edited(match kind {
        Kind::Bool => (bits != 0).to_string(),
        Kind::F32 => float_json(f32::from_bits(bits as u32)),
        Kind::F64 if f64::from_bits(bits).is_finite() => format!("{:?}", f64::from_bits(bits)),
        Kind::F64 => float_json(f64::from_bits(bits) as f32),
        Kind::I8 | Kind::I16 | Kind::I32 | Kind::I64 => bits.cast_signed().to_string(),
        _ => bits.to_string(),
    }))
}

/// The verdict on the number `plain`, if a spreadsheet may have changed it.
fn judge_damage(
    shown: &str,
    plain: &str,
    kind: Kind,
    old: &str,
    style: NumberStyle,
) -> Option<Result<Verdict, String>> {
    if matches!(kind, Kind::F32 | Kind::F64) {
        if spelling::is_rounded_float(old, plain) {
            return Some(Ok(Verdict::Unchanged));
        }
        if !spelling::is_without_point(old, plain) || style.keeps_three_decimals {
            return None;
        }
        let cause =
            format!("{shown} may be the base's {old}, whose point a spreadsheet took to separate thousands");
        let cure =
            format!("import the table in an English locale, or write {AS_TYPED}{plain} if you mean it");
        return Some(if style.may_be_from_comma_locale() {
            Ok(Verdict::LostPoint(format!(
                "{cause}, so that value stays, and a formula that used it is wrong; {cure}"
            )))
        } else {
            Err(format!("{cause}; {cure}"))
        });
    }
    if !spelling::may_be_rounded_integer(plain) {
        return None;
    }
    if spelling::agrees_in_kept_digits(old, plain) {
        return Some(Ok(Verdict::Unchanged));
    }
    let cure = format!("delete the column, import it as text, or write all digits behind a {AS_TYPED}");
    Some(Err(format!("{shown} may have been rounded by a spreadsheet; {cure}")))
}

pub fn float_json(number: f32) -> String {
    let text = render::float_text(number);
    if number.is_finite() { text } else { string_json(&text) }
}

fn string_json(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
