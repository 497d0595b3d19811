//! Why the bytes of an entry could not be read.

use std::any::TypeId;
use std::error::Error;
use std::hash::BuildHasher;
use std::{io, mem};

use foldhash::quality::FixedState;

use super::limits;
use super::memory::{MayLackMemory, OutOfMemory};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{len} bytes at offset {offset:#x} lie outside the file, which has {size}")]
    Outside { offset: u64, len: u64, size: u64 },
    #[error("its {0} bytes pass the limit of {limit} for one entry", limit = limits::ENTRY_SIZE)]
    TooLarge(u64),
    #[error("the file was changed after it was opened")]
    Changed,
    #[error("{0}")]
    Damaged(Box<dyn Damage>),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// The bytes are there, but they are not what their container says. Each container has its own errors for
/// that.
pub trait Damage: Error + Send + Sync + 'static {
    fn cause_id(&self) -> CauseId;

    /// Where in the file the damaged bytes start, if that is known.
    fn offset(&self) -> Option<u64> {
        None
    }
}

/// Which variant of which enum an error is, whatever numbers it holds. `check` groups failures by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CauseId(u64);

impl CauseId {
    pub fn of<E: 'static>(error: &E) -> Self {
        // The discriminants of two enums have different types, so only their hashes can be compared.
        Self(FixedState::default().hash_one((TypeId::of::<E>(), mem::discriminant(error))))
    }
}

impl ReadError {
    pub fn damaged(damage: impl Damage) -> Self {
        Self::Damaged(Box::new(damage))
    }

    pub fn cause_id(&self) -> CauseId {
        match self {
            Self::Damaged(damage) => damage.cause_id(),
            Self::Io(error) => CauseId::of(&error.kind()),
            other => CauseId::of(other),
        }
    }

    /// The offset in the file that the error is about, if it is known.
    pub fn offset(&self) -> Option<u64> {
        match self {
            Self::Outside { offset, .. } => Some(*offset),
            Self::Damaged(damage) => damage.offset(),
            Self::TooLarge(_) | Self::Changed | Self::Io(_) => None,
        }
    }
}

impl From<OutOfMemory> for ReadError {
    fn from(error: OutOfMemory) -> Self {
        Self::Io(error.into())
    }
}

impl MayLackMemory for ReadError {
    fn is_out_of_memory(&self) -> bool {
        matches!(self, Self::Io(error) if error.kind() == io::ErrorKind::OutOfMemory)
    }
}

impl From<ReadError> for io::Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Io(error) => error,
            other => Self::other(other),
        }
    }
}
