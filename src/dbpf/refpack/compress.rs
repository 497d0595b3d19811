//! Compresses bytes to a RefPack stream.
//!
//! As in zlib, hash chains lead to the earlier positions that may start with the same four bytes. Of the
//! first few, the match that saves most is taken. `command.rs` shows the bits of each command.

use super::{
    BASE_FLAGS, LITERAL_RUN, LONG_COPY, LONG_SIZES, MAGIC, MAX_COPY, MAX_LITERALS, MEDIUM_COPY,
    MIN_LONG_COPY, MIN_MEDIUM_COPY, MIN_SHORT_COPY, STOP,
};

// How much and how far each kind of command can copy, from the table in the module above.
const MAX_SHORT_COPY: usize = 10;
const MAX_SHORT_DISTANCE: usize = 1 << 10;
const MAX_MEDIUM_COPY: usize = 67;
const MAX_MEDIUM_DISTANCE: usize = 1 << 14;
const WINDOW: usize = 1 << 17;

/// How many earlier positions are tried for each match.
const MAX_CANDIDATES: usize = 4;

/// Only this many positions at the end of a match enter the hash chains. The others are skipped, for speed.
const INDEXED_TAIL: usize = 4;

const MIN_HASH_SLOTS: usize = 256;

/// A prime near 2^32 divided by the golden ratio. Multiplying by it mixes all bits of a word into the top
/// ones.
const HASH_MULTIPLIER: u32 = 0x9E37_79B1;

#[derive(Clone, Copy)]
struct Match {
    len: usize,
    distance: usize,
}

impl Match {
    /// The length of the shortest command that can encode this match.
    fn command_len(self) -> usize {
        match (self.len, self.distance) {
            (..=MAX_SHORT_COPY, ..=MAX_SHORT_DISTANCE) => 2,
            (..=MAX_MEDIUM_COPY, ..=MAX_MEDIUM_DISTANCE) => 3,
            _ => 4,
        }
    }

    fn saving(self) -> usize {
        self.len.saturating_sub(self.command_len())
    }
}

/// Where each four bytes were seen. Positions are stored plus one, so that zero can mean none.
struct HashChains {
    /// For each hash, the last position that had it.
    latest: Vec<u32>,
    /// For each position in the window, the previous one with the same hash.
    earlier: Vec<u32>,
    /// Leaves as many top bits of a hash as the number of a slot has.
    shift: u32,
}

impl HashChains {
    fn new(len: usize) -> Self {
        let slots = len.next_power_of_two().clamp(MIN_HASH_SLOTS, WINDOW);
        Self { latest: vec![0; slots], earlier: vec![0; slots], shift: u32::BITS - slots.ilog2() }
    }

    /// Records the position `at`, and returns the last one whose bytes hashed alike.
    #[inline]
    fn insert(&mut self, word: [u8; 4], at: usize) -> u32 {
        let slot = (u32::from_le_bytes(word).wrapping_mul(HASH_MULTIPLIER) >> self.shift) as usize;
        let before = std::mem::replace(&mut self.latest[slot], at as u32 + 1);
        self.earlier[at % WINDOW] = before;
        before
    }

    /// The match for the bytes at `at` that saves most, among the first of the chain that starts at
    /// `candidate`.
    #[inline]
    fn best_match(&self, data: &[u8], at: usize, mut candidate: u32) -> Option<Match> {
        let wanted = &data[at..data.len().min(at + MAX_COPY)];
        let mut best = Match { len: 0, distance: 0 };
        for _ in 0..MAX_CANDIDATES {
            let Some(from) = (candidate as usize).checked_sub(1).filter(|from| at - from < WINDOW) else {
                break;
            };
            let found = Match { len: common_prefix(wanted, &data[from..]), distance: at - from };
            if found.saving() > best.saving() {
                best = found;
            }
            candidate = self.earlier[from % WINDOW];
        }
        (best.saving() > 0).then_some(best)
    }
}

/// How many bytes are equal at the start of `a` and `b`. It compares eight at a time: in little-endian words,
/// the lowest bit that differs lies in the first byte that differs.
#[inline]
fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut len = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        let unequal = u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
        if unequal != 0 {
            return len + unequal.trailing_zeros() as usize / 8;
        }
        len += 8;
    }
    len + a[len..].iter().zip(&b[len..]).take_while(|(a, b)| a == b).count()
}

/// Compresses `data`, which is shorter than 4 GiB. The same data always gives the same stream.
pub fn compress(data: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(data.len() / 2 + 16);
    match (data.len() as u32).to_be_bytes() {
        [0, a, b, c] => out.extend([BASE_FLAGS, MAGIC, a, b, c]),
        [a, b, c, d] => out.extend([BASE_FLAGS | LONG_SIZES, MAGIC, a, b, c, d]),
    }
    let mut chains = HashChains::new(data.len());
    let word = |at: usize| data[at..].first_chunk().copied();
    let (mut written, mut at) = (0, 0);
    while let Some(next) = word(at) {
        let candidate = chains.insert(next, at);
        let Some(found) = chains.best_match(data, at, candidate) else {
            at += 1;
            continue;
        };
        write_copy(&mut out, &data[written..at], found);
        written = at + found.len;
        for inside in (at + 1).max(written.saturating_sub(INDEXED_TAIL))..written {
            if let Some(word) = word(inside) {
                chains.insert(word, inside);
            }
        }
        at = written;
    }
    let rest = write_literals(&mut out, &data[written..]);
    out.push(STOP | rest.len() as u8);
    out.extend_from_slice(rest);
    out
}

/// Writes `literals` in runs of a multiple of four, and returns the up to three that the next command must
/// carry.
fn write_literals<'a>(out: &mut Vec<u8>, literals: &'a [u8]) -> &'a [u8] {
    let (whole, rest) = literals.split_at(literals.len() & !3);
    for run in whole.chunks(MAX_LITERALS) {
        out.push(LITERAL_RUN | (run.len() / 4 - 1) as u8);
        out.extend_from_slice(run);
    }
    rest
}

/// Writes `literals`, and then the command that copies `found`.
fn write_copy(out: &mut Vec<u8>, literals: &[u8], found: Match) {
    let rest = write_literals(out, literals);
    let (carried, distance) = (rest.len(), found.distance - 1);
    // The cast to `u8` keeps the low eight bits of each number. The higher ones are placed in an earlier
    // byte.
    match found.command_len() {
        2 => {
            let first = distance >> 8 << 5 | (found.len - MIN_SHORT_COPY) << 2 | carried;
            out.extend([first, distance].map(|byte| byte as u8));
        }
        3 => {
            let first = usize::from(MEDIUM_COPY) | (found.len - MIN_MEDIUM_COPY);
            out.extend([first, carried << 6 | distance >> 8, distance].map(|byte| byte as u8));
        }
        _ => {
            let len = found.len - MIN_LONG_COPY;
            let first = usize::from(LONG_COPY) | distance >> 16 << 4 | len >> 8 << 2 | carried;
            out.extend([first, distance >> 8, distance, len].map(|byte| byte as u8));
        }
    }
    out.extend_from_slice(rest);
}
