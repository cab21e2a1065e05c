//! Splitting and merging pages.
//!
//! Both are one operation: a few neighbouring pages get the borders that a build would give their
//! objects, and whoever is then in the wrong page is evicted.
//!
//! That would run away where most objects are strays, as after a change of size classes: each recut
//! would empty or overfill the next pages. There, room is made and pages are filled with the fewest
//! moves instead, and the strays are left to the sweep.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

use super::splice::Children;
use crate::Octree;
use crate::cut::{self, Fill};
use crate::group::{Group, LANES};
use crate::home::Home;
use crate::key::Key;
use crate::node::{PageLink, Seat};
use crate::page::{PAGE_FILL, PAGE_SLOTS, Page};
use crate::places::Place;
use crate::prefetch::prefetch_lines;
use crate::sort::sort_into;
use crate::threads::Threads;

/// The most pages that are recut together.
const WINDOW: usize = 4;

/// A recut leaves room in each page, so that the next is some inserts away.
const RECUT_FILL: Fill = Fill {
    most: 60,
    ..PAGE_FILL
};

/// Pages are merged once one fewer would hold this many each, so that a split is far from a merge.
const MERGED: usize = 53;

/// Pages are not recut if more than one in so many of their objects belong beyond them.
const STRAY_SHARE: usize = 4;

/// A recut was declined, and nothing has changed.
struct TooManyStrays;

impl Octree {
    /// Makes room in a full page: by passing some objects to a neighbour, or by making three of two.
    pub(super) fn split_around(&mut self, page: u32) {
        let seat = self.pages.state(page).seat.expect("it has objects");
        let slots = seat.slot()..seat.slot() + 1;
        let (own, keys) = (self.nodes.keys_of(seat), self.keys_in(page));
        let strays = outside(&keys, &own);
        // With many strays here a recut would most likely be declined, and even that is costly.
        if strays.count_ones() as usize * STRAY_SHARE <= PAGE_SLOTS
            && let Some(wider) = self.nodes.widen(seat.node(), slots.clone())
            && self.recut(seat.node(), wider).is_ok()
        {
            return;
        }
        match strays {
            0 => _ = self.recut(seat.node(), slots),
            _ => self.evict(page, 1 << strays.trailing_zeros()),
        }
    }

    /// Merges a page that has lost objects with its neighbours, if it must or if that saves a page.
    pub(super) fn merge_around(&mut self, page: u32) {
        let state = self.pages.state(page);
        let Some(seat) = state.seat else { return };
        let (node, mut slots) = (seat.node(), seat.slot()..seat.slot() + 1);
        if state.len() == 0 && self.nodes[node].len == 1 {
            self.pages.release(page);
            return self.adopt(node, 1, &[], []);
        }
        while slots.len() < WINDOW
            && let Some(wider) = self.nodes.widen(node, slots)
        {
            slots = wider;
            let links = &self.nodes[node].links[slots.clone()];
            let objects: usize = links.iter().map(|&link| PageLink(link).count()).sum();
            let is_short = state.len() < PAGE_FILL.least;
            if is_short || objects <= (slots.len() - 1) * MERGED {
                if self.recut(node, slots.clone()).is_err() && is_short {
                    self.even_out(node, slots);
                }
                return;
            }
        }
    }

    /// Makes one page of two, or two of equal length, with no regard to keys.
    fn even_out(&mut self, node: u32, slots: Range<usize>) {
        let mut pages = self.children(node, 1, slots.clone());
        let &[first, second] = pages.indexes() else {
            unreachable!("a short page is merged with one neighbour")
        };
        let len = |tree: &Self, page: u32| tree.pages.state(page).len();
        let total = len(self, first) + len(self, second);
        let wanted = if total <= PAGE_SLOTS {
            total
        } else {
            total / 2
        };
        for page in [first, second] {
            self.pages.get_mut(page).state.home = Home::ANYWHERE;
            self.scratch.dirty.mark(page);
        }
        let (from, to) = if len(self, first) < wanted {
            (second, first)
        } else {
            (first, second)
        };
        while len(self, first) != wanted {
            let slot = len(self, from) - 1;
            let object = self.take(Place::Page { page: from, slot });
            self.put(to, object);
        }
        if wanted == total {
            self.pages.release(second);
            self.scratch.thinned.push(first);
            pages.pop();
            self.splice(node, 1, slots, &pages);
        }
    }

    fn recut(&mut self, node: u32, slots: Range<usize>) -> Result<(), TooManyStrays> {
        let old = self.children(node, 1, slots.clone());
        for &index in old.indexes() {
            let page = self.pages.read().get(index);
            prefetch_lines(page.boxes);
            prefetch_lines(page.ids);
        }
        let keys_at = |slot| self.nodes.keys_of(Seat::new(node, slot));
        let range = keys_at(slots.start).start..keys_at(slots.end - 1).end;

        // Objects that have strayed in from beyond the window have no say in its borders.
        let mut keys = [[Key::MIN; PAGE_SLOTS]; WINDOW];
        let [mut rightful, mut sorted] = [[Key::MIN; PAGE_SLOTS * WINDOW]; 2];
        let (mut count, mut total) = (0, 0);
        for (keys, &index) in keys.iter_mut().zip(old.indexes()) {
            *keys = self.keys_in(index);
            for key in &keys[..self.pages.state(index).len()] {
                rightful[count] = *key;
                count += usize::from(range.contains(key));
                total += 1;
            }
        }
        if (total - count) * STRAY_SHARE > total {
            return Err(TooManyStrays);
        }
        let sorted = &mut sorted[..count];
        sort_into(&mut rightful[..count], sorted, Threads::One);

        let mut new = Children::default();
        new.push(range.start, old.indexes()[0]);
        cut::runs(sorted, RECUT_FILL, |run| {
            if let Some(separator) = cut::separator(sorted, &run) {
                new.push(separator, 0);
            }
        });
        // The first and the last page stay so, and most objects stay in them.
        let mut spare = old.indexes()[1..].iter().rev().copied();
        for index in new.indexes_mut()[1..].iter_mut().rev() {
            *index = spare
                .next()
                .unwrap_or_else(|| self.new_page(old.indexes()[0]));
        }

        let thinned = self.scratch.thinned.len();
        for (keys, &page) in keys.iter().zip(old.indexes()) {
            let own = new.keys_of(page, range.end);
            self.evict(page, outside(&keys[..self.pages.state(page).len()], &own));
            self.pages.get_mut(page).state.home = Home::ANYWHERE;
            self.scratch.dirty.mark(page);
        }
        spare.for_each(|page| self.pages.release(page));
        // The cut has seen to the pages' fill, unless there were too few objects for one.
        self.scratch.thinned.truncate(thinned);
        if count < PAGE_FILL.least {
            self.scratch.thinned.push(new.indexes()[0]);
        }
        self.splice(node, 1, slots, &new);
        Ok(())
    }

    /// The key of each slot. Those of free slots mean nothing.
    fn keys_in(&self, page: u32) -> [Key; PAGE_SLOTS] {
        let Page { boxes, ids, .. } = self.pages.read().get(page);
        let mut keys = [Key::MIN; PAGE_SLOTS];
        dispatch!(self.level, simd => {
            for first in (0..PAGE_SLOTS).step_by(LANES) {
                let group = Group::load(simd, |lane| &boxes[first + lane]);
                let ids = u32x8::from_slice(simd, &ids[first..][..LANES]);
                keys[first..][..LANES].copy_from_slice(&group.keys(ids, self.classes));
            }
        });
        keys
    }
}

/// A bit for each of a page's keys that lies outside a range.
fn outside(keys: &[Key], range: &Range<Key>) -> u64 {
    let bit = |(slot, key)| u64::from(!range.contains(key)) << slot;
    keys.iter().enumerate().map(bit).sum()
}
