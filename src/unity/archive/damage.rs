//! The ways in which the stored bytes of a bundle can be wrong.

use std::error::Error;
use std::sync::Arc;

use lz4_flex::block::DecompressError;

use crate::base::input::{CauseId, Damage, ReadError};
use crate::base::memory::OutOfMemory;

/// Why a block does not decompress. It can be cloned, because the cache keeps failures too.
#[derive(Clone, Debug, thiserror::Error)]
pub enum CodecError {
    #[error("compression {0} is not known")]
    Unknown(u8),
    #[error("{stored} stored bytes cannot hold the stated {size}")]
    ImpossibleSize { stored: usize, size: u64 },
    #[error("bad LZ4 data: {0}")]
    Lz4(Arc<DecompressError>),
    #[error("bad LZMA data: {0}")]
    Lzma(Arc<dyn Error + Send + Sync>),
    #[error("bad {0} data: {1}")]
    Stream(&'static str, Arc<dyn Error + Send + Sync>),
    #[error("it holds {found} bytes, not the stated {size}")]
    WrongSize { found: usize, size: u64 },
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
}

impl From<CodecError> for ReadError {
    fn from(error: CodecError) -> Self {
        match error {
            CodecError::OutOfMemory(error) => error.into(),
            damage => Self::damaged(damage),
        }
    }
}

impl Damage for CodecError {
    fn cause_id(&self) -> CauseId {
        CauseId::of(self)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum BundleDamage {
    #[error("block {index} at offset {offset:#x}: {cause}")]
    Block { index: usize, offset: u64, cause: ReadError },
    #[error("the directory puts its {size} bytes at offset {offset:#x}, and the archive holds {total}")]
    FileOutsideBlocks { size: u64, offset: u64, total: u64 },
}

impl Damage for BundleDamage {
    fn cause_id(&self) -> CauseId {
        match self {
            Self::Block { cause, .. } => cause.cause_id(),
            Self::FileOutsideBlocks { .. } => CauseId::of(self),
        }
    }

    fn offset(&self) -> Option<u64> {
        match self {
            Self::Block { offset, .. } => Some(*offset),
            // Its offset counts decompressed bytes, and so is no offset in the file.
            Self::FileOutsideBlocks { .. } => None,
        }
    }
}
