//! Tests of damaged input. They lie inside the crate to reach the renderings of entries that do not fit,
//! and to load the catalog only once. `docs/robustness.md` says what they prove.

pub mod probe;
mod well_formed;

#[cfg(test)]
mod bombs;
#[cfg(test)]
mod crowds;
#[cfg(test)]
mod memory;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod sweeps;
