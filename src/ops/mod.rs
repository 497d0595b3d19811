//! What the commands do. Each returns its results and prints nothing.

pub mod demo;
pub mod diff;
mod extent;
pub mod extract;
pub mod pack;
pub mod refs;
