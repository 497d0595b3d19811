//! What a PNG shows: a whole texture, or the part of one that a sprite is.

use std::iter;

use super::Texture;
use super::pixels::Pixel;
use crate::base::cache::Weigh;
use crate::base::memory::{self, OutOfMemory};

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub texture: Texture,
    pub cutout: Option<Box<Cutout>>,
}

impl From<Texture> for Picture {
    fn from(texture: Texture) -> Self {
        Self { texture, cutout: None }
    }
}

impl Picture {
    /// Its width and its height.
    pub fn size(&self) -> [u32; 2] {
        self.cutout.as_ref().map_or([self.texture.width, self.texture.height], |cutout| cutout.turned_size())
    }

    /// Each position of an entry that it has.
    pub(in crate::decode) fn entries_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let alpha = self.cutout.as_mut().and_then(|cutout| cutout.alpha.as_mut());
        let textures = iter::once(&mut self.texture).chain(alpha);
        textures.flat_map(|texture| [&mut texture.level.entry, &mut texture.object]).flatten()
    }
}

/// Three corners, each an x and a y.
pub type Triangle = [[f32; 2]; 3];

/// A part of a texture. As in Unity, all coordinates count pixels from the bottom left.
#[derive(Clone, Debug, PartialEq)]
pub struct Cutout {
    /// The corner and the size of a rectangle that lies within the texture.
    pub(in crate::decode) corner: [u32; 2],
    pub(in crate::decode) size: [u32; 2],
    pub(in crate::decode) turn: Turn,
    /// A texture whose red is the alpha, for the formats that have none of their own.
    pub alpha: Option<Texture>,
    /// If there are any, a pixel of the turned rectangle outside all of these belongs to another picture.
    pub(in crate::decode) outline: Vec<Triangle>,
}

/// What sets a rectangle upright that was turned to fit into its texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    None,
    MirrorSideways,
    MirrorUpsideDown,
    Half,
    Quarter,
}

impl Cutout {
    fn turned_size(&self) -> [u32; 2] {
        let [width, height] = self.size;
        if self.turn == Turn::Quarter { [height, width] } else { [width, height] }
    }

    /// `texture` and `alpha` are the decoded textures.
    pub fn cut(&self, texture: &Image, alpha: Option<&Image>) -> Result<Image, OutOfMemory> {
        let [width, height] = self.turned_size();
        let mut image = Image::new(width, height)?;
        let mut is_inside = vec![true; width as usize];
        for (y, row) in (0..height).rev().zip(image.pixels_mut().chunks_mut(width as usize)) {
            if !self.outline.is_empty() {
                self.find_inside(y, &mut is_inside);
            }
            for (x, pixel) in (0..width).zip(row).filter(|&(x, _)| is_inside[x as usize]) {
                let [x, y] = self.place_in_texture(x, y);
                *pixel = texture.at(x, y);
                if let Some(alpha) = alpha {
                    // The two textures cover the same area, but need not have the same size.
                    pixel[3] =
                        alpha.at(x * alpha.width / texture.width, y * alpha.height / texture.height)[0];
                }
            }
        }
        Ok(image)
    }

    fn place_in_texture(&self, x: u32, y: u32) -> [u32; 2] {
        let [last_x, last_y] = self.size.map(|side| side - 1);
        let [x, y] = match self.turn {
            Turn::None => [x, y],
            Turn::MirrorSideways => [last_x - x, y],
            Turn::MirrorUpsideDown => [x, last_y - y],
            Turn::Half => [last_x - x, last_y - y],
            Turn::Quarter => [y, last_y - x],
        };
        [self.corner[0] + x, self.corner[1] + y]
    }

    /// Says of each pixel in row `y` whether its centre lies in a triangle of the outline.
    fn find_inside(&self, y: u32, is_inside: &mut [bool]) {
        is_inside.fill(false);
        let centre_y = y as f32 + 0.5;
        for &[a, b, c] in &self.outline {
            let crossing = |([x0, y0], [x1, y1]): ([f32; 2], [f32; 2])| {
                ((y0 <= centre_y) != (y1 <= centre_y)).then(|| x0 + (x1 - x0) * (centre_y - y0) / (y1 - y0))
            };
            // A row crosses two edges of a triangle, or none.
            let mut crossings = [(a, b), (b, c), (c, a)].into_iter().filter_map(crossing);
            let (Some(first), Some(second)) = (crossings.next(), crossings.next()) else { continue };
            // The margin keeps rounding from opening a gap between two triangles that share an edge.
            let (left, right) = (first.min(second) - 0.01, first.max(second) + 0.01);
            let [start, end] = [left, right].map(|x| (x.round() as usize).min(is_inside.len()));
            is_inside[start..end].fill(true);
        }
    }
}

/// Decoded pixels, with the top row first.
pub struct Image {
    pub(super) width: u32,
    pub(super) height: u32,
    bytes: Vec<u8>,
}

impl Image {
    /// All of its pixels are transparent.
    pub(super) fn new(width: u32, height: u32) -> Result<Self, OutOfMemory> {
        Ok(Self {
            width,
            height,
            bytes: memory::zeroed(width as usize * height as usize * size_of::<Pixel>())?,
        })
    }

    pub(super) fn pixels(&self) -> &[Pixel] {
        self.bytes.as_chunks().0
    }

    pub(super) fn pixels_mut(&mut self) -> &mut [Pixel] {
        self.bytes.as_chunks_mut().0
    }

    /// Turns it upside down.
    pub(super) fn flip(&mut self) {
        let width = self.width as usize;
        let mut rows = self.pixels_mut().chunks_mut(width);
        while let (Some(top), Some(bottom)) = (rows.next(), rows.next_back()) {
            top.swap_with_slice(bottom);
        }
    }

    /// `y` counts from the bottom.
    fn at(&self, x: u32, y: u32) -> Pixel {
        self.pixels()[(self.height - 1 - y) as usize * self.width as usize + x as usize]
    }
}

impl Weigh for Image {
    fn weight(&self) -> usize {
        self.bytes.capacity()
    }
}
