//! Turns one file into the bytes of its entry.

use std::path::Path;

use foldhash::HashSet;

use super::assign::AssetFile;
use super::encode::{Encoding, Packable};
use super::{Base, Notes, renumbered};
use crate::assets::Asset;
use crate::base::file::read_checked;
use crate::base::text;
use crate::dbpf::{names, stream};
use crate::decode::{Decoder, Presence, ReferenceField, Referent};
use crate::name::AssetName;
use crate::parser;
use crate::render::read::{Diagnostic, ParsedRendering, Syntax};
use crate::render::{Draft, Rendering};
use crate::schema::StructId;
use crate::source::Compression;
use crate::value::{Document, Misfit};

pub struct Compiler<'a> {
    base: &'a Base,
    /// The type and instance of every asset that is being packed.
    packed_ids: HashSet<(u32, u64)>,
}

/// What a file without a mistake gives.
#[derive(Clone)]
pub enum Compiled {
    /// The bytes of an entry that is new, or that differs from the base.
    Changed(Vec<u8>),
    /// The base has the same bytes already.
    Unchanged,
}

impl<'a> Compiler<'a> {
    pub fn new(base: &'a Base, files: &[AssetFile<'_>]) -> Self {
        Self { base, packed_ids: files.iter().map(|file| (file.key.type_id, file.key.instance)).collect() }
    }

    /// Also gives what there is to say about the file. After a mistake, that is all.
    pub fn compile(&self, file: &AssetFile<'_>) -> (Option<Compiled>, Notes) {
        let mut notes = Notes::default();
        let compiled = match (read_checked(&file.path), file.syntax) {
            (Ok(text), Some(syntax)) => self.compile_rendering(file, syntax, &text, &mut notes),
            (Ok(bytes), None) => self.compile_bytes(file, bytes, &mut notes),
            (Err(error), _) => {
                notes.mistake(&file.path, error);
                None
            }
        };
        if let (Some(Compiled::Changed(data)), Some(old)) = (&compiled, file.replaces)
            && data.is_empty()
            && old.size() > 0
        {
            let size = text::count(old.size(), "byte", "bytes");
            notes.warn(&file.path, format_args!("this empties the asset, which has {size} in the base"));
        }
        (compiled, notes)
    }

    /// Bytes are packed as they are even if they do not fit their format, because the catalog may be what is
    /// wrong.
    fn compile_bytes(&self, file: &AssetFile<'_>, mut data: Vec<u8>, notes: &mut Notes) -> Option<Compiled> {
        if file.name.may_be_compressed {
            if let Some(old) = file.replaces
                && old.stored(0..old.stored_size()).is_ok_and(|stored| *stored == *data)
            {
                return Some(Compiled::Unchanged);
            }
            data = self.decompressed(file, data, notes)?;
        }
        if let Some(old) = file.replaces
            && old.data().is_ok_and(|old_data| old_data == data)
        {
            return Some(Compiled::Unchanged);
        }
        if let Some(misfit) = self.misfit_in_every_layout(file, &data) {
            notes.warn(&file.path, format_args!("packed as it is, but it does not fit its format: {misfit}"));
        }
        if names::is_embedded_list(file.key) {
            let list = text::decode_file(&data);
            let warnings = list.warning().map(String::from).into_iter().chain(names::warnings(&list.text));
            warnings.for_each(|warning| notes.warn(&file.path, warning));
        }
        Some(Compiled::Changed(data))
    }

    /// The bytes of the entry that a `.bin` file holds, compressed or not. It is `None` after a mistake.
    fn decompressed(&self, file: &AssetFile<'_>, stored: Vec<u8>, notes: &mut Notes) -> Option<Vec<u8>> {
        if !stream::may_be_compressed(&stored) {
            return Some(stored);
        }
        // The bytes of an entry may themselves be a stream, and `raw/` then shows just what `data/` does.
        let was_compressed = file.replaces.is_some_and(|old| old.compression() != Compression::None);
        if let Some(old) = file.replaces
            && !was_compressed
            && old.data().is_ok_and(|data| stream::may_be_compressed(&data))
        {
            return Some(stored);
        }
        let problem = match stream::decompress(&stored) {
            Ok(Some((_, data))) => return Some(data),
            Ok(None) => "it starts as zlib, but is not one whole stream".into(),
            Err(error) => format!("it starts as RefPack, but {error}"),
        };
        // Plain bytes can start like a stream by chance.
        if file.format.is_some() && self.misfit_in_every_layout(file, &stored).is_none() {
            return Some(stored);
        }
        if was_compressed {
            notes.mistake(&file.path, format_args!("{problem}; if it holds plain bytes, remove the .bin"));
            return None;
        }
        notes.warn(&file.path, format_args!("{problem}, so it is packed as plain bytes"));
        Some(stored)
    }

    /// The misfit under the file's first possible layout, unless `data` fits one of them.
    fn misfit_in_every_layout(&self, file: &AssetFile<'_>, data: &[u8]) -> Option<Misfit> {
        let layouts = match (&file.layout, file.format) {
            (Some(layout), _) => std::slice::from_ref(layout),
            (None, Some(format)) => &format.layouts,
            (None, None) => {
                let decoder = self.base.assets.types().known_decoder(file.key.type_id)?;
                return decoder.decode(data.into()).misfit().cloned();
            }
        };
        let mut misfits = Vec::new();
        for &layout in layouts {
            match parser::decode(self.base.assets.catalog(), layout, data.into()).misfit() {
                Some(misfit) => misfits.push(misfit.clone()),
                None => return None,
            }
        }
        misfits.into_iter().next()
    }

    fn compile_rendering(
        &self,
        file: &AssetFile<'_>,
        syntax: Syntax,
        text: &[u8],
        notes: &mut Notes,
    ) -> Option<Compiled> {
        // `assign` refuses a rendering that has neither a layout nor an encoder.
        let format = file.layout.map_or(Packable::KnownType(file.key.type_id), Packable::Layout);
        let (path, mut if_packed) = (&file.path, Notes::default());
        let old = file.replaces.and_then(|asset| old_document(asset, path, &mut if_packed));
        // Any bytes may be packed under a type that the catalog does not describe, so an untouched extraction
        // must pack although it has such an entry that does not fit.
        let unreadable = file.replaces.filter(|_| old.is_none() && file.layout.is_none());
        if unreadable.is_some_and(|asset| is_untouched_misfit(asset, syntax, text)) {
            return Some(Compiled::Unchanged);
        }

        let is_changed = |data: &[u8]| old.as_ref().is_none_or(|old| old.data() != data);
        let review = |layout, rendering: &ParsedRendering<'_>, encoded: &mut parser::Encoded| {
            renumbered::settle(path, rendering, encoded, old.is_some(), &mut if_packed);
            if is_changed(&encoded.data) {
                self.missing_references(layout, rendering, old.as_ref())
            } else {
                Vec::new()
            }
        };
        match format.encode(self.base.assets.types(), syntax, text, old.as_ref(), None, review) {
            Ok(Encoding { data, warnings, doubts }) => {
                notes.append(if_packed);
                notes.add_warnings(path, warnings);
                doubts.iter().for_each(|doubt| notes.warn(path, doubt));
                Some(if is_changed(&data) { Compiled::Changed(data) } else { Compiled::Unchanged })
            }
            Err(mistakes) => {
                notes.add_mistakes(path, mistakes);
                if unreadable.is_some() {
                    notes.warn(
                        path,
                        "its entry in the base cannot be read whole; to keep that, delete this file",
                    );
                }
                None
            }
        }
    }

    /// Compiles the asset `old` as a row of a table has edited it.
    pub fn compile_draft(
        &self,
        layout: StructId,
        draft: &Draft<'_>,
        old: &Document,
    ) -> Result<Encoding, Vec<Diagnostic>> {
        let review = |rendering: &ParsedRendering<'_>| self.missing_references(layout, rendering, Some(old));
        Packable::Layout(layout).encode_draft(self.base.assets.types(), draft, old, None, review)
    }

    /// A warning for each reference that leads nowhere. A name that the `old` version had too gets none,
    /// because the user did not cause that.
    fn missing_references(
        &self,
        layout: StructId,
        rendering: &ParsedRendering<'_>,
        old: Option<&Document>,
    ) -> Vec<Diagnostic> {
        let decoder = self.base.assets.types().catalog_decoder(layout);
        let mut missing = Vec::new();
        decoder.visit_references(&rendering.document, &mut |field| {
            if self.leads_nowhere(&field) {
                missing.push((field.node, field.path.to_string()));
            }
        });
        if missing.is_empty() {
            return Vec::new();
        }

        let old_texts: HashSet<_> =
            old.into_iter().flat_map(Document::values).filter_map(|node| node.text()).collect();
        let place =
            if self.base.is_given() { "in neither the base nor the folder" } else { "not in the folder" };
        let mut warnings = Vec::new();
        for (node, field_path) in missing {
            if let Some(name) = node.text()
                && !old_texts.contains(&name)
                && let Some(line) = rendering.line_of(node)
            {
                warnings.push(Diagnostic {
                    line,
                    path: field_path,
                    message: format!("the asset {name:?} is {place}"),
                });
            }
        }
        warnings
    }

    fn leads_nowhere(&self, field: &ReferenceField<'_, '_>) -> bool {
        let Referent::Name(name) = &field.referent else { return false };
        if field.presence != Presence::Required || self.base.assets.resolve(&field.referent).is_some() {
            return false;
        }
        let name = AssetName::parse_reference(name);
        let type_ids = self.base.assets.types().possible_ids(name.extension).all();
        !type_ids.iter().any(|&type_id| self.packed_ids.contains(&(type_id, name.stem.instance())))
    }
}

/// Whether `asset` does not fit its format, and `text` is just what `extract` writes for it.
fn is_untouched_misfit(asset: Asset<'_>, syntax: Syntax, text: &[u8]) -> bool {
    let Some(document) = asset.decode().ok().filter(|document| document.misfit().is_some()) else {
        return false;
    };
    let rendering = if syntax == Syntax::Json { Rendering::Json } else { Rendering::Xml };
    let mut rendered = Vec::new();
    rendering.render(&document, &mut rendered).is_ok() && rendered == text
}

/// The base's version of an asset, from which the encoder takes the hidden bytes. If that cannot be read
/// whole, the file at `path` gets a warning.
fn old_document(asset: Asset<'_>, path: &Path, notes: &mut Notes) -> Option<Document> {
    let error = match asset.decode() {
        Ok(document) => match asset.check_fit(&document) {
            Ok(()) => return Some(document),
            Err(misfit) => misfit,
        },
        Err(error) => error,
    };
    let why = error.description();
    notes.warn(
        path,
        format_args!(
            "bytes that no field covers are zero, because its entry in the base cannot be read whole: {why}"
        ),
    );
    None
}
