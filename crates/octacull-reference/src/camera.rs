//! A view volume two ways: planes straight from a camera's geometry, and planes from its matrix.

use glam::{DMat4, DVec3, DVec4};

use crate::bounds::widen;
use crate::plane::{Plane, normal};

/// A right-handed camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: [f32; 3],
    /// Where it looks. Need not be unit.
    pub forward: [f32; 3],
    /// Need not be unit or perpendicular to `forward`, but must not be parallel to it.
    pub up: [f32; 3],
    /// The shape of the volume's four sides.
    pub lens: Lens,
    /// The distance along `forward` at which the volume starts.
    pub near: f32,
    /// The distance at which it ends. May be infinite.
    pub far: f32,
}

/// A symmetric projection.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// A pyramid with its tip at the eye.
    Perspective {
        /// The whole vertical angle, in radians.
        fov_y: f32,
        /// Width over height.
        aspect: f32,
    },
    /// A prism.
    Orthographic {
        /// From the left side to the right.
        width: f32,
        /// From the bottom to the top.
        height: f32,
    },
}

/// The depths that survive clipping.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthRange {
    /// Vulkan, Direct3D, Metal and WebGPU.
    ZeroToOne,
    /// OpenGL.
    MinusOneToOne,
}

/// Which end of the [`DepthRange`] the near plane takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthOrder {
    /// The low end.
    Standard,
    /// The high end.
    Reversed,
}

impl Camera {
    /// Left, right, bottom, top, near and, if it is finite, far, with unit normals.
    #[must_use]
    pub fn planes(&self) -> Vec<Plane> {
        let [right, up, forward] = self.basis();
        // The plane that has the eye `clearance` inside it.
        let facing = |normal: DVec3, clearance: f64| {
            let normal = normal.normalize();
            let d = clearance - normal.dot(widen(self.eye));
            normal.extend(d).to_array()
        };

        let [x, y] = self.lens.half_size();
        let sides = [(right, x), (-right, x), (up, y), (-up, y)];
        let mut planes = Vec::from(sides.map(|(inward, half_size)| match self.lens {
            Lens::Perspective { .. } => facing(inward + half_size * forward, 0.0),
            Lens::Orthographic { .. } => facing(inward, half_size),
        }));
        planes.push(facing(forward, -f64::from(self.near)));
        if self.far.is_finite() {
            planes.push(facing(-forward, f64::from(self.far)));
        }
        planes
    }

    /// The view-projection matrix, column-major.
    ///
    /// # Panics
    ///
    /// If the lens is orthographic and `far` is infinite: no matrix maps that to a depth range.
    #[must_use]
    pub fn matrix(&self, range: DepthRange, order: DepthOrder) -> [f64; 16] {
        // Rows of the view matrix: each takes a world point to one of the camera's coordinates.
        let [right, up, ahead] = self
            .basis()
            .map(|axis| axis.extend(-axis.dot(widen(self.eye))));
        let (near, far) = (f64::from(self.near), f64::from(self.far));
        let past_near = ahead - near * DVec4::W;

        // z / w runs from 0 at the near plane to 1 at the far one.
        let (z, w) = match self.lens {
            Lens::Perspective { .. } => (past_near / (1.0 - near / far), ahead),
            Lens::Orthographic { .. } => {
                assert!(far.is_finite(), "an orthographic matrix needs a far plane");
                (past_near / (far - near), DVec4::W)
            }
        };
        let z = match order {
            DepthOrder::Standard => z,
            DepthOrder::Reversed => w - z,
        };
        let z = match range {
            DepthRange::ZeroToOne => z,
            DepthRange::MinusOneToOne => 2.0 * z - w,
        };

        let [x, y] = self.lens.half_size();
        DMat4::from_cols(right / x, up / y, z, w)
            .transpose()
            .to_cols_array()
    }

    /// Right, up and forward, orthonormal.
    fn basis(&self) -> [DVec3; 3] {
        let forward = widen(self.forward).normalize();
        let right = forward.cross(widen(self.up)).normalize();
        [right, right.cross(forward), forward]
    }
}

impl Lens {
    /// Half the width and height of the volume, one unit ahead of the eye.
    fn half_size(self) -> [f64; 2] {
        match self {
            Self::Perspective { fov_y, aspect } => {
                let y = (f64::from(fov_y) / 2.0).tan();
                [y * f64::from(aspect), y]
            }
            Self::Orthographic { width, height } => [width, height].map(|s| f64::from(s) / 2.0),
        }
    }
}

/// The clip volume of a column-major matrix: left, right, bottom, top, low depth, high depth.
///
/// The planes are not normalised. One with a zero normal that excludes nothing, as an infinite
/// projection has, is left out.
#[must_use]
pub fn planes_of_matrix(matrix: [f64; 16], range: DepthRange) -> Vec<Plane> {
    let matrix = DMat4::from_cols_array(&matrix);
    let [x, y, z, w] = [0, 1, 2, 3].map(|i| matrix.row(i));
    let low_depth = match range {
        DepthRange::ZeroToOne => z,
        DepthRange::MinusOneToOne => w + z,
    };
    [w + x, w - x, w + y, w - y, low_depth, w - z]
        .into_iter()
        .map(Plane::from)
        .filter(|plane| normal(plane) != DVec3::ZERO || plane[3] < 0.0)
        .collect()
}
