//! The three indexes, behind what the races need of them.

use obvhs::bvh2::Bvh2;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use octacull::{Aabb, Octree};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

pub(crate) trait Index {
    fn new(boxes: &[Aabb]) -> Self
    where
        Self: Sized;

    /// The ids of the boxes that touch a region, in any order.
    fn find(&self, region: Aabb) -> Vec<u32>;
}

/// Stops the benchmark unless an index finds what a scan of `boxes` does.
pub(crate) fn check(name: &str, index: &dyn Index, boxes: &[Aabb]) {
    for middle in boxes.iter().step_by(boxes.len() / 4) {
        let (min, max) = (
            middle.min().map(|x| x - 200.0),
            middle.max().map(|x| x + 200.0),
        );
        let touches =
            |aabb: &Aabb| (0..3).all(|i| aabb.min()[i] <= max[i] && min[i] <= aabb.max()[i]);
        let expected = (0..).zip(boxes).filter(|(_, aabb)| touches(aabb));
        let mut found = index.find(Aabb::new(min, max));
        found.sort_unstable();
        assert!(
            expected.map(|(id, _)| id).eq(found),
            "{name} finds the wrong objects"
        );
    }
}

impl Index for Octree {
    fn new(boxes: &[Aabb]) -> Self {
        Self::from_boxes(boxes).expect("the scene is sound")
    }

    fn find(&self, region: Aabb) -> Vec<u32> {
        let mut ids = Vec::new();
        let query = octacull::Query::aabb(region).expect("the region is sound");
        self.find(&query, &mut ids);
        ids
    }
}

pub(crate) fn for_parry(aabb: Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(aabb.min().into(), aabb.max().into())
}

impl Index for Bvh {
    fn new(boxes: &[Aabb]) -> Self {
        let leaves = boxes.iter().copied().map(for_parry).enumerate();
        let mut bvh = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        // This also puts the nodes in depth-first order.
        bvh.refit(&mut BvhWorkspace::default());
        bvh
    }

    fn find(&self, region: Aabb) -> Vec<u32> {
        self.intersect_aabb(&for_parry(region)).collect()
    }
}

pub(crate) fn for_obvhs(aabb: Aabb) -> obvhs::aabb::Aabb {
    obvhs::aabb::Aabb::new(aabb.min().into(), aabb.max().into())
}

/// obvhs's fastest build.
pub(crate) fn build_obvhs(builder: &mut PlocBuilder, bvh: &mut Bvh2, boxes: &[obvhs::aabb::Aabb]) {
    let mut indexes = std::mem::take(&mut bvh.primitive_indices);
    indexes.clear();
    indexes.extend(0..boxes.len() as u32);
    builder.build_with_bvh(
        bvh,
        PlocSearchDistance::Minimum,
        boxes,
        indexes,
        SortPrecision::U64,
        0,
    );
}

impl Index for Bvh2 {
    fn new(boxes: &[Aabb]) -> Self {
        let boxes: Vec<_> = boxes.iter().copied().map(for_obvhs).collect();
        let mut bvh = Self::default();
        build_obvhs(&mut PlocBuilder::new(), &mut bvh, &boxes);
        bvh.reorder_in_stack_traversal_order();
        bvh.init_primitives_to_nodes_if_uninit();
        bvh.init_parents_if_uninit();
        bvh
    }

    fn find(&self, region: Aabb) -> Vec<u32> {
        let mut ids = Vec::new();
        self.aabb_traverse(for_obvhs(region), |bvh, leaf| {
            ids.push(bvh.primitive_indices[bvh.nodes[leaf as usize].first_index as usize]);
            true
        });
        ids
    }
}
