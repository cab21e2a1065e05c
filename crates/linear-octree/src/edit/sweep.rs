//! Upkeep, a page at a time.
//!
//! Edits drive a slow round of all the pages. A page that is visited sends away its strays, and
//! adds its objects' sizes to a census. After each round the size classes follow that census, and
//! the next round moves whoever has changed class. So a tree fits itself to a scene that began
//! empty or has changed its scale, and no one call pays for that.

use crate::Octree;
use crate::home::Home;
use crate::size::Census;

#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    next_page: u32,
    credit: u64,
    census: Census,
}

impl Sweep {
    pub(crate) const START: Self = Self {
        next_page: 0,
        credit: 0,
        census: Census::EMPTY,
    };

    /// The credit that buys one visit.
    const VISIT: u64 = 4096;
    /// What a move earns: a round takes about 80 moves of each object.
    pub(super) const MOVE: u64 = 1;
    /// What an insert earns: enough to outrun a tree that only grows.
    pub(super) const INSERT: u64 = Self::VISIT / 16;
}

impl Octree {
    pub(super) fn sweep(&mut self, credit: u64) {
        let sweep = &mut self.sweep;
        sweep.credit += credit;
        let visits = (sweep.credit / Sweep::VISIT).min(self.pages.len() as u64);
        sweep.credit %= Sweep::VISIT;
        for _ in 0..visits {
            let page = self.pages.get_mut(sweep.next_page);
            let boxes = &page.boxes[..page.state.len()];
            boxes.iter().for_each(|aabb| sweep.census.count(aabb));
            page.state.home = Home::NOWHERE;
            self.scratch.dirty.mark(sweep.next_page);

            sweep.next_page += 1;
            if sweep.next_page as usize == self.pages.len() {
                self.classes.follow(sweep.census.classes());
                (sweep.next_page, sweep.census) = (0, Census::EMPTY);
            }
        }
    }
}
