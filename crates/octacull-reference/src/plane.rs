//! The plane equation, evaluated at corners that may be infinite.

use glam::DVec3;

/// `[nx, ny, nz, d]`: the point p is inside where n.p + d >= 0. The normal need not be unit.
pub type Plane = [f64; 4];

pub(crate) fn normal(&[x, y, z, _]: &Plane) -> DVec3 {
    DVec3::new(x, y, z)
}

/// n.p + d: the signed distance, times the length of the normal.
///
/// Each rounding is monotonic, so a box's best corner never scores below that of a box within it.
pub(crate) fn distance(plane: &Plane, point: DVec3) -> f64 {
    terms(plane, point).iter().sum()
}

/// 2^-24 x (|nx px| + |ny py| + |nz pz| + |d|): what one `f32` rounding can do to [`distance`].
pub(crate) fn roundoff(plane: &Plane, point: DVec3) -> f64 {
    let magnitude: f64 = terms(plane, point).map(f64::abs).iter().sum();
    magnitude / f64::from(1 << 24)
}

fn terms(&[x, y, z, d]: &Plane, point: DVec3) -> [f64; 4] {
    // A plane parallel to an axis does not care how far a box runs along it: 0 x inf is 0.
    let times = |n: f64, p: f64| if n == 0.0 { 0.0 } else { n * p };
    [times(x, point.x), times(y, point.y), times(z, point.z), d]
}
