//! Why an archive, or a serialized file in it, cannot be opened.

use crate::base::input::ReadError;
use crate::base::limits;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("it is a {0} bundle, which is not read")]
    Signature(&'static str),
    #[error("it is {signature} {version}; known are {known}")]
    ArchiveVersion { signature: &'static str, version: u32, known: &'static str },
    #[error("it does not decompress to the data of a WebGL build")]
    NoWebGlData,
    #[error("the bundle is encrypted")]
    Encrypted,
    #[error("its block info at offset {offset:#x} cannot be read: {reason}")]
    BlockInfo { offset: u64, reason: String },
    #[error("it is a serialized file of version {0}; known are 5 to 23")]
    SerializedVersion(u32),
    #[error("its {part} ends inside {field}, at offset {offset:#x}")]
    EndsEarly { part: &'static str, field: &'static str, offset: usize },
    #[error("it counts {count} {what}, past the limit of {limit}")]
    TooMany { what: &'static str, count: u64, limit: u64 },
    #[error("its {what} share their bytes past the limit: they claim {total} bytes of {size}")]
    SharedBytes { what: &'static str, total: u64, size: u64 },
    #[error("archives lie inside each other deeper than the limit of {}", limits::NESTING)]
    TooDeep,
    #[error("it unpacks to more than the limit of {0} bytes")]
    TooLarge(u64),
    #[error(transparent)]
    Read(#[from] ReadError),
}

impl OpenError {
    /// The offset in the file that the error is about, if there is one.
    pub fn offset(&self) -> Option<u64> {
        match self {
            Self::BlockInfo { offset, .. } => Some(*offset),
            Self::EndsEarly { offset, .. } => Some(*offset as u64),
            Self::Read(error) => error.offset(),
            _ => None,
        }
    }
}

/// Returns `count`, or an error that names `what` was counted if it is past `limit`.
pub fn at_most(limit: u64, what: &'static str, count: u32) -> Result<u32, OpenError> {
    if u64::from(count) <= limit {
        Ok(count)
    } else {
        Err(OpenError::TooMany { what, count: count.into(), limit })
    }
}

/// Refuses ranges that overlap so often that `size` bytes would cause endless work.
pub fn check_sharing(
    what: &'static str,
    lens: impl Iterator<Item = u64>,
    size: u64,
) -> Result<(), OpenError> {
    let total = lens.fold(0, u64::saturating_add);
    if total <= limits::total_stored(size) {
        Ok(())
    } else {
        Err(OpenError::SharedBytes { what, total, size })
    }
}

/// The flaw of a file whose header gives a greater size than it has.
pub fn cut_short(stated_size: u64, size: u64) -> Option<String> {
    (size < stated_size)
        .then(|| format!("the header gives {stated_size} bytes and the file has {size}; was it cut short?"))
}
