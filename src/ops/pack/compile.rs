//! Turns one file into the bytes of its entry.

use std::path::Path;

use foldhash::HashSet;

use super::assign::AssetFile;
use super::{BasePackage, Note, Notes, renumbered};
use crate::assets::Asset;
use crate::base::file::read_checked;
use crate::base::text;
use crate::dbpf::{names, stream};
use crate::decode::{Decoder, Encoded, Presence, ReferenceField, Referent};
use crate::name::AssetName;
use crate::parser::{self, Cause, Doubt};
use crate::render::Rendering;
use crate::render::read::{Diagnostic, Omitted, ParsedRendering, Syntax, SyntaxFile, read};
use crate::schema::StructId;
use crate::source::Compression;
use crate::value::{Document, Misfit};

pub struct Compiler<'a> {
    base: &'a BasePackage,
    /// The type and instance of every asset that is being packed.
    packed_ids: HashSet<(u32, u64)>,
}

/// What a file gives.
pub enum Compiled {
    /// The bytes of an entry that is new, or that differs from the base.
    Changed(Vec<u8>),
    /// The base has the same bytes already.
    Unchanged,
    /// The notes say why.
    Failed,
}

impl<'a> Compiler<'a> {
    pub fn new(base: &'a BasePackage, files: &[AssetFile<'_>]) -> Self {
        Self { base, packed_ids: files.iter().map(|file| (file.key.type_id, file.key.instance)).collect() }
    }

    /// Also gives what there is to say about the file.
    pub fn compile(&self, file: &AssetFile<'_>) -> (Compiled, Notes) {
        let mut notes = Notes::default();
        let compiled = match (read_checked(&file.path), file.syntax) {
            (Ok(text), Some(syntax)) => match file.layout {
                Some(layout) => self.compile_rendering(file, layout, syntax, &text, &mut notes),
                None => self.compile_with_encoder(file, syntax, &text, &mut notes),
            },
            (Ok(bytes), None) => self.compile_bytes(file, bytes, &mut notes),
            (Err(error), _) => {
                notes.mistake(&file.path, error);
                Compiled::Failed
            }
        };
        if let (Compiled::Changed(data), Some(old)) = (&compiled, file.replaces)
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
    fn compile_bytes(&self, file: &AssetFile<'_>, mut data: Vec<u8>, notes: &mut Notes) -> Compiled {
        if file.name.may_be_compressed {
            if let Some(old) = file.replaces
                && old.stored(0..old.stored_size()).is_ok_and(|stored| *stored == *data)
            {
                return Compiled::Unchanged;
            }
            let Some(decompressed) = self.decompressed(file, data, notes) else { return Compiled::Failed };
            data = decompressed;
        }
        if let Some(old) = file.replaces
            && old.data().is_ok_and(|old_data| old_data == data)
        {
            return Compiled::Unchanged;
        }
        if let Some(misfit) = self.misfit_in_every_layout(file, &data) {
            notes.warn(&file.path, format_args!("packed as it is, but it does not fit its format: {misfit}"));
        }
        if names::is_embedded_list(file.key) {
            let list = text::decode_file(&data);
            let warnings = list.warning().map(String::from).into_iter().chain(names::warnings(&list.text));
            warnings.for_each(|warning| notes.warn(&file.path, warning));
        }
        Compiled::Changed(data)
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

    /// Compiles the rendering of a format that the catalog does not describe.
    fn compile_with_encoder(
        &self,
        file: &AssetFile<'_>,
        syntax: Syntax,
        text: &[u8],
        notes: &mut Notes,
    ) -> Compiled {
        let mut about_base = Notes::default();
        let old = file.replaces.and_then(|asset| old_document(asset, &file.path, &mut about_base));
        // Any bytes may be packed under such a type, so an untouched extraction must pack although it has an
        // entry that does not fit.
        if old.is_none() && file.replaces.is_some_and(|asset| is_untouched_misfit(asset, syntax, text)) {
            return Compiled::Unchanged;
        }
        let decoder = self.base.assets.types().known_decoder(file.key.type_id);
        let encoder = decoder.as_deref().and_then(Decoder::encoder);
        let encoder = encoder.expect("`assign` refuses a rendering that has neither a layout nor an encoder");
        let as_note = |diagnostic| Note::from_diagnostic(&file.path, diagnostic);
        match SyntaxFile::parse(syntax, text).and_then(|parsed| encoder.encode(&parsed, old.as_ref())) {
            Ok(Encoded { data, warnings }) => {
                notes.append(about_base);
                notes.warnings.extend(warnings.into_iter().map(as_note));
                if old.is_some_and(|old| old.data() == data) {
                    Compiled::Unchanged
                } else {
                    Compiled::Changed(data)
                }
            }
            Err(mistakes) => {
                notes.mistakes.extend(mistakes.into_iter().map(as_note));
                if file.replaces.is_some() && old.is_none() {
                    notes.warn(
                        &file.path,
                        "its entry in the base cannot be read whole; to keep that, delete this file",
                    );
                }
                Compiled::Failed
            }
        }
    }

    fn compile_rendering(
        &self,
        file: &AssetFile<'_>,
        layout: StructId,
        syntax: Syntax,
        text: &[u8],
        notes: &mut Notes,
    ) -> Compiled {
        let (catalog, path) = (self.base.assets.catalog(), &file.path);
        let mut rendering = match read(catalog, layout, syntax, Omitted::Mistake, text) {
            Ok(rendering) => rendering,
            Err(mistakes) => {
                notes
                    .mistakes
                    .extend(mistakes.into_iter().map(|mistake| Note::from_diagnostic(path, mistake)));
                return Compiled::Failed;
            }
        };
        let old = file.replaces.and_then(|asset| old_document(asset, path, notes));
        let mut encoded = match parser::encode(catalog, layout, &rendering.document, old.as_ref()) {
            Ok(encoded) => encoded,
            Err(error) => {
                notes.mistake(path, error);
                return Compiled::Failed;
            }
        };
        renumbered::settle(path, &rendering, &mut encoded, old.is_some(), notes);

        let is_changed = old.as_ref().is_none_or(|old| old.data() != encoded.data);
        if is_changed {
            rendering.warnings.extend(self.missing_references(layout, &rendering, old.as_ref()));
            rendering.warnings.sort_by_key(|warning| warning.line);
        }
        notes
            .warnings
            .extend(rendering.warnings.into_iter().map(|warning| Note::from_diagnostic(path, warning)));
        for doubt in &encoded.doubts {
            notes.warn(path, describe(doubt));
        }
        if is_changed { Compiled::Changed(encoded.data) } else { Compiled::Unchanged }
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

fn describe(Doubt { list, index, cause }: &Doubt) -> String {
    let what_and_cure = match cause {
        Cause::Unpaired => {
            "pairs with no element here, so the bytes that its fields do not cover are dropped; to keep them, \
             move an element and edit it in separate runs"
        }
        Cause::Lookalikes => {
            "has the same values as another element, so the bytes that its fields do not cover may now be with \
             the wrong one; to be sure, first make their values differ, in a run of its own"
        }
        Cause::Unlike => {
            "cannot be recognised here for certain, so the bytes that its fields do not cover may now be with \
             another element; to be sure, remove, insert and edit in separate runs, and one value of it in each"
        }
        Cause::OtherList => {
            "may have moved to another list, where it does not get the bytes that its fields do not cover"
        }
    };
    format!("{list}[{index}] of the base {what_and_cure}")
}
