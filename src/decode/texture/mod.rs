//! Spore's textures, which Darkspore has too. "Textures" in `docs/spore-formats.md` describes them.
//!
//! [`raster`] and [`rw4`] find the textures of an entry, and check their sizes. [`pixels`] decodes one, and
//! [`png_file`] writes it.

mod pixels;
mod png_file;
pub mod raster;
pub mod rw4;

use std::ops::Range;

use self::pixels::PixelFormat;
pub use self::png_file::{PngCompression, PngError};
use crate::base::input::bytes_at;
use crate::base::limits;
use crate::value::{Misfit, Problem, Step};

/// The largest level of a texture, whose bytes are known to lie in its entry.
#[derive(Clone, Debug)]
pub struct Texture {
    format: PixelFormat,
    width: u32,
    height: u32,
    bytes: Range<usize>,
}

/// Reads the fields of the headers in an entry.
#[derive(Clone, Copy)]
struct Headers<'a> {
    data: &'a [u8],
    /// What a misfit calls the header.
    structure: &'static str,
}

/// A number in a header, and what a misfit says about where it is.
#[derive(Clone, Copy)]
struct HeaderField {
    value: u32,
    name: &'static str,
    offset: usize,
}

impl Headers<'_> {
    /// The little-endian field of `N` bytes at `offset`.
    fn field<const N: usize>(self, name: &'static str, offset: usize) -> Result<HeaderField, Box<Misfit>> {
        let mut field = HeaderField { value: 0, name, offset };
        self.range(field, offset, N)?;
        let mut word = [0; 4];
        word[..N].copy_from_slice(&bytes_at::<N>(self.data, offset));
        field.value = u32::from_le_bytes(word);
        Ok(field)
    }

    /// `len` bytes at `start`. If the entry does not have them, `field` is to blame.
    fn range(self, field: HeaderField, start: usize, len: usize) -> Result<Range<usize>, Box<Misfit>> {
        let left = self.data.len().saturating_sub(start);
        if len > left || start > self.data.len() {
            return Err(self.misfit(field, Problem::EndsEarly { needed: len as u64, left }));
        }
        Ok(start..start + len)
    }

    fn misfit(self, field: HeaderField, problem: Problem) -> Box<Misfit> {
        Misfit::new(field.offset, problem).below(Step::Field(field.name)).inside(self.structure)
    }

    /// The texture whose largest level starts at `start`, where `size` says how many bytes there are for it.
    fn texture(
        self,
        [format, width, height]: [HeaderField; 3],
        start: usize,
        size: HeaderField,
    ) -> Result<Texture, Box<Misfit>> {
        let Some(pixel_format) = PixelFormat::from_word(format.value) else {
            return Err(self.misfit(format, Problem::UnknownPixelFormat(format.value)));
        };
        for side in [width, height] {
            if !(1..=limits::TEXTURE_SIDE).contains(&side.value) {
                return Err(self.misfit(side, Problem::TextureSide));
            }
        }
        let (width, height) = (width.value, height.value);
        let (needed, left) = (pixel_format.level_size(width, height), size.value as usize);
        if needed > left {
            return Err(self.misfit(size, Problem::EndsEarly { needed: needed as u64, left }));
        }
        Ok(Texture { format: pixel_format, width, height, bytes: self.range(size, start, needed)? })
    }
}
