//! `assetfs merge`.

#[path = "../support/mod.rs"]
mod support;

mod examples;
mod model;

use std::fs;

use support::Scratch;

/// The bytes that `package` has for an asset, over `base.package`.
fn data(scratch: &Scratch, package: &str, asset: &str) -> Vec<u8> {
    scratch.run(&format!("cat {package} {asset} --as data --base base.package")).exits(0).bytes
}

fn bytes(scratch: &Scratch, file: &str) -> Vec<u8> {
    fs::read(scratch.path(file)).unwrap()
}
