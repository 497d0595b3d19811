//! Makes a raster of a picture that is drawn with letters.
//!
//! The text has a line such as `g 3FA34D` for the colour of each letter, then an empty line, and then the
//! rows.

use foldhash::HashMap;

/// Each letter becomes a square of this many pixels, so that a file manager's thumbnail is sharp.
const SCALE: usize = 8;

/// The words of a raster's header around its width and height. See "Textures" in `docs/spore-formats.md`.
const VERSION: u32 = 1;
const LEVELS: u32 = 1;
const UNUSED_WORD: u32 = 8;
const A8R8G8B8: u32 = 21;

pub fn raster(text: &str) -> Vec<u8> {
    let mut lines = text.lines();
    let mut colours = HashMap::default();
    for line in lines.by_ref().take_while(|line| !line.is_empty()) {
        let rgb = u32::from_str_radix(line[1..].trim(), 16).expect("a colour of the demo is in hex");
        colours.insert(line.as_bytes()[0], (0xFF00_0000 | rgb).to_le_bytes());
    }
    let rows: Vec<&str> = lines.collect();
    let mut pixels = Vec::new();
    for row in &rows {
        let line: Vec<u8> = row.bytes().flat_map(|letter| colours[&letter].repeat(SCALE)).collect();
        pixels.extend(line.repeat(SCALE));
    }
    let [width, height] = [rows[0].len(), rows.len()].map(|letters| (letters * SCALE) as u32);
    let header = [VERSION, width, height, LEVELS, UNUSED_WORD, A8R8G8B8, pixels.len() as u32];
    header.into_iter().flat_map(u32::to_le_bytes).chain(pixels).collect()
}
