//! Whether a flat face shows only its back.
//!
//! The plane in the file will not do: it may be missing, vertices lie a little off it, and a few
//! triangles are wound the other way. So the test is made to hold for each triangle itself. With
//! `t` its unit normal, `a` a corner, `e` the eye, and any `n` and `p`,
//!
//! ```text
//! t . (e - a)  <=  n . (e - p)  +  |t - n| |e - p|  +  t . (p - a)
//! ```
//!
//! and a face keeps the greatest of `|t - n|` and of the last term.

use glam::{DVec3, Vec3};

/// Added to both bounds, to outweigh all rounding.
const MARGIN: f64 = 1.0 / 65_536.0;

/// Which way a face's triangles look, give or take.
#[derive(Clone, Copy)]
pub(super) struct Facing {
    normal: Vec3,
    point: Vec3,
    spread: f32,
    offset: f32,
}

impl Facing {
    /// Never turned away.
    pub(super) const EVERY_WAY: Self = Self {
        normal: Vec3::ZERO,
        point: Vec3::ZERO,
        spread: 0.0,
        offset: 0.0,
    };

    pub(super) fn of(
        triangles: impl Iterator<Item = [[f32; 3]; 3]> + Clone,
        is_counter_clockwise: bool,
    ) -> Self {
        let sign = if is_counter_clockwise { 1.0 } else { -1.0 };
        // Triangles without area draw nothing, and have no say.
        let planes = triangles
            .map(|corners| corners.map(|corner| Vec3::from(corner).as_dvec3()))
            .map(|[a, b, c]| (a, sign * (b - a).cross(c - a)))
            .filter(|&(_, area)| area != DVec3::ZERO);
        let Some((point, _)) = planes.clone().next() else {
            return Self::EVERY_WAY;
        };
        let area: DVec3 = planes.clone().map(|(_, area)| area).sum();
        let normal = area.normalize_or_zero().as_vec3();

        let (mut spread, mut offset) = (0.0_f64, 0.0_f64);
        for (corner, area) in planes {
            let own = area.normalize();
            spread = spread.max(own.distance(normal.as_dvec3()));
            offset = offset.max(own.dot(point - corner));
        }
        Self {
            normal,
            point: point.as_vec3(),
            spread: (spread + MARGIN) as f32,
            offset: ((offset + MARGIN) as f32).next_up(),
        }
    }

    /// Whether the eye is behind every triangle.
    #[inline]
    pub(super) fn is_turned_from(&self, eye: DVec3) -> bool {
        let to_eye = eye - self.point.as_dvec3();
        let doubt = f64::from(self.spread) * to_eye.length() + f64::from(self.offset);
        self.normal.as_dvec3().dot(to_eye) + doubt < 0.0
    }
}
