//! The plane test on a page's sketch, in 16-bit integers.
//!
//! Distances are counted in ticks: 1/256 of a frame's step, along a normal whose magnitudes sum to
//! 1/2. The frame's best corner lies some `budget` of ticks inside the plane. A box's best corner
//! lies behind that one by its three insets, so it is inside if they cost no more than the budget:
//!
//! ```text
//! margin = budget - 256 * (|nx| * inset_x + |ny| * inset_y + |nz| * inset_z)
//! ```
//!
//! The budget is rounded up and the cost down, so a negative margin is surely outside. A margin
//! above all that rounding can have added is surely inside. "Surely" means that the f32 test would
//! say so too; the boxes in between, about one in 200, are left to it.

use fearless_simd::prelude::*;
use linear_octree::layout::{HALF_STEPS, Page, SKETCH_LANES};

use crate::view::{Tests, Volume};

const TICKS_PER_STEP: f32 = 256.0;

/// From a frame's centre to its best corner.
const HALF_FRAME: f32 = HALF_STEPS * TICKS_PER_STEP / 2.0;

/// How far the true cost can lie above the computed one: a step lost on each axis (128 in all), 1/64
/// lost from each of three weights (12), and the bits shifted out of the fine sum (1).
const COST_ERROR: f32 = 141.0;

/// The ticks that f32 rounding can shift a plane by, for each step of a frame's reach. Three
/// roundings in the budget and three in the f32 test each err by 2^-24 of at most half the reach.
const BLUR_PER_STEP: f32 = 2.0 * f32::EPSILON * TICKS_PER_STEP;

/// Covers the rounding of the budget to an integer, and of the insets.
const LEAST_BLUR: f32 = 1.0;

const FINE_BITS: u32 = 6;

/// The ticks that one step of inset costs on each axis, in two parts, since a 16-bit product has no
/// room for the precision needed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Weights {
    /// Whole ticks: at most 128 in all.
    whole: [u16; 3],
    /// Sixty-fourths of a tick.
    fine: [u16; 3],
}

impl Weights {
    pub(crate) const ZERO: Self = Self {
        whole: [0; 3],
        fine: [0; 3],
    };

    pub(crate) fn new(normal: [f32; 3]) -> Self {
        let fixed = normal.map(|n| (n.abs() * TICKS_PER_STEP * (1 << FINE_BITS) as f32) as u16);
        Self {
            whole: fixed.map(|w| w >> FINE_BITS),
            fine: fixed.map(|w| w % (1 << FINE_BITS)),
        }
    }
}

/// A bit for each of a page's slots, free ones included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Verdicts {
    pub(super) inside: u64,
    pub(super) doubtful: u64,
}

/// The vectors in a row of a sketch, where they are narrowest.
const MAX_VECTORS: usize = SKETCH_LANES / 8;

#[inline(always)]
pub(super) fn judge<S: Simd>(simd: S, page: Page<'_>, volume: &Volume, tests: Tests) -> Verdicts {
    let (frame, lanes) = (page.frame, S::u16s::LEN);
    let blur = frame.reach * BLUR_PER_STEP + LEAST_BLUR;

    // The least margin over the planes, for the low bytes' slots and for the high bytes'.
    let mut margins = [[S::i16s::splat(simd, i16::MAX); 2]; MAX_VECTORS];
    let margins = &mut margins[..SKETCH_LANES / lanes];
    for number in tests.planes() {
        let plane = volume.plane(number);
        let centre = (plane.dot(frame.centre) - plane.threshold) * (frame.scale * TICKS_PER_STEP);
        let budget = S::i16s::splat(simd, to_ticks(centre + (HALF_FRAME + blur)));

        for (vector, margins) in margins.iter_mut().enumerate() {
            let mut whole = [S::u16s::splat(simd, 0); 2];
            let mut fine = whole;
            for (axis, &row) in plane.best.iter().enumerate() {
                let bytes = S::u16s::from_slice(simd, &page.sketch[row][vector * lanes..][..lanes]);
                for (half, insets) in [bytes & 0xff, bytes >> 8].into_iter().enumerate() {
                    whole[half] += insets * plane.weights.whole[axis];
                    fine[half] += insets * plane.weights.fine[axis];
                }
            }
            for (half, margin) in margins.iter_mut().enumerate() {
                let cost = whole[half] + (fine[half] >> FINE_BITS);
                *margin = margin.min(budget - cost.cast_signed());
            }
        }
    }

    let sure_from = S::i16s::splat(simd, to_ticks(COST_ERROR + 1.0 + 2.0 * blur));
    let (mut unsure, mut outside) = (0, 0);
    for (vector, margins) in margins.iter().enumerate() {
        for (half, margin) in margins.iter().enumerate() {
            let first_slot = half * SKETCH_LANES + vector * lanes;
            unsure |= margin.simd_lt(sure_from).to_bitmask() << first_slot;
            outside |= margin.simd_lt(0).to_bitmask() << first_slot;
        }
    }
    Verdicts {
        inside: !unsure,
        doubtful: unsure & !outside,
    }
}

/// Rounds to the nearest integer within `-1..=i16::MAX`, so that no margin overflows. A budget that
/// is cut short only leaves more in doubt.
#[inline(always)]
fn to_ticks(x: f32) -> i16 {
    /// From 2^23 on, a float's low bits are an integer. This is much faster than a saturating cast.
    const INTEGERS: f32 = (3 << 22) as f32;
    let x = if x > -1.0 { x } else { -1.0 };
    let x = if x < f32::from(i16::MAX) {
        x
    } else {
        f32::from(i16::MAX)
    };
    (x + INTEGERS).to_bits() as i16
}
