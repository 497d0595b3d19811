//! Reads the game Darkspore's packages, and Unity bundles, exactly: every byte of an asset is accounted for,
//! or the error says which one is not.
//!
//! Open [`Assets`], get an [`Asset`] by name, and then walk its [`Document`], fill a struct of yours from
//! it, or read it in a [`View`].
//!
//! ```no_run
//! #[derive(serde::Deserialize)]
//! #[serde(rename_all = "camelCase")]
//! struct Attributes {
//!     base_health: f32,
//! }
//!
//! let assets = assetfs::Assets::open("AssetData_Binary.package")?;
//! let asset = assets.get("NomadSnipe.ClassAttributes")?;
//!
//! let attributes: Attributes = asset.deserialize()?;
//! println!("health: {}", attributes.base_health);
//!
//! for field in asset.document()?.root().children() {
//!     println!("{} = {:?}", field.name(), field.value());
//! }
//! # Ok::<(), assetfs::Error>(())
//! ```
//!
//! # Features
//!
//! Both are on by default. `fuse` gives the program its `mount` command, and needs Linux. `unity` reads Unity
//! bundles and serialized files.

// The tree is portable and is built everywhere, but so far only the mount serves it.
#![cfg_attr(not(feature = "fuse"), allow(dead_code, unused_imports))]

// Data flows one way: each module imports only from the groups above it.
mod base;

mod value;

mod dbpf;
mod schema;

mod parser;
#[cfg(feature = "unity")]
mod unity;

mod render;

mod assets;

mod tree;

mod ops;

#[cfg(feature = "fuse")]
mod fs;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod damage;

/// The program. This is no part of the library's API.
#[doc(hidden)]
pub mod cli;

pub use assets::{Asset, Assets, Error, ErrorKind, Options, View};
pub use schema::Build;
pub use value::{Children, Document, Node, Value, Vector};
