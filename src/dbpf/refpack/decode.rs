//! The decoder.

use super::{MAX_LITERALS, STOP};

/// Four bytes of a stream yield at most 1,028.
const RATIO: usize = 257;

/// Copies move this many bytes at once, and may write that far past their end.
const WIDE: usize = 32;

/// The most that one command reads, and how far past the end of the output it may write.
const MAX_READ: usize = 1 + MAX_LITERALS;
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

struct Command {
    /// Bytes of the command itself.
    len: usize,
    literals: usize,
    /// Zero for a command that copies nothing.
    copy: usize,
    distance: usize,
}

impl Command {
    #[inline(always)]
    fn read(bytes: [u8; 4]) -> Self {
        let [a, b, c, d] = bytes.map(usize::from);
        let (len, literals, copy, back) = match bytes[0] {
            0x00..0x80 => (2, a & 3, (a >> 2 & 7) + 3, (a & 0x60) << 3 | b),
            0x80..0xC0 => (3, b >> 6, (a & 0x3F) + 4, (b & 0x3F) << 8 | c),
            0xC0..0xE0 => (4, a & 3, ((a & 0x0C) << 6 | d) + 5, (a & 0x10) << 12 | b << 8 | c),
            0xE0..STOP => (1, ((a & 0x1F) + 1) * 4, 0, 0),
            STOP.. => (1, a & 3, 0, 0),
        };
        Self { len, literals, copy, distance: back + 1 }
    }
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
        let (mut at, mut made) = (self.header_len, 0);

        // Wide reads need room after a command, so the last commands are read from a padded copy.
        let tail_at = bytes.len().saturating_sub(MAX_READ);
        let mut tail = [0; 2 * MAX_READ];
        tail[..bytes.len() - tail_at].copy_from_slice(&bytes[tail_at..]);

        while at < bytes.len() {
            let input: &[u8; MAX_READ] = match bytes[at..].first_chunk() {
                Some(input) => input,
                None => tail[at - tail_at..].first_chunk().expect("the tail is padded"),
            };
            let command = Command::read([input[0], input[1], input[2], input[3]]);
            let (start, literals) = (made + command.literals, &input[command.len..]);
            let next = at + command.len + command.literals;
            if next > bytes.len() {
                break;
            }
            if start + command.copy > size {
                return Err(Error::TooLong { at, size });
            }
            if command.copy == 0 {
                out[made..][..WIDE].copy_from_slice(&literals[..WIDE]);
                if command.literals > WIDE {
                    out[made..][WIDE..MAX_LITERALS].copy_from_slice(&literals[WIDE..MAX_LITERALS]);
                }
            } else {
                out[made..][..4].copy_from_slice(&literals[..4]);
                if command.distance > start {
                    return Err(Error::Distance { at });
                }
                copy(&mut out, start, command.distance, command.copy);
            }
            (at, made) = (next, start + command.copy);
            if input[0] >= STOP {
                break;
            }
        }
        if made < size {
            return Err(Error::TooShort { made, size });
        }
        out.truncate(size);
        Ok(out)
    }
}

/// Appends `len` bytes from `distance` before `to`. The copy may overlap its own output.
#[inline(always)]
fn copy(out: &mut [u8], to: usize, distance: usize, len: usize) {
    let from = to - distance;
    if len <= WIDE && len <= distance {
        out.copy_within(from..from + WIDE, to);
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
