//! `assetfs check`.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use clap::Args;
use serde::Serialize;

use super::args::Many;
use super::output::{self, Outcome};
use crate::base::text::{self, count, printable};
use crate::ops::check::{self, CheckReport, Counts, Finding, Reason, SourceFile, TypeRow};

/// Read every entry, and say how well the formats fit and which row of them is wrong
#[derive(Args)]
#[command(after_help = "\
Exit status: 0 if no entry fails, even with warnings; 1 if one does.

Example:
  assetfs check AssetData_Binary.package")]
pub struct Check {
    /// Print a report to attach to a bug: it has each file's SHA-256, and no content of any asset
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    many: Many,
}

#[derive(Serialize)]
struct Json<'a> {
    assetfs: &'static str,
    sources: Vec<SourceFile>,
    flaws: Vec<String>,
    #[serde(flatten)]
    report: &'a CheckReport<'a>,
}

impl Check {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (assets, selection) = self.many.open()?;
        let chosen = selection.choose(assets.iter());
        let bar = output::progress(chosen.len());
        let report = check::check(&assets, &chosen, || bar.inc(1));
        bar.finish_and_clear();

        assets.catalog().unused_warnings.iter().for_each(output::warning);
        let outcome = Outcome::of_errors(assets.flaws());
        if self.json {
            let (sources, flaws) =
                (check::source_files(&assets)?, assets.flaws().iter().map(ToString::to_string));
            let json =
                Json { assetfs: env!("CARGO_PKG_VERSION"), sources, flaws: flaws.collect(), report: &report };
            output::print_bytes(text::json(&json).as_bytes())?;
        } else {
            output::print(|out| {
                table(out, &report)?;
                report.findings.iter().try_for_each(|it| finding(out, it))
            })?;
        }
        Ok(if report.total.failed > 0 { Outcome::Findings } else { outcome })
    }
}

fn table(out: &mut dyn Write, report: &CheckReport<'_>) -> io::Result<()> {
    let width = report.types.iter().map(|row| row.type_name.chars().count()).fold(7, usize::max);
    let mut line = |style: Style, name: &str, numbers: [String; 5], layout: &str| {
        let numbers = numbers.map(|number| format!("{number:>11}")).concat();
        writeln!(out, "{style}{}{style:#}", format!("{name:width$}{numbers}  {layout}").trim_end())
    };
    let numbers =
        |it: Counts| [it.entries, it.exact, it.empty, it.no_format, it.failed].map(|n| n.to_string());
    let bold = Style::new().bold();
    line(bold, "type", ["entries", "exact", "empty", "no format", "failed"].map(String::from), "layout")?;
    for row in &report.types {
        let style = if row.counts.failed > 0 { AnsiColor::Red.on_default() } else { Style::new() };
        // A bundle's own files have no type.
        let name = if row.type_name.is_empty() { "(files)" } else { row.type_name };
        line(style, name, numbers(row.counts), &layout(row))?;
    }
    line(bold, "total", numbers(report.total), "")
}

fn layout(row: &TypeRow<'_>) -> String {
    let why = match row.reason {
        None | Some(Reason::Only) => "",
        Some(Reason::Given) => " (by --build)",
        Some(Reason::TypeVote) => " (more entries fit it)",
        Some(Reason::BuildVote) => " (more entries fit its build)",
        Some(Reason::Plausibility) => " (a guess from keys and strings)",
    };
    format!("{}{why}", row.layout.unwrap_or(""))
}

fn finding(out: &mut dyn Write, finding: &Finding) -> io::Result<()> {
    let Finding { structure, field, failed, doubtful, advice, example } = finding;
    let (word, colour) =
        if *failed > 0 { ("failure", AnsiColor::Red) } else { ("warning", AnsiColor::Yellow) };
    let place = match (structure, field) {
        (Some(structure), Some(field)) => format!("struct {structure}, field {field}"),
        (Some(structure), None) => format!("struct {structure}"),
        (None, _) => "unreadable".into(),
    };
    let counts =
        [(*failed, "asset fails", "assets fail"), (*doubtful, "asset is doubtful", "assets are doubtful")];
    let counts: Vec<_> =
        counts.iter().filter(|(n, ..)| *n > 0).map(|(n, one, many)| count(n, one, many)).collect();
    let style = colour.on_default().bold();
    writeln!(out, "\n{style}{word}:{style:#} {}: {}", printable(&place), counts.join(", "))?;
    writeln!(out, "  example: {}: {}", example.asset, example.message)?;
    if let Some(advice) = advice {
        writeln!(out, "  remedy:  {advice}")?;
    }
    Ok(())
}
