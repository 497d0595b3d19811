//! An RW4 file: a table of sections, some of which describe a texture whose pixels lie in another. Most of
//! these files are models, which may have any number of textures.

use super::{HeaderField, Headers, Texture};
use crate::base::limits;
use crate::value::{Misfit, Problem, Step};

const MAGIC: &[u8] = b"\x89RW4w32\0\r\n\x1A\n";

// The header of the file.
const SECTION_COUNT_OFFSET: usize = 36;
const SECTION_TABLE_OFFSET: usize = 48;
const BUFFER_AREA_OFFSET: usize = 68;

// A record in the table of sections.
const RECORD_SIZE: usize = 24;
const START_OFFSET: usize = 0;
const SIZE_OFFSET: usize = 8;
const TYPE_OFFSET: usize = 20;

const BUFFER_TYPE: u32 = 0x0001_0030;
const RASTER_TYPE: u32 = 0x0002_0003;

// A section of the type `RASTER_TYPE`.
const FORMAT_OFFSET: usize = 0;
const FLAGS_OFFSET: usize = 4;
const DEPTH_OFFSET: usize = 6;
const WIDTH_OFFSET: usize = 12;
const HEIGHT_OFFSET: usize = 14;
const BUFFER_OFFSET: usize = 28;

const CUBE_MAP_FLAG: u32 = 0x1000;

/// The number of a section, and its texture or why that cannot be read.
pub type Section = (u32, Result<Texture, Box<Misfit>>);

/// Each section that describes a texture.
pub fn textures(data: &[u8]) -> Result<Vec<Section>, Box<Misfit>> {
    let headers = Headers { data, structure: "rw4" };
    if !data.starts_with(MAGIC) {
        let magic = HeaderField { value: 0, name: "magic", offset: 0 };
        return Err(headers.misfit(magic, Problem::Unreadable("it does not start as an RW4 file does")));
    }
    let count = headers.field::<4>("sectionCount", SECTION_COUNT_OFFSET)?;
    let table = headers.field::<4>("sectionTable", SECTION_TABLE_OFFSET)?;
    headers.range(table, table.value as usize, (count.value as usize).saturating_mul(RECORD_SIZE))?;
    let buffer_area = headers.field::<4>("bufferArea", BUFFER_AREA_OFFSET)?.value as usize;
    let sections = Sections { headers, count: count.value, table: table.value as usize, buffer_area };

    let mut found = Vec::new();
    for section in 0..count.value {
        if sections.field(section, "type", TYPE_OFFSET)?.value != RASTER_TYPE {
            continue;
        }
        if found.len() == limits::TEXTURES {
            return Err(headers.misfit(count, Problem::TooManyTextures));
        }
        let in_section =
            |misfit: Box<Misfit>| misfit.below(Step::Index(section as usize)).below(Step::Field("sections"));
        found.push((section, sections.texture(section).map_err(in_section)));
    }
    Ok(found)
}

struct Sections<'a> {
    headers: Headers<'a>,
    count: u32,
    table: usize,
    buffer_area: usize,
}

impl Sections<'_> {
    /// A field of the record of `section`.
    fn field(&self, section: u32, name: &'static str, offset: usize) -> Result<HeaderField, Box<Misfit>> {
        self.headers.field::<4>(name, self.table + section as usize * RECORD_SIZE + offset)
    }

    fn texture(&self, section: u32) -> Result<Texture, Box<Misfit>> {
        let headers = self.headers;
        let start = self.field(section, "start", START_OFFSET)?;
        let at = headers.range(start, start.value as usize, BUFFER_OFFSET)?.start;

        let flags = headers.field::<2>("flags", at + FLAGS_OFFSET)?;
        if flags.value & CUBE_MAP_FLAG != 0 {
            return Err(headers.misfit(flags, Problem::Unreadable("a cube map is not read")));
        }
        // A flat texture has the depth 0 or 1.
        let depth = headers.field::<2>("depth", at + DEPTH_OFFSET)?;
        if depth.value > 1 {
            return Err(headers.misfit(depth, Problem::Unreadable("a volume texture is not read")));
        }
        let buffer = headers.field::<4>("buffer", at + BUFFER_OFFSET)?;
        if buffer.value >= self.count || self.field(buffer.value, "type", TYPE_OFFSET)?.value != BUFFER_TYPE {
            return Err(headers.misfit(buffer, Problem::Unreadable("it names no section that is a buffer")));
        }
        let description = [
            headers.field::<4>("format", at + FORMAT_OFFSET)?,
            headers.field::<2>("width", at + WIDTH_OFFSET)?,
            headers.field::<2>("height", at + HEIGHT_OFFSET)?,
        ];
        // Only the start of a buffer counts from the buffer area, and not from the start of the file.
        let pixels = self.field(buffer.value, "bufferStart", START_OFFSET)?.value as usize;
        let size = self.field(buffer.value, "bufferSize", SIZE_OFFSET)?;
        headers.texture(description, self.buffer_area.saturating_add(pixels), size)
    }
}
