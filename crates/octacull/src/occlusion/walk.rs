//! The two walks. Each tests a node against the buffer before it opens it.

use std::mem;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use linear_octree::layout::{Layout, PAGE_SLOTS, PageLink, prefetch_lines};

use super::bits;
use super::canvas::Canvas;
use super::footprint::{Footprint, Projector};
use super::queue::{Item, Place, Queue};
use crate::kernel::{Sieve, Tests};
use crate::{Culler, Occluder, OcclusionBuffer, Octree, Stats, View, Visible};

impl Culler {
    /// What [`Culler::cull`] keeps, less what the buffer [hides](OcclusionBuffer::hides).
    ///
    /// `view` is the one that the buffer was begun with, or a part of it: it may have other filters,
    /// or more planes. The buffer is only read, so threads can share it.
    pub fn cull_occluded(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &OcclusionBuffer,
    ) -> &Visible {
        let Some(frame) = &buffer.frame else {
            return self.cull(tree, view);
        };
        let (backend, visible) = self.begin();
        let layout = Layout::of(tree);
        dispatch!(backend.token(), simd => {
            let walk = Walk::new(simd, layout, view, &frame.projector);
            walk.depth_first(walk.root(), &buffer.canvas, visible);
        });
        finish(layout, view, buffer, visible)
    }

    /// Culls objects that hide one another. It visits them roughly nearest first, and draws the
    /// `occluder` of each that is not yet hidden; so what is behind a wall is never drawn.
    ///
    /// The result is what [`Culler::cull_occluded`] would then give, in another order. If each occluder
    /// lies within its object's box, the buffer ends as if those of all objects in `view` were drawn.
    pub fn cull_occluding<'a>(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &mut OcclusionBuffer,
        mut occluder: impl FnMut(u32) -> Option<Occluder<'a>>,
    ) -> &Visible {
        self.nearest_first(tree, view, buffer, &mut |id, buffer| {
            if let Some(occluder) = occluder(id) {
                buffer.draw(&occluder);
            }
        })
    }

    /// Not generic, so that the kernels are compiled once, here.
    fn nearest_first(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &mut OcclusionBuffer,
        draw: Draw<'_>,
    ) -> &Visible {
        let Some(projector) = buffer.frame.as_ref().map(|frame| frame.projector) else {
            return self.cull(tree, view);
        };
        let (backend, visible) = self.begin();
        let layout = Layout::of(tree);
        for (id, aabb) in layout.unbounded {
            if view.keeps(aabb, layout.tags_of(*id)) {
                draw(*id, buffer);
            }
        }
        let mut queue = mem::take(&mut buffer.queue);
        queue.clear();
        dispatch!(backend.token(), simd => {
            Walk::new(simd, layout, view, &projector).nearest_first(&mut queue, buffer, draw, visible);
        });
        buffer.queue = queue;
        finish(layout, view, buffer, visible)
    }
}

type Draw<'a> = &'a mut dyn FnMut(u32, &mut OcclusionBuffer);

fn finish<'a>(
    layout: Layout<'_>,
    view: &View,
    buffer: &OcclusionBuffer,
    visible: &'a mut Visible,
) -> &'a Visible {
    for (id, aabb) in layout.unbounded {
        if view.keeps(aabb, layout.tags_of(*id)) && !buffer.hides(aabb) {
            visible.push(view, *id, aabb);
        }
    }
    visible.finish(view);
    visible
}

struct Walk<'a, S: Simd> {
    simd: S,
    layout: Layout<'a>,
    view: &'a View,
    sieve: Sieve<'a, S>,
    projector: &'a Projector,
}

impl<'a, S: Simd> Walk<'a, S> {
    #[inline(always)]
    fn new(simd: S, layout: Layout<'a>, view: &'a View, projector: &'a Projector) -> Self {
        Self {
            simd,
            layout,
            view,
            sieve: Sieve::new(simd, layout, view),
            projector,
        }
    }

    #[inline(always)]
    fn root(&self) -> Item {
        Item::Node {
            index: self.layout.root,
            height: self.layout.height,
            tests: self.sieve.all_tests(),
        }
    }

    #[inline(never)]
    fn depth_first(&self, item: Item, canvas: &Canvas, visible: &mut Visible) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                // Gathered first, so that each has been fetched by the time that it is opened.
                let (mut children, mut len) = ([item; 8], 0);
                let mut stats = visible.stats;
                self.open(
                    item,
                    canvas,
                    &mut stats,
                    #[inline(always)]
                    |_, child, _| match child {
                        Item::Object(place) => self.keep(place, visible),
                        _ => {
                            children[len] = child;
                            len += 1;
                        }
                    },
                );
                visible.stats = stats;
                for &child in &children[..len] {
                    self.depth_first(child, canvas, visible);
                }
            },
        );
    }

    #[inline(always)]
    fn nearest_first(
        &self,
        queue: &mut Queue,
        buffer: &mut OcclusionBuffer,
        draw: Draw<'_>,
        visible: &mut Visible,
    ) {
        let root = &self.layout.nodes[self.layout.root as usize];
        let distances = self.projector.children(self.simd, root).distance;
        let distances = distances[..root.len as usize].iter().copied();
        let nearest = distances.fold(f32::INFINITY, f32::min);

        queue.push(0.0, self.root(), Footprint::IN_FRONT);
        while let Some((item, footprint)) = queue.pop() {
            if buffer.canvas.covers(self.simd, footprint) {
                continue;
            }
            if let Item::Object(place) = item {
                queue.survivors.push((place, footprint));
                let page = self.layout.pages.get(place.page);
                draw(page.ids[place.slot as usize], buffer);
            } else {
                self.open(
                    item,
                    &buffer.canvas,
                    &mut visible.stats,
                    #[inline(always)]
                    |distance, child, footprint| queue.push(distance - nearest, child, footprint),
                );
            }
        }
        // A box that starts nearer than another may still lie behind it.
        for &(place, footprint) in &queue.survivors {
            if !buffer.canvas.covers(self.simd, footprint) {
                self.keep(place, visible);
            }
        }
    }

    /// Calls `found` with each part of an item that the view keeps and the canvas does not cover.
    #[inline(always)]
    fn open(
        &self,
        item: Item,
        canvas: &Canvas,
        stats: &mut Stats,
        mut found: impl FnMut(f32, Item, Footprint),
    ) {
        match item {
            Item::Node {
                index,
                height,
                tests,
            } => {
                stats.nodes_tested += 1;
                let node = &self.layout.nodes[index as usize];
                let (kept, tests) = self.sieve.children(index, tests);
                let footprints = self.projector.children(self.simd, node);
                for lane in bits(kept.to_bitmask() & ((1 << node.len) - 1)) {
                    let footprint = footprints.get(lane);
                    if !canvas.covers(self.simd, footprint) {
                        let child = self.child(node.links[lane], height, Tests(tests[lane]));
                        found(footprints.distance[lane], child, footprint);
                    }
                }
            }
            Item::Page { link, tests } => {
                let mut slots = self.sieve.page(PageLink(link), tests);
                stats.pages_tested += 1;
                stats.boxes_tested += slots.count_ones() as usize;
                let page = PageLink(link).page();
                let boxes = self.layout.pages.get(page).boxes;
                while slots != 0 {
                    let count = slots.count_ones().min(8) as usize;
                    let mut batch = [0; 8];
                    for slot in &mut batch {
                        *slot = slots.trailing_zeros() as usize % PAGE_SLOTS;
                        slots &= slots.wrapping_sub(1);
                    }
                    let footprints =
                        (self.projector).objects(self.simd, batch.map(|at| &boxes[at]));
                    for (lane, &slot) in batch[..count].iter().enumerate() {
                        let (footprint, slot) = (footprints.get(lane), slot as u32);
                        if !canvas.covers(self.simd, footprint) {
                            let object = Item::Object(Place { page, slot });
                            found(footprints.distance[lane], object, footprint);
                        }
                    }
                }
            }
            Item::Object(_) => {}
        }
    }

    /// What a link from a node at `height` leads to. It starts to fetch that.
    #[inline(always)]
    fn child(&self, link: u32, height: u32, tests: Tests) -> Item {
        if height > 1 {
            prefetch_lines(&self.layout.nodes[link as usize]);
            let (index, height) = (link, height - 1);
            Item::Node {
                index,
                height,
                tests,
            }
        } else {
            prefetch_lines(self.layout.pages.get(PageLink(link).page()).boxes);
            Item::Page { link, tests }
        }
    }

    #[inline(always)]
    fn keep(&self, Place { page, slot }: Place, visible: &mut Visible) {
        let (page, slot) = (self.layout.pages.get(page), slot as usize % PAGE_SLOTS);
        visible.push(self.view, page.ids[slot], &page.boxes[slot]);
    }
}
