//! `assetfs explain`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::Args;

use super::args::AssetArgs;
use super::output::{self, Outcome};
use crate::base::text::count;
use crate::decode::{Role, Span};
use crate::ops::explain::{Explanation, explain};
use crate::view::ViewId;

const BYTES_PER_ROW: usize = 16;
/// Each byte takes a space and two digits, and two more spaces set the label apart.
const HEX_COLUMN_WIDTH: usize = 3 * BYTES_PER_ROW + 2;

/// Print one asset as a hex dump that says what each byte is
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs explain AssetData_Binary.package ZelemBoss.Noun")]
pub struct Explain {
    #[command(flatten)]
    asset_args: AssetArgs,
}

impl Explain {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let assets = self.asset_args.open()?;
        let flaws = Outcome::of_errors(assets.flaws());
        let asset = self.asset_args.asset(&assets)?;
        asset.require_view(ViewId::JSON)?;
        let explanation = explain(asset);
        assets.ensure_unchanged()?;
        let Explanation { root_name, document, spans } = match explanation {
            Ok(explanation) => explanation,
            Err(error) => return Ok(Outcome::of_errors([error])),
        };
        output::print(|out| {
            let (bold, size) = (Style::new().bold(), count(document.data().len(), "byte", "bytes"));
            writeln!(out, "{bold}{}: {size}, struct {root_name}{bold:#}", asset.short_path())?;
            for span in &spans {
                write_span(out, span, &document.data()[span.range.clone()])?;
            }
            Ok(())
        })?;
        Ok(flaws.max(Outcome::of_errors(asset.check_fit(&document).err())))
    }
}

fn write_span(
    out: &mut dyn Write,
    Span { range, path, role, anomaly }: &Span,
    bytes: &[u8],
) -> io::Result<()> {
    let (red, yellow) = (AnsiColor::Red.on_default(), AnsiColor::Yellow.on_default());
    let (style, mut label) = match role {
        Role::Value(value) => (AnsiColor::Green.on_default(), format!("{path} = {value}")),
        Role::Metadata(what) => (AnsiColor::Cyan.on_default(), format!("{path} ({what})")),
        Role::Stopped => (red.bold(), format!("{path} (the parser stopped here)")),
        Role::Uncovered if path.is_empty() => (yellow, "(no field)".into()),
        Role::Uncovered => (yellow, format!("(no field of {path})")),
        Role::LeftOver => (red, "(left over)".into()),
        Role::Unread => (red, "(unread)".into()),
    };
    if let Some(anomaly) = anomaly {
        label += &format!("  {red}! {anomaly}{red:#}");
    }
    // Only the first row of a span has the label.
    let mut label = Some(label);
    for (row, offset) in bytes.chunks(BYTES_PER_ROW).zip((range.start..).step_by(BYTES_PER_ROW)) {
        let digit = |nibble: u8| char::from(b"0123456789abcdef"[usize::from(nibble)]);
        let hex: String = row.iter().flat_map(|byte| [' ', digit(byte >> 4), digit(byte & 15)]).collect();
        let mut notes = Vec::from_iter(label.take());
        // Bytes that were not parsed are shown as text too, because their strings tell which field is
        // missing.
        if matches!(role, Role::LeftOver | Role::Unread) {
            let letter = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
            notes.insert(0, format!("|{}|", String::from_iter(row.iter().map(letter))));
        }
        let width = if notes.is_empty() { 0 } else { HEX_COLUMN_WIDTH };
        writeln!(out, "{offset:08x} {style}{hex:width$}{style:#}{}", notes.join(" "))?;
    }
    Ok(())
}
