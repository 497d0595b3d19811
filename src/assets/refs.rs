//! References between assets: `asset` fields, and `key` fields that name an entry with its type.

use rayon::prelude::*;

use super::{Asset, Assets, Error, name_table};
use crate::base::input::u32_at;
use crate::base::{hash, text};
use crate::parser::{self, FieldVisit};
use crate::render;
use crate::schema::{NAME_TABLE_TYPE, Ty};
use crate::value::{Document, Kind};

/// A field that names an asset.
pub struct Reference<'a> {
    /// The path of the field.
    pub field: String,
    /// The name as it is written there.
    pub name: String,
    /// `None` if no source has that asset.
    pub target: Option<Asset<'a>>,
}

impl<'a> Asset<'a> {
    /// The references in `document`, which is this asset's, in the order of its fields.
    pub(crate) fn references(self, document: &Document) -> Vec<Reference<'a>> {
        let mut references = Vec::new();
        self.visit_references(document, |site, target| {
            let name = site.node.text().map_or_else(|| render::inline(site.node), Into::into);
            let name =
                target.filter(|_| site.node.kind() == Kind::Ids).map_or(name, |target| target.name().into());
            references.push(Reference { field: site.path.to_string(), name, target });
        });
        references
    }

    fn visit_references(
        self,
        document: &Document,
        mut visit: impl FnMut(FieldVisit<'_, '_>, Option<Asset<'a>>),
    ) {
        let Some(pick) = self.pick() else { return };
        parser::walk_fields(self.assets().catalog(), pick.layout, document, |site| {
            if let Some(target) = self.assets().follow(site) {
                visit(site, target);
            }
        });
    }
}

impl Assets {
    /// `None` if the site is no reference, and `Some(None)` if it is one that leads nowhere.
    pub(crate) fn follow(&self, site: FieldVisit<'_, '_>) -> Option<Option<Asset<'_>>> {
        match (site.ty, site.node.kind()) {
            (Ty::Asset | Ty::Key, Kind::Text) => {}
            (Ty::Key, Kind::Ids) => return self.follow_hashes(site).map(Some),
            _ => return None,
        }
        let name = text::decode(site.node.bytes());
        let (stem, extension) = name_table::split(&name);
        if stem.is_empty() || stem.eq_ignore_ascii_case("[null]") {
            return None;
        }
        match (site.ty, extension, &site.field.refers_to) {
            (Ty::Asset, "", Some(implied)) => Some(self.resolve(&format!("{name}.{implied}"))),
            (Ty::Asset, ..) => Some(self.resolve(&name)),
            (_, "", _) => None,
            // Most keys name models, sounds and scripts, which other packages hold.
            _ => Some(self.resolve(&name)).filter(|found| found.is_some() || self.is_asset_type(extension)),
        }
    }

    fn is_asset_type(&self, extension: &str) -> bool {
        self.catalog.format_named(extension).is_some_and(|format| format.name != NAME_TABLE_TYPE)
    }

    fn follow_hashes(&self, site: FieldVisit<'_, '_>) -> Option<Asset<'_>> {
        let [instance, type_word] = [0, 4].map(|at| u32_at(site.node.document().data(), site.at + at));
        let named =
            self.catalog.formats().iter().find(|format| hash::name(format.name.as_bytes()) == type_word);
        self.with_id(named.map_or(type_word, |format| format.type_id), instance.into()).next()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Uses,
    UsedBy,
}

/// Who refers to whom, among all assets.
pub struct Graph {
    /// For each direction, sorted pairs of an asset and its neighbour, by index.
    edges: [Vec<(u32, u32)>; 2],
    /// The entries whose references are not all known.
    pub errors: Vec<Error>,
}

impl Graph {
    /// Parses every asset, on all cores.
    pub fn new(assets: &Assets) -> Self {
        let scan = |index: usize| {
            let (asset, mut edges) = (assets.at(index), Vec::new());
            asset.format()?;
            let error = asset.parse().map_or_else(Some, |document| {
                asset.visit_references(&document, |_, target| {
                    edges.extend(target.map(|target| (index as u32, target.index() as u32)));
                });
                asset.misfit(&document)
            });
            edges.sort_unstable();
            edges.dedup();
            Some((edges, error))
        };
        let (uses, errors): (Vec<_>, Vec<_>) =
            (0..assets.entries.len()).into_par_iter().filter_map(scan).unzip();
        let uses = uses.concat();
        let mut used_by: Vec<_> = uses.iter().map(|&(from, to)| (to, from)).collect();
        used_by.par_sort_unstable();
        Self { edges: [uses, used_by], errors: errors.into_iter().flatten().collect() }
    }

    /// Every pair of an asset and its neighbour, sorted.
    pub fn edges(&self, direction: Direction) -> &[(u32, u32)] {
        &self.edges[direction as usize]
    }

    /// Where in [`Graph::edges`] those of one asset lie.
    pub fn range(&self, direction: Direction, asset: u32) -> std::ops::Range<usize> {
        let edges = self.edges(direction);
        edges.partition_point(|edge| edge.0 < asset)..edges.partition_point(|edge| edge.0 <= asset)
    }
}
