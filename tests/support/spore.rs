//! Builds property lists and textures, with none of the crate's code.
#![allow(dead_code)] // Each user needs a part.

pub const PROP: u32 = 0x00B1_B104;
pub const LOCALE: u32 = 0x02FA_C0B6;
pub const LOCALE_GROUP: u32 = 0x02FA_BF01;
pub const RASTER: u32 = 0x2F4E_681C;
pub const RW4: u32 = 0x2F4E_681B;
pub const PNG: u32 = 0x2F7D_0004;

pub const DXT1: u32 = u32::from_le_bytes(*b"DXT1");
pub const DXT3: u32 = u32::from_le_bytes(*b"DXT3");
pub const DXT5: u32 = u32::from_le_bytes(*b"DXT5");
pub const R8G8B8: u32 = 20;
pub const A8R8G8B8: u32 = 21;
pub const A8: u32 = 28;

fn little_endian(words: &[u32]) -> Vec<u8> {
    super::dbpf::words(words, b"")
}

pub fn floats(numbers: &[f32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A property with one value. `value` includes its padding.
pub fn scalar(id: u32, code: u16, value: impl AsRef<[u8]>) -> Vec<u8> {
    [&id.to_be_bytes()[..], &code.to_be_bytes(), &[0, 0], value.as_ref()].concat()
}

/// An array, with the flags that the game writes.
pub fn array(id: u32, code: u16, item_size: u32, items: &[Vec<u8>]) -> Vec<u8> {
    let header = [id, u32::from(code) << 16 | 0x9C, items.len() as u32, item_size];
    header.iter().flat_map(|word| word.to_be_bytes()).chain(items.concat()).collect()
}

pub fn list(properties: &[Vec<u8>]) -> Vec<u8> {
    [(properties.len() as u32).to_be_bytes().to_vec(), properties.concat()].concat()
}

pub fn float(id: u32, number: f32) -> Vec<u8> {
    scalar(id, 0x0D, number.to_be_bytes())
}

/// A key with junk in its padding.
pub fn key(id: u32, [instance, type_id, group]: [u32; 3]) -> Vec<u8> {
    scalar(id, 0x20, little_endian(&[instance, type_id, group, 0xDEAD_BEEF]))
}

/// An item of the type `text`.
pub fn text(table: u32, id: u32, buffer: &str) -> Vec<u8> {
    let mut item = [little_endian(&[table, id]), utf16(buffer)].concat();
    item.resize(520, 0);
    item
}

fn with_length(length: usize, bytes: &[u8]) -> Vec<u8> {
    [&(length as u32).to_be_bytes(), bytes].concat()
}

/// A list with every type, in which every value that can hides something: junk in its padding, the payload of
/// a NaN, a bool of 2, half a surrogate pair, or text behind a NUL. The id of each property is its position.
pub fn list_of_every_type() -> Vec<u8> {
    let odd_nan = f32::from_bits(0x7FA0_0001);
    let padded = |numbers: &[f32]| [floats(numbers), vec![0xAB; 16 - 4 * numbers.len()]].concat();
    let transform =
        |cells: usize| [vec![6, 0, 2, 0], floats(&[1.0, 2.0, 3.0, 0.5]), floats(&vec![-0.0; cells])].concat();
    list(&[
        scalar(0, 0x00, [0x5A; 16]),
        scalar(1, 0x01, [2]),
        scalar(2, 0x02, b"A"),
        scalar(3, 0x03, [0x20, 0xAC]),
        scalar(4, 0x05, [0xFF]),
        scalar(5, 0x06, [0xFF]),
        scalar(6, 0x07, (-2i16).to_be_bytes()),
        scalar(7, 0x08, 258u16.to_be_bytes()),
        scalar(8, 0x09, (-3i32).to_be_bytes()),
        scalar(9, 0x0A, 4_000_000_000u32.to_be_bytes()),
        scalar(10, 0x0B, (i64::MIN + 1).to_be_bytes()),
        scalar(11, 0x0C, (u64::MAX - 1).to_be_bytes()),
        float(12, odd_nan),
        scalar(13, 0x0E, 0.1f64.to_be_bytes()),
        scalar(14, 0x12, with_length(4, "é\0<".as_bytes())),
        scalar(15, 0x13, with_length(4, &[utf16("日😀"), vec![0x00, 0xD8]].concat())),
        key(16, [1, 2, 3]),
        array(17, 0x22, 520, &[text(7, 8, "Hi\0old")]),
        scalar(18, 0x30, padded(&[1.0, 2.0])),
        scalar(19, 0x31, padded(&[1.0, odd_nan, 3.0])),
        scalar(20, 0x32, padded(&[0.1, 0.2, 0.3])),
        scalar(21, 0x33, floats(&[1.0, 2.0, 3.0, 4.0])),
        array(22, 0x34, 16, &[floats(&[0.0, 0.0, 0.0, 1.0])]),
        scalar(23, 0x38, transform(9)),
        array(24, 0x38, 52, &[transform(8)]),
        scalar(25, 0x39, floats(&[-1.0, -2.0, -3.0, 1.0, 2.0, 3.0])),
        array(26, 0x12, 8, &[with_length(0, b""), with_length(1, b" ")]),
        array(27, 0x13, 77, &[]),
        scalar(28, 0x13, with_length(0, b"")),
    ])
}

/// A texture with one level.
#[derive(Clone)]
pub struct Texture {
    pub format: u32,
    pub width: u32,
    pub height: u32,
    pub level: Vec<u8>,
}

impl Texture {
    /// A square in one shade of grey.
    pub fn grey(side: u32, shade: u8) -> Self {
        Self { format: R8G8B8, width: side, height: side, level: vec![shade; (3 * side * side) as usize] }
    }

    pub fn raster(&self) -> Vec<u8> {
        let header = [1, self.width, self.height, 1, 8, self.format, self.level.len() as u32];
        [little_endian(&header), self.level.clone()].concat()
    }
}

/// An RW4 file in which texture `n` has its buffer in section `2n`, and its description in section `2n + 1`.
pub fn rw4(textures: &[Texture]) -> Vec<u8> {
    let count = textures.len() as u32;
    let (table, descriptions, buffer_area) = (72, 72 + 48 * count, 72 + 80 * count);
    let mut file = b"\x89RW4w32\0\r\n\x1A\n".to_vec();
    file.extend(little_endian(&[0, 0, 0, 0, 1, 0, 2 * count, 0, 0, table, 0, 0, 0, 0, buffer_area]));
    let mut buffer_start = 0;
    for (n, texture) in (0..).zip(textures) {
        let size = texture.level.len() as u32;
        file.extend(little_endian(&[buffer_start, 0, size, 4, 1, 0x0001_0030]));
        file.extend(little_endian(&[descriptions + 32 * n, 0, 32, 4, 2, 0x0002_0003]));
        buffer_start += size;
    }
    for (n, texture) in (0..).zip(textures) {
        file.extend(little_endian(&[
            texture.format,
            8,
            0,
            texture.height << 16 | texture.width,
            0x108,
            0,
            0,
            2 * n,
        ]));
    }
    file.extend(textures.iter().flat_map(|texture| &texture.level));
    file
}
