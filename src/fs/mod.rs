//! The mount: a thin `fuser` adapter over the tree, and the daemon around it. All Unix-only code is here.

mod adapter;
pub mod daemon;
pub mod guarded;
pub mod heap;
pub mod log;
pub mod options;
mod place;
mod session;
mod snapshots;
mod table;
#[cfg(test)]
mod tests;

pub use place::Place;
pub use session::{Access, Session};
