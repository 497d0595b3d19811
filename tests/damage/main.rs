//! Tests of damaged input. `docs/robustness.md` says what they prove.
//!
//! They run in one process and reach private items through the feature `internals`, because they read tens of
//! thousands of inputs and count the memory that each takes.

#[path = "../support/dbpf.rs"]
mod dbpf;
#[path = "../support/spore.rs"]
mod spore;
#[cfg(feature = "unity")]
#[path = "../support/unity/mod.rs"]
mod unity;

mod limits;
mod lookups;
mod memory;
mod probe;
mod samples;
mod sweeps;
mod well_formed;
