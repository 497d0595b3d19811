//! Turns the text of a rendering into the bytes of an entry, whether the catalog describes its format or an
//! encoder knows it.

use crate::assets::Asset;
use crate::decode::{Decoder, TypeTable};
use crate::parser::{self, Cause, Doubt, KnownOrigins};
use crate::render::Draft;
use crate::render::read::{Diagnostic, Omitted, ParsedRendering, Syntax, SyntaxFile, read};
use crate::schema::StructId;
use crate::value::Document;

/// A format whose renderings can be packed.
#[derive(Clone, Copy)]
pub enum Packable {
    Layout(StructId),
    /// The type with this id has an encoder.
    KnownType(u32),
}

/// The bytes of an entry, and what there is to say about them.
pub struct Encoding {
    pub data: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
    /// Where hidden bytes may not have stayed with their element of a list.
    pub doubts: Vec<String>,
}

impl Packable {
    pub fn of(asset: Asset<'_>) -> Option<Self> {
        match asset.layout_choice() {
            Some(choice) => Some(Self::Layout(choice.layout)),
            None => Self::known(asset.assets().types(), asset.key().type_id),
        }
    }

    pub fn known(types: &TypeTable, type_id: u32) -> Option<Self> {
        types.has_known_encoder(type_id).then_some(Self::KnownType(type_id))
    }

    pub fn decoder(self, types: &TypeTable) -> Box<dyn Decoder + '_> {
        match self {
            Self::Layout(layout) => Box::new(types.catalog_decoder(layout)),
            Self::KnownType(id) => types.known_decoder(id).expect("a type with an encoder has a decoder"),
        }
    }

    /// The entry that `text` renders, with the hidden bytes of `old`. For a format of the catalog, `review`
    /// may mend the bytes, and gives further warnings.
    pub fn encode(
        self,
        types: &TypeTable,
        syntax: Syntax,
        text: &[u8],
        old: Option<&Document>,
        origins: Option<&KnownOrigins>,
        review: impl FnOnce(StructId, &ParsedRendering<'_>, &mut parser::Encoded) -> Vec<Diagnostic>,
    ) -> Result<Encoding, Vec<Diagnostic>> {
        let Self::Layout(layout) = self else {
            let decoder = self.decoder(types);
            let encoder = decoder.encoder().expect("the type has an encoder");
            let encoded = encoder.encode(&SyntaxFile::parse(syntax, text)?, old)?;
            return Ok(Encoding { data: encoded.data, warnings: encoded.warnings, doubts: Vec::new() });
        };
        let rendering = read(types.catalog(), layout, syntax, Omitted::Mistake, text)?;
        let mut encoded =
            parser::encode_with_origins(types.catalog(), layout, &rendering.document, old, origins)
                .map_err(about_whole_file)?;
        let further = review(layout, &rendering, &mut encoded);
        let mut warnings = [rendering.warnings, further].concat();
        warnings.sort_by_key(|warning| warning.line);
        Ok(Encoding { data: encoded.data, warnings, doubts: encoded.doubts.iter().map(describe).collect() })
    }

    /// Like [`Self::encode`]. The lines of the diagnostics mean nothing.
    pub fn encode_draft(
        self,
        types: &TypeTable,
        draft: &Draft<'_>,
        old: &Document,
        origins: Option<&KnownOrigins>,
        review: impl FnOnce(&ParsedRendering<'_>) -> Vec<Diagnostic>,
    ) -> Result<Encoding, Vec<Diagnostic>> {
        let json = draft.to_json().map_err(about_whole_file)?;
        self.encode(types, Syntax::Json, &json, Some(old), origins, |_, rendering, _| review(rendering))
    }
}

fn about_whole_file(mistake: impl ToString) -> Vec<Diagnostic> {
    vec![Diagnostic { line: 1, path: String::new(), message: mistake.to_string() }]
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
