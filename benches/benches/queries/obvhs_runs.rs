//! The strongest rival that can be assembled from an obvhs tree: a side table gives each node its
//! run of ids, so a subtree that is wholly inside is one copy, and the walk is breadth first and
//! prefetches. Only the tree's shape is still obvhs's.

use std::ops::Range;

use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;

use crate::at_best;
use crate::obvhs_trees::{Found, in_order, leaf_range, sift};
use crate::work::{Cuboid, Index, Region, Sphere};

pub(crate) struct Runs {
    nodes: Vec<Bvh2Node>,
    /// For each node, where its subtree lies in `ids` and `boxes`.
    runs: Vec<Range<u32>>,
    ids: Vec<u32>,
    boxes: Vec<Aabb>,
    found: Found,
    /// The first of each two siblings to test, the nodes wholly inside, and the leaves that are cut.
    lists: [Vec<u32>; 3],
}

impl Runs {
    /// The leaves' ids must lie depth first, and parents before their children.
    pub(crate) fn new(bvh: &Bvh2, boxes: &[Aabb]) -> Self {
        let mut runs = vec![0..0; bvh.nodes.len()];
        for (index, node) in bvh.nodes.iter().enumerate().rev() {
            let first = node.first_index;
            runs[index] = match node.is_leaf() {
                true => first..first + node.prim_count,
                false => runs[first as usize].start..runs[first as usize + 1].end,
            };
        }
        Self {
            nodes: bvh.nodes.clone(),
            runs,
            ids: bvh.primitive_indices.clone(),
            boxes: in_order(boxes, &bvh.primitive_indices),
            found: Found::with_room(boxes.len()),
            lists: [(); 3].map(|()| vec![0; bvh.nodes.len()]),
        }
    }

    #[inline(always)]
    fn walk(&mut self, region: &impl Region) {
        let [queue, inside, cut] = &mut self.lists;
        let (mut next, mut queued, mut insides, mut cuts) = (0, 1, 0, 0);
        queue[0] = self.nodes[0].first_index;
        while next < queued {
            for index in [queue[next], queue[next] + 1] {
                let node = &self.nodes[index as usize];
                let Aabb { min, max } = *node.aabb();
                let is_inside = region.contains(min, max);
                let is_cut = region.touches(min, max) & !is_inside;
                let opens = is_cut & !node.is_leaf();
                (queue[queued], inside[insides], cut[cuts]) = (node.first_index, index, index);
                queued += usize::from(opens);
                insides += usize::from(is_inside);
                cuts += usize::from(is_cut & node.is_leaf());
                let children = (node.first_index * u32::from(opens)) as usize;
                self.nodes[children..][..2].iter().for_each(prefetch);
            }
            next += 1;
        }

        let leaf = |index: u32| leaf_range(&self.nodes[index as usize]);
        let fetch = |&index: &u32| {
            self.boxes[leaf(index)].iter().step_by(2).for_each(prefetch);
            prefetch(&self.ids[leaf(index).start]);
        };
        const AHEAD: usize = 6;
        let (cut, inside) = (&cut[..cuts], &inside[..insides]);
        cut.iter().take(AHEAD).for_each(fetch);
        (inside.iter()).for_each(|&index| prefetch(&self.runs[index as usize]));
        self.found.len = 0;
        for (at, &index) in cut.iter().enumerate() {
            cut.get(at + AHEAD).into_iter().for_each(fetch);
            let (boxes, ids) = (&self.boxes[leaf(index)], &self.ids[leaf(index)]);
            sift(region, boxes, ids, &mut self.found);
        }
        let run = |index: u32| {
            let Range { start, end } = self.runs[index as usize];
            &self.ids[start as usize..end as usize]
        };
        (inside.iter()).for_each(|&index| prefetch(&run(index)[0]));
        for ids in inside.iter().map(|&index| run(index)) {
            self.found.ids[self.found.len..][..ids.len()].copy_from_slice(ids);
            self.found.len += ids.len();
        }
    }

    fn find(&mut self, region: &impl Region) -> Option<&[u32]> {
        at_best(|| self.walk(region));
        Some(&self.found.ids[..self.found.len])
    }
}

impl Index for Runs {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]> {
        self.find(cuboid)
    }

    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]> {
        self.find(sphere)
    }
}

#[inline(always)]
fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither faults nor writes.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
