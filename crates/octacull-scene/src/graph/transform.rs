//! A node's own transform, in two parts, and the checks that keep it affine and finite.

use glam::{Mat4, Vec3, Vec3A, Vec4};

use super::GraphError;

/// How far a last row may stray from (0, 0, 0, 1), as that of an inverted matrix does.
const LAST_ROW_TOLERANCE: f32 = 1e-4;

/// The first three columns of a matrix, without their last row. They are finite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Linear([Vec3; 3]);

/// The fourth. It is finite.
#[derive(Clone, Copy, Debug)]
pub(super) struct Translation(Vec3);

impl Translation {
    #[inline]
    pub(super) fn new(translation: Vec3A) -> Result<Self, GraphError> {
        if translation.is_finite() {
            Ok(Self(translation.into()))
        } else {
            Err(GraphError::TransformNotFinite)
        }
    }

    #[inline]
    pub(super) fn get(self) -> Vec3A {
        self.0.into()
    }
}

#[inline]
pub(super) fn split(matrix: [f32; 16]) -> Result<(Linear, Translation), GraphError> {
    let matrix = Mat4::from_cols_array(&matrix);
    if !matrix.is_finite() {
        return Err(GraphError::TransformNotFinite);
    }
    if !matrix.row(3).abs_diff_eq(Vec4::W, LAST_ROW_TOLERANCE) {
        return Err(GraphError::TransformNotAffine);
    }
    let [x, y, z, w] = [0, 1, 2, 3].map(|column| matrix.col(column).truncate());
    Ok((Linear([x, y, z]), Translation(w)))
}

#[inline]
pub(super) fn join(Linear([x, y, z]): Linear, Translation(w): Translation) -> Mat4 {
    Mat4::from_cols(x.extend(0.0), y.extend(0.0), z.extend(0.0), w.extend(1.0))
}
