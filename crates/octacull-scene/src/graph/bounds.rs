//! An object's bounds in the world.

use glam::{Mat4, Vec3A, Vec4};
use linear_octree::Aabb;

/// Those of [`Aabb::transformed`], which says why they are enough.
const SLACK: f32 = 3.0 * f32::EPSILON;
const LEAST_SLACK: f32 = 1e-30;

/// What [`Aabb::transformed`] gives for a sound box, bit for bit. Whole vectors take a third of the
/// time, and this is most of an update's arithmetic.
#[inline(always)]
pub(super) fn world_bounds(local: &Aabb, world: Mat4) -> Aabb {
    let (mut min, mut max, mut terms) = (world.w_axis, world.w_axis, world.w_axis.abs());
    for axis in 0..3 {
        let [a, b] = [local.min(), local.max()].map(|corner| world.col(axis) * corner[axis]);
        min += a.min(b);
        max += a.max(b);
        terms += a.abs() + b.abs();
    }
    // A quarter leaves room for the slack.
    let [min, max] = if terms.cmplt(Vec4::splat(f32::MAX / 4.0)).all() {
        let slack = terms * SLACK + LEAST_SLACK;
        [min - slack, max + slack].map(Vec3A::from_vec4)
    } else {
        let bounds = with_care(local, world);
        [bounds.min(), bounds.max()].map(Vec3A::from)
    };
    Aabb::new(min, max)
}

/// An object whose world transform has overflowed could be anywhere.
#[cold]
fn with_care(local: &Aabb, world: Mat4) -> Aabb {
    if world.is_finite() {
        local.transformed(world.to_cols_array())
    } else {
        Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3])
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use linear_octree::layout::check_box;

    use super::*;

    #[test]
    fn it_is_the_same_box_at_every_scale() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let reach = [1, 10, 70, 127][random.u8(..4) as usize];
            let mut number = |special: f32| {
                let sign = if random.bool() { 1.0 } else { -1.0 };
                sign * match random.u8(..16) {
                    0 => special,
                    _ => random.f32() * 2_f32.powi(random.i32(-reach..=reach)),
                }
            };
            let [a, b] = [(); 2].map(|()| [(); 3].map(|()| number(f32::INFINITY)));
            let local = Aabb::from_points([a, b]).unwrap();
            let mut matrix = array::from_fn(|at| if at % 4 == 3 { 0.0 } else { number(0.0) });
            matrix[15] = 1.0;

            let bounds = world_bounds(&local, Mat4::from_cols_array(&matrix));
            assert_eq!(bounds, local.transformed(matrix), "{local:?} {matrix:?}");
            assert_eq!(check_box(0, &bounds), Ok(()));
        }
    }
}
