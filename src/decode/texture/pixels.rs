//! Decodes the pixels of a texture into RGBA.

use texture2ddecoder::{decode_bc1a_block, decode_bc2_block, decode_bc3_block};

use crate::base::input::bytes_at;

pub const RGBA_SIZE: usize = 4;

/// A compressed block covers this many pixels in each direction.
const BLOCK_SIDE: usize = 4;

type BlockPixels = [u32; BLOCK_SIDE * BLOCK_SIDE];

/// The formats of Direct3D 9 that are read, by their names there.
#[derive(Clone, Copy, Debug)]
pub enum PixelFormat {
    Dxt1,
    Dxt3,
    Dxt5,
    R8G8B8,
    A8R8G8B8,
    A8,
}

impl PixelFormat {
    pub fn from_word(word: u32) -> Option<Self> {
        Some(match (&word.to_le_bytes(), word) {
            (b"DXT1", _) => Self::Dxt1,
            (b"DXT3", _) => Self::Dxt3,
            (b"DXT5", _) => Self::Dxt5,
            (_, 20) => Self::R8G8B8,
            (_, 21) => Self::A8R8G8B8,
            (_, 28) => Self::A8,
            _ => return None,
        })
    }

    /// The bytes of one level.
    pub fn level_size(self, width: u32, height: u32) -> usize {
        let (width, height) = (width as usize, height as usize);
        let blocks = width.div_ceil(BLOCK_SIDE) * height.div_ceil(BLOCK_SIDE);
        match self {
            Self::Dxt1 => 8 * blocks,
            Self::Dxt3 | Self::Dxt5 => 16 * blocks,
            Self::R8G8B8 => 3 * width * height,
            Self::A8R8G8B8 => 4 * width * height,
            Self::A8 => width * height,
        }
    }

    /// Fills `image`, whose rows have `width` pixels, from the bytes of a level.
    pub fn decode(self, level: &[u8], width: usize, image: &mut [[u8; RGBA_SIZE]]) {
        match self {
            Self::Dxt1 => {
                decode_blocks(level, width, image, |block: [u8; 8], out| decode_bc1a_block(&block, out))
            }
            Self::Dxt3 => {
                decode_blocks(level, width, image, |block, out| {
                    decode_bc2_block(&with_four_colours(block), out)
                });
            }
            Self::Dxt5 => {
                decode_blocks(level, width, image, |block, out| {
                    decode_bc3_block(&with_four_colours(block), out)
                });
            }
            Self::R8G8B8 => decode_pixels(level, image, |[b, g, r]| [r, g, b, u8::MAX]),
            Self::A8R8G8B8 => decode_pixels(level, image, |[b, g, r, a]| [r, g, b, a]),
            Self::A8 => decode_pixels(level, image, |[a]| [u8::MAX, u8::MAX, u8::MAX, a]),
        }
    }
}

fn decode_pixels<const N: usize>(
    level: &[u8],
    image: &mut [[u8; RGBA_SIZE]],
    to_rgba: impl Fn([u8; N]) -> [u8; RGBA_SIZE],
) {
    for (pixel, &stored) in image.iter_mut().zip(level.as_chunks().0) {
        *pixel = to_rgba(stored);
    }
}

/// The blocks at the right and at the bottom may reach past the image.
fn decode_blocks<const N: usize>(
    level: &[u8],
    width: usize,
    image: &mut [[u8; RGBA_SIZE]],
    decode_block: impl Fn([u8; N], &mut BlockPixels),
) {
    let rows_of_blocks = level.as_chunks().0.chunks(width.div_ceil(BLOCK_SIDE));
    let mut decoded = BlockPixels::default();
    for (rows, blocks) in image.chunks_mut(BLOCK_SIDE * width).zip(rows_of_blocks) {
        for (&block, left) in blocks.iter().zip((0..).step_by(BLOCK_SIDE)) {
            decode_block(block, &mut decoded);
            for (row, decoded_row) in rows.chunks_mut(width).zip(decoded.chunks(BLOCK_SIDE)) {
                for (pixel, colour) in row[left..].iter_mut().zip(decoded_row) {
                    let [b, g, r, a] = colour.to_le_bytes();
                    *pixel = [r, g, b, a];
                }
            }
        }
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
