//! Planes straight from a frustum's geometry. No matrix stands between, so a distant far plane stays
//! where it was put.

use glam::{DVec2, DVec3, DVec4};

use super::gauge::Height;
use super::{DepthAxis, PlaneName, Screen, View, Volume};

/// The share by which a volume is grown, to outweigh the f64 rounding of its planes. The kernels'
/// slack cannot do that alone: it vanishes for a box on a plane that passes through the origin.
pub(super) const GROWTH: f64 = 1.0 / (1_u64 << 44) as f64;

/// A symmetric pyramid or prism.
pub(super) struct Frustum {
    pub(super) eye: DVec3,
    /// Right, up and forward, of unit length and at right angles.
    pub(super) axes: [DVec3; 3],
    pub(super) spread: Spread,
    /// Near and far.
    pub(super) depths: [f64; 2],
}

/// Half the width and half the height that are seen.
#[derive(Clone, Copy)]
pub(super) enum Spread {
    Fixed(DVec2),
    PerDepth(DVec2),
}

/// The plane that has `point` inside it by `clearance`, and a little more.
pub(super) fn facing(normal: DVec3, point: DVec3, clearance: f64) -> DVec4 {
    let growth = GROWTH * (normal * point).abs().element_sum();
    normal.extend(clearance - normal.dot(point) + growth)
}

/// A pyramid's side has a sum for its normal, whose components can cancel and keep only their errors.
/// Leaning the side out pays for that, wherever in view a point lies.
pub(super) fn leaning(slope: DVec2) -> DVec2 {
    slope + GROWTH * (1.0 + slope) * (1.0 + slope.element_sum())
}

impl Frustum {
    pub(super) fn view(&self) -> View {
        let (eye, [right, up, forward], [near, far]) = (self.eye, self.axes, self.depths);
        let row = |axis: DVec3| axis.extend(-axis.dot(eye));
        let (half, w, height, at_eye, slope) = match self.spread {
            Spread::Fixed(half) => (
                half,
                DVec4::W,
                Height::Fixed(2.0 * half.y),
                half,
                DVec2::ZERO,
            ),
            Spread::PerDepth(half) => {
                let height = Height::PerDistance(2.0 * half.y);
                (half, row(forward), height, DVec2::ZERO, leaning(half))
            }
        };
        let faces = [
            (PlaneName::Left, forward * slope.x + right, at_eye.x),
            (PlaneName::Right, forward * slope.x - right, at_eye.x),
            (PlaneName::Bottom, forward * slope.y + up, at_eye.y),
            (PlaneName::Top, forward * slope.y - up, at_eye.y),
            (PlaneName::Near, forward, -near),
            (PlaneName::Far, -forward, far),
        ];
        let faces = faces.map(|(face, normal, clearance)| (face, facing(normal, eye, clearance)));

        let mut view = View::new(Volume::of(faces));
        let (x, y) = (row(right) / half.x, row(up) / half.y);
        view.screen = Some(Screen { x, y, w });
        view.gauge.height = Some(height);
        view.place_eye(DepthAxis {
            origin: eye,
            forward,
        });
        view
    }
}
