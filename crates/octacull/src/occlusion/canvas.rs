//! The depths.
//!
//! ```text
//! a block: 32 x 8 pixels, a tile in each lane        a tile: 8 x 4 pixels, a byte of mask for each row
//!
//! | 0 | 1 | 2 | 3 |
//! | 4 | 5 | 6 | 7 |
//! ```
//!
//! A triangle has one nearness in each tile, its least there, and a pixel holds the greatest of the
//! triangles that cover it. So nothing depends on the order of drawing, and what is hidden stays so.
//!
//! Few pixels are ever written. A triangle that covers a whole tile only raises the tile's floor, and
//! most tests end at the floors too. Nor are pixels cleared: a ceiling says that they are stale.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::footprint::Footprint;

pub(super) const TILE_WIDTH: u32 = 8;
pub(super) const TILE_HEIGHT: u32 = 4;
pub(super) const BLOCK_WIDTH: u32 = 32;
pub(super) const BLOCK_HEIGHT: u32 = 8;

/// Where each tile starts within its block.
pub(super) const TILE_LEFTS: [u32; TILES] = [0, 8, 16, 24, 0, 8, 16, 24];
pub(super) const TILE_TOPS: [u32; TILES] = [0, 0, 0, 0, 4, 4, 4, 4];

const TILES: usize = 8;
const NOTHING: f32 = f32::NEG_INFINITY;

/// A summary of each of eight tiles. A test reads only the first cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Block {
    /// A pixel's nearness is this, unless what is stored for it is greater.
    floor: [f32; TILES],
    /// The greatest nearness stored in this frame. Whatever is stored above it is from another.
    ceiling: [f32; TILES],
    /// Pixels that are known to reach `next_floor`. Once that is all of them, the floor rises.
    raised: [u32; TILES],
    next_floor: [f32; TILES],
}

/// The stored nearness of a block's pixels, by tile, row and column.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Pixels([[[f32; TILE_WIDTH as usize]; TILE_HEIGHT as usize]; TILES]);

impl Block {
    const EMPTY: Self = Self {
        floor: [NOTHING; TILES],
        ceiling: [NOTHING; TILES],
        raised: [0; TILES],
        next_floor: [f32::INFINITY; TILES],
    };

    /// Raises the `covered` pixels of each tile to its `nearness`.
    #[inline(always)]
    pub(super) fn paint<S: Simd>(
        &mut self,
        pixels: &mut Pixels,
        covered: u32x8<S>,
        nearness: f32x8<S>,
    ) {
        let simd = covered.simd;
        let floor = f32x8::load_array(simd, self.floor);
        let is_nearer = nearness.simd_gt(floor) & !covered.simd_eq(0);
        let is_whole = is_nearer & covered.simd_eq(u32::MAX);
        let is_part = is_nearer & !is_whole;
        let floor = is_whole.select(nearness, floor);
        let parts = is_part.to_bitmask();
        if parts == 0 {
            self.floor = floor.to_array();
            return;
        }

        let raised = u32x8::load_array(simd, self.raised);
        let raised = is_part.select(raised | covered, raised);
        let next = f32x8::load_array(simd, self.next_floor);
        let next = is_part.select(next.min(nearness), next);
        let is_done = raised.simd_eq(u32::MAX);
        self.floor = is_done.select(floor.max(next), floor).to_array();
        self.raised = is_done.select(u32x8::splat(simd, 0), raised).to_array();
        self.next_floor = is_done
            .select(f32x8::splat(simd, f32::INFINITY), next)
            .to_array();

        for tile in super::bits(parts) {
            let tile = tile % TILES;
            let covered = u32x8::splat(simd, covered[tile]);
            for (row, stored) in pixels.0[tile].iter_mut().enumerate() {
                let bits = u32x8::from_fn(simd, |column| 1 << (row * 8 + column));
                let old = f32x8::load_array_ref(simd, stored).min(self.ceiling[tile]);
                let is_covered = (covered & bits).simd_eq(bits);
                *stored = is_covered.select(old.max(nearness[tile]), old).to_array();
            }
        }
        let ceiling = f32x8::load_array(simd, self.ceiling);
        self.ceiling = is_part.select(ceiling.max(nearness), ceiling).to_array();
    }
}

/// Whole blocks, in bands from the top down.
#[derive(Clone)]
pub(super) struct Canvas {
    blocks: Vec<Block>,
    pixels: Vec<Pixels>,
    columns: u32,
    bands: u32,
}

impl Canvas {
    pub(super) fn new([width, height]: [u32; 2]) -> Self {
        let (columns, bands) = (width.div_ceil(BLOCK_WIDTH), height.div_ceil(BLOCK_HEIGHT));
        let count = (columns * bands) as usize;
        Self {
            blocks: vec![Block::EMPTY; count],
            pixels: vec![Pixels([[[NOTHING; _]; _]; _]); count],
            columns,
            bands,
        }
    }

    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.blocks.fill(Block::EMPTY);
    }

    /// The size in pixels, with those that fill up the last blocks. They are drawn but never tested.
    #[inline(always)]
    pub(super) fn padded_size(&self) -> [u32; 2] {
        [self.columns * BLOCK_WIDTH, self.bands * BLOCK_HEIGHT]
    }

    #[inline(always)]
    pub(super) fn band_mut(
        &mut self,
        band: u32,
        columns: Range<u32>,
    ) -> impl Iterator<Item = (&mut Block, &mut Pixels)> {
        let range = self.index(band, columns.start)..self.index(band, columns.end);
        self.blocks[range.clone()]
            .iter_mut()
            .zip(&mut self.pixels[range])
    }

    pub(super) fn nearness(&self, x: u32, y: u32) -> f32 {
        let index = self.index(y / BLOCK_HEIGHT, x / BLOCK_WIDTH);
        let tile = (y % BLOCK_HEIGHT / TILE_HEIGHT * 4 + x % BLOCK_WIDTH / TILE_WIDTH) as usize;
        let row = self.pixels[index].0[tile][(y % TILE_HEIGHT) as usize];
        let Block { floor, ceiling, .. } = &self.blocks[index];
        row[(x % TILE_WIDTH) as usize]
            .min(ceiling[tile])
            .max(floor[tile])
    }

    /// Whether every pixel of a footprint is nearer than it is.
    #[inline(always)]
    pub(super) fn covers<S: Simd>(&self, simd: S, footprint: Footprint) -> bool {
        let [left, right] = footprint.columns.map(u32::from);
        let [top, bottom] = footprint.rows.map(u32::from);
        let nearness = f32x8::splat(simd, footprint.nearness);
        let (first, last) = (left / BLOCK_WIDTH, right / BLOCK_WIDTH);

        for band in top / BLOCK_HEIGHT..bottom / BLOCK_HEIGHT + 1 {
            let ys = u32x8::load_array(simd, TILE_TOPS) + band * BLOCK_HEIGHT;
            let in_rows = overlap(ys, TILE_HEIGHT, [top, bottom]);
            let mut xs = u32x8::load_array(simd, TILE_LEFTS) + first * BLOCK_WIDTH;
            for index in self.index(band, first)..self.index(band, last + 1) {
                let block = &self.blocks[index];
                let is_open = f32x8::load_array_ref(simd, &block.floor).simd_le(nearness)
                    & overlap(xs, TILE_WIDTH, [left, right])
                    & in_rows;
                let open = is_open.to_bitmask();
                if open != 0 {
                    let is_bare = f32x8::load_array_ref(simd, &block.ceiling).simd_le(nearness);
                    if (is_open & is_bare).any_true() {
                        return false;
                    }
                    for tile in super::bits(open) {
                        let tile = tile % TILES;
                        let mut showing = 0;
                        for (row, stored) in self.pixels[index].0[tile].iter().enumerate() {
                            let is_behind = f32x8::load_array_ref(simd, stored).simd_le(nearness);
                            showing |= (is_behind.to_bitmask() as u32) << (row * 8);
                        }
                        if showing & tile_mask(xs[tile], ys[tile], footprint) != 0 {
                            return false;
                        }
                    }
                }
                xs += BLOCK_WIDTH;
            }
        }
        true
    }

    #[inline(always)]
    fn index(&self, band: u32, column: u32) -> usize {
        (band * self.columns + column) as usize
    }
}

/// Which of the tiles that start at `starts` have a pixel from `first` to `last`.
#[inline(always)]
fn overlap<S: Simd>(starts: u32x8<S>, size: u32, [first, last]: [u32; 2]) -> mask32x8<S> {
    let starts = starts.cast_signed();
    starts.simd_gt(first as i32 - size as i32) & starts.simd_lt(last as i32 + 1)
}

/// The pixels of the tile at `x` and `y` that lie in a footprint. There must be some.
#[inline(always)]
fn tile_mask(x: u32, y: u32, footprint: Footprint) -> u32 {
    let outside = |start: u32, size: u32, [first, last]: [u16; 2]| {
        [
            u32::from(first).saturating_sub(start),
            (start + size - 1).saturating_sub(last.into()),
        ]
    };
    let [left, right] = outside(x, TILE_WIDTH, footprint.columns);
    let [above, below] = outside(y, TILE_HEIGHT, footprint.rows);
    let row = (0xff << left) & (0xff >> right);
    (row * 0x0101_0101) & (u32::MAX << (8 * above)) & (u32::MAX >> (8 * below))
}
