//! The values of `m_TextureFormat`. Where a format lacks a channel, it is filled in as UnityPy does.

use texture2ddecoder as codecs;

use crate::base::memory;
use crate::decode::PngError;
use crate::decode::texture::pixels::{
    BLOCK_SIDE, Decode, Pixel, PixelFormat, copy_colours, decode_blocks, decode_pixels,
};
use crate::unity::Engine;

const OPAQUE: u8 = u8::MAX;

/// From this engine on, DXT is crunched with Unity's own variant of the library, as ETC always is.
const UNITY_CRUNCH_ENGINE: Engine = Engine([2017, 3, 0]);

/// A format whose pixels have `$size` bytes each, which `$to_rgba` takes.
macro_rules! pixels {
    ($name:literal, $size:literal, $to_rgba:expr) => {
        PixelFormat::of_pixels($name, $size, |level, _, image| decode_pixels::<$size>(level, image, $to_rgba))
    };
}

/// A format whose blocks of four by four pixels have `$size` bytes each.
macro_rules! blocks {
    ($name:literal, $size:literal, $decode_block:path) => {
        PixelFormat::of_blocks($name, $size, |level, width, image| {
            decode_blocks::<$size>(level, width, image, BLOCK_SIDE, |block, out| $decode_block(&block, out))
        })
    };
}

/// The format with this `number`, in a file of this `engine`.
pub fn by_number(number: u64, engine: Engine) -> Option<PixelFormat> {
    Some(match number {
        1 => pixels!("Alpha8", 1, |[a]| [0, 0, 0, a]),
        2 => pixels!("ARGB4444", 2, |word| {
            let [a, r, g, b] = nibbles(word);
            [r, g, b, a]
        }),
        3 => pixels!("RGB24", 3, |[r, g, b]| [r, g, b, OPAQUE]),
        4 => pixels!("RGBA32", 4, |rgba| rgba),
        5 => pixels!("ARGB32", 4, |[a, r, g, b]| [r, g, b, a]),
        7 => pixels!("RGB565", 2, rgb565),
        8 => PixelFormat::BGR,
        9 => pixels!("R16", 2, |[_, r]| [r, 0, 0, OPAQUE]),
        10 => PixelFormat::DXT1,
        11 => PixelFormat::DXT3,
        12 => PixelFormat::DXT5,
        13 => pixels!("RGBA4444", 2, nibbles),
        14 => PixelFormat::BGRA,
        15 => pixels!("RHalf", 2, |bytes| channels(&bytes, half)),
        16 => pixels!("RGHalf", 4, |bytes| channels(&bytes, half)),
        17 => pixels!("RGBAHalf", 8, |bytes| channels(&bytes, half)),
        18 => pixels!("RFloat", 4, |bytes| channels(&bytes, f32::from_le_bytes)),
        19 => pixels!("RGFloat", 8, |bytes| channels(&bytes, f32::from_le_bytes)),
        20 => pixels!("RGBAFloat", 16, |bytes| channels(&bytes, f32::from_le_bytes)),
        22 => pixels!("RGB9e5Float", 4, shared_exponent),
        24 => blocks!("BC6H", 16, decode_bc6_block),
        25 => blocks!("BC7", 16, codecs::decode_bc7_block),
        26 => blocks!("BC4", 8, decode_grey_block),
        27 => blocks!("BC5", 16, codecs::decode_bc5_block),
        // A build that leaves its version out is later than any that has the first variant.
        28 | 29 if engine.is_known() && engine < UNITY_CRUNCH_ENGINE => {
            crunched("crunch", |level, width, image| {
                decode_crunch(codecs::decode_crunch, level, width, image)
            })
        }
        28 | 29 | 64 | 65 => crunched("Unity's crunch", |level, width, image| {
            decode_crunch(codecs::decode_unity_crunch, level, width, image)
        }),
        30 | 31 => pvrtc("PVRTC 2", 2 * BLOCK_SIDE, |level, width, image| {
            decode_whole(codecs::decode_pvrtc_2bpp, level, width, image)
        }),
        32 | 33 => pvrtc("PVRTC 4", BLOCK_SIDE, |level, width, image| {
            decode_whole(codecs::decode_pvrtc_4bpp, level, width, image)
        }),
        34 => blocks!("ETC1", 8, codecs::decode_etc1_block),
        45 => blocks!("ETC2 RGB", 8, codecs::decode_etc2_rgb_block),
        46 => blocks!("ETC2 RGBA1", 8, codecs::decode_etc2_rgba1_block),
        47 => blocks!("ETC2 RGBA8", 16, codecs::decode_etc2_rgba8_block),
        // The two ranges are without alpha and with it, and are stored alike. A third has a high dynamic
        // range. `texture2ddecoder` gives wrong colours for that, as it does for ATC, so neither is read.
        48 | 54 => astc::<4>("ASTC 4"),
        49 | 55 => astc::<5>("ASTC 5"),
        50 | 56 => astc::<6>("ASTC 6"),
        51 | 57 => astc::<8>("ASTC 8"),
        52 | 58 => astc::<10>("ASTC 10"),
        53 | 59 => astc::<12>("ASTC 12"),
        62 => pixels!("RG16", 2, |[r, g]| [r, g, 0, OPAQUE]),
        63 => pixels!("R8", 1, |[r]| [r, 0, 0, OPAQUE]),
        72 => pixels!("RG32", 4, |[_, r, _, g]| [r, g, 0, OPAQUE]),
        73 => pixels!("RGB48", 6, |[_, r, _, g, _, b]| [r, g, b, OPAQUE]),
        74 => pixels!("RGBA64", 8, |[_, r, _, g, _, b, _, a]| [r, g, b, a]),
        _ => return None,
    })
}

/// The four channels of a 16-bit word, from its top bits down.
fn nibbles([low, high]: [u8; 2]) -> Pixel {
    [high >> 4, high & 0xF, low >> 4, low & 0xF].map(|nibble| nibble * 0x11)
}

fn rgb565(bytes: [u8; 2]) -> Pixel {
    let word = u32::from(u16::from_le_bytes(bytes));
    let channel = |shift: u32, max: u32| ((word >> shift & max) * u32::from(u8::MAX) / max) as u8;
    [channel(11, 0x1F), channel(5, 0x3F), channel(0, 0x1F), OPAQUE]
}

/// A pixel of up to four floats. A PNG has no room for what lies below 0 or above 1.
fn channels<const N: usize>(bytes: &[u8], to_float: fn([u8; N]) -> f32) -> Pixel {
    let mut pixel = [0, 0, 0, OPAQUE];
    for (channel, &stored) in pixel.iter_mut().zip(bytes.as_chunks().0) {
        *channel = to_byte(to_float(stored));
    }
    pixel
}

/// This rounds down, as UnityPy does.
fn to_byte(channel: f32) -> u8 {
    (channel * f32::from(u8::MAX)) as u8
}

/// A 16-bit float of IEEE 754 has the fields of an `f32`, with 13 bits less and an exponent that is less by
/// 112.
fn half(bytes: [u8; 2]) -> f32 {
    let word = i16::from_le_bytes(bytes);
    let magnitude = f32::from_bits(u32::from((word & i16::MAX).cast_unsigned()) << 13) * 2_f32.powi(112);
    if word < 0 { -magnitude } else { magnitude }
}

/// Three mantissas of 9 bits, and above them one exponent, as OpenGL's `RGB9_E5` has them.
fn shared_exponent(bytes: [u8; 4]) -> Pixel {
    let word = u32::from_le_bytes(bytes);
    let scale = 2_f32.powi((word >> 27).cast_signed() - 24);
    let [r, g, b] = [0, 9, 18].map(|shift| to_byte((word >> shift & 0x1FF) as f32 * scale));
    [r, g, b, OPAQUE]
}

/// `texture2ddecoder` gets several modes of this format wrong.
fn decode_bc6_block(block: &[u8], colours: &mut [u32]) {
    const CHANNELS: usize = 3;
    let mut floats = [0.0; BLOCK_SIDE * BLOCK_SIDE * CHANNELS];
    bcdec_rs::bc6h_float(block, &mut floats, BLOCK_SIDE * CHANNELS, false);
    for (colour, rgb) in colours.iter_mut().zip(floats.as_chunks::<CHANNELS>().0) {
        let [r, g, b] = rgb.map(to_byte);
        *colour = u32::from_le_bytes([b, g, r, OPAQUE]);
    }
}

fn decode_grey_block(block: &[u8], colours: &mut [u32]) {
    codecs::decode_bc4_block(block, colours);
    for colour in colours {
        let [_, _, red, _] = colour.to_le_bytes();
        *colour = u32::from_le_bytes([red, red, red, OPAQUE]);
    }
}

fn astc<const SIDE: usize>(name: &'static str) -> PixelFormat {
    let decode: Decode = |level, width, image| {
        decode_blocks::<16>(level, width, image, SIDE, |block, out| {
            codecs::decode_astc_block(&block, SIDE, SIDE, out)
        })
    };
    PixelFormat { block: [SIDE; 2], may_be_invalid: true, ..PixelFormat::of_blocks(name, 16, decode) }
}

fn crunched(name: &'static str, decode: Decode) -> PixelFormat {
    PixelFormat { may_be_invalid: true, ..PixelFormat::of_blocks(name, 0, decode) }
}

/// A level is valid only if it has a power of two of blocks along each side.
fn pvrtc(name: &'static str, block_width: usize, decode: Decode) -> PixelFormat {
    PixelFormat {
        block: [block_width, BLOCK_SIDE],
        may_be_invalid: true,
        ..PixelFormat::of_blocks(name, 8, decode)
    }
}

/// A decoder of `texture2ddecoder` that takes a whole level, its width and its height.
type DecodeWhole = fn(&[u8], usize, usize, &mut [u32]) -> Result<(), &'static str>;

fn decode_whole(
    decode: DecodeWhole,
    level: &[u8],
    width: usize,
    image: &mut [Pixel],
) -> Result<(), PngError> {
    let mut colours = Vec::new();
    memory::reserve_exact(&mut colours, image.len())?;
    colours.resize(image.len(), 0);
    decode(level, width, image.len() / width, &mut colours).map_err(PngError::BadPixels)?;
    copy_colours(&colours, image);
    Ok(())
}

/// A crunched level has a size of its own, by which the decoder takes memory.
fn decode_crunch(
    decode: DecodeWhole,
    level: &[u8],
    width: usize,
    image: &mut [Pixel],
) -> Result<(), PngError> {
    let mut header = codecs::CrnTextureInfo::default();
    if !header.crnd_get_texture_info(level, level.len() as u32) {
        return Err(PngError::BadPixels("they do not start with the header of crunch"));
    }
    let in_blocks = |sides: [usize; 2]| sides.map(|side| side.div_ceil(BLOCK_SIDE));
    if in_blocks([header.width as usize, header.height as usize]) != in_blocks([width, image.len() / width]) {
        return Err(PngError::BadPixels("their header gives another size than the texture has"));
    }
    decode_whole(decode, level, width, image)
}
