//! What the path of a file says about the asset in it.

use std::borrow::Cow;
use std::path::Path;

use super::sniff;
use crate::base::{hash, text};

/// The parts of `[view/][Type/[group/]]Name.Type[.bin]`.
pub struct LooseName {
    pub stem: String,
    pub extension: String,
    /// Set where its folder is surely a group, and not just a way to keep files tidy.
    pub group: Option<String>,
    /// It lies as `extract` puts the bytes of an entry, and so is one whatever its type and content.
    pub extracted: bool,
    /// The name ends in an extra `.bin`, so the bytes may be compressed.
    pub stored: bool,
}

impl LooseName {
    pub fn of(path: &Path) -> Option<Self> {
        let mut parts = path.iter().rev().map(|part| text::decode(part.as_encoded_bytes()));
        let file = parts.next()?;
        let above = [(); 3].map(|()| parts.next().unwrap_or_default());
        let whole = Self::placed(&file, &above, false);
        let bare = text::strip_suffix(&file, ".bin").and_then(|bare| Self::placed(bare, &above, true));
        // In the folder of the type `bin`, that ending is the type. Only `raw/` adds another.
        let keeps_bin = whole.as_ref().is_some_and(|whole| whole.extracted)
            && (above[1..].iter().any(|name| name == "data")
                || !bare.as_ref().is_some_and(|bare| bare.extracted));
        if keeps_bin { whole } else { bare.or(whole) }
    }

    /// `above` holds the names of the folders above `name`, the nearest first.
    fn placed(name: &str, above: &[Cow<'_, str>; 3], stored: bool) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty())?;
        let [first, second, third] = above.each_ref().map(|name| &**name);
        let is_id = |name: &str| hash::literal(name.as_bytes()).is_some();
        let holds_bytes = |view| matches!(view, "data" | "raw");

        let grouped = second.eq_ignore_ascii_case(extension);
        let is_prefix = stem.rsplit_once('!').is_some_and(|(prefix, _)| prefix.eq_ignore_ascii_case(first));
        let is_group = is_id(first) || is_prefix || holds_bytes(third) || matches!(third, "json" | "xml");
        let flat = first.eq_ignore_ascii_case(extension)
            && (is_id(stem) || (holds_bytes(second) && !sniff::is_archive_extension(extension)));
        Some(Self {
            stem: stem.into(),
            extension: extension.into(),
            group: (grouped && is_group).then(|| first.into()),
            extracted: flat || (grouped && (holds_bytes(third) || is_id(first) || is_id(stem))),
            stored,
        })
    }

    /// Whether this is `sporemaster/names`.
    pub fn is_name_list(&self) -> bool {
        let stem = self.stem.split('@').next().unwrap_or_default();
        let ids = |group: &String| (hash::id(group.as_bytes()), hash::id(stem.as_bytes()).into());
        self.group.as_ref().map(ids) == Some(crate::assets::naming::NAMES)
    }
}
