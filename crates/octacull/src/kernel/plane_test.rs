//! The one test that every kernel makes.

use fearless_simd::prelude::*;
use linear_octree::layout::{Row, Rows};

use crate::view::Plane;

/// Whether one corner of each box, from slot `first` on, lies inside the plane.
///
/// Multiplies and adds are kept apart and in one order. Fused ones would round differently from
/// level to level. And each step is monotonic, so a node's verdict never contradicts its objects'.
#[inline(always)]
pub(super) fn is_inside<S: Simd, V: SimdFloat<S, Element = f32>, const N: usize>(
    simd: S,
    plane: &Plane,
    corner: [Row; 3],
    rows: &Rows<N>,
    first: usize,
) -> V::Mask {
    let x = V::from_slice(simd, &rows[corner[0]][first..][..V::LEN]) * plane.normal[0];
    let y = V::from_slice(simd, &rows[corner[1]][first..][..V::LEN]) * plane.normal[1];
    let z = V::from_slice(simd, &rows[corner[2]][first..][..V::LEN]) * plane.normal[2];
    (x + y + z).simd_ge(V::splat(simd, plane.threshold))
}

/// The most vectors in a page: those of four lanes.
pub(super) const MAX_VECTORS: usize = 16;

/// For each vector in the first `slots` slots, which of its boxes reach inside all of `planes`.
#[inline(always)]
pub(super) fn survivors<S: Simd>(
    simd: S,
    view: &crate::View,
    planes: crate::view::PlaneSet,
    rows: &Rows<64>,
    slots: usize,
) -> [S::mask32s; MAX_VECTORS] {
    let mut kept = [S::mask32s::splat(simd, true); MAX_VECTORS];
    for number in planes {
        let plane = view.plane(number);
        for (vector, kept) in kept[..slots / S::f32s::LEN].iter_mut().enumerate() {
            *kept &=
                is_inside::<S, S::f32s, 64>(simd, plane, plane.best, rows, vector * S::f32s::LEN);
        }
    }
    kept
}

/// Stores the chosen lanes at the start of `out`, and returns their count. The rest is scribbled on.
#[inline(always)]
pub(super) fn store_chosen<S: Simd, V: SimdInt<S, Element = u32>>(
    values: V,
    chosen: V::Mask,
    out: &mut [u32],
) -> usize {
    values.compress(chosen).store_slice(&mut out[..V::LEN]);
    chosen.to_bitmask().count_ones() as usize
}
