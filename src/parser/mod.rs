//! One generic walk from an asset's bytes to a value tree, driven by the catalog. It knows no file and no
//! output. `docs/formats.md` describes the layout that it follows.

mod decode;
mod doubt;
mod encode;
mod key;
mod survey;
mod vote;

pub use decode::decode;
pub use doubt::Doubt;
pub use encode::encode;
pub use key::KeyName;
pub use survey::{Site, survey};
pub use vote::{Ballot, Reason};

#[cfg(test)]
pub mod tests;
