//! Which matrices pass for affine. Meshes, levels and the graph take the same ones.

use glam::{Mat4, Vec4};

/// How far a last row may stray from (0, 0, 0, 1), as that of an inverted matrix does.
const TOLERANCE: f32 = 1e-4;

#[inline]
pub(crate) fn has_affine_row(matrix: &Mat4) -> bool {
    matrix.row(3).abs_diff_eq(Vec4::W, TOLERANCE)
}

/// The matrix with an exact last row, if it is finite and affine.
pub(crate) fn affine(mut transform: [f32; 16]) -> Option<Mat4> {
    let given = Mat4::from_cols_array(&transform);
    [transform[3], transform[7], transform[11], transform[15]] = Vec4::W.to_array();
    (given.is_finite() && has_affine_row(&given)).then(|| Mat4::from_cols_array(&transform))
}
