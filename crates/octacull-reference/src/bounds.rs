//! Boxes: `f32` as the caller gives them, `f64` as the judges compute with them.

use glam::{BVec3, DVec3, Vec3};

/// A closed, axis-aligned box. It may be flat or infinite, but has `min <= max` and no NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl Bounds {
    /// All of space.
    pub const EVERYTHING: Self = Self {
        min: [f32::NEG_INFINITY; 3],
        max: [f32::INFINITY; 3],
    };

    /// The cube that extends `half_size` to every side of `centre`.
    #[must_use]
    pub fn cube(centre: [f32; 3], half_size: f32) -> Self {
        Self {
            min: centre.map(|c| c - half_size),
            max: centre.map(|c| c + half_size),
        }
    }
}

/// [`Bounds`] in `f64`, where no size or centre of a finite `f32` box overflows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Region {
    pub(crate) min: DVec3,
    pub(crate) max: DVec3,
}

impl Region {
    pub(crate) fn around(centre: DVec3, half_size: DVec3) -> Self {
        Self {
            min: centre - half_size,
            max: centre + half_size,
        }
    }

    /// Rounds to nearest, which keeps `min <= max`.
    pub(crate) fn rounded(self) -> Bounds {
        Bounds {
            min: narrow(self.min),
            max: narrow(self.max),
        }
    }

    pub(crate) fn centre(self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub(crate) fn size(self) -> DVec3 {
        self.max - self.min
    }

    pub(crate) fn is_finite(self) -> bool {
        self.min.is_finite() && self.max.is_finite()
    }

    pub(crate) fn contains(self, other: Self) -> bool {
        self.min.cmple(other.min).all() && other.max.cmple(self.max).all()
    }

    pub(crate) fn touches(self, other: Self) -> bool {
        self.min.cmple(other.max).all() && other.min.cmple(self.max).all()
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// One of the eight boxes that meet at the centre. Bits 0, 1 and 2 of `index` choose the upper
    /// half in x, y and z.
    pub(crate) fn eighth(self, index: usize) -> Self {
        let upper = BVec3::from([1, 2, 4].map(|bit| index & bit != 0));
        Self {
            min: DVec3::select(upper, self.centre(), self.min),
            max: DVec3::select(upper, self.max, self.centre()),
        }
    }

    /// The corner that lies furthest along `direction`.
    pub(crate) fn corner_towards(self, direction: DVec3) -> DVec3 {
        DVec3::select(direction.cmpgt(DVec3::ZERO), self.max, self.min)
    }
}

impl From<Bounds> for Region {
    fn from(bounds: Bounds) -> Self {
        Self {
            min: widen(bounds.min),
            max: widen(bounds.max),
        }
    }
}

pub(crate) fn widen(vector: [f32; 3]) -> DVec3 {
    Vec3::from(vector).as_dvec3()
}

pub(crate) fn narrow(vector: DVec3) -> [f32; 3] {
    vector.as_vec3().to_array()
}
