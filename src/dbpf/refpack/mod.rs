//! RefPack, the LZ77 compression of DBPF packages.
//!
//! After the header, each command appends up to three literals and then copies from the output so far:
//!
//! | first byte | bytes | copy length | distance |
//! |---|---|---|---|
//! | `00`-`7F` | 2 | 3 to 10 | to 1,024 |
//! | `80`-`BF` | 3 | 4 to 67 | to 16,384 |
//! | `C0`-`DF` | 4 | 5 to 1,028 | to 131,072 |
//! | `E0`-`FB` | 1 | none, but 4 to 112 literals | |
//! | `FC`-`FF` | 1 | none, and the stream stops | |
//!
//! `docs/formats.md` describes the header under "The container", and names the sources.
//!
//! This module uses nothing else of the crate, so that the benchmark and the fuzzer can include it.

mod command;
mod compress;
mod decode;

pub use compress::compress;
pub use decode::{Error, Stream};

/// The second byte of the header. The first holds the flags.
pub const MAGIC: u8 = 0xFB;
/// The flags of a usual stream. Some editors leave this bit out where they set `80` or `40`.
pub const BASE_FLAGS: u8 = 0x10;
/// With this flag, each size in the header takes four bytes and not three.
const LONG_SIZES: u8 = 0x80;
/// With this flag, the compressed size precedes the decoded size.
const HAS_STORED_SIZE: u8 = 0x01;
/// Spore's own saves have this flag, and they decode like any other stream.
const IGNORED_FLAG: u8 = 0x40;

// The lowest first byte of each kind of command in the table above.
const SHORT_COPY: u8 = 0x00;
const MEDIUM_COPY: u8 = 0x80;
const LONG_COPY: u8 = 0xC0;
const LITERAL_RUN: u8 = 0xE0;
const STOP: u8 = 0xFC;

// A command stores the length of its copy less the minimum of its kind.
const MIN_SHORT_COPY: usize = 3;
const MIN_MEDIUM_COPY: usize = 4;
const MIN_LONG_COPY: usize = 5;

const MAX_COPY: usize = 1028;
const MAX_LITERALS: usize = 112;
const MAX_COMMAND_LEN: usize = 4;

#[cfg(test)]
mod tests;
