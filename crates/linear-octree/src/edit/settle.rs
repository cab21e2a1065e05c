//! Making the tree whole again after writes.

use std::mem;

use super::patch;
use super::refit::Refit;
use crate::key::Key;
use crate::node::PageLink;
use crate::ones::Ones;
use crate::padded::is_bounded;
use crate::page::PAGE_SLOTS;
use crate::prefetch::{prefetch, prefetch_both_ends, prefetch_lines};
use crate::threads::Threads;
use crate::{Aabb, Octree};

/// Housing an object costs about as much as building with this many.
const HOUSING_COST: usize = 6;

/// Fewer homeless objects than this never bring on a build.
const MANY: usize = 1024;

/// The pages to prefetch ahead.
const AHEAD: usize = 4;

/// The homeless objects that are housed together.
const BATCH: usize = 8;

impl Octree {
    /// Ends an edit. Objects in dirty pages first take the box that their id indexes in `source`.
    pub(crate) fn settle(&mut self, source: &[Aabb], threads: Threads) {
        self.refit_pages(source, threads);
        if self.scratch.homeless.len() > MANY.max(self.len / HOUSING_COST) {
            return self.start_over(threads);
        }
        loop {
            if !self.scratch.homeless.is_empty() {
                self.house_some();
            } else if let Some(page) = self.scratch.thinned.pop() {
                self.merge_around(page);
            } else if self.scratch.dirty.is_empty() {
                break;
            } else {
                self.refit_pages(&[], threads);
            }
        }
        self.refit_nodes();
    }

    /// Refits the dirty pages, and evicts their leavers.
    fn refit_pages(&mut self, source: &[Aabb], threads: Threads) {
        if self.scratch.dirty.is_empty() {
            return;
        }
        self.scratch.dirty.drain_into(&mut self.scratch.listed);
        let refit = Refit {
            level: self.level,
            nodes: &self.nodes,
            classes: self.classes,
            source,
        };
        refit.pages(&mut self.pages.chunks, 0, &self.scratch.listed, threads);
        self.follow_listed_pages();
    }

    /// Tells the listed pages' parents of their new fits, evicts their leavers, and empties the list.
    pub(super) fn follow_listed_pages(&mut self) {
        let mut pages = mem::take(&mut self.scratch.listed);
        for (at, &page) in pages.iter().enumerate() {
            if let Some(&coming) = pages.get(at + 2 * AHEAD) {
                prefetch(self.pages.state(coming));
            }
            if let Some(&coming) = pages.get(at + AHEAD) {
                let (page, state) = (self.pages.read().get(coming), self.pages.state(coming));
                if let Some(seat) = state.seat {
                    prefetch_lines(&self.nodes[seat.node()]);
                }
                for slot in Ones(state.leavers).take(2) {
                    patch::fetch(page, state, slot);
                    prefetch_both_ends(&page.boxes[state.len() - 1]);
                    prefetch(&page.ids[slot]);
                    prefetch(&page.ids[state.len() - 1]);
                }
            }
            self.follow_page(page);
        }
        pages.clear();
        self.scratch.listed = pages;
    }

    #[inline]
    fn follow_page(&mut self, page: u32) {
        let state = self.pages.get_mut(page).state;
        let Some(seat) = state.seat else { return };
        if self.nodes[seat.node()].get(seat.slot()) != state.fit() {
            self.nodes.mark_stale(Some(seat));
        }
        match mem::take(&mut state.leavers) {
            0 if state.is_retagged => self.respan(page),
            0 => {}
            leavers => self.evict(page, leavers),
        }
    }

    /// Houses the last few homeless objects, or stops at a full page and makes room there.
    ///
    /// The last go first. So those that a cut displaces find the room that it left for them.
    fn house_some(&mut self) {
        if self.nodes[self.nodes.root].len == 0 {
            return self.house_first();
        }
        // Finding all the pages before writing to any lets their cache misses overlap.
        let count = BATCH.min(self.scratch.homeless.len());
        let mut keys = [Key::MIN; BATCH];
        for (key, object) in keys.iter_mut().zip(self.scratch.homeless.iter().rev()) {
            if is_bounded(&object.aabb) {
                *key = Key::new(&object.aabb, object.id, self.classes);
                self.places.fetch(object.id);
            }
        }
        let mut links = [0; BATCH];
        self.nodes.find_pages(&keys[..count], &mut links);
        let links = links[..count].iter().map(|&link| PageLink(link));
        for link in links.clone() {
            let (page, slot) = (
                self.pages.read().get(link.page()),
                link.count() % PAGE_SLOTS,
            );
            patch::fetch(page, self.pages.state(link.page()), slot);
            prefetch(&page.ids[slot]);
        }
        for page in links.map(PageLink::page) {
            let object = self.scratch.homeless.pop().expect("it was counted");
            if !is_bounded(&object.aabb) {
                self.put_unbounded(object);
            } else if self.pages.state(page).len() < PAGE_SLOTS {
                self.put(page, object);
            } else {
                self.scratch.homeless.push(object);
                return self.split_around(page);
            }
        }
    }

    /// Gives a tree with no pages one. It is released again if it stays empty.
    fn house_first(&mut self) {
        let page = self.new_page(0);
        self.adopt(self.nodes.root, 1, &[Key::MIN], [page]);
        self.scratch.thinned.push(page);
    }

    /// Builds the tree anew, when so many objects have moved far that this is the cheaper way.
    fn start_over(&mut self, threads: Threads) {
        let mut objects = mem::take(&mut self.scratch.homeless);
        objects.reserve_exact(self.len - objects.len());
        self.list_objects(self.len - objects.len(), &mut objects);
        self.scratch.dirty.clear();
        self.scratch.thinned.clear();
        self.build_from_objects(&objects, threads);
        objects.clear();
        self.scratch.homeless = objects;
    }

    pub(super) fn refit_nodes(&mut self) {
        self.refit_below(self.nodes.root, self.nodes.height);
    }

    fn refit_below(&mut self, node: u32, height: u32) {
        for slot in Ones(mem::take(&mut self.nodes[node].stale).into()) {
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
