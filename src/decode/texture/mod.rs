//! Textures. "Textures" in `docs/spore-formats.md` describes Spore's, which Darkspore has too, and "Files" in
//! `docs/unity.md` describes Unity's.
//!
//! [`raster`] and [`rw4`] find the textures of an entry, and check their sizes. [`pixels`] decodes one,
//! [`picture`] says which part of it is shown, and [`png_file`] writes that.

mod picture;
pub mod pixels;
mod png_file;
pub mod raster;
pub mod rw4;

use std::ops::Range;

pub use self::picture::{Cutout, Image, Picture, Triangle, Turn};
use self::pixels::PixelFormat;
pub use self::png_file::{PngCompression, PngError};
use super::Extent;
use crate::base::input::bytes_at;
use crate::base::{foreign_panic, limits};
use crate::value::{Misfit, Problem, Step};

/// The largest level of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    pub(super) format: PixelFormat,
    pub(super) width: u32,
    pub(super) height: u32,
    /// Whether the bottom row is stored first.
    pub(super) is_bottom_up: bool,
    pub level: Extent,
    /// If it is an object, its position in its load.
    pub object: Option<u32>,
}

impl Texture {
    /// Whether decoding it can fail.
    pub fn may_be_invalid(&self) -> bool {
        self.format.may_be_invalid
    }

    /// `level` is the bytes of [`Self::level`].
    pub fn decode(&self, level: &[u8]) -> Result<Image, PngError> {
        let mut image = Image::new(self.width, self.height)?;
        let decode = || (self.format.decode)(level, self.width as usize, image.pixels_mut());
        // `texture2ddecoder` panics on blocks of ASTC that are not valid, and on damaged crunch.
        foreign_panic::catch(decode).ok_or(PngError::DecoderPanicked)??;
        if self.is_bottom_up {
            image.flip();
        }
        Ok(image)
    }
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
        let Some(pixel_format) = PixelFormat::of_direct3d(format.value) else {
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
        let Range { start, end } = self.range(size, start, needed)?;
        let level = Extent { entry: None, range: start as u64..end as u64 };
        Ok(Texture { format: pixel_format, width, height, is_bottom_up: false, level, object: None })
    }
}
