//! Decides whether today's output keeps all that the release printed.

use serde_json::Value;

/// In a golden file, this stands for any text within a line, such as a sentence for people.
const ANY_TEXT: &str = "[..]";

/// In golden JSON, this string stands for any number, such as a process id.
const ANY_NUMBER: &str = "[number]";

/// What a later release may add to an output.
#[derive(Clone, Copy, Default)]
pub enum Comparison {
    /// Nothing.
    #[default]
    Exact,
    /// Lines, anywhere. The released ones keep their order.
    MoreLines,
    /// Members of JSON objects, at any depth.
    MoreKeys,
}

impl Comparison {
    /// The error describes the first difference.
    pub fn check(self, released: &str, today: &str) -> Result<(), String> {
        match self {
            Self::Exact => same_lines(released, today),
            Self::MoreLines => keeps_lines(released, today),
            Self::MoreKeys => {
                let parse = |text| serde_json::from_str(text).map_err(|error| format!("{error}:\n{text}"));
                keeps_json("", &parse(released)?, &parse(today)?)
            }
        }
    }
}

fn same_lines(released: &str, today: &str) -> Result<(), String> {
    let mut today = today.split_inclusive('\n');
    for (number, released) in (1..).zip(released.split_inclusive('\n')) {
        let today = today.next().unwrap_or_default();
        if !matches(released, today) {
            return Err(format!("line {number} was {released:?}, and is {today:?}"));
        }
    }
    today.next().map_or(Ok(()), |line| Err(format!("the line {line:?} is new")))
}

fn keeps_lines(released: &str, today: &str) -> Result<(), String> {
    let mut rest = today.split_inclusive('\n');
    for released in released.split_inclusive('\n') {
        if !rest.any(|today| matches(released, today)) {
            return Err(format!("the line {released:?} is gone or out of order:\n{today}"));
        }
    }
    Ok(())
}

fn keeps_json(path: &str, released: &Value, today: &Value) -> Result<(), String> {
    match (released, today) {
        (Value::Object(released), Value::Object(today)) => {
            for (key, released) in released {
                let path = format!("{path}.{key}");
                let today = today.get(key).ok_or_else(|| format!("{path} is gone"))?;
                keeps_json(&path, released, today)?;
            }
            Ok(())
        }
        (Value::Array(released), Value::Array(today)) if released.len() == today.len() => {
            for (index, (released, today)) in released.iter().zip(today).enumerate() {
                keeps_json(&format!("{path}[{index}]"), released, today)?;
            }
            Ok(())
        }
        (Value::String(released), Value::Number(_)) if released == ANY_NUMBER => Ok(()),
        (Value::String(released), Value::String(today)) if matches(released, today) => Ok(()),
        _ if released == today => Ok(()),
        _ => Err(format!("{path} was {released}, and is {today}")),
    }
}

/// Whether `text` equals `pattern`, apart from what each [`ANY_TEXT`] stands for.
fn matches(pattern: &str, text: &str) -> bool {
    let Some((start, pattern)) = pattern.split_once(ANY_TEXT) else { return pattern == text };
    let Some(text) = text.strip_prefix(start) else { return false };
    (0..=text.len()).filter_map(|skipped| text.get(skipped..)).any(|rest| matches(pattern, rest))
}

#[test]
fn a_comparison_admits_its_additions_and_nothing_else() {
    use Comparison::{Exact, MoreKeys, MoreLines};
    for (comparison, released, today, is_kept) in [
        (Exact, "a\nb\n", "a\nb\n", true),
        (Exact, "a\nb\n", "a\nb", false),
        (Exact, "a\nb\n", "a\n", false),
        (Exact, "a\n", "a\nb\n", false),
        (Exact, "a [..].\n", "a é b.\n", true),
        (Exact, "a [..].\n", "a b\n", false),
        (Exact, "a [..]\n", "a b\nc\n", false),
        (MoreLines, "a\nc\n", "a\nb\nc\nd\n", true),
        (MoreLines, "a\nc\n", "c\na\n", false),
        (MoreLines, "a\nc\n", "a\ncc\n", false),
        (MoreKeys, r#"[{"a": 1}]"#, r#"[{"b": 2, "a": 1}]"#, true),
        (MoreKeys, r#"[{"a": 1}]"#, r#"[{"a": "1"}]"#, false),
        (MoreKeys, r#"[{"a": null}]"#, "[{}]", false),
        (MoreKeys, "[1]", "[1, 2]", false),
        (MoreKeys, r#"["[number]", "[..]"]"#, r#"[7, "x"]"#, true),
        (MoreKeys, r#"["[number]"]"#, r#"["7"]"#, false),
        (MoreKeys, r#"["[..]"]"#, "[null]", false),
    ] {
        assert_eq!(comparison.check(released, today).is_ok(), is_kept, "{released:?} against {today:?}");
    }
}
