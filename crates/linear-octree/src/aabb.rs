/// An axis-aligned box, its faces included.
///
/// It may be flat, a point, or infinite on any side. A box with a NaN, or with `min` above `max`,
/// can be made, but is refused wherever it would be stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    min: [f32; 3],
    max: [f32; 3],
}

impl Aabb {
    /// Makes a box from its least and greatest corners: arrays, or any vectors that convert to them.
    #[inline]
    #[must_use]
    pub fn new(min: impl Into<[f32; 3]>, max: impl Into<[f32; 3]>) -> Self {
        Self {
            min: min.into(),
            max: max.into(),
        }
    }

    /// The least corner.
    #[inline]
    #[must_use]
    pub const fn min(&self) -> [f32; 3] {
        self.min
    }

    /// The greatest corner.
    #[inline]
    #[must_use]
    pub const fn max(&self) -> [f32; 3] {
        self.max
    }
}
