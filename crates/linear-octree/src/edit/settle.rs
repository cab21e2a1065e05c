//! Making the tree whole again after writes.

use std::mem;

use super::refit::Refit;
use crate::key::Key;
use crate::node::PageLink;
use crate::padded::is_bounded;
use crate::page::{PAGE_SLOTS, slots_of};
use crate::threads::Threads;
use crate::tree::Object;
use crate::{Aabb, Octree};

/// Housing an object costs about as much as building with this many.
const HOUSING_COST: usize = 6;

/// Fewer homeless objects than this never bring on a build.
const MANY: usize = 1024;

impl Octree {
    /// Ends an edit. Objects in dirty pages first take the box that their id indexes in `source`.
    pub(crate) fn settle(&mut self, source: &[Aabb], threads: Threads) {
        self.refit_pages(source, threads);
        if self.scratch.homeless.len() > MANY.max(self.len / HOUSING_COST) {
            return self.start_over(threads);
        }
        loop {
            while let Some(object) = self.scratch.homeless.pop() {
                self.house(object);
            }
            if let Some(page) = self.scratch.thinned.pop() {
                self.merge_around(page);
            } else if self.scratch.dirty.is_empty() {
                break;
            } else {
                self.refit_pages(&[], threads);
            }
        }
        self.refit_nodes();
    }

    /// Refits the dirty pages, but for those with leavers: these are evicted, which dirties them.
    fn refit_pages(&mut self, source: &[Aabb], threads: Threads) {
        let mut pages = mem::take(&mut self.scratch.refitting);
        self.scratch.dirty.drain_into(&mut pages);
        let refit = Refit {
            level: self.level,
            nodes: &self.nodes,
            classes: self.classes,
            source,
        };
        refit.pages(&mut self.pages.chunks, 0, &pages, threads);

        for page in pages.drain(..) {
            let state = self.pages.state(page);
            let Some(seat) = state.seat else { continue };
            if state.leavers != 0 {
                self.evict(page, state.leavers);
                continue;
            }
            let is_retagged = state.is_retagged;
            if self.nodes[seat.node()].get(seat.slot()) != state.fit() {
                self.nodes.mark_stale(Some(seat));
            }
            if is_retagged {
                self.respan(page);
            }
        }
        self.scratch.refitting = pages;
    }

    /// Puts an object where it belongs, or makes room there and leaves it homeless.
    fn house(&mut self, object: Object) {
        if !is_bounded(&object.aabb) {
            return self.put_unbounded(object);
        }
        if self.nodes[self.nodes.root].len == 0 {
            let page = self.pages.allocate();
            self.adopt(self.nodes.root, 1, &[Key::MIN], [page]);
        }
        let key = Key::new(&object.aabb, object.id, self.classes);
        let page = self.nodes.page_for(key);
        if self.pages.state(page).len() < PAGE_SLOTS {
            self.put(page, object);
        } else {
            // Those that the cut displaces are housed first, so they find the room it left them.
            self.scratch.homeless.push(object);
            self.split_around(page);
        }
    }

    /// Builds the tree anew, when so many objects have moved far that this is the cheaper way.
    fn start_over(&mut self, threads: Threads) {
        let mut objects = mem::take(&mut self.scratch.homeless);
        self.list_objects(self.len - objects.len(), &mut objects);
        self.scratch.dirty.drain_into(&mut self.scratch.thinned);
        self.scratch.thinned.clear();
        self.build_from_objects(&objects, threads);
        objects.clear();
        self.scratch.homeless = objects;
    }

    pub(super) fn refit_nodes(&mut self) {
        self.refit_below(self.nodes.root, self.nodes.height);
    }

    fn refit_below(&mut self, node: u32, height: u32) {
        for slot in slots_of(mem::take(&mut self.nodes[node].stale).into()) {
            let link = self.nodes[node].links[slot];
            let page = PageLink(link).page();
            let fit = if height == 1 {
                self.pages.state(page).fit()
            } else {
                self.refit_below(link, height - 1);
                self.nodes[link].fit()
            };
            self.nodes[node].set(slot, fit);

            let Some(tags) = &mut self.tags else { continue };
            let span = if height == 1 {
                tags.page_mut(page).span
            } else {
                tags.nodes[link as usize].span(self.nodes[link].len as usize)
            };
            tags.nodes[node as usize].set(slot, span);
        }
    }
}
