//! `assetfs schema`.

use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::{Args, ValueEnum, ValueHint};

use super::args::ReadFlags;
use super::output::{self, Outcome};
use crate::assets::Assets;
use crate::schema::Named;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Form {
    /// A page to read
    Md,
    /// For validators and editors
    JsonSchema,
    /// A catalog file to edit and pass to --catalog
    Toml,
}

/// Describe a struct or an enum, or all of them
#[derive(Args)]
#[command(after_help = "Example:\n  assetfs schema Phase --as toml > my-formats/phase.toml")]
pub struct Schema {
    /// The struct, enum or type to describe
    #[arg(value_name = "STRUCT")]
    name: Option<String>,
    /// The form of the description
    #[arg(long = "as", value_name = "FORM", default_value = "md")]
    form: Form,
    /// With --as json-schema, suggest the asset names of this package for reference fields
    #[arg(long, value_name = "PACKAGE")]
    base: Option<PathBuf>,
    /// Lay the TOML files of this folder over the built-in formats
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    catalog: Option<PathBuf>,
}

impl Schema {
    pub fn run(self) -> anyhow::Result<Outcome> {
        ensure!(self.base.is_none() || self.form == Form::JsonSchema, "--base goes with --as json-schema");
        let assets =
            ReadFlags { catalog: self.catalog, ..ReadFlags::default() }.options().open(&self.base)?;
        assets.warnings().for_each(output::warning);
        let catalog = assets.catalog();
        let named = match &self.name {
            Some(name) => Some(catalog.named(name).map_err(anyhow::Error::msg)?),
            None => None,
        };
        let text = match (self.form, named) {
            (Form::Md, Some(named)) => catalog.markdown(named),
            (Form::Md, None) => catalog.markdown_index(),
            (Form::Toml, Some(named)) => catalog.toml([named]),
            (Form::Toml, None) => catalog.toml(catalog.names().map(|(_, named)| named)),
            (Form::JsonSchema, Some(Named::Struct(id))) => {
                catalog.json_schema(&catalog.json_schema_layouts(id), &names_and_types(&assets))
            }
            (Form::JsonSchema, Some(Named::Enum(id))) => {
                bail!("{} is an enum; only a struct has a JSON Schema", catalog[id].name)
            }
            (Form::JsonSchema, None) => catalog.json_schema(&[], &names_and_types(&assets)),
        };
        output::print_bytes(text.as_bytes())?;
        Ok(Outcome::of_errors(assets.flaws()))
    }
}

fn names_and_types(assets: &Assets) -> Vec<(&str, &str)> {
    assets.iter().filter(|asset| asset.has_name()).map(|asset| (asset.name(), asset.type_name())).collect()
}
