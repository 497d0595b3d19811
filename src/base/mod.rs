//! Small tools that every layer uses. None of them knows a container or a format.

pub mod cache;
pub mod hash;
pub mod input;
pub mod limits;
pub mod text;
pub mod walk;
