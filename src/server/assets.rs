//! Lays out the assets that a server lists, opens by name, or opens because another refers to them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::ServerContent;
use super::layout::{AssetRule, ReferenceRule, WantedName};
use super::planner::{Need, Planner};
use super::template::{NAME, REFERENCE, STAGE, fill, fixed_folder};
use crate::assets::{Asset, Reference, Selection};
use crate::base::text;
use crate::decode::Referent;
use crate::error::{Error, ErrorKind};
use crate::name::{AssetName, Stem};
use crate::view::ViewId;

fn need(is_optional: bool) -> Need {
    if is_optional { Need::Optional } else { Need::Required }
}

impl<'a> Planner<'a> {
    /// Fails if the rule names a type that does not exist.
    pub(super) fn add_assets(&mut self, rule: &AssetRule) -> Result<(), Error> {
        let of_type = self.selection(&rule.type_name)?;
        if let Some(references) = &rule.references {
            self.selection(&references.type_name)?;
        }
        match &rule.names {
            Some(names) => names.iter().for_each(|wanted| self.add_by_name(rule, wanted)),
            None => self.add_all(rule, of_type.choose(self.assets.iter())),
        }
        Ok(())
    }

    fn selection(&self, type_name: &str) -> Result<Selection, Error> {
        let selection = Selection::new(&[type_name.into()], &[], None).expect("there is no glob to be wrong");
        let in_layout =
            |error| Error::new(ErrorKind::Catalog, format_args!("the layout of {}: {error}", self.server));
        selection.check_types(&[self.assets]).map_err(in_layout)?;
        Ok(selection)
    }

    fn add_by_name(&mut self, rule: &AssetRule, WantedName { name, stage, optional }: &WantedName) {
        let whole_name = format!("{name}.{}", rule.type_name);
        let stage = stage.as_deref().unwrap_or_default();
        match self.assets.resolve(&Referent::Name((&whole_name).into())) {
            Some(asset) => self.add_asset(rule, asset, &[(NAME, name), (STAGE, stage)]),
            None => self.lack(whole_name, need(rule.optional || *optional)),
        }
    }

    fn add_all(&mut self, rule: &AssetRule, mut assets: Vec<Asset<'a>>) {
        let template = rule.path.get_ref();
        if let Some(folder) = fixed_folder(template) {
            self.folder.folders.insert(folder.into());
            self.folder.loaded_whole.extend((!rule.optional).then(|| folder.into()));
        }
        if assets.is_empty() {
            self.lack(format!("an asset of the type {}", rule.type_name), need(rule.optional));
        }
        // A server knows no groups. So of the assets with one name, that of the latest source gets it.
        assets.sort_by_key(|asset| Reverse(asset.location().source));
        let mut namesakes: HashMap<String, u32> = HashMap::default();
        let mut hidden = Vec::new();
        for asset in assets {
            let own_name = asset.unnumbered_stem();
            let copy = namesakes.entry(own_name.to_ascii_lowercase()).or_default();
            *copy += 1;
            let name = if *copy == 1 { own_name.into() } else { Stem(own_name).with_copy(*copy) };
            if *copy > 1 {
                hidden.push((asset, fill(template, &[(NAME, &name)])));
            } else if !asset.has_name() {
                self.unnamed.push(fill(template, &[(NAME, &name)]));
            }
            self.add_asset(rule, asset, &[(NAME, &name)]);
        }
        if let Some((asset, path)) = hidden.first() {
            self.folder.warnings.push(format!(
                "{} will not find {} whose name another has too, such as {} of {}, which is {path}",
                self.server,
                text::count(hidden.len(), "asset", "assets"),
                asset.path(),
                asset.file().display()
            ));
        }
    }

    fn add_asset(&mut self, rule: &AssetRule, asset: Asset<'a>, values: &[(&str, &str)]) {
        self.add_view(fill(rule.path.get_ref(), values), asset, rule.view.0);
        if let Some(references) = &rule.references
            && asset.has_references()
        {
            self.add_references(references, need(rule.optional), asset, values);
        }
    }

    fn add_references(
        &mut self,
        rule: &ReferenceRule,
        need: Need,
        holder: Asset<'a>,
        values: &[(&str, &str)],
    ) {
        let mut references = Vec::new();
        let outcome = holder.scan_references(|field, target| {
            references.push(Reference::new(holder, field, target));
        });
        self.folder.findings.extend(outcome.err());
        let type_id = |type_name: &str| self.assets.types().possible_ids(type_name).preferred;
        let wanted_type_id = type_id(&rule.type_name);
        references.retain(|reference| match reference.target() {
            Some(target) => target.is_of_type(&rule.type_name),
            None => type_id(AssetName::parse_reference(reference.whole_name()).extension) == wanted_type_id,
        });
        for reference in references {
            let Some(target) = reference.target() else {
                self.lack(format!("{}, which {} names", reference.name(), holder.short_path()), need);
                continue;
            };
            let path = fill(rule.path.get_ref(), &[values, &[(REFERENCE, reference.name())]].concat());
            self.add_view(path, target, rule.view.0);
        }
    }

    fn add_view(&mut self, path: String, asset: Asset<'_>, view: ViewId) {
        match asset.require_view(view) {
            Ok(()) => self.add_file(path, ServerContent::Asset(view, asset.index() as u32), false),
            Err(error) => self.folder.findings.push(error),
        }
    }
}
