//! A RefPack stream, which must decode to what the plainest decoder gives.
#![no_main]

use assetfs::internals::refpack::Stream;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(stream) = Stream::new(bytes) {
        assert_eq!(stream.decode().ok(), plain_refpack(bytes, stream.size()));
    }
});

/// The format's table of commands, one byte at a time.
fn plain_refpack(bytes: &[u8], size: usize) -> Option<Vec<u8>> {
    let header = 2 + (3 + usize::from(bytes[0] >> 7)) * (1 + usize::from(bytes[0] & 1));
    let (mut rest, mut out) = (&bytes[header..], Vec::new());
    while !rest.is_empty() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|at| usize::from(*rest.get(at).unwrap_or(&0)));
        let (len, literals, copy, distance) = match a {
            0x00..=0x7F => (2, a & 3, ((a >> 2) & 7) + 3, ((a & 0x60) << 3) + b + 1),
            0x80..=0xBF => (3, b >> 6, (a & 0x3F) + 4, ((b & 0x3F) << 8) + c + 1),
            0xC0..=0xDF => (4, a & 3, ((a & 0x0C) << 6) + d + 5, ((a & 0x10) << 12) + (b << 8) + c + 1),
            0xE0..=0xFB => (1, ((a & 0x1F) + 1) * 4, 0, 0),
            _ => (1, a & 3, 0, 0),
        };
        let Some((command, after)) = rest.split_at_checked(len + literals) else { break };
        out.extend(&command[len..]);
        for _ in 0..copy {
            out.push(out[out.len().checked_sub(distance)?]);
        }
        rest = if a < 0xFC { after } else { &[] };
    }
    (out.len() == size).then_some(out)
}
