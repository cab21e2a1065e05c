//! Planes straight from a camera's parameters. No matrix stands between, so a distant far plane
//! stays where it was put.

use std::f32::consts::PI;

use glam::{DVec2, DVec3, DVec4, Vec3};

use super::{View, ViewError};

/// The share by which the volume is grown, to outweigh the f64 rounding of its planes. The kernels'
/// slack cannot do that alone: it vanishes for a box on a plane that passes through the origin.
const GROWTH: f64 = 1.0 / (1_u64 << 44) as f64;

/// A camera's lens and pose, to make a [`View`] from.
///
/// Until [`Camera::looking_to`] places it, it is at the origin and looks down -Z with Y up. Its
/// volume is symmetric, so handedness does not matter; for an off-centre one, use a matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    lens: Lens,
    near: f32,
    far: f32,
    eye: Vec3,
    forward: Vec3,
    up: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Lens {
    Perspective { fov_y: f32, aspect: f32 },
    Orthographic { width: f32, height: f32 },
}

impl Camera {
    /// A perspective camera. `fov_y` is the whole vertical angle in radians, and `aspect` is width
    /// over height. `near` may be zero, and `far` infinite.
    #[must_use]
    pub fn perspective(fov_y: f32, aspect: f32, near: f32, far: f32) -> Self {
        Self::at_origin(Lens::Perspective { fov_y, aspect }, near, far)
    }

    /// An orthographic camera, by the whole width and height that it sees. `near` may be negative,
    /// and either distance infinite.
    #[must_use]
    pub fn orthographic(width: f32, height: f32, near: f32, far: f32) -> Self {
        Self::at_origin(Lens::Orthographic { width, height }, near, far)
    }

    /// Places the camera. The directions need not be unit length, nor at right angles.
    #[must_use]
    pub fn looking_to(
        self,
        eye: impl Into<[f32; 3]>,
        forward: impl Into<[f32; 3]>,
        up: impl Into<[f32; 3]>,
    ) -> Self {
        let [eye, forward, up] = [eye.into(), forward.into(), up.into()].map(Vec3::from);
        Self {
            eye,
            forward,
            up,
            ..self
        }
    }

    fn at_origin(lens: Lens, near: f32, far: f32) -> Self {
        Self {
            lens,
            near,
            far,
            eye: Vec3::ZERO,
            forward: Vec3::NEG_Z,
            up: Vec3::Y,
        }
    }

    /// Right, up and forward, of unit length and at right angles.
    fn axes(&self) -> Result<[DVec3; 3], ViewError> {
        require_number("eye", self.eye.is_finite())?;
        require_number("forward direction", self.forward.is_finite())?;
        require_number("up direction", self.up.is_finite())?;
        // Products of f32s are exact in f64, so the cross product is accurate however thin.
        let (forward, up) = (self.forward.as_dvec3(), self.up.as_dvec3());
        let right = forward.cross(up);
        let forward = forward.try_normalize().ok_or(ViewError::ZeroForward)?;
        let right = right.try_normalize().ok_or(ViewError::UpAlongForward)?;
        Ok([right, right.cross(forward), forward])
    }

    fn depths(&self) -> Result<[f64; 2], ViewError> {
        require_number("near distance", !self.near.is_nan())?;
        require_number("far distance", !self.far.is_nan())?;
        require(self.near < self.far, ViewError::NearBeyondFar)?;
        if let Lens::Perspective { .. } = self.lens {
            require(self.near >= 0.0, ViewError::NearBehindEye)?;
        }
        Ok([self.near, self.far].map(f64::from))
    }
}

/// The half width and half height that are seen at a depth `z`: `at_eye + slope * z`.
struct Spread {
    at_eye: DVec2,
    slope: DVec2,
}

impl Lens {
    fn spread(self) -> Result<Spread, ViewError> {
        Ok(match self {
            Self::Perspective { fov_y, aspect } => {
                require_number("field of view", fov_y.is_finite())?;
                require(0.0 < fov_y && fov_y < PI, ViewError::FieldOfView)?;
                let shape = DVec2::new(positive("aspect ratio", aspect)?, 1.0);
                Spread {
                    at_eye: DVec2::ZERO,
                    slope: shape * (f64::from(fov_y) / 2.0).tan(),
                }
            }
            Self::Orthographic { width, height } => {
                let size = DVec2::new(positive("width", width)?, positive("height", height)?);
                Spread {
                    at_eye: size / 2.0,
                    slope: DVec2::ZERO,
                }
            }
        })
    }
}

fn require(condition: bool, error: ViewError) -> Result<(), ViewError> {
    if condition { Ok(()) } else { Err(error) }
}

fn require_number(what: &'static str, is_number: bool) -> Result<(), ViewError> {
    require(is_number, ViewError::NotFinite { what })
}

fn positive(what: &'static str, value: f32) -> Result<f64, ViewError> {
    require_number(what, value.is_finite())?;
    require(value > 0.0, ViewError::NotPositive { what })?;
    Ok(f64::from(value))
}

impl View {
    /// The volume that a camera sees.
    ///
    /// # Errors
    /// A parameter is out of its range, or the pose is degenerate; the error says which.
    pub fn from_camera(camera: &Camera) -> Result<Self, ViewError> {
        let Spread { at_eye, slope } = camera.lens.spread()?;
        let [near, far] = camera.depths()?;
        let [right, up, forward] = camera.axes()?;
        let eye = camera.eye.as_dvec3();

        // A perspective side's normal is a sum, so its components can cancel and keep only their
        // errors. Leaning the side out pays for that, wherever in view a point lies.
        let lean = GROWTH * (1.0 + slope) * (1.0 + slope.element_sum());
        let slope = if slope == DVec2::ZERO {
            slope
        } else {
            slope + lean
        };
        let plane = |normal: DVec3, offset: f64| -> DVec4 {
            normal.extend(offset - normal.dot(eye) + GROWTH * (normal * eye).abs().element_sum())
        };
        let planes = [
            plane(forward * slope.x + right, at_eye.x),
            plane(forward * slope.x - right, at_eye.x),
            plane(forward * slope.y + up, at_eye.y),
            plane(forward * slope.y - up, at_eye.y),
            plane(forward, -near),
            plane(-forward, far),
        ];
        Ok(Self::from_planes(planes))
    }
}
