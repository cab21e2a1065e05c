//! What is learned from the kept objects' boxes: their bounds, their depths and their order.

use std::ops::RangeInclusive;

use crate::kernel::List;
use crate::{Aabb, View};

const RADIX: usize = 256;

#[derive(Clone)]
pub(crate) struct Survey {
    /// Inverted until the first box comes, as are the depths.
    min: [f32; 3],
    max: [f32; 3],
    depths: [f64; 2],
    /// For each id, if they are to be ordered.
    keys: List<u16>,
    /// The ids and their keys' high bytes, between the sort's two passes.
    halfway: List<(u32, u8)>,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            min: [f32::INFINITY; 3],
            max: [f32::NEG_INFINITY; 3],
            depths: [f64::INFINITY, f64::NEG_INFINITY],
            keys: List::default(),
            halfway: List::default(),
        }
    }
}

impl Survey {
    #[inline]
    pub(super) fn clear(&mut self) {
        let empty = Self::default();
        (self.min, self.max, self.depths) = (empty.min, empty.max, empty.depths);
        self.keys.clear();
    }

    /// Takes in whatever the view asks for. The boxes must come in the order of their ids.
    #[inline(always)]
    pub(crate) fn add<'a>(&mut self, view: &View, boxes: impl Iterator<Item = &'a Aabb>) {
        let axis = view.depth_axis().copied();
        for aabb in boxes {
            let depths = axis.map(|axis| axis.span(aabb));
            if view.wants_bounds {
                self.widen(aabb.min(), aabb.max(), depths.unwrap_or(self.depths));
            }
            if let Some([nearest, _]) = depths.filter(|_| view.wants_order) {
                self.keys.push(key(nearest as f32));
            }
        }
    }

    /// Takes in the survey of the ids that follow.
    #[cfg(feature = "rayon")]
    pub(crate) fn append(&mut self, other: &Self) {
        self.widen(other.min, other.max, other.depths);
        (self.keys.extend_by(other.keys.len())).copy_from_slice(&other.keys);
    }

    /// A NaN depth, of a box that lies at infinity, changes nothing.
    #[inline(always)]
    fn widen(&mut self, min: [f32; 3], max: [f32; 3], [near, far]: [f64; 2]) {
        fn least<T: PartialOrd>(new: T, old: T) -> T {
            if new < old { new } else { old }
        }
        fn greatest<T: PartialOrd>(new: T, old: T) -> T {
            if new > old { new } else { old }
        }
        for axis in 0..3 {
            self.min[axis] = least(min[axis], self.min[axis]);
            self.max[axis] = greatest(max[axis], self.max[axis]);
        }
        self.depths = [least(near, self.depths[0]), greatest(far, self.depths[1])];
    }

    /// Whether nothing within a box could widen the bounds or the depths.
    #[inline(always)]
    pub(crate) fn covers(&self, view: &View, aabb: &Aabb) -> bool {
        let [near, far] = view
            .depth_axis()
            .map_or(self.depths, |axis| axis.span(aabb));
        let on_axis = |axis: usize| {
            (self.min[axis] <= aabb.min()[axis]) & (aabb.max()[axis] <= self.max[axis])
        };
        on_axis(0) & on_axis(1) & on_axis(2) & (self.depths[0] <= near) & (far <= self.depths[1])
    }

    pub(super) fn bounds(&self) -> Option<Aabb> {
        (self.min[0] <= self.max[0]).then(|| Aabb::new(self.min, self.max))
    }

    pub(super) fn depth_range(&self) -> Option<RangeInclusive<f32>> {
        let upward = |x: f64| {
            if f64::from(x as f32) < x {
                (x as f32).next_up()
            } else {
                x as f32
            }
        };
        let [near, far] = self.depths;
        (near <= far).then(|| -upward(-near)..=upward(far))
    }

    /// Orders the ids by their keys: a radix sort, a byte at a time.
    pub(super) fn sort(&mut self, ids: &mut [u32]) {
        let mut starts = [[0; RADIX]; 2];
        for key in self.keys.iter() {
            for (counts, byte) in starts.iter_mut().zip(key.to_le_bytes()) {
                counts[usize::from(byte)] += 1;
            }
        }
        for counts in &mut starts {
            let mut total = 0_u32;
            for count in counts {
                (*count, total) = (total, total + *count);
            }
        }
        let mut place = |pass: usize, byte: u8| {
            let next = &mut starts[pass][usize::from(byte)];
            *next += 1;
            *next as usize - 1
        };

        self.halfway.clear();
        let halfway = self.halfway.extend_by(ids.len());
        for (&id, key) in ids.iter().zip(self.keys.iter()) {
            let [low, high] = key.to_le_bytes();
            halfway[place(0, low)] = (id, high);
        }
        for &(id, high) in &*halfway {
            ids[place(1, high)] = id;
        }
    }
}

/// A depth's sign, exponent and first seven bits, as an integer that orders as depths do.
#[inline(always)]
fn key(depth: f32) -> u16 {
    // The sign of a NaN differs between processors.
    let bits = if depth.is_nan() { f32::INFINITY } else { depth }.to_bits();
    let flipped = if bits >> 31 == 0 {
        bits | 1 << 31
    } else {
        !bits
    };
    (flipped >> 16) as u16
}
