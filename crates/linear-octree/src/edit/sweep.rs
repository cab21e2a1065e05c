//! Upkeep, a page at a time.
//!
//! Edits drive a slow round of all the pages, in key order. A page that is visited
//! - sends away its strays, and has its bounds made tight again;
//! - moves to the place in memory that a build would give it, where culls read it faster;
//! - adds its objects' sizes to a census. After each round the size classes follow that, and the
//!   next round moves whoever has changed class.
//!
//! So a tree fits itself to a scene that began empty or has changed, and no one call pays for that.

use crate::Octree;
use crate::home::Home;
use crate::key::Key;
use crate::node::PageLink;
use crate::places::Place;
use crate::size::Census;

#[derive(Clone, Debug)]
pub(crate) struct Sweep {
    /// The page of this key is next.
    key: Key,
    /// The pages visited in this round.
    visited: u32,
    credit: u64,
    census: Census,
}

impl Sweep {
    pub(crate) const START: Self = Self {
        key: Key::MIN,
        visited: 0,
        credit: 0,
        census: Census::EMPTY,
    };

    /// The credit that buys one visit.
    const VISIT: u64 = 4096;
    /// What a move earns: a round takes about 80 moves of each object.
    pub(super) const MOVE: u64 = 1;
    /// What a move far away earns besides, for the splits and merges that it brings.
    pub(super) const JUMP: u64 = Self::VISIT / 64;
    /// What an insert earns: enough to outrun a tree that only grows, or that streams in on one side.
    pub(super) const INSERT: u64 = Self::VISIT / 16;
}

impl Octree {
    pub(super) fn sweep(&mut self, earned: u64) {
        let pages = (self.pages.len() - self.pages.free.len()) as u64;
        let credit = (self.sweep.credit + earned).min(pages * Sweep::VISIT);
        // A call that earns much has had much to do, so most of its credit is left to the next ones.
        let visits = (credit / Sweep::VISIT).div_ceil(4);
        (0..visits).for_each(|_| self.visit_next());
        self.sweep.credit = credit - visits * Sweep::VISIT;
    }

    fn visit_next(&mut self) {
        let mut link = [0];
        self.nodes.find_pages(&[self.sweep.key], &mut link);
        let mut index = PageLink(link[0]).page();
        if index != self.sweep.visited && (self.sweep.visited as usize) < self.pages.len() {
            self.swap_pages(index, self.sweep.visited);
            index = self.sweep.visited;
        }

        let (page, sweep) = (self.pages.get_mut(index), &mut self.sweep);
        let boxes = &page.boxes[..page.state.len()];
        boxes.iter().for_each(|aabb| sweep.census.count(aabb));
        page.state.home = Home::NOWHERE;
        self.scratch.dirty.mark(index);

        sweep.visited += 1;
        sweep.key = self
            .nodes
            .keys_of(page.state.seat.expect("it is linked"))
            .end;
        if sweep.key == Key::MAX {
            self.classes.follow(sweep.census.classes());
            *sweep = Sweep::START;
        }
    }

    /// Gives a page that is in use the index of another, which may be free, and that one its own.
    fn swap_pages(&mut self, page: u32, other: u32) {
        self.pages.swap(page, other);
        if let Some(tags) = &mut self.tags {
            let moved = tags.page_mut(page).clone();
            *tags.page_mut(page) = std::mem::replace(tags.page_mut(other), moved);
        }
        for page in [page, other] {
            let (ids, len) = (
                self.pages.read().get(page).ids,
                self.pages.state(page).len(),
            );
            for (slot, &id) in ids[..len].iter().enumerate() {
                self.places.set(id, Place::Page { page, slot });
            }
            self.set_len(page, len);
            // Either may have been waiting for these under its old index.
            self.scratch.dirty.mark(page);
            self.scratch.thinned.push(page);
        }
    }
}
