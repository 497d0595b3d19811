//! Unity's bundles, players and WebGL builds. `docs/unity.md` says what is read and what is refused.
//! `docs/formats.md` records under "Credits" whose research the facts are.
//!
//! An [archive] holds files, which may be archives again. A [serialized] file holds objects, and mostly a
//! description of each of their types, by which an [object] is read. [`open`] goes through all of that in one
//! file on disk, and gives a [`Bundle`].

mod archive;
mod bundle;
mod cursor;
mod engine;
pub mod links;
mod names;
mod object;
mod open;
mod open_error;
mod serialized;
#[cfg(test)]
pub mod tests;

pub use self::archive::{Codec, compressed_head_size, is_named_as_compressed};
pub use self::bundle::Bundle;
pub use self::cursor::ByteOrder;
pub use self::engine::Engine;
pub use self::object::{
    Additions, COUNT_SIZE, Description, FILE_ID_FIELD, ObjectFormat, PATH_ID_FIELD, SCRIPT_FIELDS_UNKNOWN,
};
pub use self::open_error::OpenError;

/// How many bytes it takes to [recognise] a file that is not compressed as a whole.
const HEAD_SIZE: u64 = 64;

/// Whether a file of `size` bytes that starts with `head` is Unity's, in a form that is read or not.
pub fn recognise(head: &[u8], size: u64) -> bool {
    archive::recognise(head) || serialized::is_plausible(head, size)
}

/// Whether `len` bytes at `offset` lie within the first `size`.
fn fits(offset: u64, len: u64, size: u64) -> bool {
    offset.checked_add(len).is_some_and(|end| end <= size)
}
