//! Whether a box touches nodes, sketches and other boxes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u8x64, u16x32, u32x8};

use super::gather::{Shape, Verdicts};
use super::steps::{self, Limits, ROUNDING, ROWS};
use crate::Aabb;
use crate::layout::{Node, Page, Row, SKETCH_LANES, Sketch};
use crate::page::slots_of;

impl Shape for Aabb {
    #[inline(always)]
    fn touches(&self, other: &Aabb) -> bool {
        (0..3).fold(true, |touch, axis| {
            touch
                & (self.min()[axis] <= other.max()[axis])
                & (other.min()[axis] <= self.max()[axis])
        })
    }

    #[inline(always)]
    fn touches_children<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S> {
        // A free slot's inside-out box would pass against all of space.
        let mut touched = mask32x8::from_bitmask(simd, (1 << node.len) - 1);
        for axis in 0..3 {
            let [min, max] = sides(simd, node, axis);
            touched &= min.simd_le(self.max()[axis]) & max.simd_ge(self.min()[axis]);
        }
        touched
    }

    /// A row matters only if the child sticks out of the face that the row looks towards.
    #[inline(always)]
    fn rows_to_test<S: Simd>(&self, simd: S, node: &Node) -> u32x8<S> {
        let mut rows = u32x8::splat(simd, 0);
        for axis in 0..3 {
            let [min, max] = sides(simd, node, axis);
            let (above, below) = (max.simd_gt(self.max()[axis]), min.simd_lt(self.min()[axis]));
            rows |= above.to_vector().cast_unsigned() & (1 << Row::MIN[axis] as u32);
            rows |= below.to_vector().cast_unsigned() & (1 << Row::MAX[axis] as u32);
        }
        rows
    }

    #[inline(always)]
    fn judge<S: Simd>(&self, simd: S, page: Page<'_>, rows: u32) -> Verdicts {
        let depths = steps::depths(simd, self, page.frame);
        let safe_depths = depths - steps::coarseness(page.frame);
        let (loose, strict) = (Limits::below(depths + ROUNDING), Limits::below(safe_depths));
        let [mut over_loose, mut over_strict] = [u8x64::splat(simd, 0); 2];
        for lane in slots_of(rows.into()) {
            let (row, insets) = (ROWS[lane], bytes(simd, page.sketch, ROWS[lane]));
            over_loose |= loose.excess(row, insets);
            over_strict |= strict.excess(row, insets);
        }
        // A limit below zero became zero, and then vouches for nothing.
        let can_vouch = safe_depths.simd_lt(0.0).to_bitmask() & u64::from(rows) == 0;
        Verdicts {
            possible: zero_slots(over_loose),
            sure: if can_vouch {
                zero_slots(over_strict)
            } else {
                0
            },
        }
    }
}

/// The slots of a page, free ones included, that may touch `aabb`.
#[inline(always)]
pub(super) fn near_box<S: Simd>(simd: S, page: Page<'_>, aabb: &Aabb) -> u64 {
    let limits = Limits::below(steps::depths(simd, aabb, page.frame) + ROUNDING);
    within(simd, page.sketch, &limits)
}

/// The slots of a page, free ones included, that may touch the object in `slot`.
#[inline(always)]
pub(super) fn near_slot<S: Simd>(simd: S, sketch: &Sketch, slot: usize) -> u64 {
    let mut limits = Limits([0; 8]);
    for row in ROWS {
        let opposite = sketch[ROWS[row as usize ^ 1]][slot % SKETCH_LANES].to_le_bytes();
        limits.0[row as usize] = (256 - i32::from(opposite[slot / SKETCH_LANES])).min(255);
    }
    within(simd, sketch, &limits)
}

#[inline(always)]
fn within<S: Simd>(simd: S, sketch: &Sketch, limits: &Limits) -> u64 {
    let mut over = u8x64::splat(simd, 0);
    for row in ROWS {
        over |= limits.excess(row, bytes(simd, sketch, row));
    }
    zero_slots(over)
}

/// The least and greatest coordinates of a node's children on one axis.
#[inline(always)]
pub(super) fn sides<S: Simd>(simd: S, node: &Node, axis: usize) -> [f32x8<S>; 2] {
    [
        f32x8::load_array_ref(simd, &node.bounds[Row::MIN[axis]]),
        f32x8::load_array_ref(simd, &node.bounds[Row::MAX[axis]]),
    ]
}

#[inline(always)]
fn bytes<S: Simd>(simd: S, sketch: &Sketch, row: Row) -> u8x64<S> {
    u16x32::load_array_ref(simd, &sketch[row]).bitcast()
}

/// The slots whose bytes are zero, in a vector that is laid out as a sketch's row is.
#[inline(always)]
fn zero_slots<S: Simd>(bytes: u8x64<S>) -> u64 {
    let lanes: u16x32<S> = bytes.bitcast();
    (lanes & 0xff).simd_eq(0).to_bitmask() | (lanes >> 8).simd_eq(0).to_bitmask() << SKETCH_LANES
}
