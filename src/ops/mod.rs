//! What the commands do. Each returns its results and prints nothing.

pub mod check;
pub mod demo;
pub mod diff;
pub mod explain;
mod extent;
pub mod extract;
mod gaps;
pub mod pack;
pub mod refs;
mod temp_file;
