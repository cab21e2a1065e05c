//! The test that decides what is visible. The rest of the walk only foretells its verdicts.
//!
//! Multiplies and adds are kept apart and in one order, for fused ones would round differently from
//! level to level. Each step is monotonic, so a node's verdict never contradicts its objects'.

use fearless_simd::prelude::*;
use linear_octree::layout::{Padded, Row, Rows};

use crate::view::Plane;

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

/// The same for the best corner of one box.
#[inline(always)]
pub(super) fn reaches_inside(plane: &Plane, bounds: &Padded) -> bool {
    plane.dot(plane.best.map(|row| bounds.get(row))) >= plane.threshold
}
