//! The bottom of the walk, for a view with more than planes.
//!
//! Each page that is reached gets a mask of its slots. The stages only clear bits, cheapest test
//! first, so an exact box is read only if nothing else has dropped its object.

use fearless_simd::prelude::*;
use linear_octree::layout::{
    FANOUT, PAGE_SLOTS, PageLink, Row, prefetch, prefetch_both_ends, prefetch_lines, prefetched,
};

use super::nodes::{self, Classifier, Reached};
use super::pages::{self, AHEAD};
use super::sieve::{Foretold, each};
use super::{List, Sieve, Tests};
use crate::{Aabb, Visible};

/// Pages whose exact boxes are wanted take up to 24 lines each, so fewer are asked for at once.
const BOXES_AHEAD: usize = 8;

/// A page that the walk has reached.
#[derive(Clone, Copy, Debug, Default)]
struct Visit {
    link: u32,
    tests: Tests,
    /// The least and the greatest that its objects' distances can be.
    distances: [f32; 2],
    /// Its parent's index times the fanout, plus its place there: where its bounds are.
    seat: u32,
}

/// Slots of a visit that need their exact boxes.
#[derive(Clone, Copy, Debug, Default)]
struct Doubt {
    visit: u32,
    page: u32,
    slots: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Visits {
    visits: List<Visit>,
    /// For each visit, the slots that are still kept.
    kept: List<u64>,
    /// As [`Foretold::doubts`].
    doubts: [List<Doubt>; 3],
}

impl Visits {
    /// Goes from the last level of nodes to ids.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        sieve: &Sieve<'_, S>,
        from: Reached<'_>,
        out: &mut Visible,
    ) {
        self.gather(sieve, from);
        let copied = self.foretell(sieve);
        out.stats.pages_copied += copied;
        out.stats.pages_tested += self.visits.len() - copied;
        out.stats.boxes_tested +=
            self.settle::<S, 0>(sieve) + self.settle::<S, 1>(sieve) + self.settle::<S, 2>(sieve);
        self.emit(sieve, &mut out.ids);
        if sieve.view.wants_bounds || sieve.view.wants_order {
            self.survey(sieve, out);
        }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, sieve: &Sieve<'_, S>, from: Reached<'_>) {
        let node = |index: u32| &sieve.tree.nodes[index as usize];
        let cut_nodes = prefetched(from.cut(), nodes::AHEAD, |(index, tests)| {
            prefetch_lines(node(index));
            sieve.fetch(index, tests);
        });
        let inside_nodes = prefetched(from.inside.iter(), nodes::AHEAD, |&index| {
            prefetch(&node(index).links)
        });

        self.visits.clear();
        let mut visits = self.visits.append(from.len() * FANOUT);
        let seat = |index: u32, child: usize| index * FANOUT as u32 + child as u32;
        for (index, tests) in cut_nodes {
            let node = node(index);
            let (children, distances) = sieve.measure(index, node, tests);
            let (seen, cutting) = (children.seen.to_bitmask(), children.cutting.to_array());
            let (least, greatest) = (distances.least.to_array(), distances.greatest.to_array());
            for child in 0..FANOUT {
                let visit = Visit {
                    link: node.links[child],
                    tests: Tests(cutting[child]),
                    distances: [least[child], greatest[child]],
                    seat: seat(index, child),
                };
                visits.push_if(seen >> child & 1 != 0, visit);
            }
        }
        for &index in inside_nodes {
            let node = node(index);
            *visits.window::<FANOUT>(node.len as usize) = std::array::from_fn(|child| Visit {
                link: node.links[child],
                seat: seat(index, child),
                ..Visit::default()
            });
        }
    }

    /// Returns how many pages needed no test.
    #[inline(always)]
    fn foretell<S: Simd>(&mut self, sieve: &Sieve<'_, S>) -> usize {
        let (count, mut untested) = (self.visits.len(), 0);
        self.kept.clear();
        let mut kept = self.kept.append(count);
        let mut lists = self.doubts.each_mut().map(|list| {
            list.clear();
            list.append(count)
        });
        let fetch = |visit: &Visit| sieve.fetch_page(PageLink(visit.link).page(), visit.tests);
        for (at, visit) in (0..).zip(prefetched(self.visits.iter(), AHEAD / 2, fetch)) {
            let link = PageLink(visit.link);
            let Foretold { possible, doubts } = sieve.foretell(link, visit.tests, visit.distances);
            kept.push_if(true, possible);
            for (list, slots) in lists.iter_mut().zip(doubts) {
                list.push_if(
                    slots != 0,
                    Doubt {
                        visit: at,
                        page: link.page(),
                        slots,
                    },
                );
            }
            untested += usize::from(visit.tests.is_empty());
        }
        untested
    }

    /// Settles one kind of doubt. Returns how many boxes that took.
    #[inline(always)]
    fn settle<S: Simd, const KIND: usize>(&mut self, sieve: &Sieve<'_, S>) -> usize {
        let fetch = |doubt: &Doubt| {
            let boxes = sieve.tree.pages.get(doubt.page).boxes;
            if doubt.slots.count_ones() as usize > PAGE_SLOTS / 8 {
                prefetch_lines(boxes);
            } else {
                each(doubt.slots).for_each(|slot| prefetch_both_ends(&boxes[slot]));
            }
        };
        let mut tested = 0;
        for doubt in prefetched(self.doubts[KIND].iter(), BOXES_AHEAD, fetch) {
            let kept = &mut self.kept[doubt.visit as usize];
            let slots = doubt.slots & *kept;
            tested += slots.count_ones() as usize;
            *kept &= !match KIND {
                0 => sieve.outside_planes(doubt.page, slots),
                1 => sieve.filtered_out(doubt.page, slots),
                _ => sieve.outside_the_rest(doubt.page, slots),
            };
        }
        tested
    }

    #[inline(always)]
    fn results(&self) -> impl Iterator<Item = (&Visit, u64)> + Clone {
        self.visits.iter().zip(self.kept.iter().copied())
    }

    #[inline(always)]
    fn emit<S: Simd>(&self, sieve: &Sieve<'_, S>, out: &mut List<u32>) {
        let ids = |visit: &Visit| sieve.tree.pages.get(PageLink(visit.link).page()).ids;
        let fetch = |(visit, slots)| {
            if slots != 0 {
                prefetch_lines(ids(visit));
            }
        };
        let mut out = out.append(self.visits.len() * PAGE_SLOTS);
        for (visit, slots) in prefetched(self.results(), AHEAD, fetch) {
            if visit.tests.is_empty() {
                *out.window(PageLink(visit.link).count()) = *ids(visit);
            } else if slots != 0 {
                pages::push_picked(sieve.simd, ids(visit), slots, &mut out);
            }
        }
    }

    /// Shows the kept boxes to the survey, in the order of their ids.
    #[inline(always)]
    fn survey<S: Simd>(&self, sieve: &Sieve<'_, S>, out: &mut Visible) {
        let (view, tree) = (sieve.view, sieve.tree);
        let boxes = |visit: &Visit| tree.pages.get(PageLink(visit.link).page()).boxes;
        let bounds = |visit: &Visit| {
            let seat = visit.seat as usize;
            let rows = &tree.nodes[seat / FANOUT].bounds;
            let corner = |corner: [Row; 3]| corner.map(|row| rows[row][seat % FANOUT]);
            Aabb::new(corner(Row::MIN), corner(Row::MAX))
        };
        let fetch = |(visit, slots): (&Visit, u64)| {
            if !view.wants_order {
                prefetch_lines(&tree.nodes[visit.seat as usize / FANOUT].bounds);
            } else if slots != 0 {
                prefetch_lines(boxes(visit));
            }
        };
        for (visit, slots) in prefetched(self.results(), BOXES_AHEAD, fetch) {
            // Most pages lie within the bounds found so far, and need not be read.
            if view.wants_order || !out.survey.covers(view, &bounds(visit)) {
                let boxes = boxes(visit);
                out.survey.add(view, each(slots).map(|slot| &boxes[slot]));
            }
        }
    }
}
