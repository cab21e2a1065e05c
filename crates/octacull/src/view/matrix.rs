//! Planes from a view-projection matrix, as sums of its rows.
//!
//! Gribb and Hartmann, "Fast Extraction of Viewing Frustum Planes from the World-View-Projection
//! Matrix", 2001. The sums are made in f64, whose rounding is far below the kernels' slack.

use glam::{DMat4, DVec4};

use super::{View, ViewError};

/// The range of depth in clip space. Reversed depth covers the same range, so it needs no variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Depth {
    /// `0 <= z <= w`: Vulkan, Direct3D, Metal, wgpu.
    ZeroToOne,
    /// `-w <= z <= w`: OpenGL.
    MinusOneToOne,
}

impl View {
    /// The volume that a column-major view-projection matrix maps into clip space.
    ///
    /// Any projection will do: perspective, orthographic, reversed, infinite or oblique, of either
    /// handedness.
    ///
    /// The volume is that of the matrix as given, in exact arithmetic. Unless depth is reversed, f32
    /// holds near and far badly: with `far / near` around 10<sup>7</sup> the far plane can be at a
    /// fraction of its distance, and with the eye 10<sup>7</sup> times `near` from the origin the
    /// matrix can round to a singular one. [`View::from_camera`] and an f64 matrix have neither fault.
    ///
    /// # Errors
    /// The matrix is singular, or has a NaN or infinite element.
    pub fn from_matrix(view_projection: [f32; 16], depth: Depth) -> Result<Self, ViewError> {
        Self::from_matrix_f64(view_projection.map(f64::from), depth)
    }

    /// As [`View::from_matrix`], for a matrix in f64.
    ///
    /// # Errors
    /// The matrix is singular, or has a NaN or infinite element.
    pub fn from_matrix_f64(view_projection: [f64; 16], depth: Depth) -> Result<Self, ViewError> {
        let matrix = DMat4::from_cols_array(&view_projection);
        if !matrix.is_finite() {
            return Err(ViewError::NotFinite { what: "matrix" });
        }
        let rows = [0, 1, 2, 3].map(|row| matrix.row(row));
        if is_singular(rows) {
            return Err(ViewError::SingularMatrix);
        }
        // Scaling all rows alike keeps the volume, and keeps the planes' products from overflowing.
        let scale = binade(matrix.abs().to_cols_array().into_iter().fold(0.0, f64::max));
        let [x, y, z, w] = rows.map(|row| row / scale);
        let least_z = match depth {
            Depth::ZeroToOne => z,
            Depth::MinusOneToOne => w + z,
        };
        Ok(Self::from_planes([
            w + x,
            w - x,
            w + y,
            w - y,
            least_z,
            w - z,
        ]))
    }
}

/// The power of two at or below `x`, within the normal numbers. Dividing by it rounds nothing.
fn binade(x: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits(x.to_bits() & EXPONENT).max(f64::MIN_POSITIVE)
}

/// Whether the determinant is lost in the rounding of its own terms.
///
/// No fixed epsilon would do: a wide orthographic view has a tiny determinant, and is sound.
fn is_singular(rows: [DVec4; 4]) -> bool {
    let rows = rows.map(|row| row / binade(row.abs().max_element()));
    let determinant = expand(rows, -1.0);
    let sum_of_magnitudes = expand(rows.map(DVec4::abs), 1.0);
    determinant.abs() <= 4.0 * f64::EPSILON * sum_of_magnitudes
}

/// Laplace's expansion by 2x2 minors: the determinant for a `sign` of -1, the permanent for 1.
fn expand([a, b, c, d]: [DVec4; 4], sign: f64) -> f64 {
    let minor = |p: DVec4, q: DVec4, [i, j]: [usize; 2]| p[i] * q[j] + sign * p[j] * q[i];
    let both = |left, right| {
        minor(a, b, left) * minor(c, d, right) + minor(a, b, right) * minor(c, d, left)
    };
    both([0, 1], [2, 3]) + sign * both([0, 2], [1, 3]) + both([0, 3], [1, 2])
}
