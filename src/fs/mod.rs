//! The mount: a thin `fuser` adapter over the tree, and the daemon around it. All Unix-only code is here.

mod adapter;
pub mod daemon;
mod health;
pub mod heap;
pub mod log;
mod mount_failure;
mod mount_point;
mod mount_table;
pub mod options;
mod session;
mod snapshots;
mod sweeper;
#[cfg(test)]
mod tests;

pub use mount_point::{MountPoint, resolve_all};
pub use session::{Access, Session};
