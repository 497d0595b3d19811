//! What a mount serves, through the real kernel.
#![cfg(feature = "fuse")]

#[path = "../support/mod.rs"]
mod support;

mod bad_entries;
mod cache;
mod exact;
mod servers;
mod tools;

use support::mount::Mount;
use support::{PROGRAM, Scratch};

/// Mounts a source whose path may hold spaces.
#[track_caller]
fn mount<'a>(scratch: &'a Scratch, source: &std::path::Path, flags: &[&str]) -> Mount<'a> {
    Mount::new(scratch, scratch.command(PROGRAM).arg("mount").args(flags).arg(source), "mnt")
}
