//! The decoder.

use std::hint::select_unpredictable;

use super::command::Command;
use super::{MAX_LITERALS, STOP};

/// Four bytes of a stream yield at most 1,028.
const RATIO: usize = 257;

/// Copies that overlap their output move this many bytes at once, and may write that far past their end.
const WIDE: usize = 32;

/// Nine commands in ten have no more literals than this, and no longer a copy.
const NARROW: usize = 16;

/// How far past the end of the output a command may write.
const SLACK: usize = MAX_LITERALS;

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
    #[error("the RefPack stream ends after {made} of its {size} bytes")]
    TooShort { made: usize, size: usize },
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
        let &[flags, 0xFB, ..] = bytes else { return Err(Error::Header) };
        let width = if flags & 0x80 == 0 { 3 } else { 4 };
        let header_len = 2 + width * if flags & 1 == 0 { 1 } else { 2 };
        let size = bytes.get(header_len - width..header_len).filter(|_| flags & 0x3E == 0x10);
        let size = size.ok_or(Error::Header)?.iter().fold(0, |size, &byte| size << 8 | usize::from(byte));
        Ok(Self { bytes, header_len, size })
    }

    /// The size of the decoded bytes, as the header states it.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Decodes the stream. It may lack its stop code, or have bytes after it.
    pub fn decode(&self) -> Result<Vec<u8>, Error> {
        let Self { bytes, size, .. } = *self;
        if size > bytes.len().saturating_mul(RATIO) {
            return Err(Error::ImpossibleSize { stored: bytes.len(), size });
        }
        let mut out = vec![0; size + SLACK];
        let (mut at, mut made) = sprint(bytes, self.header_len, &mut out);

        // The end of the stream, or the command that is wrong.
        while at < bytes.len() {
            let command = Command::read(std::array::from_fn(|i| bytes.get(at + i).copied().unwrap_or(0)));
            let Some(literals) = bytes.get(at + command.len..at + command.len + command.literals) else {
                break;
            };
            let start = made + command.literals;
            if start + command.copy > size {
                return Err(Error::TooLong { at, size });
            }
            if command.distance > start {
                return Err(Error::Distance { at });
            }
            out[made..start].copy_from_slice(literals);
            if command.copy > 0 {
                copy(&mut out, start, command.distance, command.copy);
            }
            made = start + command.copy;
            if bytes[at] >= STOP {
                break;
            }
            at += command.len + command.literals;
        }
        if made < size {
            return Err(Error::TooShort { made, size });
        }
        out.truncate(size);
        Ok(out)
    }
}

/// Runs the commands from `at` on, as long as they are sound and there is room for wide moves. Returns where it
/// stopped in `bytes` and in `out`.
#[inline(never)] // On its own, all its state fits in registers.
fn sprint(bytes: &[u8], at: usize, out: &mut [u8]) -> (usize, usize) {
    let (mut rest, mut made) = (&bytes[at..], 0);
    while let Some(input) = rest.first_chunk::<{ 4 + NARROW }>() {
        let command = Command::read([input[0], input[1], input[2], input[3]]);
        let start = made + command.literals;
        let end = start + command.copy;
        if input[0] >= STOP || command.distance > start || end + SLACK > out.len() {
            break;
        }
        let literals = &input[command.len.min(4)..][..NARROW];
        out[made..made + NARROW].copy_from_slice(literals);
        // Nearly every command takes the same two moves, whether it needs both or not, because a branch on its
        // kind would be a guess.
        if (command.literals <= NARROW) & (command.copy <= command.distance.min(NARROW)) {
            let from = select_unpredictable(command.copy == 0, 0, start - command.distance);
            out.copy_within(from..from + NARROW, start);
        } else if command.copy > 0 {
            copy(out, start, command.distance, command.copy);
        } else if let Some(literals) = rest.get(1..=MAX_LITERALS) {
            out[made..made + MAX_LITERALS].copy_from_slice(literals);
        } else {
            break;
        }
        (rest, made) = (&rest[command.len + command.literals..], end);
    }
    (bytes.len() - rest.len(), made)
}

/// Appends `len` bytes from `distance` before `to`. The copy may overlap its own output.
#[inline(always)]
fn copy(out: &mut [u8], to: usize, distance: usize, len: usize) {
    let from = to - distance;
    if len <= distance {
        out.copy_within(from..from + len, to);
    } else if distance >= WIDE {
        (0..len).step_by(WIDE).for_each(|done| out.copy_within(from + done..from + done + WIDE, to + done));
    } else {
        // The output repeats every `distance` bytes, so each move doubles what the next can take.
        let mut done = 0;
        while done < len && done + distance < WIDE {
            out.copy_within(from..from + WIDE, to + done);
            done = 2 * done + distance;
        }
        let period = done + distance;
        for to in (to + done..to + len).step_by(WIDE) {
            out.copy_within(to - period..to - period + WIDE, to);
        }
    }
}
