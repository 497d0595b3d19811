//! Writes a texture as a PNG.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Texture;
use super::pixels::RGBA_SIZE;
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
    /// The file then has the size that [`Texture::stored_png_size`] gives.
    Stored,
    Deflated,
}

#[derive(Debug, thiserror::Error)]
pub enum PngError {
    #[error(transparent)]
    OutOfMemory(#[from] OutOfMemory),
    #[error("the decoder of its pixels failed")]
    DecoderPanicked,
    #[error("its PNG cannot be written: {0}")]
    Encoding(#[from] png::EncodingError),
}

impl Texture {
    /// The size of its PNG without compression. A listing needs only this, and so decodes no pixels.
    pub fn stored_png_size(&self) -> u64 {
        // Each row starts with a byte that names its filter.
        let rows = u64::from(self.height) * (1 + u64::from(self.width) * RGBA_SIZE as u64);
        let stream = ZLIB_FRAME_SIZE + rows.div_ceil(MAX_BLOCK_SIZE) * BLOCK_HEADER_SIZE + rows;
        // The three chunks are the header, the stream and the end.
        SIGNATURE_SIZE + 3 * CHUNK_FRAME_SIZE + HEADER_SIZE + stream
    }

    /// `entry` is the bytes in which the texture was found.
    pub fn png(&self, entry: &[u8], compression: PngCompression) -> Result<Vec<u8>, PngError> {
        let width = self.width as usize;
        let mut image = memory::zeroed(width * self.height as usize * RGBA_SIZE)?;
        let decode = || self.format.decode(&entry[self.bytes.clone()], width, image.as_chunks_mut().0);
        // The block decoders are another project's, and one texture must not end the whole command.
        catch_unwind(AssertUnwindSafe(decode)).or(Err(PngError::DecoderPanicked))?;

        let mut file = match compression {
            PngCompression::Stored => memory::with_capacity(self.stored_png_size() as usize)?,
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
        writer.write_image_data(&image)?;
        writer.finish()?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::super::pixels::PixelFormat;
    use super::*;

    #[test]
    fn the_size_is_known_beforehand_also_at_the_end_of_a_block() {
        // With a width of 64, a row has 257 bytes, and 255 rows fill one block exactly.
        for (width, height) in [(1, 1), (64, 254), (64, 255), (64, 256), (64, 510), (16_384, 2), (3, 16_384)]
        {
            let entry = vec![7; (width * height) as usize];
            let texture = Texture { format: PixelFormat::A8, width, height, bytes: 0..entry.len() };
            let file = texture.png(&entry, PngCompression::Stored).unwrap();
            assert_eq!(file.len() as u64, texture.stored_png_size(), "{width} by {height}");
        }
    }

    #[test]
    fn a_panic_while_decoding_is_an_error() {
        let texture = Texture { format: PixelFormat::Dxt5, width: 4, height: 4, bytes: 0..16 };
        assert!(matches!(texture.png(&[], PngCompression::Stored), Err(PngError::DecoderPanicked)));
    }
}
