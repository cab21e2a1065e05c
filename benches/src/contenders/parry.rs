//! parry3d's BVH.

use octacull_reference::Bounds;
use parry3d::bounding_volume::Aabb;
pub(crate) use parry3d::partitioning::BvhBuildStrategy as Strategy;
use parry3d::partitioning::{Bvh, BvhNode, BvhWorkspace, TraversalAction};

use super::{Region, Search};

pub(crate) const STRATEGIES: [(&str, Strategy); 2] =
    [("binned", Strategy::Binned), ("PLOC", Strategy::Ploc)];

#[derive(Clone)]
pub(crate) struct Parry {
    pub(crate) bvh: Bvh,
    pub(crate) ids: Vec<u32>,
}

#[inline(always)]
pub(crate) fn convert(bounds: &Bounds) -> Aabb {
    Aabb::new(bounds.min.into(), bounds.max.into())
}

#[inline(always)]
pub(crate) fn touches(region: &impl Region, node: &BvhNode) -> bool {
    region.touches(node.mins().to_array().into(), node.maxs().to_array().into())
}

impl Parry {
    pub(crate) fn new(boxes: &[Bounds], strategy: Strategy) -> Self {
        let mut bvh = Bvh::from_iter(strategy, boxes.iter().map(convert).enumerate());
        // This also puts the nodes in depth-first order.
        bvh.refit(&mut BvhWorkspace::default());
        Self {
            bvh,
            ids: Vec::new(),
        }
    }
}

impl Search for Parry {
    #[inline(always)]
    fn search(&mut self, region: &impl Region) -> &[u32] {
        let ids = &mut self.ids;
        ids.clear();
        // `traverse` is this with the closure wrapped in another, which would not be inlined.
        self.bvh.traverse_indexed(
            None,
            #[inline(always)]
            |node, _| {
                if !touches(region, node) {
                    return TraversalAction::Prune;
                }
                if let Some(id) = node.leaf_data() {
                    ids.push(id);
                }
                TraversalAction::Continue
            },
        );
        ids
    }
}
