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
//! This module uses nothing else of the crate, so that the benchmark and the fuzzer can include it.

mod command;
mod compress;
mod decode;

pub use compress::compress;
pub use decode::{Error, Stream};

const MAX_LITERALS: usize = 112;
const STOP: u8 = 0xFC;

#[cfg(test)]
mod tests;
