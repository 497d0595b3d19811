//! A raster: six words, and then each level of one texture behind its size.

use super::{Headers, Texture};
use crate::value::{Misfit, Problem};

const VERSION_OFFSET: usize = 0;
const WIDTH_OFFSET: usize = 4;
const HEIGHT_OFFSET: usize = 8;
const FORMAT_OFFSET: usize = 20;
const LEVEL_SIZE_OFFSET: usize = 24;
const LEVEL_OFFSET: usize = 28;

/// SimCity has another header under the same type id, and this word tells them apart.
const VERSION: u32 = 1;

pub fn texture(data: &[u8]) -> Result<Texture, Box<Misfit>> {
    let headers = Headers { data, structure: "raster" };
    let version = headers.field::<4>("version", VERSION_OFFSET)?;
    if version.value != VERSION {
        return Err(headers.misfit(version, Problem::Unreadable("only version 1 of a raster is read")));
    }
    let description = [
        headers.field::<4>("format", FORMAT_OFFSET)?,
        headers.field::<4>("width", WIDTH_OFFSET)?,
        headers.field::<4>("height", HEIGHT_OFFSET)?,
    ];
    headers.texture(description, LEVEL_OFFSET, headers.field::<4>("levelSize", LEVEL_SIZE_OFFSET)?)
}
