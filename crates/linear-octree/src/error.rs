//! Bad input, and the checks that find it.

use std::ops::Range;

use crate::Aabb;

/// The most objects in one index. Even at their emptiest, their pages fit a page link.
pub(crate) const MAX_OBJECTS: usize = 1 << 28;

/// Why objects were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A box has a NaN coordinate.
    #[error("the box of id {id} has a NaN coordinate")]
    NotANumber {
        /// The object at fault.
        id: u32,
    },
    /// A box's `min` is above its `max` on some axis.
    #[error("the box of id {id} has its min above its max")]
    Inverted {
        /// The object at fault.
        id: u32,
    },
    /// Two objects have one id.
    #[error("id {id} is used more than once")]
    RepeatedId {
        /// The id that they share.
        id: u32,
    },
    /// No object has this id.
    #[error("there is no object with id {id}")]
    AbsentId {
        /// The id that was given.
        id: u32,
    },
    /// A distance range has a NaN, begins below zero, or ends before it begins.
    #[error("the distance range of id {id} must have 0 <= start <= end")]
    BadDistanceRange {
        /// The object at fault.
        id: u32,
    },
    /// There are more than 2<sup>28</sup> objects.
    #[error("more than {MAX_OBJECTS} objects")]
    TooManyObjects,
}

/// Checks that a box may be stored.
///
/// # Errors
/// [`Error::NotANumber`] or [`Error::Inverted`], naming `id`.
#[inline]
pub fn check_box(id: u32, aabb: &Aabb) -> Result<(), Error> {
    if aabb.is_valid() {
        Ok(())
    } else if aabb.min().into_iter().chain(aabb.max()).any(f32::is_nan) {
        Err(Error::NotANumber { id })
    } else {
        Err(Error::Inverted { id })
    }
}

/// Checks that so many objects may be stored.
///
/// # Errors
/// [`Error::TooManyObjects`].
pub fn check_count(count: usize) -> Result<(), Error> {
    if count <= MAX_OBJECTS {
        Ok(())
    } else {
        Err(Error::TooManyObjects)
    }
}

/// Checks that a distance range may be stored, and returns its ends with no sign on a zero.
///
/// # Errors
/// [`Error::BadDistanceRange`], naming `id`.
pub fn check_distance_range(id: u32, range: Range<f32>) -> Result<[f32; 2], Error> {
    if 0.0 <= range.start && range.start <= range.end {
        Ok([range.start.abs(), range.end.abs()])
    } else {
        Err(Error::BadDistanceRange { id })
    }
}
