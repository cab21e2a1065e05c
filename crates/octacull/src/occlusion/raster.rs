//! Filling a triangle, a block at a time.
//!
//! Coverage comes from where each row enters and leaves the triangle, as in Hasselgren, Andersson and
//! Akenine-Möller, "Masked Software Occlusion Culling", 2016. Here byte shuffles turn those spans into
//! the tiles' masks, since several levels have no shift by lane.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x32, u16x16, u32x8};

use super::canvas::{BLOCK_HEIGHT, BLOCK_WIDTH, Canvas, TILE_LEFTS, TILE_TOPS};

/// An edge: `x = slope * y + at_top`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) slope: f32,
    pub(super) at_top: f32,
}

/// A triangle on the screen. It holds the pixel centres on its left and top edges, and not the others.
#[derive(Clone, Copy, Debug)]
pub(super) struct Triangle {
    /// The pixels that it may touch, as ranges of whole numbers within the canvas.
    pub(super) columns: [f32; 2],
    pub(super) rows: [f32; 2],
    /// The edges on each side. Where there is only one, it is given twice.
    pub(super) lefts: [Line; 2],
    pub(super) rights: [Line; 2],
    /// Its least nearness in the tile that starts at a pixel, as a plane.
    pub(super) slopes: [f32; 2],
    pub(super) at_origin: f32,
    /// The nearness of its furthest corner.
    pub(super) furthest: f32,
}

#[inline(always)]
pub(super) fn fill<S: Simd>(simd: S, triangle: &Triangle, canvas: &mut Canvas) {
    let [top, bottom] = triangle.rows;
    let [along_x, along_y] = triangle.slopes;
    let tile_lefts = f32x8::load_array(simd, TILE_LEFTS.map(|x| x as f32));
    let tile_tops = f32x8::load_array(simd, TILE_TOPS.map(|y| y as f32));
    let in_first_block = tile_lefts * along_x + tile_tops * along_y + triangle.at_origin;

    for band in top as u32 / BLOCK_HEIGHT..(bottom as u32).div_ceil(BLOCK_HEIGHT) {
        let y = (band * BLOCK_HEIGHT) as f32;
        let (left, right) = spans(triangle, f32x8::from_fn(simd, |row| row as f32) + y);
        let is_empty = left.simd_ge(right);
        let left = is_empty.select(i32x8::splat(simd, u16::MAX.into()), left);
        let right = is_empty.select(i32x8::splat(simd, 0), right);
        let first = left.reduce_min() as u32 / BLOCK_WIDTH;
        let end = (right.reduce_max() as u32).div_ceil(BLOCK_WIDTH);
        if first >= end {
            continue;
        }

        let ends: u16x16<S> = (left | (right << 16)).bitcast();
        let mut ends = ends.saturating_sub((first * BLOCK_WIDTH) as u16);
        let in_band = in_first_block + along_y * y;
        // Counted in floats, and multiplied anew: steps that are added up would drift.
        let mut x = f32x8::splat(simd, (first * BLOCK_WIDTH) as f32);
        for (block, pixels) in canvas.band_mut(band, first..end) {
            let nearness = (in_band + x * along_x).max(triangle.furthest);
            block.paint(pixels, coverage(ends), nearness);
            ends = ends.saturating_sub(BLOCK_WIDTH as u16);
            x += BLOCK_WIDTH as f32;
        }
    }
}

/// For each row, the first pixel within the triangle and the first after it.
#[inline(always)]
fn spans<S: Simd>(triangle: &Triangle, y: f32x8<S>) -> (i32x8<S>, i32x8<S>) {
    let Triangle {
        columns: [first, end],
        rows: [top, bottom],
        lefts: [a, b],
        rights: [c, d],
        ..
    } = *triangle;
    let left = (y * a.slope + a.at_top).max(y * b.slope + b.at_top);
    let right = (y * c.slope + c.at_top).min(y * d.slope + d.at_top);
    let right = (y.simd_ge(top) & y.simd_lt(bottom)).select(right, f32x8::splat(y.simd, 0.0));
    (
        left.max(first).min(end).ceil().to_int(),
        right.max(first).min(end).ceil().to_int(),
    )
}

/// Each tile's mask, from each row's two ends, which are counted from the block's left.
#[inline(always)]
fn coverage<S: Simd>(ends: u16x16<S>) -> u32x8<S> {
    /// Where in memory each byte of a `u32` lies, from the least significant up.
    const PLACES: [u8; 4] = u32::from_ne_bytes([0, 1, 2, 3]).to_le_bytes();

    let ends = ends.min(BLOCK_WIDTH as u16).bitcast();
    (before(ends, PLACES[2]) & !before(ends, PLACES[0])).bitcast()
}

/// The pixels of each tile that lie before one end of their row. `byte` says which end.
#[inline(always)]
fn before<S: Simd>(ends: u8x32<S>, byte: u8) -> u8x32<S> {
    const EACH_BYTE: u32 = 0x0101_0101;
    let simd = ends.simd;
    let rows = u32x8::splat(simd, 0x0c08_0400 + u32::from(byte) * EACH_BYTE);
    let lefts = u32x8::load_array(simd, TILE_LEFTS.map(|x| x * EACH_BYTE));
    let low_bits = u8x32::from_fn(simd, |count| ((1_u32 << (count % 16)) - 1) as u8);

    let ends = ends.swizzle_dyn_within_blocks(rows.bitcast::<u8x32<S>>());
    low_bits.swizzle_dyn_within_blocks(ends.saturating_sub(lefts.bitcast::<u8x32<S>>()).min(8))
}
