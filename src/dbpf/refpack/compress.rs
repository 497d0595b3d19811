//! The compressor: hash chains over four bytes, and the match that saves most.

use super::{MAX_LITERALS, STOP};

const WINDOW: usize = 1 << 17;
const MAX_COPY: usize = 1028;

/// Earlier places that are tried for each match.
const TRIES: usize = 4;

/// Places inside a match that later matches may start from. The rest is skipped, for speed.
const INDEXED: usize = 4;

#[derive(Clone, Copy)]
struct Match {
    len: usize,
    distance: usize,
}

impl Match {
    /// The length of the shortest command that can say this.
    fn cost(self) -> usize {
        match (self.len, self.distance) {
            (..=10, ..=1024) => 2,
            (..=67, ..=16_384) => 3,
            _ => 4,
        }
    }

    fn saving(self) -> usize {
        self.len.saturating_sub(self.cost())
    }
}

/// Where each four bytes were seen. Places are stored plus one, so that zero is none.
struct Chains {
    latest: Vec<u32>,
    earlier: Vec<u32>,
    shift: u32,
}

impl Chains {
    fn new(len: usize) -> Self {
        let slots = len.next_power_of_two().clamp(256, WINDOW);
        Self { latest: vec![0; slots], earlier: vec![0; slots], shift: 32 - slots.ilog2() }
    }

    /// Records the place `at`, and returns the last one whose bytes hashed alike.
    #[inline]
    fn insert(&mut self, word: [u8; 4], at: usize) -> u32 {
        let slot = (u32::from_le_bytes(word).wrapping_mul(0x9E37_79B1) >> self.shift) as usize;
        let before = std::mem::replace(&mut self.latest[slot], at as u32 + 1);
        self.earlier[at % WINDOW] = before;
        before
    }

    #[inline]
    fn best(&self, data: &[u8], at: usize, mut candidate: u32) -> Option<Match> {
        let wanted = &data[at..data.len().min(at + MAX_COPY)];
        let mut best = Match { len: 0, distance: 0 };
        for _ in 0..TRIES {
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
        [0, a, b, c] => out.extend([0x10, 0xFB, a, b, c]),
        [a, b, c, d] => out.extend([0x90, 0xFB, a, b, c, d]),
    }
    let mut chains = Chains::new(data.len());
    let word = |at: usize| data[at..].first_chunk().copied();
    let (mut written, mut at) = (0, 0);
    while let Some(next) = word(at) {
        let candidate = chains.insert(next, at);
        let Some(found) = chains.best(data, at, candidate) else {
            at += 1;
            continue;
        };
        write_copy(&mut out, &data[written..at], found);
        written = at + found.len;
        for inside in (at + 1).max(written.saturating_sub(INDEXED))..written {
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

/// Writes `literals` in runs of four, and returns the up to three that the next command must carry.
fn write_literals<'a>(out: &mut Vec<u8>, literals: &'a [u8]) -> &'a [u8] {
    let (whole, rest) = literals.split_at(literals.len() & !3);
    for run in whole.chunks(MAX_LITERALS) {
        out.push(0xE0 | (run.len() / 4 - 1) as u8);
        out.extend_from_slice(run);
    }
    rest
}

fn write_copy(out: &mut Vec<u8>, literals: &[u8], found: Match) {
    let rest = write_literals(out, literals);
    let (n, len, back) = (rest.len(), found.len, found.distance - 1);
    match found.cost() {
        2 => out.extend([back >> 8 << 5 | (len - 3) << 2 | n, back].map(|byte| byte as u8)),
        3 => out.extend([0x80 | (len - 4), n << 6 | back >> 8, back].map(|byte| byte as u8)),
        _ => {
            let first = 0xC0 | back >> 16 << 4 | (len - 5) >> 8 << 2 | n;
            out.extend([first, back >> 8, back, len - 5].map(|byte| byte as u8));
        }
    }
    out.extend_from_slice(rest);
}
