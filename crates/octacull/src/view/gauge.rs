//! Where distances, depths and sizes are measured from.

use glam::{DVec3, DVec4};
use linear_octree::Aabb;

use super::error::vector;
use super::{PlaneName, View, ViewError};

/// What the filters measure with. It may be another camera's.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gauge {
    pub(crate) eye: Option<[f32; 3]>,
    pub(crate) height: Option<Height>,
}

/// The length that fills the screen from bottom to top.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Height {
    /// Orthographic.
    Fixed(f64),
    /// Perspective.
    PerDistance(f64),
}

impl Height {
    pub(crate) fn at(self, distance: f64) -> f64 {
        match self {
            Self::Fixed(height) => height,
            Self::PerDistance(slope) => slope * distance,
        }
    }
}

/// The line along which a view's depth is measured. It is always the view's own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DepthAxis {
    pub(crate) origin: DVec3,
    /// Of unit length.
    pub(crate) forward: DVec3,
}

impl DepthAxis {
    /// The depth of a box's nearest corner.
    #[inline(always)]
    pub(crate) fn nearest(&self, aabb: &Aabb) -> f64 {
        self.depth(aabb.min(), aabb.max())
    }

    #[inline(always)]
    pub(crate) fn furthest(&self, aabb: &Aabb) -> f64 {
        self.depth(aabb.max(), aabb.min())
    }

    /// Of the corner that is `along` on the axes where depth grows, and `against` where it falls.
    #[inline(always)]
    fn depth(&self, along: [f32; 3], against: [f32; 3]) -> f64 {
        let term = |axis: usize| {
            let rate = self.forward[axis];
            let x = if rate < 0.0 {
                against[axis]
            } else {
                along[axis]
            };
            // This keeps 0 x infinity out.
            if rate == 0.0 {
                0.0
            } else {
                rate * (f64::from(x) - self.origin[axis])
            }
        };
        term(0) + term(1) + term(2)
    }
}

impl View {
    /// Says where the eye is and which way it looks, for distances, depths and order. The volume
    /// stays as it is.
    ///
    /// A view of planes cannot know these, nor can an orthographic matrix, in which reversed depth and
    /// a mirrored axis look alike.
    ///
    /// # Errors
    /// Either vector is not finite, or `forward` is zero.
    pub fn with_eye(
        mut self,
        eye: impl Into<[f32; 3]>,
        forward: impl Into<[f32; 3]>,
    ) -> Result<Self, ViewError> {
        let origin = vector("eye", eye)?;
        let forward = vector("forward direction", forward)?.try_normalize();
        let forward = forward.ok_or(ViewError::ZeroForward)?;

        let faces_back = |near: DVec4| near.truncate().dot(forward) < 0.0;
        if self.depth_axis.is_none() && self.face(PlaneName::Near).is_some_and(faces_back) {
            self.volume.swap_near_and_far();
        }
        self.place_eye(DepthAxis { origin, forward });
        self.refiltered()
    }

    /// Has the filters measure distance and size as `camera` does, so that a light's view picks the
    /// levels of detail that are on screen. Depth and order stay this view's own.
    ///
    /// # Errors
    /// A filter of this view needs an eye or a screen, and `camera` has none.
    pub fn measured_from(mut self, camera: &View) -> Result<Self, ViewError> {
        self.gauge = camera.gauge;
        self.refiltered()
    }

    /// The point that the filters measure distance from, if there is one.
    #[must_use]
    pub fn eye(&self) -> Option<[f32; 3]> {
        self.gauge.eye
    }

    /// The unit vector along which depth is measured, if there is one.
    #[must_use]
    pub fn forward(&self) -> Option<[f32; 3]> {
        Some(self.depth_axis?.forward.as_vec3().to_array())
    }

    pub(crate) fn depth_axis(&self) -> Option<&DepthAxis> {
        self.depth_axis.as_ref()
    }

    pub(super) fn place_eye(&mut self, axis: DepthAxis) {
        let eye = axis.origin.as_vec3();
        if eye.is_finite() && axis.forward.is_finite() {
            (self.depth_axis, self.gauge.eye) = (Some(axis), Some(eye.to_array()));
        }
    }
}
