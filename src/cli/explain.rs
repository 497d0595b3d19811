//! `assetfs explain`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::Args;

use super::args::One;
use super::output::{self, Outcome};
use crate::base::text::count;
use crate::decode::{Role, Span};
use crate::ops::explain::{Explanation, explain};
use crate::view::ViewId;

/// The bytes on one line.
const ROW: usize = 16;

/// Print one asset as a hex dump that says what each byte is
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs explain AssetData_Binary.package ZelemBoss.Noun")]
pub struct Explain {
    #[command(flatten)]
    one: One,
}

impl Explain {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let assets = self.one.open()?;
        let flaws = Outcome::of_errors(assets.flaws());
        let asset = self.one.asset(&assets)?;
        asset.require(ViewId::JSON)?;
        let Explanation { root_name, document, spans } = match explain(asset) {
            Ok(explanation) => explanation,
            Err(error) => return Ok(Outcome::of_errors([error])),
        };
        output::print(|out| {
            let (bold, size) = (Style::new().bold(), count(document.data().len(), "byte", "bytes"));
            writeln!(out, "{bold}{}: {size}, struct {root_name}{bold:#}", asset.short_path())?;
            spans.iter().try_for_each(|span| write(out, span, &document.data()[span.range.clone()]))
        })?;
        Ok(flaws.max(Outcome::of_errors(asset.check_fit(&document).err())))
    }
}

fn write(out: &mut dyn Write, Span { range, path, role, anomaly }: &Span, bytes: &[u8]) -> io::Result<()> {
    let (red, yellow) = (AnsiColor::Red.on_default(), AnsiColor::Yellow.on_default());
    let (style, label) = match role {
        Role::Value(value) => (AnsiColor::Green.on_default(), format!("{path} = {value}")),
        Role::Support(what) => (AnsiColor::Cyan.on_default(), format!("{path} ({what})")),
        Role::Stopped => (red.bold(), format!("{path} (the parser stopped here)")),
        Role::Uncovered if path.is_empty() => (yellow, "(no field)".into()),
        Role::Uncovered => (yellow, format!("(no field of {path})")),
        Role::LeftOver => (red, "(left over)".into()),
        Role::Unread => (red, "(unread)".into()),
    };
    let mut label =
        Some(label + &anomaly.map_or(String::new(), |anomaly| format!("  {red}! {anomaly}{red:#}")));
    for (row, offset) in bytes.chunks(ROW).zip((range.start..).step_by(ROW)) {
        let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
        let hex: String = row.iter().flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).collect();
        let mut notes = Vec::from_iter(label.take());
        // Strings are what tells a reader where the parser should have been.
        if matches!(role, Role::LeftOver | Role::Unread) {
            let letter = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
            notes.insert(0, format!("|{}|", String::from_iter(row.iter().map(letter))));
        }
        let width = if notes.is_empty() { 0 } else { 3 * ROW + 2 };
        writeln!(out, "{offset:08x} {style}{hex:width$}{style:#}{}", notes.join(" "))?;
    }
    Ok(())
}
