//! What a spot light or a point light reaches.

use std::array;
use std::f32::consts::FRAC_PI_2;
use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, DVec3};

use super::error::{distance, light_direction, require, require_number, vector};
use super::frustum::{Frustum, Spread, facing, leaning};
use super::gauge::Height;
use super::{DepthAxis, PlaneName, Sphere, View, ViewError, Volume};

/// The forward and up directions of a cube map's faces.
const CUBE_FACES: [[DVec3; 2]; 6] = [
    [DVec3::X, DVec3::NEG_Y],
    [DVec3::NEG_X, DVec3::NEG_Y],
    [DVec3::Y, DVec3::Z],
    [DVec3::NEG_Y, DVec3::NEG_Z],
    [DVec3::Z, DVec3::NEG_Y],
    [DVec3::NEG_Z, DVec3::NEG_Y],
];

impl View {
    /// What a spot light reaches: within `range` of it, and inside an eight-sided pyramid around its
    /// cone. `half_angle` is from the axis to the cone's side, in radians, between 0 and π/2. The
    /// range may be infinite.
    ///
    /// The filters measure from the light, until [`View::measured_from`] says otherwise.
    ///
    /// # Errors
    /// A parameter is out of its range; the error says which.
    pub fn spot_light(
        position: impl Into<[f32; 3]>,
        direction: impl Into<[f32; 3]>,
        half_angle: f32,
        range: f32,
    ) -> Result<Self, ViewError> {
        let (origin, sphere) = reach(position.into(), range)?;
        let forward = light_direction(direction)?;
        require_number("half angle", half_angle.is_finite())?;
        require(
            0.0 < half_angle && half_angle < FRAC_PI_2,
            ViewError::ConeAngle,
        )?;

        let slope = f64::from(half_angle).tan();
        let along = forward * leaning(DVec2::splat(slope)).x;
        let (a, b) = forward.any_orthonormal_pair();
        let across = [a, b, (a + b) * FRAC_1_SQRT_2, (a - b) * FRAC_1_SQRT_2];
        let sides = across
            .into_iter()
            .flat_map(|way| [along + way, along - way]);
        let ends = [
            (PlaneName::Near, facing(forward, origin, 0.0)),
            (PlaneName::Far, facing(-forward, origin, f64::from(range))),
        ];
        let sides = sides.map(|normal| (PlaneName::Cone, facing(normal, origin, 0.0)));

        let mut view = Self::new(Volume::of(sides.chain(ends)));
        view.volume.sphere = sphere;
        view.gauge.height = Some(Height::PerDistance(2.0 * slope));
        view.place_eye(DepthAxis { origin, forward });
        Ok(view)
    }

    /// What a point light reaches, as the six faces of a cube map: +X, -X, +Y, -Y, +Z, -Z. Each is cut
    /// to within `range` of the light, which may be infinite.
    ///
    /// The filters measure from the light, until [`View::measured_from`] says otherwise.
    ///
    /// # Errors
    /// The position is not finite, or the range is NaN or negative.
    pub fn point_light(position: impl Into<[f32; 3]>, range: f32) -> Result<[Self; 6], ViewError> {
        let (eye, sphere) = reach(position.into(), range)?;
        Ok(array::from_fn(|face| {
            let [forward, up] = CUBE_FACES[face];
            let frustum = Frustum {
                eye,
                axes: [forward.cross(up), up, forward],
                spread: Spread::PerDepth(DVec2::ONE),
                depths: [0.0, f64::from(range)],
            };
            let mut view = frustum.view();
            view.volume.sphere = sphere;
            view
        }))
    }
}

fn reach(position: [f32; 3], range: f32) -> Result<(DVec3, Option<Sphere>), ViewError> {
    let centre = vector("light's position", position)?;
    let range = distance("light's range", range)?;
    Ok((
        centre,
        range.is_finite().then(|| Sphere::new(position, range)),
    ))
}
