//! What `assetfs check` prints about the `typeCrc` values.

use std::io::{self, Write};

use anstyle::Style;

use crate::base::text::count;
use crate::name::hash::spell_id;
use crate::ops::check::{CheckReport, Comparison, Mend, Proof};

/// At most this many values of one type get a line, because a table may have another one in each row.
const MAX_VALUES_OF_TYPE: usize = 3;

/// The word in the table's column.
pub fn word(proof: Option<Proof>) -> &'static str {
    match proof {
        Some(Proof::Proved) => "proved",
        Some(Proof::Unproved) => "unproved",
        None => "",
    }
}

/// Says so if the package's values are not the game's, so that nobody reports them as a proof.
pub fn write_caveat(out: &mut dyn Write, report: &CheckReport<'_>) -> io::Result<()> {
    let Some(value) = report.type_crcs.iter().find(|value| value.is_from_our_tables()) else { return Ok(()) };
    let cause = format!("the typeCrc of {} has our placeholder names in it", value.type_name);
    writeln!(out, "\nnote: {cause}, so it is not the game's, and the others may not be either")
}

/// Writes a line for each value that differs from ours, and then each mend once.
pub fn write_mismatches(out: &mut dyn Write, report: &CheckReport<'_>) -> io::Result<()> {
    let mismatches: Vec<_> = report.type_crcs.iter().filter(|value| value.is_mismatch()).collect();
    let mut lines = lines_about_other_layouts(report, &mismatches);
    for of_type in mismatches.chunk_by(|a, b| a.type_name == b.type_name) {
        lines.extend(of_type.iter().take(MAX_VALUES_OF_TYPE).map(|value| line_about(value)));
        if let Some(more @ 1..) = of_type.len().checked_sub(MAX_VALUES_OF_TYPE) {
            lines.push(format!("{}: and {}", of_type[0].type_name, count(more, "more value", "more values")));
        }
    }
    if lines.is_empty() {
        return Ok(());
    }
    let bold = Style::new().bold();
    writeln!(
        out,
        "\n{bold}unproved:{bold:#} these may still be read correctly, since one misspelt label changes a typeCrc"
    )?;
    for line in lines {
        writeln!(out, "  {line}")?;
    }

    // Types that share a struct share its mend.
    let mut mends: Vec<(&Mend, Vec<&str>)> = Vec::new();
    for value in mismatches {
        let Some(mend) = &value.mend else { continue };
        match mends.iter_mut().find(|(other, _)| other.toml == mend.toml) {
            Some((_, types)) => types.push(&value.type_name),
            None => mends.push((mend, vec![&value.type_name])),
        }
    }
    for (Mend { change, toml }, types) in mends {
        writeln!(out, "\n{bold}mend:{bold:#} for {}: {change}", types.join(", "))?;
        writeln!(
            out,
            "  Save this as a file of its own for --catalog, in place of any table of that name:\n"
        )?;
        write!(out, "{toml}")?;
    }
    Ok(())
}

fn line_about(comparison: &Comparison<'_>) -> String {
    let Comparison { type_name, value, computed, placeholder, tried, mend, .. } = comparison;
    let (theirs, ours) = (spell_id(*value), computed.map(spell_id).unwrap_or_default());
    let changes = count(tried, "change", "changes");
    let outcome = match (mend, placeholder) {
        (Some(_), _) => format!("; {changes} tried, and the last one matches"),
        (None, Some(name)) => format!("; {changes} tried, and the names of {name} are placeholders"),
        (None, None) if *tried > 0 => format!("; {changes} tried, and none matches"),
        (None, None) => String::new(),
    };
    format!("{type_name}: the package has {theirs}, the table gives {ours}{outcome}")
}

/// A line for each type that is unproved although none of its values is a mismatch.
fn lines_about_other_layouts(report: &CheckReport<'_>, mismatches: &[&Comparison<'_>]) -> Vec<String> {
    let mut lines = Vec::new();
    for row in report.types.iter().filter(|row| row.type_crc == Some(Proof::Unproved)) {
        let is_of_type = |value: &Comparison<'_>| value.type_name.eq_ignore_ascii_case(row.type_name);
        if mismatches.iter().any(|value| is_of_type(value)) {
            continue;
        }
        let mut matched =
            report.type_crcs.iter().filter(|value| is_of_type(value)).filter_map(|value| value.layout);
        if let Some(other) = matched.find(|&layout| Some(layout) != row.layout) {
            lines.push(format!("{}: the package has the value of the other layout, {other}", row.type_name));
        }
    }
    lines
}
