//! Changing one box of a page without a refit, where that gives the same bounds.
//!
//! A patch touches ten cache lines and a refit more than thirty. Sizes only ever widen here, since
//! another object may share an extreme; a refit makes them exact again.

use std::mem;

use crate::node::Fit;
use crate::padded::Padded;
use crate::page::{Page, PageState};
use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines};
use crate::{Aabb, Octree};

/// Starts to load what a patch of a slot reads.
#[inline(always)]
pub(super) fn fetch(page: Page<'_>, state: &PageState, slot: usize) {
    prefetch(state);
    prefetch_both_ends(&page.boxes[slot]);
    prefetch(page.frame);
    prefetch_lines(page.sketch);
}

impl Octree {
    /// Gives a slot in use a new box. If that is far away, [`Octree::evict_far_gone`] must follow.
    #[inline]
    pub(super) fn patch_move(&mut self, page: u32, slot: usize, aabb: Aabb) {
        let stored = self.pages.get_mut(page);
        let old = Padded::new(&mem::replace(&mut stored.boxes[slot], aabb));
        let is_near = stored.state.home.touches(&aabb);
        let successor = if is_near {
            Padded::new(&aabb)
        } else {
            Padded::EMPTY
        };
        if old.lets_go(stored.state.bounds, successor) {
            self.scratch.dirty.mark(page);
        }
        if is_near {
            return self.patch_in(page, slot, &aabb);
        }
        if stored.state.leavers == 0 {
            self.scratch.listed.push(page);
        }
        stored.state.leavers |= 1 << slot;
    }

    /// Evicts what patches have moved far away. That changes places, so it waits for them all.
    pub(super) fn evict_far_gone(&mut self) {
        let mut pages = mem::take(&mut self.scratch.listed);
        self.for_pages(&pages, |tree, page| tree.evict_leavers(page));
        pages.clear();
        self.scratch.listed = pages;
    }

    /// Accounts for a box that has been written to a slot.
    #[inline]
    pub(super) fn patch_in(&mut self, page: u32, slot: usize, aabb: &Aabb) {
        let stored = self.pages.get_mut(page);
        if self.scratch.dirty.contains(page) || !stored.state.home.holds(aabb) {
            return self.scratch.dirty.mark(page);
        }
        let own = Fit::of(aabb);
        stored.sketch.set(slot, stored.frame.insets(own.bounds));
        if !stored.state.fit().covers(own) {
            stored.state.set_fit(stored.state.fit().union(own));
            self.nodes.mark_stale(stored.state.seat);
        }
    }

    /// Accounts for a box that is leaving a slot, and for the one in `last` taking its place.
    #[inline]
    pub(super) fn patch_out(&mut self, page: u32, slot: usize, last: usize) {
        let stored = self.pages.get_mut(page);
        if Padded::new(&stored.boxes[slot]).lets_go(stored.state.bounds, Padded::EMPTY) {
            self.scratch.dirty.mark(page);
        }
        stored.sketch.set(slot, stored.sketch.get(last));
    }
}
