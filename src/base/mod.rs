//! Small tools that every layer uses. None of them knows a container or a format.

pub mod cache;
pub mod file;
pub mod file_version;
pub mod foreign_panic;
pub mod held_files;
pub mod input;
pub mod limits;
pub mod memory;
pub mod platform;
mod read_error;
pub mod text;
pub mod walk;
