//! The forms in which an entry is served.

use crate::render::Rendering;

/// A form in which an asset can be [read](crate::Asset::read).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum View {
    /// Parsed, as JSON.
    Json,
    /// Parsed, as the XML that the community's servers load.
    Xml,
    /// Parsed, with one `path = value` line for each value.
    Text,
    /// The decompressed bytes.
    Data,
    /// The bytes as they are stored.
    Raw,
}

impl View {
    pub(crate) const ALL: [Self; 5] = [Self::Json, Self::Xml, Self::Text, Self::Data, Self::Raw];

    /// The name of its directory.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Json => "json",
            Self::Xml => "xml",
            Self::Text => "text",
            Self::Data => "data",
            Self::Raw => "raw",
        }
    }

    /// What it adds to the name of an asset.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Json => ".json",
            Self::Xml => ".xml",
            Self::Text => ".txt",
            Self::Data => "",
            Self::Raw => ".bin",
        }
    }

    pub(crate) fn rendering(self) -> Option<Rendering> {
        match self {
            Self::Json => Some(Rendering::Json),
            Self::Xml => Some(Rendering::Xml),
            Self::Text => Some(Rendering::Text),
            Self::Data | Self::Raw => None,
        }
    }
}

/// The places of the tree in which an entry, or something in a folder, appears.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Views(u8);

impl Views {
    pub const RENDERINGS: Self = Self::of(View::Json).and(Self::of(View::Xml)).and(Self::of(View::Text));
    /// Under `refs/`.
    pub const REFS: Self = Self(1 << View::ALL.len());

    pub const fn of(view: View) -> Self {
        Self(1 << view as u8)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
