//! `assetfs refs`.

use std::collections::BTreeSet;
use std::io::{self, Write};

use clap::Args;

use super::args::One;
use super::output::{self, Outcome};
use crate::assets::{Assets, Selection};
use crate::base::text::printable;
use crate::ops::refs::{self, HeldReference, RefsReport};
use crate::view::ViewId;

const AFTER_HELP: &str = "\
Each line gives, between tabs: the asset that refers, its field, and the asset that it refers to. A reference \
that leads nowhere is shown as it is written, and has a fourth column, `missing`. With no ASSET, all assets of \
SOURCE are taken, or all of one --type.

Example:
  assetfs refs AssetData_Binary.package zelems_1.Level --recursive --dot | dot -Tsvg > level.svg";

/// Show what an asset uses, or what uses it
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub struct Refs {
    /// Show what refers to the asset, even if it is missing
    #[arg(long)]
    reverse: bool,
    /// Follow the references of what is found, too
    #[arg(long)]
    recursive: bool,
    /// Show only references to assets that do not exist, and exit with 1 if there are any
    #[arg(long, conflicts_with = "reverse")]
    missing: bool,
    /// Print a graph for Graphviz
    #[arg(long)]
    dot: bool,
    #[command(flatten)]
    one: One,
}

impl Refs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let assets = self.one.open()?;
        let mut found = self.find(&assets)?;
        found.references.retain(|held| !self.missing || held.reference.target().is_none());
        output::print(
            |out| if self.dot { dot(out, &found.references) } else { table(out, &found.references) },
        )?;
        let outcome = Outcome::of_errors(assets.flaws().iter().chain(&found.errors));
        Ok(if self.missing && !found.references.is_empty() { Outcome::Findings } else { outcome })
    }

    fn find<'a>(&self, assets: &'a Assets) -> anyhow::Result<RefsReport<'a>> {
        let start = match &self.one.asset {
            Some(name) if self.reverse && assets.get(name).is_err() => {
                let found = refs::used_by_missing(assets, name, self.recursive);
                // A name that nothing uses either is most likely misspelt.
                return if found.references.is_empty() {
                    self.one.asset(assets).map(|_| found)
                } else {
                    Ok(found)
                };
            }
            Some(_) => vec![self.one.asset(assets)?],
            None => {
                let selection = Selection::new(self.one.extension.as_slice(), &[], None)?;
                selection.check_types(&[assets])?;
                selection.choose(self.one.own(assets))
            }
        };
        Ok(match start[..] {
            _ if self.reverse => refs::used_by(assets, &start, self.recursive),
            [only] => only.require(ViewId::JSON).map(|()| refs::uses(&start, self.recursive))?,
            _ => refs::uses(&start, self.recursive),
        })
    }
}

fn table(out: &mut dyn Write, rows: &[HeldReference<'_>]) -> io::Result<()> {
    for HeldReference { holder, reference } in rows {
        write!(out, "{}\t{}\t", holder.short_path(), reference.field())?;
        match reference.target() {
            Some(target) => writeln!(out, "{}", target.short_path())?,
            None => writeln!(out, "{}\tmissing", printable(reference.name()))?,
        }
    }
    Ok(())
}

/// Each pair of assets has one arrow, however many fields join them.
fn dot(out: &mut dyn Write, rows: &[HeldReference<'_>]) -> io::Result<()> {
    let id = |name: &str| format!("\"{}\"", printable(name).replace('\\', "\\\\").replace('"', "\\\""));
    let (mut edges, mut missing) = (BTreeSet::new(), BTreeSet::new());
    for HeldReference { holder: from, reference } in rows {
        let to = reference.target().map_or_else(|| id(reference.name()), |target| id(&target.short_path()));
        missing.extend(reference.target().is_none().then(|| to.clone()));
        edges.insert((id(&from.short_path()), to));
    }
    writeln!(
        out,
        "digraph assets {{\n  rankdir=LR;\n  node [shape=box, style=rounded, fontname=\"sans-serif\"];"
    )?;
    missing
        .iter()
        .try_for_each(|node| writeln!(out, "  {node} [color=red, fontcolor=red, style=dashed];"))?;
    edges.iter().try_for_each(|(from, to)| writeln!(out, "  {from} -> {to};"))?;
    writeln!(out, "}}")
}
