//! How spreadsheets spell numbers and flags, and what they do to cells that they take for one.
//!
//! The facts about LibreOffice come from taking tables through its version 7.4, in an English and a German
//! locale. What is said of Excel has not been tried.

/// A spreadsheet keeps this many digits of a number.
const KEPT_DIGITS: usize = 15;

/// In its format "General", Excel cuts a number to this many characters.
const GENERAL_WIDTH: usize = 11;

/// The words for true and false in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and
/// Russian spreadsheets.
const FLAG_WORDS: [(bool, &str); 2] = [
    (true, "true wahr vrai verdadero vero verdadeiro waar prawda истина"),
    (false, "false falsch faux falso onwaar fałsz ложь"),
];

const MONTHS: &str = "jan feb mar mär mrz apr may mai jun jul aug sep oct okt nov dec dez";

/// Besides the point and the comma, these may separate thousands.
const GROUP_MARKS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '’'];

pub fn flag(cell: &str) -> Option<bool> {
    let cell = cell.to_lowercase();
    FLAG_WORDS.iter().find(|(_, words)| words.split(' ').any(|word| word == cell)).map(|&(flag, _)| flag)
}

/// What the floats of one table show about its locale. A table may well mix both decimal marks, because a
/// German spreadsheet keeps `220.0` as text and saves an edited cell as `1,5`.
#[derive(Clone, Copy, Default)]
pub struct NumberStyle {
    has_semicolons: bool,
    has_decimal_comma: bool,
    has_decimal_point: bool,
    /// Whether a float such as `1.125` is there, which a locale with a decimal comma would have misread.
    pub keeps_three_decimals: bool,
}

/// A number as Rust spells it.
pub enum Reading {
    Plain(String),
    /// Its one mark may be a decimal one, or separate thousands.
    Ambiguous {
        decimal: String,
        grouped: String,
    },
}

impl NumberStyle {
    pub fn of<'a>(separator: u8, floats: impl Iterator<Item = &'a str>) -> Self {
        let mut style = Self { has_semicolons: separator == b';', ..Self::default() };
        for cell in floats {
            let Some((mark, decimals)) = last_mark(cell) else { continue };
            style.keeps_three_decimals |= mark == '.' && is_group(decimals);
            if !is_grouped(cell, mark) {
                style.has_decimal_comma |= mark == ',';
                style.has_decimal_point |= mark == '.';
            }
        }
        style
    }

    /// Whether the table may have been through a spreadsheet whose locale has a decimal comma.
    pub fn may_be_from_comma_locale(self) -> bool {
        self.has_semicolons || self.has_decimal_comma || self.has_decimal_point
    }

    /// What is no number stays as it is. Only a column that `is_float` follows the style of the table.
    pub fn read(self, cell: &str, is_float: bool) -> Reading {
        let cell = cell.replace('−', "-");
        let without_groups = |whole: &str| {
            let mut marks = ['.', ','].into_iter().chain(GROUP_MARKS);
            marks
                .find(|&mark| is_grouped(whole, mark))
                .map_or_else(|| whole.into(), |mark| whole.replace(mark, ""))
        };
        let Some((mark, decimals)) = last_mark(&cell) else { return Reading::Plain(without_groups(&cell)) };
        let whole = &cell[..cell.len() - decimals.len() - 1];
        if whole.contains(mark) {
            return Reading::Plain(without_groups(&cell));
        }
        let decimal = format!("{}.{decimals}", without_groups(whole));
        let is_decimal_mark = match mark {
            _ if !is_float => false,
            ',' => self.has_decimal_comma || (self.has_semicolons && !self.has_decimal_point),
            _ => !self.has_decimal_comma && (!self.has_semicolons || self.has_decimal_point),
        };
        if is_decimal_mark || !is_grouped(&cell, mark) {
            Reading::Plain(decimal)
        } else {
            Reading::Ambiguous { decimal, grouped: cell.replace(mark, "") }
        }
    }
}

/// The last point or comma, and what follows it.
fn last_mark(cell: &str) -> Option<(char, &str)> {
    let at = cell.rfind(['.', ','])?;
    Some((char::from(cell.as_bytes()[at]), &cell[at + 1..]))
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_group(text: &str) -> bool {
    text.len() == 3 && is_digits(text)
}

fn without_sign(number: &str) -> &str {
    number.strip_prefix(['-', '+']).unwrap_or(number)
}

/// Whether `number` can be a whole one in which `mark` separates the thousands.
fn is_grouped(number: &str, mark: char) -> bool {
    without_sign(number).split_once(mark).is_some_and(|(first, rest)| {
        is_digits(first) && first.len() <= 3 && !first.starts_with('0') && rest.split(mark).all(is_group)
    })
}

/// Whether `new` is what a locale with a decimal comma makes of `old`: `1.125` becomes 1125, and `0.125` 125.
pub fn is_without_point(old: &str, new: &str) -> bool {
    old.split_once('.').is_some_and(|(whole, decimals)| {
        is_group(decimals)
            && new.parse::<i64>().is_ok_and(|new| format!("{whole}{decimals}").parse() == Ok(new))
    })
}

/// Whether `new` is the float `old` as a spreadsheet shows it: with fewer digits, or a zero without its sign.
pub fn is_rounded_float(old: &str, new: &str) -> bool {
    let (Ok(old_value), Ok(new_value)) = (old.parse::<f64>(), new.parse::<f64>()) else { return false };
    if new_value == 0.0 {
        return old_value == 0.0 && !new.contains('.');
    }
    let (digits, exponent) = new.split_once('E').unwrap_or((new, "0"));
    let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    // LibreOffice's own format with an exponent has two decimals.
    let is_cut =
        if new.contains('E') { decimals >= 2 } else { decimals > 0 && digits.len() >= GENERAL_WIDTH };
    let last_place = format!("1e{}", exponent.parse::<i64>().unwrap_or(0).saturating_sub(decimals as i64));
    is_cut && last_place.parse::<f64>().is_ok_and(|place| (old_value - new_value).abs() <= place * 0.501)
}

/// Whether `number` is too long for a spreadsheet, and has no digit beyond those that one keeps.
pub fn may_be_rounded_integer(number: &str) -> bool {
    let digits = without_sign(number);
    if is_digits(digits) {
        return digits.len() > KEPT_DIGITS && digits[KEPT_DIGITS..].bytes().all(|digit| digit == b'0');
    }
    // Excel gives a number of twelve digits or more an exponent, and only six digits.
    digits.contains(['e', 'E']) && digits.parse::<f64>().is_ok_and(|value| value.is_finite() && value >= 1e11)
}

/// Whether two numbers are the same as far as a spreadsheet keeps them. It may round or cut the last digit.
pub fn agrees_in_kept_digits(old: &str, new: &str) -> bool {
    let (Ok(old), Ok(new)) = (old.parse::<f64>(), new.parse::<f64>()) else { return false };
    (old - new).abs() <= old.abs() * 1e-14 && old.is_finite()
}

/// The number that a spreadsheet takes the text `cell` for.
fn as_number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").parse().ok().filter(|_| cell.contains(|c: char| c.is_ascii_digit()))
}

/// Whether the text `new` is only a spreadsheet's spelling of the text `old`, such as `7` for `007`.
pub fn is_respelled(old: &str, new: &str) -> bool {
    let is_same_number = as_number(old)
        .zip(as_number(new))
        .is_some_and(|(old, new)| agrees_in_kept_digits(&old.to_string(), &new.to_string()));
    let is_same_flag = flag(old).is_some() && flag(old) == flag(new) && new == new.to_uppercase();
    is_same_number || is_same_flag
}

/// Whether a spreadsheet may take the text `cell` for something else.
pub fn may_be_converted(cell: &str) -> bool {
    as_number(cell).is_some()
        || flag(cell).is_some()
        || is_like_date(cell)
        || is_error_value(cell)
        || is_amount(cell)
}

/// Whether the text `new`, which differs from `old`, may be a spreadsheet's doing.
pub fn may_be_damaged_text(old: &str, new: &str) -> bool {
    let has_exponent = as_number(new).is_some() && (new.contains("E+") || new.contains("E-"));
    let was_converted = (is_like_date(old) || is_amount(old)) && (as_number(new).is_some() || is_amount(new));
    has_exponent || was_converted || is_like_date(new) || is_error_value(new) || is_without_point(old, new)
}

/// Such as `50%`, `$5.00` or `(5)`.
fn is_amount(cell: &str) -> bool {
    let bare = cell.trim_matches(['%', '$', '€', '£', '(', ')', ' ', '\u{A0}']);
    bare != cell && as_number(bare).is_some()
}

/// Such as `#NAME?`, `#DIV/0!` or `Err:502`.
pub fn is_error_value(cell: &str) -> bool {
    let is_word = |word: &str| word.len() >= 3 && !word.contains(|c: char| c.is_lowercase() || c == ' ');
    cell == "#N/A"
        || cell.strip_prefix("Err:").is_some_and(is_digits)
        || cell.strip_prefix('#').and_then(|rest| rest.strip_suffix(['!', '?'])).is_some_and(is_word)
}

/// Such as `01/02/26`, `2026-03-04`, `04. Mrz`, `Mar-01` or `12:30:00`.
pub fn is_like_date(cell: &str) -> bool {
    let is_month = |part: &str| MONTHS.split(' ').any(|month| month == part.to_lowercase());
    let is_part =
        |part: &&str| (is_digits(part) && part.len() <= 4) || is_month(part) || ["AM", "PM"].contains(part);
    let parts = Vec::from_iter(cell.split(['/', '-', '.', ':', ' ']).filter(|part| !part.is_empty()));
    parts.len() >= 2 && parts.iter().all(is_part) && as_number(cell).is_none()
}
