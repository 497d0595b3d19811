//! Reads Darkspore packages and Unity bundles exactly.
#![allow(dead_code, unused_imports)]

mod base;
mod dbpf;
#[cfg(feature = "unity")]
mod unity;
mod value;
