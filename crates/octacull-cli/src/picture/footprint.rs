//! The view's volume, seen from above.

use glam::{DVec2, DVec3, DVec4, Vec4Swizzles};
use octacull::View;

use super::frame::Rect;
use super::ground::Ground;

/// A convex part of the ground, which may be open: the points where each line `ax + by + c` is not
/// negative.
pub(super) struct Footprint(Vec<DVec3>);

impl Footprint {
    /// The ground under the part of the view that lies between two heights, which may be infinite.
    pub(super) fn new(view: &View, ground: Ground, [low, high]: [f64; 2]) -> Self {
        let planes = view.planes().iter();
        let planes = planes.map(|&[x, y, z, d]| ground.place([x, y, z]).extend(d));
        let slab = [DVec3::Z.extend(-low), DVec3::NEG_Z.extend(high)];
        let planes: Vec<DVec4> = planes.chain(slab).filter(|it| it.is_finite()).collect();

        // Fourier and Motzkin's elimination of the height, which needs no corners.
        let walls = planes.iter().filter(|plane| plane.z == 0.0);
        let mut lines = Vec::from_iter(walls.map(|wall| wall.xyw()));
        for floor in planes.iter().filter(|plane| plane.z > 0.0) {
            for roof in planes.iter().filter(|plane| plane.z < 0.0) {
                lines.push(roof.xyw() * floor.z - floor.xyw() * roof.z);
            }
        }
        Self(lines)
    }

    /// The corners of its part within a finite rectangle, in order; none if they do not meet.
    pub(super) fn within(&self, rect: Rect) -> Vec<DVec2> {
        self.0.iter().fold(rect.corners().to_vec(), clip)
    }
}

fn clip(polygon: Vec<DVec2>, line: &DVec3) -> Vec<DVec2> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let [start, end] = [from, to].map(|point| line.dot(point.extend(1.0)));
        if start >= 0.0 {
            kept.push(from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use octacull::Camera;

    use super::*;

    #[test]
    fn a_view_straight_down_is_as_wide_as_it_is_at_the_lowest_height() {
        let lens = Camera::perspective(90_f32.to_radians(), 2.0, 0.1, f32::INFINITY);
        let camera = lens.looking_to([5.0, 10.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]);
        let view = View::from_camera(&camera).unwrap();
        let footprint = Footprint::new(&view, Ground::under([0.0, 1.0, 0.0]), [0.0, 10.0]);
        let all = Rect::between(DVec2::splat(-99.0), DVec2::splat(99.0));
        let Rect { min, max } = Rect::around(footprint.within(all)).unwrap();
        assert!(min.abs_diff_eq(DVec2::new(-15.0, -10.0), 1e-3), "{min}");
        assert!(max.abs_diff_eq(DVec2::new(25.0, 10.0), 1e-3), "{max}");
    }
}
