//! The test that decides what is visible. The rest of the walk only foretells its verdicts.
//!
//! Multiplies and adds are kept apart and in one order, for fused ones would round differently from
//! level to level. Each step is monotonic, so a node's verdict never contradicts its objects'.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use linear_octree::layout::{PADDING, Row, Rows};

use crate::view::Plane;
use crate::{Aabb, View};

/// Whether one corner of each box, from slot `first` on, lies inside the plane.
#[inline(always)]
pub(super) fn are_inside<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    simd: S,
    plane: &Plane,
    corner: &[Row; 3],
    rows: &Rows<N>,
    first: usize,
) -> V::Mask {
    let x = V::from_slice(simd, &rows[corner[0]][first..][..V::LEN]) * plane.normal[0];
    let y = V::from_slice(simd, &rows[corner[1]][first..][..V::LEN]) * plane.normal[1];
    let z = V::from_slice(simd, &rows[corner[2]][first..][..V::LEN]) * plane.normal[2];
    (x + y + z).simd_ge(V::splat(simd, plane.threshold))
}

/// The same test turned sideways: a plane in each lane, against one exact box.
pub(super) struct PlaneLanes<S: Simd> {
    normal: [f32x8<S>; 3],
    threshold: f32x8<S>,
}

impl<S: Simd> PlaneLanes<S> {
    #[inline(always)]
    pub(super) fn new(simd: S, view: &View) -> Self {
        let [x, y, z, threshold] = view.plane_columns();
        Self {
            normal: [
                f32x8::load_array_ref(simd, x),
                f32x8::load_array_ref(simd, y),
                f32x8::load_array_ref(simd, z),
            ],
            threshold: f32x8::load_array_ref(simd, threshold),
        }
    }

    /// Whether the box, once padded, reaches inside every plane.
    #[inline(always)]
    pub(super) fn keep(&self, aabb: &Aabb) -> bool {
        let sum = self.term(aabb, 0) + self.term(aabb, 1) + self.term(aabb, 2);
        sum.simd_ge(self.threshold).all_true()
    }

    #[inline(always)]
    fn term(&self, aabb: &Aabb, axis: usize) -> f32x8<S> {
        let normal = self.normal[axis];
        let simd = normal.simd;
        let takes_min = normal.simd_lt(0.0);
        let best = takes_min.select(
            f32x8::splat(simd, aabb.min()[axis]),
            f32x8::splat(simd, aabb.max()[axis]),
        );
        let outward = takes_min.select(f32x8::splat(simd, -PADDING), f32x8::splat(simd, PADDING));
        // Bit for bit what `Padded::new` gives.
        (best + best.abs() * outward) * normal
    }
}
