//! What the path of a file on disk says about the asset in it. "Sources" in `docs/tree.md` gives the rules.
//!
//! The file may lie in a tree that `extract` wrote, where the folders give its type and its group. It may just as
//! well lie in folders that a modder made to keep files tidy, which mean nothing.

use std::borrow::Cow;
use std::path::Path;

use super::sniff;
use crate::base::text;
use crate::dbpf::names;
use crate::name::{AssetName, Key, Stem, hash};
use crate::render::read::Syntax;
use crate::view::{Grouping, TreePath, ViewId};

/// The parts of `[view/][Type/[group/]]Name.Type[.bin]`.
pub struct LooseName {
    pub stem: String,
    pub extension: String,
    /// The name of its folder, if that is surely a group.
    pub group: Option<String>,
    /// Whether it lies where `extract` puts the bytes of an entry. It is then an entry, whatever its type.
    pub is_extracted: bool,
    /// Whether its name ends in the extra `.bin` of the view `raw`, which holds bytes as they are stored.
    pub may_be_compressed: bool,
}

/// The parts of a path on disk, as text.
struct PathParts<'a>(Vec<Cow<'a, str>>);

impl<'a> PathParts<'a> {
    fn new(path: &'a Path) -> Self {
        Self(path.iter().map(|part| text::decode(part.as_encoded_bytes())).collect())
    }

    fn as_tree_path(&self, grouping: Grouping) -> TreePath<'_> {
        TreePath::from_parts(self.0.iter().map(|part| &**part), grouping)
    }

    fn file_name(&self) -> &str {
        self.0.last().map_or("", |name| name)
    }
}

impl LooseName {
    /// The name of the asset whose bytes the file at `path` holds, if the file is named `Name.Type[.bin]`.
    pub fn of(path: &Path) -> Option<Self> {
        let parts = PathParts::new(path);
        Self::of_bytes(&parts, parts.file_name())
    }

    /// Like [`Self::of`] for a file that may also be a rendering, `Name.Type.json` or `Name.Type.xml`. It returns
    /// the syntax of such a file even if the rest of its name is no asset's.
    pub fn of_file_to_pack(path: &Path) -> (Option<Self>, Option<Syntax>) {
        let parts = PathParts::new(path);
        let as_bytes = Self::of_bytes(&parts, parts.file_name());
        // In an extracted tree, `xml/group/Name.xml` holds the bytes of an entry of the type `xml`.
        let is_entry = as_bytes.as_ref().is_some_and(|name| name.group.is_some() && !name.stem.contains('.'));
        match ViewId::split_suffix(parts.file_name()) {
            Some((asset, view)) if view.syntax().is_some() && !is_entry => {
                (Self::of_bytes(&parts, asset), view.syntax())
            }
            _ => (as_bytes, None),
        }
    }

    /// The name of a file whose type the user gave. Its stem is its name up to the first dot.
    pub fn with_type(path: &Path, extension: &str) -> Option<Self> {
        let parts = PathParts::new(path);
        let stem = parts.file_name().split('.').find(|part| !part.is_empty())?;
        Some(Self {
            stem: stem.into(),
            extension: extension.into(),
            group: None,
            is_extracted: false,
            may_be_compressed: true,
        })
    }

    /// Decides whether a final `.bin` is the type of the asset, or the suffix of the view `raw`.
    fn of_bytes(parts: &PathParts<'_>, file_name: &str) -> Option<Self> {
        let as_type = Self::in_folders(parts, file_name);
        let without_suffix = text::strip_suffix(file_name, ViewId::RAW.suffix());
        let Some(as_suffix) = without_suffix.and_then(|name| Self::in_folders(parts, name)) else {
            return as_type;
        };
        // It is the type only in the extracted folder of the type `bin`. Even there, `raw/` adds a second `.bin`.
        let is_in_data = [Grouping::Grouped, Grouping::Flat]
            .iter()
            .any(|&grouping| parts.as_tree_path(grouping).view == Some(ViewId::DATA));
        match as_type {
            Some(as_type) if as_type.is_extracted && (is_in_data || !as_suffix.is_extracted) => Some(as_type),
            _ => Some(Self { may_be_compressed: true, ..as_suffix }),
        }
    }

    /// Reads `file_name` as `Name.Type`, and decides what the folders above it mean.
    fn in_folders(parts: &PathParts<'_>, file_name: &str) -> Option<Self> {
        let AssetName { stem, extension } = AssetName::parse_file_name(file_name)?;
        // Only `extract` names files and folders by id.
        let stem_is_id = hash::is_hex_id(stem.0);

        let flat = parts.as_tree_path(Grouping::Flat);
        // A game may well have a folder `data/package/` with real packages in it.
        let is_in_flat_view = flat.is_in_view_of_bytes() && !sniff::is_archive_extension(extension);
        let mut is_extracted = flat.is_in_folder_of(extension) && (stem_is_id || is_in_flat_view);

        let grouped = parts.as_tree_path(Grouping::Grouped);
        let mut group = None;
        if grouped.is_in_folder_of(extension)
            && let Some(folder) = grouped.group
        {
            let is_prefix = stem.prefix().is_some_and(|prefix| prefix.eq_ignore_ascii_case(folder));
            let is_in_view = grouped.view.is_some_and(|view| view.holds_bytes() || view.syntax().is_some());
            if hash::is_hex_id(folder) || is_prefix || is_in_view {
                group = Some(folder.into());
            }
            is_extracted |= grouped.is_in_view_of_bytes() || hash::is_hex_id(folder) || stem_is_id;
        }
        Some(Self {
            stem: stem.0.into(),
            extension: extension.into(),
            group,
            is_extracted,
            may_be_compressed: false,
        })
    }

    pub fn stem(&self) -> Stem<'_> {
        Stem(&self.stem)
    }

    pub fn asset_name(&self) -> AssetName<'_> {
        AssetName { stem: self.stem(), extension: &self.extension }
    }

    /// Whether this is `sporemaster/names`, or a copy of it.
    pub fn is_name_list(&self) -> bool {
        let any_type = 0;
        let key = Key::from_names(any_type, self.group.as_deref(), self.stem().without_copy(), |_| None);
        self.group.is_some() && names::is_embedded_list(key)
    }
}
