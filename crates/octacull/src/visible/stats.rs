//! Counts of a cull's work.

use std::ops::AddAssign;

/// The work that a cull did. It is the same on every SIMD level and thread count, and may change
/// between releases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Inner nodes whose children were tested.
    pub nodes_tested: usize,
    /// Leaves whose objects were tested together.
    pub pages_tested: usize,
    /// Leaves that were kept whole, untested.
    pub pages_copied: usize,
    /// Tests of an object's exact box. A [`BoxList`](crate::BoxList) makes one for each object.
    pub boxes_tested: usize,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.nodes_tested += other.nodes_tested;
        self.pages_tested += other.pages_tested;
        self.pages_copied += other.pages_copied;
        self.boxes_tested += other.boxes_tested;
    }
}
