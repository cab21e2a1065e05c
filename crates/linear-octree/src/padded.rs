//! Bounds as they are stored: a few ulps too big.
//!
//! An f32 plane test errs by at most 4 x 2^-24 of each term. Moving every bound outward by more
//! than that pays for the error in advance, so a kernel needs no epsilon, and the slack that a box
//! gets depends on its own coordinates alone. The step is made on the bit pattern, so it can be
//! undone, and the caller's exact box need not be stored beside it.

use crate::Aabb;

/// Between 8 and 16 x 2^-24 of a normal number.
const ULPS: i32 = 8;

/// A box that reaches this far is treated as unbounded. Below it, padding cannot overflow.
const REACH: f32 = f32::from_bits(254 << 23); // 2^127

/// A box whose nonzero bounds lie [`ULPS`] outside the caller's, or a union of such boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Padded {
    pub(crate) min: [f32; 3],
    pub(crate) max: [f32; 3],
}

impl Padded {
    /// Fails every plane and overlap test, and adds nothing to a union.
    pub const EMPTY: Self = Self {
        min: [f32::INFINITY; 3],
        max: [f32::NEG_INFINITY; 3],
    };

    /// Pads a valid box, or returns `None` if it is unbounded.
    #[inline]
    #[must_use]
    pub fn new(aabb: &Aabb) -> Option<Self> {
        is_bounded(aabb).then(|| Self::of_bounded(aabb))
    }

    #[inline]
    pub(crate) fn of_bounded(aabb: &Aabb) -> Self {
        Self {
            min: aabb.min().map(|x| step(x, -ULPS)),
            max: aabb.max().map(|x| step(x, ULPS)),
        }
    }

    /// The box that [`Padded::new`] was given, bit for bit.
    pub(crate) fn exact(&self) -> Aabb {
        Aabb::new(
            self.min.map(|x| step(x, ULPS)),
            self.max.map(|x| step(x, -ULPS)),
        )
    }
}

#[inline]
pub(crate) fn is_bounded(aabb: &Aabb) -> bool {
    (0..3).all(|axis| -REACH < aabb.min()[axis] && aabb.max()[axis] < REACH)
}

/// Moves `x` by `ulps` along the floats other than zero; a step by `-ulps` undoes it.
///
/// Zeros stay: they have no rounding error to pay for, they are common, and their subnormal
/// neighbours are slow to multiply on some processors.
#[inline]
fn step(x: f32, ulps: i32) -> f32 {
    const SIGN: u32 = 1 << 31;
    let (sign, magnitude) = (x.to_bits() & SIGN, (x.to_bits() & !SIGN).cast_signed());
    let moved = magnitude + if sign == 0 { ulps } else { -ulps };
    match (magnitude, moved) {
        (0, _) => x,
        (_, 1..) => f32::from_bits(sign | moved.cast_unsigned()),
        // A subnormal that passes over zero.
        _ => f32::from_bits((sign ^ SIGN) | (1 - moved).cast_unsigned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The floats around zero, the first normal, a binade's edge and the reach, of both signs.
    fn awkward() -> impl Iterator<Item = f32> {
        let around = |x: f32| x.to_bits().saturating_sub(20)..x.to_bits() + 20;
        [0.0, f32::MIN_POSITIVE, 1.0, 1e30, REACH]
            .into_iter()
            .flat_map(around)
            .map(f32::from_bits)
            .filter(|x| *x < REACH)
            .flat_map(|x| [x, -x])
    }

    #[test]
    fn a_step_is_that_many_floats_without_the_zeros() {
        let next = |x: f32| {
            if x.next_up() == 0.0 {
                x.next_up().next_up()
            } else {
                x.next_up()
            }
        };
        for x in awkward().filter(|x| *x != 0.0) {
            assert_eq!(step(x, ULPS), (0..ULPS).fold(x, |x, _| next(x)), "{x:e}");
            assert_eq!(step(x, -ULPS), -step(-x, ULPS), "{x:e}");
        }
        assert_eq!(step(0.0, ULPS), 0.0);
    }

    #[test]
    fn padding_is_undone_bit_for_bit() {
        for x in awkward() {
            let exact = Padded::new(&Aabb::new([x; 3], [x; 3])).unwrap().exact();
            assert_eq!(
                [exact.min()[0], exact.max()[0]].map(f32::to_bits),
                [x.to_bits(); 2]
            );
        }
    }

    #[test]
    fn what_could_overflow_is_unbounded() {
        for far in [REACH, f32::MAX, f32::INFINITY] {
            assert_eq!(Padded::new(&Aabb::new([0.0; 3], [1.0, far, 1.0])), None);
            assert_eq!(Padded::new(&Aabb::new([0.0, 0.0, -far], [1.0; 3])), None);
        }
    }
}
