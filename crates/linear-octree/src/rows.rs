//! Boxes with one array per coordinate, so that one vector holds the same bound of many.

use std::array;
use std::ops::Index;

use crate::padded::{Padded, greatest, least};

/// One of a box's six coordinates. Being an enum, it indexes [`Rows`] without a bounds check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Row {
    MinX,
    MaxX,
    MinY,
    MaxY,
    MinZ,
    MaxZ,
}

impl Row {
    /// The rows of the least corner, by axis.
    pub const MIN: [Self; 3] = [Self::MinX, Self::MinY, Self::MinZ];
    /// The rows of the greatest corner, by axis.
    pub const MAX: [Self; 3] = [Self::MaxX, Self::MaxY, Self::MaxZ];
}

/// `N` slots for boxes. A free slot holds [`Padded::EMPTY`], so a kernel may test it blindly.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub struct Rows<const N: usize>([[f32; N]; 6]);

impl<const N: usize> Rows<N> {
    /// Every slot free.
    pub const EMPTY: Self = {
        let (min, max) = ([Padded::EMPTY.min[0]; N], [Padded::EMPTY.max[0]; N]);
        Self([min, max, min, max, min, max])
    };

    /// Writes one slot.
    #[inline]
    pub fn set(&mut self, slot: usize, bounds: Padded) {
        for axis in 0..3 {
            self.0[Row::MIN[axis] as usize][slot] = bounds.min[axis];
            self.0[Row::MAX[axis] as usize][slot] = bounds.max[axis];
        }
    }

    #[inline]
    pub(crate) fn get(&self, slot: usize) -> Padded {
        Padded {
            min: Row::MIN.map(|row| self[row][slot]),
            max: Row::MAX.map(|row| self[row][slot]),
        }
    }
}

impl Rows<8> {
    /// The box around all the slots. Halving a row, rather than running along it, vectorises.
    #[inline]
    pub(crate) fn union(&self) -> Padded {
        #[inline(always)]
        fn reduce(row: &[f32; 8], pick: impl Fn(f32, f32) -> f32) -> f32 {
            let [a, b, c, d] = array::from_fn(|at| pick(row[at], row[at + 4]));
            pick(pick(a, c), pick(b, d))
        }
        Padded {
            min: array::from_fn(|axis| reduce(&self[Row::MIN[axis]], least)),
            max: array::from_fn(|axis| reduce(&self[Row::MAX[axis]], greatest)),
        }
    }
}

impl<const N: usize> Index<Row> for Rows<N> {
    type Output = [f32; N];

    #[inline]
    fn index(&self, row: Row) -> &[f32; N] {
        &self.0[row as usize]
    }
}
