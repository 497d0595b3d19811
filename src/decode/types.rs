//! The one table of types: which id the `Type` of `Name.Type` stands for, and which name an id has.
//!
//! It knows the types from four places: the formats of the catalog, a user's `reg_type.txt`, [`KNOWN_TYPES`],
//! and the folders that the opened sources have in the tree.

use std::sync::OnceLock;

use foldhash::HashMap;

use super::catalog::Gaps;
use super::{CatalogDecoder, Decoder, KNOWN_TYPES};
use crate::base::text;
use crate::name::{AssetName, hash, hashed_type_id};
use crate::schema::{Catalog, LazyCatalog, StructId};

/// A row of [`KNOWN_TYPES`].
pub struct KnownType {
    extension: &'static str,
    id: u32,
    decoder: Option<fn() -> Box<dyn Decoder>>,
}

impl KnownType {
    pub const fn with_id(extension: &'static str, id: u32) -> Self {
        Self { extension, id, decoder: None }
    }

    /// A type whose id is the hash of its bare extension, as for most of those in SporeModder-FX's list.
    pub const fn hashed(extension: &'static str) -> Self {
        Self::with_id(extension, hash::name(extension.as_bytes()))
    }

    #[allow(dead_code, reason = "the catalog describes every built-in format; tests/recipes.rs uses this")]
    pub const fn decoded_by(self, decoder: fn() -> Box<dyn Decoder>) -> Self {
        Self { decoder: Some(decoder), ..self }
    }

    fn by_id(id: u32) -> Option<&'static Self> {
        KNOWN_TYPES.iter().find(|known| known.id == id)
    }

    fn by_extension(extension: &str) -> Option<&'static Self> {
        KNOWN_TYPES.iter().find(|known| known.extension.eq_ignore_ascii_case(extension))
    }
}

/// The ids that the name of a type may stand for. Some of them may be equal.
#[derive(Clone, Copy)]
pub struct PossibleIds {
    /// The id of the type's format, or else `by_darkspore`.
    pub preferred: u32,
    /// The hash of `Type.bin`.
    by_darkspore: u32,
    /// The id in [`KNOWN_TYPES`], or else the hash of `Type`.
    by_spore: u32,
}

impl PossibleIds {
    /// The likeliest comes first.
    pub fn all(self) -> [u32; 3] {
        [self.preferred, self.by_darkspore, self.by_spore]
    }
}

pub struct TypeTable {
    catalog: LazyCatalog,
    /// The gaps in the catalog's structs. Only `explain` and `diff` need them.
    gaps: OnceLock<Gaps>,
    /// The name that the user's lists give to each id.
    listed_names: HashMap<u32, String>,
    /// The id that those lists give to each name, by the name in lower case.
    listed_ids: HashMap<String, u32>,
    /// The ids of the entries in each type folder of the tree, by the folder's name in lower case. A folder
    /// has several if lists give one name to several ids.
    folder_ids: HashMap<String, Vec<u32>>,
}

impl TypeTable {
    pub fn new(catalog: LazyCatalog) -> Self {
        Self {
            catalog,
            gaps: OnceLock::new(),
            listed_names: HashMap::default(),
            listed_ids: HashMap::default(),
            folder_ids: HashMap::default(),
        }
    }

    /// Adds a line of a `reg_type.txt`. A later line for the same id replaces it.
    pub fn add_listed(&mut self, id: u32, name: &str) {
        self.listed_ids.insert(name.to_ascii_lowercase(), id);
        self.listed_names.insert(id, name.into());
    }

    /// Records that the tree shows entries of the type `id` in the folder `name`.
    pub fn add_folder(&mut self, id: u32, name: &str) {
        self.folder_ids.entry(name.to_ascii_lowercase()).or_default().push(id);
    }

    /// Waits until the catalog is loaded.
    pub fn catalog(&self) -> &Catalog {
        self.catalog.get()
    }

    /// The id of a file that is named `Name.{extension}`, whether or not there is an entry of that type.
    pub fn id_of_file(&self, extension: &str) -> u32 {
        if let Some(&id) = self.folder_ids(extension).first() {
            return id;
        }
        hex_type_id(extension)
            .or_else(|| self.format_id(extension))
            .or_else(|| self.listed_id(extension))
            .or_else(|| Some(KnownType::by_extension(extension)?.id))
            .unwrap_or_else(|| hashed_type_id(extension))
    }

    /// The ids that `extension` may stand for in a reference, or in a name that a user looks up.
    ///
    /// No name list plays a part, so that a reference leads to the same asset with and without `--registry`.
    pub fn possible_ids(&self, extension: &str) -> PossibleIds {
        if let Some(id) = hex_type_id(extension) {
            return PossibleIds { preferred: id, by_darkspore: id, by_spore: id };
        }
        let by_darkspore = hashed_type_id(extension);
        let by_spore = match KnownType::by_extension(extension) {
            Some(known) => known.id,
            None => hash::name(extension.as_bytes()),
        };
        PossibleIds { preferred: self.format_id(extension).unwrap_or(by_darkspore), by_darkspore, by_spore }
    }

    /// The ids of the entries that a row `Name.{extension}` of a name table gives its name to. There is
    /// at least one, and the likeliest comes first.
    pub fn ids_of_table_row(&self, extension: &str) -> Vec<u32> {
        let PossibleIds { preferred, by_darkspore, by_spore } = self.possible_ids(extension);
        let mut ids = vec![preferred, by_darkspore];
        // A name table is Darkspore's, so Spore's rule counts only for the types that are known to follow it.
        if KnownType::by_extension(extension).is_some() && by_spore != preferred {
            ids.push(by_spore);
        }
        ids.dedup();
        ids
    }

    /// The ids of the entries in the type folder `name`.
    pub fn folder_ids(&self, name: &str) -> &[u32] {
        self.folder_ids.get(&name.to_ascii_lowercase()).map_or(&[], Vec::as_slice)
    }

    fn format_id(&self, extension: &str) -> Option<u32> {
        Some(self.catalog().format_named(extension)?.type_id)
    }

    fn listed_id(&self, extension: &str) -> Option<u32> {
        let id = *self.listed_ids.get(&extension.to_ascii_lowercase())?;
        // A later line may have given the id another name, and this one is then void.
        self.listed_names[&id].eq_ignore_ascii_case(extension).then_some(id)
    }

    /// The name of the type `id` in the catalog or in a row with a decoder. Such a name goes before any
    /// other, so that the paths of decoded assets do not depend on the user's lists.
    pub fn name_if_decodable(&self, id: u32) -> Option<&str> {
        match self.catalog().format(id) {
            Some(format) => Some(&format.name),
            None => KnownType::by_id(id).filter(|known| known.decoder.is_some()).map(|known| known.extension),
        }
    }

    /// The name of the type `id` in the user's lists, or else in [`KNOWN_TYPES`].
    pub fn listed_or_known_name(&self, id: u32) -> Option<&str> {
        match self.listed_names.get(&id) {
            Some(name) => Some(name),
            None => Some(KnownType::by_id(id)?.extension),
        }
    }

    /// Whether the catalog or [`KNOWN_TYPES`] has a decoder for a type that is called `extension`.
    pub fn has_decoder_for(&self, extension: &str) -> bool {
        self.format_id(extension).is_some()
            || KnownType::by_extension(extension).is_some_and(|known| known.decoder.is_some())
    }

    /// Whether a file of this name has a decoder. Its type alone does not tell for `bin`.
    pub fn has_decoder_for_file(&self, name: AssetName<'_>) -> bool {
        !name.is_bin_without_format() && self.has_decoder_for(name.extension)
    }

    /// The message for a user who has named a type that has no format.
    pub fn no_format_message(&self, extension: &str) -> String {
        let formats = self.catalog().formats().iter().map(|format| &format.name);
        // Most files of the type `bin` have no format. Suggesting `bin` for them would not help.
        let hint = if self.has_decoder_for(extension) {
            String::new()
        } else {
            text::did_you_mean(extension, formats)
        };
        format!("no format describes the type {extension}{hint}")
    }

    /// The decoder that [`KNOWN_TYPES`] has for the type `id`.
    pub fn known_decoder(&self, id: u32) -> Option<Box<dyn Decoder>> {
        KnownType::by_id(id)?.decoder.map(|make| make())
    }

    /// The decoder for entries whose root is the catalog's struct `layout`.
    pub fn catalog_decoder(&self, layout: StructId) -> CatalogDecoder<'_> {
        CatalogDecoder::new(self.catalog(), &self.gaps, layout)
    }
}

/// The id of a type that is written `0x…`.
fn hex_type_id(extension: &str) -> Option<u32> {
    hash::hex_id(extension.as_bytes())?.try_into().ok()
}
