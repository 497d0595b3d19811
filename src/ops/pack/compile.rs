//! Turns one file into the bytes of its entry.

use std::fs;

use foldhash::HashSet;

use super::target::Target;
use super::{Base, Note, Notes};
use crate::assets::{Asset, name_table};
use crate::base::{input, text};
use crate::dbpf::stream;
use crate::parser::{self, FieldVisit};
use crate::render::read::{Omitted, ReadRendering, Remark, Syntax, read};
use crate::schema::{self, StructId};
use crate::value::{Document, Kind, Node};

pub struct Compiler<'a> {
    base: &'a Base,
    /// The type and instance of every asset that is being packed.
    packed: HashSet<(u32, u64)>,
}

impl<'a> Compiler<'a> {
    pub fn new(base: &'a Base, targets: &[Target<'_>]) -> Self {
        Self {
            base,
            packed: targets.iter().map(|target| (target.key.type_id, target.key.instance)).collect(),
        }
    }

    /// The bytes of the entry, unless the file has mistakes or the base has the same bytes.
    pub fn compile(&self, target: &Target<'_>) -> (Option<Vec<u8>>, Notes) {
        let (path, mut notes) = (&target.file.path, Notes::default());
        let contents = || -> Result<_, input::ReadError> {
            input::in_memory(fs::metadata(path)?.len())?;
            Ok(fs::read(path)?)
        };
        let data = match (contents(), target.file.syntax.zip(target.layout)) {
            (Ok(file), Some((syntax, layout))) => self.rendering(target, syntax, layout, &file, &mut notes),
            (Ok(file), None) => self.bytes(target, file, &mut notes),
            (Err(error), _) => {
                notes.mistake(path, error);
                None
            }
        };
        if let Some(old) = target.replaces.filter(|old| old.size() > 0)
            && data.as_ref().is_some_and(Vec::is_empty)
        {
            let size = text::count(old.size(), "byte", "bytes");
            notes.warn(path, format_args!("this empties the asset, which has {size} in the base"));
        }
        (data, notes)
    }

    /// Bytes are packed as they are, even if they do not fit: the catalog may be what is wrong.
    fn bytes(&self, target: &Target<'_>, file: Vec<u8>, notes: &mut Notes) -> Option<Vec<u8>> {
        let is_stored =
            |asset: Asset<'_>| asset.stored(0..asset.stored_size()).is_ok_and(|stored| *stored == *file);
        if target.name.stored && target.replaces.is_some_and(is_stored) {
            return None;
        }
        let plain = target.name.stored.then(|| stream::decompress(&file).ok()?).flatten();
        let data = plain.map_or(file, |(_, data)| data);
        if target.replaces.is_some_and(|asset| asset.data().is_ok_and(|old| old == data)) {
            return None;
        }
        let every = target.format.map_or(&[][..], |format| &format.layouts);
        let layouts = if target.layout.is_some() { target.layout.as_slice() } else { every };
        let misfit =
            |&layout| parser::decode(self.base.assets.catalog(), layout, data.clone()).misfit().cloned();
        if let Some([misfit, ..]) = layouts.iter().map(misfit).collect::<Option<Vec<_>>>().as_deref() {
            notes.warn(
                &target.file.path,
                format_args!("packed as it is, but it does not fit its format: {misfit}"),
            );
        }
        Some(data)
    }

    fn rendering(
        &self,
        target: &Target<'_>,
        syntax: Syntax,
        layout: StructId,
        file: &[u8],
        notes: &mut Notes,
    ) -> Option<Vec<u8>> {
        let (catalog, path) = (self.base.assets.catalog(), &target.file.path);
        let located = |remark| Note::at(path, remark);
        let reading = read(catalog, layout, syntax, Omitted::Mistake, file);
        let mut reading = reading.map_err(|all| notes.mistakes.extend(all.into_iter().map(located))).ok()?;
        let old = target.replaces.and_then(|asset| {
            let whole = asset.parse().and_then(|old| asset.misfit(&old).map_or(Ok(old), Err));
            let unusable = "bytes that no field covers are zero, because its entry in the base is of no use";
            whole.map_err(|error| notes.warn(path, format_args!("{unusable}: {}", error.cause()))).ok()
        });
        let encoded = parser::encode(catalog, layout, &reading.document, old.as_ref());
        let encoded = encoded.map_err(|error| notes.mistake(path, error)).ok()?;

        let changed = old.as_ref().is_none_or(|old| old.data() != encoded.data);
        if changed {
            reading.warnings.append(&mut self.dangling(layout, &reading, old.as_ref()));
            reading.warnings.sort_by_key(|warning| warning.line);
        }
        notes.warnings.extend(reading.warnings.into_iter().map(located));
        for element in encoded.unpaired {
            let lost = "so the bytes that its fields do not cover are dropped";
            let advice = "to keep them, move an element and edit it in separate runs";
            notes.warn(
                path,
                format_args!("{element} of the base pairs with no element here, {lost}; {advice}"),
            );
        }
        changed.then_some(encoded.data)
    }

    /// The references that lead nowhere, without those that already did so in the base.
    fn dangling(&self, layout: StructId, reading: &ReadRendering<'_>, old: Option<&Document>) -> Vec<Remark> {
        let catalog = self.base.assets.catalog();
        let mut found = Vec::new();
        parser::walk_fields(catalog, layout, &reading.document, |site| {
            if self.dangles(site) {
                found.push((site.node, site.path.to_string()));
            }
        });
        let mut inherited = HashSet::default();
        if let Some(old) = old.filter(|_| !found.is_empty()) {
            parser::walk_fields(catalog, layout, old, |site| inherited.extend(site.node.text()));
        }
        let place =
            if self.base.is_given() { "in neither the base nor the folder" } else { "not in the folder" };
        let remark = |(node, path): (Node<'_>, String)| {
            let name = node.text().filter(|name| !inherited.contains(name))?;
            Some(Remark {
                line: reading.line_of(node)?,
                path,
                message: format!("the asset {name:?} is {place}"),
            })
        };
        found.into_iter().filter_map(remark).collect()
    }

    fn dangles(&self, site: FieldVisit<'_, '_>) -> bool {
        if site.node.kind() != Kind::Text || !matches!(self.base.assets.follow(site), Some(None)) {
            return false;
        }
        let name = text::decode(site.node.bytes());
        let bare = text::strip_suffix(&name, ".bin").filter(|bare| bare.contains('.'));
        let (stem, extension) = name_table::split(bare.unwrap_or(&name));
        let implied = site.field.refers_to.as_deref().filter(|_| extension.is_empty());
        !self.packed.contains(&(schema::type_id(implied.unwrap_or(extension)), name_table::ids(stem).1))
    }
}
