//! Whether a sphere touches nodes, sketches and boxes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8, u32x8};

use super::box_test::sides;
use super::shape::{Shape, Verdicts};
use super::steps::{self, Limits, ROUNDING, ROWS};
use crate::Aabb;
use crate::layout::{Node, Page, Row, SKETCH_LANES};

/// More than an f32 sum of squares, or its root, errs by as a share of itself.
const MARGIN: f32 = 16.0 * f32::EPSILON;

/// The same in f64, where a sum is rounded five times over.
const FINE_MARGIN: f64 = 4.0 * f64::EPSILON;

/// The square roots of 0 to 3, rounded up.
const ROOTS: [f32; 4] = [0.0, 1.0, 1.42, 1.74];

/// A ball of finite radius.
pub(in crate::query) struct Sphere {
    centre: [f32; 3],
    radius: f32,
    /// A power of two that brings the radius near 1, where no square that matters leaves f32's range.
    zoom: f32,
    /// The square of the radius, zoomed.
    zoomed_square: f32,
}

impl Sphere {
    pub(in crate::query) fn new(centre: [f32; 3], radius: f32) -> Self {
        let exponent = (radius.to_bits() >> 23).clamp(1, 253);
        let zoom = f32::from_bits((254 - exponent) << 23);
        Self {
            centre,
            radius,
            zoom,
            zoomed_square: (radius * zoom) * (radius * zoom),
        }
    }
}

impl Shape for Sphere {
    #[inline(always)]
    fn touches(&self, aabb: &Aabb) -> bool {
        let mut square = 0.0;
        for axis in 0..3 {
            let (centre, min, max) = (self.centre[axis], aabb.min()[axis], aabb.max()[axis]);
            // There is no NaN here, so this need not be `f32::clamp`, which is slower.
            let nearest = if centre > min { centre } else { min };
            let nearest = if nearest < max { nearest } else { max };
            let gap = f64::from(nearest) - f64::from(centre);
            square += gap * gap;
        }
        square <= f64::from(self.radius) * f64::from(self.radius) * (1.0 + FINE_MARGIN)
    }

    #[inline(always)]
    fn touches_children<S: Simd>(&self, simd: S, node: &Node) -> mask32x8<S> {
        let mut square = f32x8::splat(simd, 0.0);
        for (axis, centre) in self.centre.into_iter().enumerate() {
            let [min, max] = sides(simd, node, axis);
            let gap = (max.min(centre).max(min) - centre) * self.zoom;
            square += gap * gap;
        }
        square.simd_le(self.zoomed_square * (1.0 + MARGIN))
    }

    /// All of them, unless the child's furthest corner is inside.
    #[inline(always)]
    fn rows_to_test<S: Simd>(&self, simd: S, node: &Node) -> u32x8<S> {
        let mut square = f32x8::splat(simd, 0.0);
        for (axis, centre) in self.centre.into_iter().enumerate() {
            let [min, max] = sides(simd, node, axis);
            let reach = (max - centre).max(centre - min) * self.zoom;
            square += reach * reach;
        }
        let sticks_out = square.simd_gt(self.zoomed_square * (1.0 - MARGIN));
        sticks_out.to_vector().cast_unsigned() & ((1 << ROWS.len()) - 1)
    }

    /// On each axis, the gap from the centre to an object is the gap to the frame, which all share,
    /// plus whole steps within the frame, which bytes can count.
    #[inline(always)]
    fn judge<S: Simd>(&self, simd: S, page: Page<'_>, _: u32) -> Verdicts {
        let depths = steps::depths(simd, &Aabb::new(self.centre, self.centre), page.frame);
        let limits = Limits::below(depths.ceil());
        let outside = (-depths).max(0.0).to_array();
        let to_frame = [
            outside[0] + outside[1],
            outside[2] + outside[3],
            outside[4] + outside[5],
        ];

        // A true gap is longer by the inset's coarseness, and by a step if its limit was rounded up.
        let rounded = 3 - (depths.simd_le(0.0).to_bitmask() & 0b11_1111).count_ones();
        let error = ROOTS[3] * steps::coarseness(page.frame) + ROOTS[rounded as usize % 4];
        let radius = self.radius * page.frame.scale;
        let outer = radius * (1.0 + MARGIN) + ROUNDING;
        let inner = radius * (1.0 - MARGIN) - error;

        let mut verdicts = Verdicts::default();
        for first in (0..SKETCH_LANES).step_by(S::u16s::LEN) {
            let mut squares = [S::f32s::splat(simd, 0.0); 4];
            for (axis, to_frame) in to_frame.into_iter().enumerate() {
                let mut within = S::u8s::splat(simd, 0);
                for row in [Row::MIN[axis], Row::MAX[axis]] {
                    let insets = steps::lanes(simd, page.sketch, row, first);
                    within = within.max(limits.excess::<S, S::u8s>(row, insets.bitcast()));
                }
                let within = steps::floats::<S>(within.bitcast());
                for (square, within) in squares.iter_mut().zip(within) {
                    let gap = within + to_frame;
                    *square += gap * gap;
                }
            }
            for (square, slot) in squares.into_iter().zip(steps::first_slots::<S>(first)) {
                verdicts.possible |= square.simd_le(outer * outer).to_bitmask() << slot;
                // Strictly, as both may be infinite.
                verdicts.sure |= square.simd_lt(inner * inner.abs()).to_bitmask() << slot;
            }
        }
        verdicts
    }
}
