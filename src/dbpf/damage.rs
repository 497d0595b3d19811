//! The ways in which the stored bytes of a package can be wrong.

use std::io;

use super::refpack;
use crate::base::input::{CauseId, Damage};

/// An entry whose bytes do not decompress to what its record says.
#[derive(Debug, thiserror::Error)]
#[error("stored at offset {offset:#x}: {problem}")]
pub struct BadEntry {
    pub offset: u64,
    pub problem: EntryProblem,
}

#[derive(Debug, thiserror::Error)]
pub enum EntryProblem {
    #[error("it holds {found} bytes, but the index says {size}")]
    WrongSize { found: usize, size: u64 },
    #[error("it holds more than the {size} bytes that the index says")]
    TooLong { size: u64 },
    #[error(transparent)]
    RefPack(#[from] refpack::Error),
    #[error("{stored} bytes of zlib cannot hold {size}")]
    ImpossibleZlibSize { stored: usize, size: u64 },
    #[error("zlib: {0}")]
    Zlib(io::Error),
    #[error("unknown compression {0:#06x}")]
    UnknownCompression(u16),
}

impl Damage for BadEntry {
    fn cause_id(&self) -> CauseId {
        match &self.problem {
            EntryProblem::RefPack(error) => error.cause_id(),
            EntryProblem::Zlib(error) => CauseId::of(&error.kind()),
            other => CauseId::of(other),
        }
    }

    fn offset(&self) -> Option<u64> {
        Some(self.offset)
    }
}

impl Damage for refpack::Error {
    fn cause_id(&self) -> CauseId {
        CauseId::of(self)
    }
}
