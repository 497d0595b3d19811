use proptest::prelude::*;

use super::decode::Error;
use super::*;

fn decode(bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let stream = Stream::new(bytes)?;
    let decoded = stream.decode();
    assert_eq!(stream.len_if_valid().is_some(), decoded.is_ok());
    decoded
}

#[test]
fn every_header_form() {
    let body = b"\x11\x00a\xfdb";
    let headers: [&[u8]; 8] = [
        b"\x40\xfb\0\0\x09",
        b"\x80\xfb\0\0\0\x09",
        b"\x81\xfb\0\0\0\x0f\0\0\0\x09",
        b"\x10\xfb\0\0\x09",
        b"\x50\xfb\0\0\x09",
        b"\x90\xfb\0\0\0\x09",
        b"\x11\xfb\0\0\x0d\0\0\x09",
        b"\x91\xfb\0\0\0\x0f\0\0\0\x09",
    ];
    for header in headers {
        assert_eq!(decode(&[header, body].concat()).unwrap(), b"aaaaaaaab");
    }
}

#[test]
fn the_stop_code_may_be_missing_or_followed() {
    assert_eq!(decode(b"\x10\xfb\0\0\x04\xe0abcd").unwrap(), b"abcd");
    assert_eq!(decode(b"\x10\xfb\0\0\x04\xe0abcd\xfcjunk").unwrap(), b"abcd");
}

#[test]
fn each_way_to_be_wrong() {
    assert_eq!(decode(b"\x10\xfa\0\0\0"), Err(Error::Header));
    assert_eq!(decode(b"\0\xfb\0\0\0"), Err(Error::Header));
    assert_eq!(decode(b"\x30\xfb\0\0\0"), Err(Error::Header));
    assert_eq!(decode(b"\x10\xfb\0"), Err(Error::Header));
    assert_eq!(decode(b"\x10\xfb\xff\0\0\xfc"), Err(Error::ImpossibleSize { stored: 6, size: 0xFF_0000 }));
    assert_eq!(decode(b"\x10\xfb\0\0\x04\x01\x01a\xfc"), Err(Error::Distance { at: 5 }));
    assert_eq!(decode(b"\x10\xfb\0\0\x03\xe0abcd\xfc"), Err(Error::TooLong { at: 5, size: 3 }));
    assert_eq!(decode(b"\x10\xfb\0\0\x04\xe0abcd\xe0efgh\xfc"), Err(Error::TooLong { at: 10, size: 4 }));
    assert_eq!(decode(b"\x10\xfb\0\0\x05\xe0abcd\xfc"), Err(Error::TooShort { written: 4, size: 5 }));
    assert_eq!(decode(b"\x10\xfb\0\0\x04\xe0ab"), Err(Error::TooShort { written: 0, size: 4 }));
}

#[test]
fn copies_that_overlap_their_output() {
    for period in 1..70 {
        for len in [period + 5, 100, 1500] {
            let data: Vec<u8> = (0..len).map(|i| (i % period) as u8).collect();
            assert_eq!(decode(&compress(&data)).unwrap(), data, "period {period}, {len} bytes");
        }
    }
}

#[test]
fn sixteen_mebibytes_take_the_long_header() {
    let data = vec![7; 1 << 24];
    let stream = compress(&data);
    assert_eq!(stream[..6], [0x90, 0xFB, 1, 0, 0, 0]);
    assert!(decode(&stream).unwrap() == data);
}

/// Noise with repeats at every distance that a command can say, and beyond.
fn repetitive(seed: u64, len: usize) -> Vec<u8> {
    let (mut rng, mut data) = (fastrand::Rng::with_seed(seed), vec![0]);
    while data.len() < len {
        let (reach, run) = (1 << rng.usize(..19), 1 << rng.usize(..12));
        let from = data.len() - rng.usize(1..=data.len().min(reach));
        (from..from + rng.usize(..run)).for_each(|at| data.push(data[at]));
        data.extend((0..rng.usize(..run.min(200))).map(|_| rng.u8(..)));
    }
    data
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn we_and_the_refpack_crate_read_each_other(seed: u64, len in 1..300_000_usize) {
        use ::refpack::format::SimEA;
        let data = repetitive(seed, len);
        let ours = compress(&data);
        prop_assert!(decode(&ours).unwrap() == data);
        prop_assert!(::refpack::easy_decompress::<SimEA>(&ours).unwrap() == data);
        let theirs = ::refpack::easy_compress::<SimEA>(&data, ::refpack::CompressionOptions::Fast).unwrap();
        prop_assert!(decode(&theirs).unwrap() == data);
    }
}
