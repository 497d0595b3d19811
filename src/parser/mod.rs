//! One generic walk from an asset's bytes to a document, driven by the catalog, and its inverse. It knows no
//! file and no output.
//!
//! "An asset" in `docs/formats.md` describes the layout, and that page credits the research behind it.

mod anomaly;
mod decode;
mod encode;
mod vote;
mod walk_fields;

pub use anomaly::Anomaly;
pub use decode::decode;
pub use encode::{Cause, Doubt, Encoded, KnownOrigins, MendedEnumValue, encode, encode_with_origins};
pub use vote::{LayoutReason, LayoutScores};
pub use walk_fields::{FieldVisit, walk_fields};

#[cfg(test)]
pub mod tests;
