//! Boxes with one array per coordinate, so that one vector holds the same bound of many.

use std::ops::Index;

use crate::padded::Padded;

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

impl<const N: usize> Index<Row> for Rows<N> {
    type Output = [f32; N];

    #[inline]
    fn index(&self, row: Row) -> &[f32; N] {
        &self.0[row as usize]
    }
}
