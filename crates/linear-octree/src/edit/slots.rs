//! Writing single objects. Each write notes what will have to be settled.

use std::mem;

use crate::node::PageLink;
use crate::page::PAGE_SLOTS;
use crate::places::Place;
use crate::tags::Tags;
use crate::tree::Object;
use crate::{Aabb, Octree};

/// Four pages make three only if one has no more objects than this.
const THIN: usize = 40;

impl Octree {
    #[inline]
    pub(crate) fn set_box_at(&mut self, place: Place, aabb: Aabb) {
        match place {
            Place::Page { page, slot } => {
                self.pages.get_mut(page).boxes[slot] = aabb;
                self.scratch.dirty.mark(page);
            }
            Place::Unbounded { index } => self.unbounded[index].1 = aabb,
        }
    }

    /// The first tags that are not the default make the columns. The page's span is left behind.
    #[inline]
    pub(crate) fn set_tags_at(&mut self, place: Place, tags: Tags) {
        if self.tags.is_none() && tags != Tags::DEFAULT {
            self.tags = Some(mem::take(&mut self.scratch.spare_tags).reset());
            self.cover_tags();
        }
        match (place, &mut self.tags) {
            (Place::Page { page, slot }, Some(arena)) => arena.page_mut(page).set(slot, tags),
            (Place::Page { .. }, None) => {}
            (Place::Unbounded { index }, _) => self.unbounded_tags[index] = tags,
        }
    }

    /// Gives every page and node its room in the tags' columns, if there are any.
    pub(super) fn cover_tags(&mut self) {
        if let Some(tags) = &mut self.tags {
            tags.cover(self.pages.len(), self.nodes.nodes.len());
        }
    }

    /// Hands out an empty page, which is dirty since it has no home or frame yet.
    pub(super) fn new_page(&mut self, near: u32) -> u32 {
        let page = self.pages.allocate(near);
        self.scratch.dirty.mark(page);
        page
    }

    /// Adds an object to a page that has room.
    #[inline]
    pub(super) fn put(&mut self, page: u32, object: Object) {
        let slot = self.pages.state(page).len();
        let (stored, place) = (self.pages.get_mut(page), Place::Page { page, slot });
        (stored.ids[slot], stored.boxes[slot]) = (object.id, object.aabb);
        self.set_tags_at(place, object.tags);
        self.places.set(object.id, place);
        self.patch_in(page, slot, &object.aabb);
        self.set_len(page, slot + 1);
    }

    pub(crate) fn put_unbounded(&mut self, Object { id, aabb, tags }: Object) {
        let index = self.unbounded.len();
        self.unbounded.push((id, aabb));
        self.unbounded_tags.push(tags);
        self.places.set(id, Place::Unbounded { index });
    }

    /// Takes an object out, and fills the gap with the last. Its own id still leads to the gap.
    #[inline(always)]
    pub(super) fn take(&mut self, place: Place) -> Object {
        let object = self.object_at(place);
        match place {
            Place::Page { page, slot } => {
                let last = self.pages.state(page).len() - 1;
                self.patch_out(page, slot);
                if slot != last {
                    self.fill_gap(page, slot, last);
                }
                self.set_len(page, last);
                if last <= THIN && self.scratch.thinned.last() != Some(&page) {
                    self.scratch.thinned.push(page);
                }
            }
            Place::Unbounded { index } => {
                self.places
                    .set(self.unbounded[self.unbounded.len() - 1].0, place);
                self.unbounded.swap_remove(index);
                self.unbounded_tags.swap_remove(index);
            }
        }
        object
    }

    /// Makes the objects in some slots homeless.
    pub(super) fn evict(&mut self, page: u32, mut slots: u64) {
        // Highest first, so that no gap is filled with an object that is yet to go.
        while let Some(slot) = slots.checked_ilog2() {
            slots ^= 1 << slot;
            let slot = slot as usize % PAGE_SLOTS;
            let object = self.take(Place::Page { page, slot });
            self.scratch.homeless.push(object);
        }
    }

    #[inline]
    fn fill_gap(&mut self, page: u32, slot: usize, last: usize) {
        let stored = self.pages.get_mut(page);
        (stored.ids[slot], stored.boxes[slot]) = (stored.ids[last], stored.boxes[last]);
        stored.sketch.set(slot, stored.sketch.get(last));
        self.places
            .set(stored.ids[slot], Place::Page { page, slot });
        if let Some(tags) = &mut self.tags {
            let tags = tags.page_mut(page);
            tags.set(slot, tags.get(last));
        }
    }

    #[inline]
    pub(super) fn set_len(&mut self, page: u32, len: usize) {
        let state = self.pages.get_mut(page).state;
        (state.len, state.is_retagged) = (len as u8, true);
        if let Some(seat) = state.seat {
            self.nodes[seat.node()].links[seat.slot()] = PageLink::new(page, len).0;
        }
        // The tags' span is taken when a page is refitted.
        if self.tags.is_some() {
            self.scratch.dirty.mark(page);
        }
    }
}
