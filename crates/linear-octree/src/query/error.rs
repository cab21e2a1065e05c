//! Why a query is refused.

/// Why a query could not be made, or answered.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A parameter is or holds a NaN.
    #[error("the query's {parameter} has a NaN")]
    #[non_exhaustive]
    NotANumber {
        /// Its name, for people to read.
        parameter: &'static str,
    },
    /// A point or a direction has an infinite coordinate.
    #[error("the query's {parameter} must be finite")]
    #[non_exhaustive]
    Infinite {
        /// Its name, for people to read.
        parameter: &'static str,
    },
    /// A radius or a length is below zero.
    #[error("the query's {parameter} must not be negative")]
    #[non_exhaustive]
    Negative {
        /// Its name, for people to read.
        parameter: &'static str,
    },
    /// A box's `min` is above its `max` on some axis.
    #[error("the query's box has its min above its max")]
    #[non_exhaustive]
    Inverted,
    /// A ray's direction is zero on every axis.
    #[error("the ray's direction is zero")]
    #[non_exhaustive]
    ZeroDirection,
    /// More pairs overlap than [`PairQuery::at_most`](crate::PairQuery::at_most) allows.
    #[error("more than {limit} pairs overlap; visit them, or raise the limit with `at_most`")]
    #[non_exhaustive]
    TooManyPairs {
        /// The limit that was passed.
        limit: usize,
    },
}

#[inline]
pub(super) fn finite(parameter: &'static str, vector: [f32; 3]) -> Result<[f32; 3], QueryError> {
    if vector.into_iter().all(f32::is_finite) {
        Ok(vector)
    } else if vector.into_iter().any(f32::is_nan) {
        Err(QueryError::NotANumber { parameter })
    } else {
        Err(QueryError::Infinite { parameter })
    }
}

/// Accepts zero to infinity, and takes the sign off a zero.
#[inline]
pub(super) fn not_negative(parameter: &'static str, value: f32) -> Result<f32, QueryError> {
    if value >= 0.0 {
        Ok(value.abs())
    } else if value.is_nan() {
        Err(QueryError::NotANumber { parameter })
    } else {
        Err(QueryError::Negative { parameter })
    }
}
