//! One generic walk from an asset's bytes to a value tree, driven by the catalog. It knows no file and no
//! output. `docs/formats.md` describes the layout that it follows.

mod anomaly;
mod decode;
mod encode;
mod vote;
mod walk_fields;

pub use anomaly::Anomaly;
pub use decode::decode;
pub use encode::encode;
pub use vote::{LayoutScores, Reason};
pub use walk_fields::{FieldVisit, walk_fields};

#[cfg(test)]
pub mod tests;
