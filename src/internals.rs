//! The private items that `tests/damage` and the fuzzers need. They check promises that the public API hides,
//! such as that the rendering of a broken entry is well-formed. None of this is part of the API.

use std::sync::Arc;

pub use crate::base::text::decode_file;
pub use crate::dbpf::{Body, names, refpack, write as write_package};
pub use crate::decode::TypeTable;
pub use crate::parser::{decode, walk_fields};
pub use crate::render::Rendering;
pub use crate::render::read::{Syntax, SyntaxFile};
pub use crate::schema::{Catalog, LazyCatalog, StructId, Ty};
pub use crate::tree::{NodeKind, ReportFile, Tree, TreeNode, TreeOptions};

use crate::assets::{Assets, Options};
use crate::error::Error;
use crate::value::{Document, Misfit};

/// Like [`Options::open_bytes`], with a catalog that is loaded already. Loading one takes far longer than a
/// test case.
pub fn open_bytes(
    options: &Options,
    catalog: Arc<Catalog>,
    name: &str,
    bytes: Vec<u8>,
) -> Result<Assets, Error> {
    options.load(LazyCatalog::Loaded(catalog), |discovery| discovery.add_bytes(name, bytes))
}

pub fn misfit(document: &Document) -> Option<&Misfit> {
    document.misfit()
}
