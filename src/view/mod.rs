//! The views: the forms in which an entry is served. Each is one row of [`VIEWS`], from which the mount,
//! `cat`, `extract` and their flags all take it.

mod path;
mod set;
mod spec;
pub mod table;

pub use path::{Grouping, TreePath};
pub use set::ViewSet;
pub use spec::{Content, EntryInfo, MAX_SUFFIX_LEN, Storage, ViewId, ViewInput, ViewSpec, WriteFile};

use crate::error::{Error, ErrorKind};
use crate::render::read::Syntax;
use crate::render::{RenderError, Rendering};

/// Every view, in the order in which the mount lists them. Add a new one at the end, because [`View`] and the
/// inode numbers depend on the position of each row.
const VIEWS: &[ViewSpec] = &[
    ViewSpec {
        name: "json",
        suffix: ".json",
        shows: |entry| entry.has_decoder,
        content: Content::Written(|input, out| render(Rendering::Json, input, out)),
        syntax: Some(Syntax::Json),
    },
    ViewSpec {
        name: "xml",
        suffix: ".xml",
        shows: |entry| entry.has_decoder,
        content: Content::Written(|input, out| render(Rendering::Xml, input, out)),
        syntax: Some(Syntax::Xml),
    },
    ViewSpec {
        name: "text",
        suffix: ".txt",
        shows: |entry| entry.has_decoder,
        content: Content::Written(|input, out| render(Rendering::Text, input, out)),
        syntax: None,
    },
    ViewSpec {
        name: "data",
        suffix: "",
        shows: |entry| entry.storage != Storage::InnerFile,
        content: Content::Decompressed,
        syntax: None,
    },
    ViewSpec {
        name: "raw",
        suffix: ".bin",
        shows: |entry| entry.storage != Storage::ObjectInInnerFile,
        content: Content::Stored,
        syntax: None,
    },
    ViewSpec {
        name: "files",
        suffix: "",
        shows: |entry| entry.may_hold_files,
        content: Content::Files,
        syntax: None,
    },
    ViewSpec {
        name: "tables",
        suffix: "",
        shows: |entry| entry.is_in_catalog,
        content: Content::Tables,
        syntax: None,
    },
];

fn render(rendering: Rendering, input: &dyn ViewInput, out: &mut Vec<u8>) -> Result<(), Error> {
    rendering.render(input.document()?, out).map_err(|error| match error {
        RenderError::TooLarge(_) => Error::caused_by(ErrorKind::Damaged, error),
        RenderError::OutOfMemory(error) => Error::from_read_error(error.into()),
    })
}

// These are the first rows of `VIEWS`, in their order. The library leaves out `files` and `tables`, because
// they do not have one file for each asset.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_public_view_is_the_row_of_its_name() {
        for view in [View::Json, View::Xml, View::Text, View::Data, View::Raw] {
            assert_eq!(ViewId::of(view).name(), format!("{view:?}").to_lowercase());
        }
        assert_eq!([ViewId::FILES.name(), ViewId::TABLES.name()], ["files", "tables"]);
    }
}
