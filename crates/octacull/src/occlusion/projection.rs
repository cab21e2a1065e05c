//! From a space's points to the buffer's pixels, in f64.

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Mat4, Vec3Swizzles};

use crate::{OcclusionError, View};

/// Distances and coordinates beyond this, or distances below its inverse, are left alone. It leaves
/// f32 room for the steepest slope of nearness across the widest buffer.
pub(super) const LIMIT: f64 = (1_u128 << 80) as f64;

/// What a frame's projections share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lens {
    pub(super) is_perspective: bool,
    /// Half the buffer's width and height.
    pub(super) half_size: DVec2,
    /// The most that a step of one unit in the world moves a point across the screen, in halves of
    /// the screen; in perspective, at a distance of one.
    pub(super) zoom: f64,
}

impl Lens {
    /// Where the middle of the screen is, in pixels.
    #[inline(always)]
    pub(super) fn centre(&self) -> DVec2 {
        self.half_size - 0.5
    }

    pub(super) fn distance(&self, nearness: f32) -> f32 {
        match (nearness, self.is_perspective) {
            (f32::NEG_INFINITY, _) => f32::INFINITY,
            (_, true) => nearness.recip(),
            (_, false) => -nearness,
        }
    }
}

/// An affine map to **clip space**: `x` and `y` in pixels from the middle of the screen, and `z` as
/// the distance ahead of the eye. In perspective, `x` and `y` are yet to be divided by `z`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Projection {
    pub(super) lens: Lens,
    pub(super) rows: [DVec4; 3],
    /// That of the linear part, unless it is lost in rounding.
    pub(super) determinant: Option<f64>,
    /// No term that leads to a point's place exceeds `scale` times the sum of its coordinates'
    /// magnitudes, plus `offset`, in the world's units. That bounds the rounding.
    pub(super) scale: f64,
    pub(super) offset: f64,
}

impl Projection {
    pub(super) fn new(view: &View, [width, height]: [u32; 2]) -> Result<Self, OcclusionError> {
        let screen = view.screen().ok_or(OcclusionError::NoProjection)?;
        let is_perspective = screen.w.truncate() != DVec3::ZERO;
        let (unit, ahead) = if is_perspective {
            let unit = screen.w.truncate().length();
            (unit, screen.w / unit)
        } else {
            let axis = view.depth_axis().ok_or(OcclusionError::NoForward)?;
            (
                screen.w.w,
                axis.forward.extend(-axis.forward.dot(axis.origin)),
            )
        };
        let [x, y] = [screen.x, screen.y].map(|row| row / unit);
        let half_size = DVec2::new(width.into(), height.into()) / 2.0;
        let zoom = x.truncate().abs().max(y.truncate().abs()).max_element();
        let rows = [x * half_size.x, y * -half_size.y, ahead];
        let mut projection = Self {
            lens: Lens {
                is_perspective,
                half_size,
                zoom,
            },
            rows,
            determinant: determinant(rows),
            scale: 1.0,
            offset: 0.0,
        };
        let eye = projection.origin().ok_or(OcclusionError::NoProjection)?;
        projection.offset = eye.abs().element_sum();
        Ok(projection)
    }

    /// The projection of a model's space, which an affine matrix places in this one.
    pub(super) fn through(&self, transform: &[f32; 16]) -> Self {
        let DMat4 {
            x_axis,
            y_axis,
            z_axis,
            w_axis,
        } = Mat4::from_cols_array(transform).as_dmat4();
        let [x, y, z, shift] = [x_axis, y_axis, z_axis, w_axis].map(DVec4::truncate);
        let size = |column: DVec3| column.abs().element_sum();
        let rows = self.rows.map(|row| {
            let [x, y, z, w] = [x, y, z, shift].map(|column| row.truncate().dot(column));
            DVec4::new(x, y, z, w + row.w)
        });
        Self {
            lens: self.lens,
            rows,
            determinant: determinant(rows),
            // A sum, unlike a maximum, keeps a NaN.
            scale: self.scale * (size(x) + size(y) + size(z)),
            offset: self.scale * size(shift) + self.offset,
        }
    }

    /// The affine map back from clip space.
    pub(super) fn inverse(&self) -> Option<(DMat3, DVec3)> {
        let scale = self.determinant?.recip();
        let [x, y, z] = self.rows.map(DVec4::truncate);
        let linear = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * scale;
        let origin = linear * -DVec3::from(self.rows.map(|row| row.w));
        origin.is_finite().then_some((linear, origin))
    }

    /// The point in the middle of the screen at distance zero. In perspective it is the eye.
    pub(super) fn origin(&self) -> Option<DVec3> {
        self.inverse().map(|(_, origin)| origin)
    }
}

fn determinant(rows: [DVec4; 3]) -> Option<f64> {
    const NOISE: f64 = 1.0 / (1_u64 << 44) as f64;
    let [x, y, z] = rows.map(DVec4::truncate);
    let determinant = x.cross(y).dot(z);
    let terms = ((x.yzx() * y.zxy()).abs() + (x.zxy() * y.yzx()).abs()).dot(z.abs());
    (determinant.abs() > NOISE * terms).then_some(determinant)
}
