//! A node's own transform, and the checks that keep it affine and finite.

use glam::{Mat4, Vec3, Vec4};

use super::GraphError;

/// How far a last row may stray from (0, 0, 0, 1), as that of an inverted matrix does.
const LAST_ROW_TOLERANCE: f32 = 1e-4;

/// The columns of a finite, affine matrix, without its last row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Local([[f32; 3]; 4]);

impl Local {
    #[inline]
    pub(super) fn new(matrix: [f32; 16]) -> Result<Self, GraphError> {
        let matrix = Mat4::from_cols_array(&matrix);
        if !matrix.is_finite() {
            return Err(GraphError::TransformNotFinite);
        }
        if !matrix.row(3).abs_diff_eq(Vec4::W, LAST_ROW_TOLERANCE) {
            return Err(GraphError::TransformNotAffine);
        }
        let columns = matrix.to_cols_array_2d();
        Ok(Self(columns.map(|[x, y, z, _]| [x, y, z])))
    }

    #[inline]
    pub(super) fn translation(&self) -> [f32; 3] {
        self.0[3]
    }

    #[inline]
    pub(super) fn with_translation(self, translation: [f32; 3]) -> Result<Self, GraphError> {
        let [x, y, z, _] = self.0;
        if Vec3::from(translation).is_finite() {
            Ok(Self([x, y, z, translation]))
        } else {
            Err(GraphError::TransformNotFinite)
        }
    }

    #[inline]
    pub(super) fn matrix(&self) -> Mat4 {
        let column = |at: usize, w: f32| Vec3::from(self.0[at]).extend(w);
        Mat4::from_cols(
            column(0, 0.0),
            column(1, 0.0),
            column(2, 0.0),
            column(3, 1.0),
        )
    }
}
