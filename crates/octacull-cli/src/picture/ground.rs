//! Which way the picture looks at the world.

use glam::{DVec3, Vec3};

/// The world's directions that are the picture's right, its top, and the way out of it. Each lies
/// along an axis, and they are right-handed.
#[derive(Clone, Copy)]
pub(crate) struct Ground([Direction; 3]);

#[derive(Clone, Copy)]
struct Direction {
    axis: usize,
    sign: f64,
}

impl Ground {
    pub(super) fn under(up: [f32; 3]) -> Self {
        let axis = Vec3::from(up).abs().max_position();
        let sign = f64::from(up[axis].signum());
        let (right, top) = match axis {
            0 => (1, (2, sign)),
            1 => (0, (2, -sign)),
            _ => (0, (1, sign)),
        };
        Self([(right, 1.0), top, (axis, sign)].map(|(axis, sign)| Direction { axis, sign }))
    }

    /// A point or a normal as right, top and height. An infinite coordinate spoils no other.
    pub(super) fn place(self, point: [impl Into<f64> + Copy; 3]) -> DVec3 {
        DVec3::from(self.0.map(|to| point[to.axis].into() * to.sign))
    }

    /// The names of right, top and up, such as `-Z`.
    pub(super) fn names(self) -> [String; 3] {
        self.0.map(|Direction { axis, sign }| {
            let sign = if sign < 0.0 { '-' } else { '+' };
            format!("{sign}{}", ['X', 'Y', 'Z'][axis])
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_picture_is_a_mirror_image() {
        for up in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let ground = Ground::under((up + 0.1).into());
            let [x, y, z] = Vec3::AXES.map(|axis| ground.place(axis.to_array()));
            assert_eq!(x.cross(y), z);
            assert_eq!(ground.place(up.to_array()), DVec3::Z);
        }
    }
}
