//! The checks of the damage tests, which the fuzz targets make too.

#[path = "../tests/damage/probe.rs"]
pub mod probe;
#[path = "../tests/damage/well_formed.rs"]
mod well_formed;
