//! Writes an image as a PNG.

use super::pixels::Pixel;
use super::{Image, Picture};
use crate::base::memory::{self, OutOfMemory};

// The sizes of the parts of a PNG (RFC 2083), of a zlib stream (RFC 1950) and of a stored block (RFC 1951).
const SIGNATURE_SIZE: u64 = 8;
const CHUNK_FRAME_SIZE: u64 = 12;
const HEADER_SIZE: u64 = 13;
const ZLIB_FRAME_SIZE: u64 = 6;
const BLOCK_HEADER_SIZE: u64 = 5;
const MAX_BLOCK_SIZE: u64 = u16::MAX as u64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PngCompression {
    /// The file then has the size that [`Picture::stored_png_size`] gives.
    Stored,
    Deflated,
}

#[derive(Debug, thiserror::Error)]
pub enum PngError {
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("its pixels cannot be decoded: they are not valid in their format")]
    DecoderPanicked,
    #[error("its pixels cannot be decoded: {0}")]
    BadPixels(&'static str),
    #[error("its PNG cannot be written: {0}")]
    Encoding(#[from] png::EncodingError),
}

impl Picture {
    /// The size of its PNG without compression. A listing needs only this, and so decodes no pixels.
    pub fn stored_png_size(&self) -> u64 {
        stored_size(self.size())
    }
}

fn stored_size([width, height]: [u32; 2]) -> u64 {
    // Each row starts with a byte that names its filter.
    let rows = u64::from(height) * (1 + u64::from(width) * size_of::<Pixel>() as u64);
    let stream = ZLIB_FRAME_SIZE + rows.div_ceil(MAX_BLOCK_SIZE) * BLOCK_HEADER_SIZE + rows;
    // The three chunks are the header, the stream and the end.
    SIGNATURE_SIZE + 3 * CHUNK_FRAME_SIZE + HEADER_SIZE + stream
}

impl Image {
    pub fn png(&self, compression: PngCompression) -> Result<Vec<u8>, PngError> {
        let image = self.pixels().as_flattened();
        let mut file = match compression {
            PngCompression::Stored => memory::with_capacity(stored_size([self.width, self.height]) as usize)?,
            PngCompression::Deflated => Vec::new(),
        };
        // The encoder holds the whole stream in a buffer that it doubles.
        memory::check(2 * image.len())?;
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(match compression {
            PngCompression::Stored => png::Compression::NoCompression,
            PngCompression::Deflated => png::Compression::Fast,
        });
        let mut writer = encoder.write_header()?;
        writer.write_image_data(image)?;
        writer.finish()?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::super::Texture;
    use super::super::pixels::PixelFormat;
    use super::*;
    use crate::decode::Extent;

    #[test]
    fn the_size_is_known_beforehand_also_at_the_end_of_a_block() {
        // With a width of 64, a row has 257 bytes, and 255 rows fill one block exactly.
        for (width, height) in [(1, 1), (64, 254), (64, 255), (64, 256), (64, 510), (16_384, 2), (3, 16_384)]
        {
            let file = Image::new(width, height).unwrap().png(PngCompression::Stored).unwrap();
            assert_eq!(file.len() as u64, stored_size([width, height]), "{width} by {height}");
        }
    }

    #[test]
    fn a_panic_while_decoding_is_an_error() {
        let format = PixelFormat::of_pixels("broken", 1, |_, _, _| panic!("a decoder's fault"));
        let level = Extent { entry: None, range: 0..1 };
        let texture = Texture { format, width: 1, height: 1, is_bottom_up: false, level, object: None };
        assert!(matches!(texture.decode(&[0]), Err(PngError::DecoderPanicked)));
    }
}
