//! Pixels, and text on them.

use std::array;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster, get_raster_width};

/// In sRGB.
#[derive(Clone, Copy)]
pub(super) struct Colour(pub(super) [u8; 3]);

impl Colour {
    pub(super) fn toward(self, other: Self, share: f32) -> Self {
        Self(array::from_fn(|channel| {
            let [from, to] = [self, other].map(|colour| f32::from(colour.0[channel]));
            (from + (to - from) * share).round() as u8
        }))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Font(FontWeight, RasterHeight);

impl Font {
    pub(super) const TITLE: Self = Self(FontWeight::Bold, RasterHeight::Size24);
    pub(super) const BODY: Self = Self(FontWeight::Regular, RasterHeight::Size20);

    /// The width of every character.
    pub(super) fn advance(self) -> usize {
        get_raster_width(self.0, self.1)
    }
}

/// Places are counted from the top left. What is drawn beyond a border is lost.
pub(super) struct Image {
    size: [usize; 2],
    pixels: Vec<Colour>,
}

impl Image {
    pub(super) fn new(size: [usize; 2], colour: Colour) -> Self {
        let pixels = vec![colour; size[0] * size[1]];
        Self { size, pixels }
    }

    pub(super) fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Row by row.
    pub(super) fn pixels_mut(&mut self) -> &mut [Colour] {
        &mut self.pixels
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|pixel| pixel.0).collect()
    }

    pub(super) fn paste(&mut self, [left, top]: [usize; 2], other: &Self) {
        for (y, row) in other.pixels.chunks(other.size[0].max(1)).enumerate() {
            for (x, &colour) in row.iter().enumerate() {
                self.blend([left + x, top + y], colour, 1.0);
            }
        }
    }

    pub(super) fn fill(&mut self, place: [usize; 2], size: [usize; 2], colour: Colour) {
        self.paste(place, &Self::new(size, colour));
    }

    /// One line. A character that the font lacks, a control code included, is a question mark.
    pub(super) fn write(&mut self, [left, top]: [usize; 2], text: &str, font: Font, ink: Colour) {
        let glyph = |character| get_raster(character, font.0, font.1);
        let glyphs = text.chars().filter_map(|it| glyph(it).or(glyph('?')));
        for (column, glyph) in glyphs.enumerate() {
            let left = left + column * font.advance();
            for (y, row) in glyph.rows().enumerate() {
                for (x, &cover) in row.iter().enumerate() {
                    self.blend([left + x, top + y], ink, f32::from(cover) / 255.0);
                }
            }
        }
    }

    /// Each pixel is the mean of a square of these, with `times` on a side.
    pub(super) fn shrunk(&self, times: usize) -> Self {
        let size = self.size.map(|side| side / times);
        let mut sums = vec![[0; 3]; size[0] * size[1]];
        for (y, row) in self.pixels.chunks(self.size[0]).enumerate() {
            for (sum, run) in sums[y / times * size[0]..]
                .iter_mut()
                .zip(row.chunks(times))
            {
                for pixel in run {
                    *sum = array::from_fn(|channel| sum[channel] + u32::from(pixel.0[channel]));
                }
            }
        }
        let mean = |sum: [u32; 3]| Colour(sum.map(|it| (it / (times * times) as u32) as u8));
        let pixels = sums.into_iter().map(mean).collect();
        Self { size, pixels }
    }

    fn blend(&mut self, [x, y]: [usize; 2], colour: Colour, share: f32) {
        if x < self.size[0] && y < self.size[1] {
            let pixel = &mut self.pixels[y * self.size[0] + x];
            *pixel = pixel.toward(colour, share);
        }
    }
}
