//! The walk along a ray: depth first and near before far, so that a hit can shorten the rest.

use std::ops::ControlFlow;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, u32x8};

use super::{Line, Scope};
use crate::Hit;
use crate::layout::{FANOUT, PAGE_SLOTS, PageLink, prefetch, prefetch_both_ends};
use crate::page::slots_of;

/// Takes a hit, and says up to what distance others are still wanted.
pub(in crate::query) type HitSink<'a> = &'a mut dyn FnMut(Hit) -> ControlFlow<(), f32>;

/// Shows `sink` every box on the line that is no further off than it wants.
pub(in crate::query) fn trace(
    scope: &Scope<'_>,
    line: &Line,
    sink: HitSink<'_>,
) -> ControlFlow<()> {
    let mut walk = Trace {
        scope,
        line,
        limit: line.length as f32,
        distances: [0.0; PAGE_SLOTS],
        sink,
    };
    let tree = &scope.tree;
    dispatch!(tree.level, simd => walk.node(simd, tree.root, tree.height))?;
    for (_, id, aabb) in scope.unbounded(0) {
        if let Some(distance) = line
            .distance_to(aabb)
            .filter(|&distance| distance <= walk.limit)
        {
            walk.report(id, distance)?;
        }
    }
    ControlFlow::Continue(())
}

struct Trace<'a> {
    scope: &'a Scope<'a>,
    line: &'a Line,
    limit: f32,
    /// By slot, for the page at hand.
    distances: [f32; PAGE_SLOTS],
    sink: HitSink<'a>,
}

impl Trace<'_> {
    fn node<S: Simd>(&mut self, simd: S, index: u32, height: u32) -> ControlFlow<()> {
        simd.vectorize(
            #[inline(always)]
            || {
                let node = &self.scope.tree.nodes[index as usize];
                let (met, distances) = self.line.meets_children(simd, node, self.limit);
                let met = met & self.scope.children(simd, index);
                // A free slot is met at infinity, if the ray gets there.
                let children = met.to_bitmask() & ((1 << node.len) - 1);
                for child in slots_of(children) {
                    match (height, node.links[child % FANOUT]) {
                        (1, link) => self.scope.prefetch_sketch(PageLink(link)),
                        (_, link) => self.scope.prefetch_node(link),
                    }
                }

                // The distances sort as their bits do. The lowest three make way for the slot.
                const SLOT: u32 = FANOUT as u32 - 1;
                let last = u32x8::splat(simd, u32::MAX);
                let keys = distances.to_bits() & !SLOT | u32x8::from_fn(simd, |slot| slot as u32);
                let mut keys = met.select(keys, last);
                for _ in 0..children.count_ones() {
                    let nearest = keys.reduce_min();
                    if f32::from_bits(nearest & !SLOT) > self.limit {
                        break;
                    }
                    keys = keys.simd_eq(nearest).select(last, keys);
                    match (height, node.links[(nearest & SLOT) as usize]) {
                        (1, link) => self.page(simd, PageLink(link))?,
                        (_, link) => self.node(simd, link, height - 1)?,
                    }
                }
                ControlFlow::Continue(())
            },
        )
    }

    #[inline(always)]
    fn page<S: Simd>(&mut self, simd: S, link: PageLink) -> ControlFlow<()> {
        let page = self.scope.tree.pages.get(link.page());
        let slots = self.line.meets_slots(simd, page, self.limit) & self.scope.slots(simd, link);
        for slot in slots_of(slots) {
            prefetch_both_ends(&page.boxes[slot]);
            prefetch(&page.ids[slot]);
        }
        let mut hits = 0;
        for slot in slots_of(slots) {
            let distance = self.line.distance_to(&page.boxes[slot]);
            self.distances[slot] = distance.unwrap_or(0.0);
            hits |= u64::from(distance.is_some()) << slot;
        }
        // The nearest first, since the sink may have a costly test of its own to make.

        while let Some(slot) = slots_of(hits).min_by_key(|&slot| self.distances[slot].to_bits())
            && self.distances[slot] <= self.limit
        {
            self.report(page.ids[slot], self.distances[slot])?;
            hits ^= 1 << slot;
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn report(&mut self, id: u32, distance: f32) -> ControlFlow<()> {
        self.limit = self.limit.min((self.sink)(Hit { id, distance })?);
        ControlFlow::Continue(())
    }
}
