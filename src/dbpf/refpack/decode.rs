//! Decompresses a RefPack stream.
//!
//! Most literals and copies are a few bytes long, and a move of a fixed size is much faster than one of their
//! exact length. So the fast loop moves more bytes than a command asks for, and the next command overwrites
//! the excess. An exact loop takes over near the end of the stream or at a wrong command, and reports all
//! errors.

use std::hint::select_unpredictable;

use super::command::Command;
use super::{
    BASE_FLAGS, HAS_STORED_SIZE, IGNORED_FLAG, LONG_SIZES, MAGIC, MAX_COMMAND_LEN, MAX_COPY, MAX_LITERALS,
    STOP,
};

/// The flags and [`MAGIC`], which precede the sizes in the header.
const SIGNATURE_LEN: usize = 2;

/// One byte of a stream yields at most this many.
const MAX_RATIO: usize = MAX_COPY / MAX_COMMAND_LEN;

/// Copies that overlap their output move this many bytes at once, and may write that far past their end.
const LARGE_MOVE: usize = 32;

/// The fast loop moves this many bytes at once. That covers the literals and the copy of nine commands in
/// ten.
const SMALL_MOVE: usize = 16;

/// How far past the end of the output a command may write.
const OUTPUT_PADDING: usize = MAX_LITERALS;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it does not start with a RefPack header")]
    Header,
    #[error("{stored} bytes of RefPack cannot hold the {size} that their header says")]
    ImpossibleSize { stored: usize, size: usize },
    #[error("the RefPack command at stream offset {at:#x} copies from before the start")]
    Distance { at: usize },
    #[error("the RefPack command at stream offset {at:#x} passes the stated size of {size} bytes")]
    TooLong { at: usize, size: usize },
    #[error("the RefPack stream ends after {written} of its {size} bytes")]
    TooShort { written: usize, size: usize },
}

/// A stream whose header has been read.
pub struct Stream<'a> {
    bytes: &'a [u8],
    header_len: usize,
    size: usize,
}

impl<'a> Stream<'a> {
    /// Reads the header, for which the first ten bytes of a stream are enough.
    pub fn new(bytes: &'a [u8]) -> Result<Self, Error> {
        let &[flags, MAGIC, ..] = bytes else { return Err(Error::Header) };
        let kind = flags & !HAS_STORED_SIZE;
        if kind == 0 || kind & !(BASE_FLAGS | LONG_SIZES | IGNORED_FLAG) != 0 {
            return Err(Error::Header);
        }
        let size_len = if flags & LONG_SIZES == 0 { 3 } else { 4 };
        let size_count = if flags & HAS_STORED_SIZE == 0 { 1 } else { 2 };
        let header_len = SIGNATURE_LEN + size_count * size_len;
        // The decoded size comes last, and is big-endian.
        let size_bytes = bytes.get(header_len - size_len..header_len).ok_or(Error::Header)?;
        let size = size_bytes.iter().fold(0, |size, &byte| size << 8 | usize::from(byte));
        Ok(Self { bytes, header_len, size })
    }

    /// The size of the decoded bytes, as the header states it.
    pub fn size(&self) -> usize {
        self.size
    }

    /// How many bytes the stream takes, if its commands are right and yield the stated size. This decodes
    /// nothing, and so needs no memory.
    pub fn len_if_valid(&self) -> Option<usize> {
        let (mut at, mut written) = (self.header_len, 0);
        while let Some(&first) = self.bytes.get(at) {
            let command = self.command_at(at);
            at += command.len + command.literals;
            let start = written + command.literals;
            written = start + command.copy;
            if at > self.bytes.len() || command.distance > start || written > self.size {
                return None;
            }
            if first >= STOP {
                break;
            }
        }
        (written == self.size).then_some(at)
    }

    fn command_at(&self, at: usize) -> Command {
        Command::read(std::array::from_fn(|i| self.bytes.get(at + i).copied().unwrap_or(0)))
    }

    /// Decodes the stream. It may lack its stop code, or have bytes after it.
    #[allow(dead_code, reason = "the tests, the benchmark and the fuzzer use this")]
    pub fn decode(&self) -> Result<Vec<u8>, Error> {
        self.decode_into(vec![0; self.buffer_len()?])
    }

    /// How long a buffer [`Self::decode_into`] needs. It fails if the stream cannot hold its stated size.
    pub fn buffer_len(&self) -> Result<usize, Error> {
        let Self { bytes, size, .. } = *self;
        if size > bytes.len().saturating_mul(MAX_RATIO) {
            return Err(Error::ImpossibleSize { stored: bytes.len(), size });
        }
        Ok(size + OUTPUT_PADDING)
    }

    /// Like [`Self::decode`], for a caller who allocates the [`Self::buffer_len`] bytes of `out`.
    pub fn decode_into(&self, mut out: Vec<u8>) -> Result<Vec<u8>, Error> {
        let Self { bytes, size, .. } = *self;
        let (mut at, mut written) = decode_fast(bytes, self.header_len, &mut out);

        // The fast loop has stopped near the end of the stream, or at a command that is wrong.
        while at < bytes.len() {
            let command = self.command_at(at);
            let Some(literals) = bytes.get(at + command.len..at + command.len + command.literals) else {
                break;
            };
            let start = written + command.literals;
            if start + command.copy > size {
                return Err(Error::TooLong { at, size });
            }
            if command.distance > start {
                return Err(Error::Distance { at });
            }
            out[written..start].copy_from_slice(literals);
            if command.copy > 0 {
                copy_match(&mut out, start, command.distance, command.copy);
            }
            written = start + command.copy;
            if bytes[at] >= STOP {
                break;
            }
            at += command.len + command.literals;
        }
        if written < size {
            return Err(Error::TooShort { written, size });
        }
        out.truncate(size);
        Ok(out)
    }
}

/// Runs the commands from `at` on, as long as they are valid and there is room for moves of a fixed size.
/// Returns where it stopped in `bytes` and in `out`.
#[inline(never)] // As a function of its own, the loop can keep all its state in registers.
fn decode_fast(bytes: &[u8], at: usize, out: &mut [u8]) -> (usize, usize) {
    let (mut rest, mut written) = (&bytes[at..], 0);
    while let Some(input) = rest.first_chunk::<{ MAX_COMMAND_LEN + SMALL_MOVE }>() {
        let command = Command::read([input[0], input[1], input[2], input[3]]);
        let start = written + command.literals;
        let end = start + command.copy;
        if input[0] >= STOP || command.distance > start || end + OUTPUT_PADDING > out.len() {
            break;
        }
        // No command is longer than that, but `min` lets the compiler leave out the bounds check.
        let literals = &input[command.len.min(MAX_COMMAND_LEN)..][..SMALL_MOVE];
        out[written..written + SMALL_MOVE].copy_from_slice(literals);
        // Nearly every command takes the same two moves, whether it needs both or not, because a branch on
        // its kind would often be mispredicted. For the same reason this is `&` and not `&&`.
        if (command.literals <= SMALL_MOVE) & (command.copy <= command.distance.min(SMALL_MOVE)) {
            // A command without a copy moves any bytes, which the next command overwrites.
            let from = select_unpredictable(command.copy == 0, 0, start - command.distance);
            out.copy_within(from..from + SMALL_MOVE, start);
        } else if command.copy > 0 {
            copy_match(out, start, command.distance, command.copy);
        } else if let Some(literals) = rest.get(1..=MAX_LITERALS) {
            // This is a long run of literals, whose command takes one byte.
            out[written..written + MAX_LITERALS].copy_from_slice(literals);
        } else {
            break;
        }
        (rest, written) = (&rest[command.len + command.literals..], end);
    }
    (bytes.len() - rest.len(), written)
}

/// Appends `len` bytes from `distance` before `to`. The copy may overlap its own output.
#[inline(always)]
fn copy_match(out: &mut [u8], to: usize, distance: usize, len: usize) {
    let from = to - distance;
    if len <= distance {
        out.copy_within(from..from + len, to);
    } else if distance >= LARGE_MOVE {
        // Each move reads only bytes that are final, because it is no longer than the distance.
        (0..len)
            .step_by(LARGE_MOVE)
            .for_each(|done| out.copy_within(from + done..from + done + LARGE_MOVE, to + done));
    } else {
        // The output repeats every `distance` bytes, so each move doubles the length of the pattern that the
        // next can copy. Once the pattern fills a whole move, it is copied as in the case above.
        let mut done = 0;
        while done < len && done + distance < LARGE_MOVE {
            out.copy_within(from..from + LARGE_MOVE, to + done);
            done = 2 * done + distance;
        }
        let period = done + distance;
        for to in (to + done..to + len).step_by(LARGE_MOVE) {
            out.copy_within(to - period..to - period + LARGE_MOVE, to);
        }
    }
}
