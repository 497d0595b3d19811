//! Decodes the pixels of a texture into RGBA.

use std::fmt;

use texture2ddecoder::{decode_bc1a_block, decode_bc2_block, decode_bc3_block};

use super::PngError;
use crate::base::input::bytes_at;

/// Red, green, blue and alpha.
pub type Pixel = [u8; 4];

/// Fills an image, whose rows have the given number of pixels, from the bytes of a level.
pub type Decode = fn(&[u8], usize, &mut [Pixel]) -> Result<(), PngError>;

/// The side of a block in most compressed formats.
pub const BLOCK_SIDE: usize = 4;
/// ASTC has the largest blocks.
const MAX_BLOCK_SIDE: usize = 12;

#[derive(Clone, Copy)]
pub struct PixelFormat {
    /// No two formats have the same.
    pub name: &'static str,
    /// The width and the height in pixels of what is stored together.
    pub block: [usize; 2],
    /// In bytes. It is zero if a level is compressed as a whole, and so may have any size.
    pub block_size: usize,
    pub decode: Decode,
    /// Whether there are bytes for which that fails.
    pub may_be_invalid: bool,
}

impl PixelFormat {
    pub const DXT1: Self = Self::of_blocks("DXT1", 8, |level, width, image| {
        decode_blocks(level, width, image, BLOCK_SIDE, |block: [u8; 8], out| decode_bc1a_block(&block, out))
    });
    pub const DXT3: Self = Self::of_blocks("DXT3", 16, |level, width, image| {
        decode_blocks(level, width, image, BLOCK_SIDE, |block, out| {
            decode_bc2_block(&with_four_colours(block), out)
        })
    });
    pub const DXT5: Self = Self::of_blocks("DXT5", 16, |level, width, image| {
        decode_blocks(level, width, image, BLOCK_SIDE, |block, out| {
            decode_bc3_block(&with_four_colours(block), out)
        })
    });
    pub const BGR: Self = Self::of_pixels("BGR", 3, |level, _, image| {
        decode_pixels(level, image, |[b, g, r]| [r, g, b, u8::MAX])
    });
    pub const BGRA: Self = Self::of_pixels("BGRA", 4, |level, _, image| {
        decode_pixels(level, image, |[b, g, r, a]| [r, g, b, a])
    });
    pub const ALPHA_ON_WHITE: Self = Self::of_pixels("alpha on white", 1, |level, _, image| {
        decode_pixels(level, image, |[a]| [u8::MAX, u8::MAX, u8::MAX, a])
    });

    pub const fn of_blocks(name: &'static str, block_size: usize, decode: Decode) -> Self {
        Self { name, block: [BLOCK_SIDE; 2], block_size, decode, may_be_invalid: false }
    }

    pub const fn of_pixels(name: &'static str, pixel_size: usize, decode: Decode) -> Self {
        Self { name, block: [1, 1], block_size: pixel_size, decode, may_be_invalid: false }
    }

    /// The format that Direct3D 9 has this word for, if it is read.
    pub fn of_direct3d(word: u32) -> Option<Self> {
        Some(match (&word.to_le_bytes(), word) {
            (b"DXT1", _) => Self::DXT1,
            (b"DXT3", _) => Self::DXT3,
            (b"DXT5", _) => Self::DXT5,
            // Direct3D calls these R8G8B8, A8R8G8B8 and A8.
            (_, 20) => Self::BGR,
            (_, 21) => Self::BGRA,
            (_, 28) => Self::ALPHA_ON_WHITE,
            _ => return None,
        })
    }

    /// The bytes of one level.
    pub fn level_size(self, width: u32, height: u32) -> usize {
        (width as usize).div_ceil(self.block[0]) * (height as usize).div_ceil(self.block[1]) * self.block_size
    }
}

impl PartialEq for PixelFormat {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// It cannot fail, and has a result only so that it can end a [`Decode`].
pub fn decode_pixels<const N: usize>(
    level: &[u8],
    image: &mut [Pixel],
    to_rgba: impl Fn([u8; N]) -> Pixel,
) -> Result<(), PngError> {
    for (pixel, &stored) in image.iter_mut().zip(level.as_chunks().0) {
        *pixel = to_rgba(stored);
    }
    Ok(())
}

/// Like [`decode_pixels`], for square blocks. Those at the end of a row or a column may reach past the image.
pub fn decode_blocks<const N: usize>(
    level: &[u8],
    width: usize,
    image: &mut [Pixel],
    side: usize,
    decode_block: impl Fn([u8; N], &mut [u32]),
) -> Result<(), PngError> {
    let rows_of_blocks = level.as_chunks().0.chunks(width.div_ceil(side));
    // A decoder of a format with fewer channels leaves the others as they are.
    let mut buffer = [u32::from_le_bytes([0, 0, 0, u8::MAX]); MAX_BLOCK_SIDE * MAX_BLOCK_SIDE];
    let decoded = &mut buffer[..side * side];
    for (rows, blocks) in image.chunks_mut(side * width).zip(rows_of_blocks) {
        for (&block, left) in blocks.iter().zip((0..).step_by(side)) {
            decode_block(block, decoded);
            for (row, decoded_row) in rows.chunks_mut(width).zip(decoded.chunks(side)) {
                copy_colours(decoded_row, &mut row[left..]);
            }
        }
    }
    Ok(())
}

/// `colours` are as `texture2ddecoder` gives them.
#[inline]
pub fn copy_colours(colours: &[u32], pixels: &mut [Pixel]) {
    for (pixel, colour) in pixels.iter_mut().zip(colours) {
        let [b, g, r, a] = colour.to_le_bytes();
        *pixel = [r, g, b, a];
    }
}

/// The same block of DXT3 or DXT5, in a form in which the first of its two colours is not the lesser.
///
/// In Direct3D, only DXT1 has a mode with three colours, which that order selects. `texture2ddecoder` applies
/// the mode to these formats too, and would give black or wrongly mixed pixels.
fn with_four_colours(mut block: [u8; 16]) -> [u8; 16] {
    let [first, second] = [8, 10].map(|offset| u16::from_le_bytes(bytes_at(&block, offset)));
    let (colours, indexes) = block[8..].split_at_mut(4);
    if first == second {
        indexes.fill(0);
    } else if first < second {
        // Swapping the colours swaps the indexes 0 and 1, and 2 and 3.
        colours.rotate_left(2);
        indexes.iter_mut().for_each(|four_indexes| *four_indexes ^= 0b0101_0101);
    }
    block
}
