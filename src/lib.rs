//! Reads Darkspore packages and Unity bundles exactly.
#![allow(dead_code, unused_imports)]

mod base;
mod dbpf;
mod ops;
mod parser;
mod render;
mod schema;
#[cfg(feature = "unity")]
mod unity;
mod value;
