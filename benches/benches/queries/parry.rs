//! parry3d's BVH, from both of its builders.

use glam::Vec3A;
use octacull_reference::Bounds;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace, TraversalAction};

use crate::work::{Cuboid, Index, Ray, Region, Sphere};
use crate::{Rival, Team, at_best};

pub(crate) fn rivals(boxes: &[Bounds]) -> impl Iterator<Item = Rival> {
    let builders = [
        ("parry3d, binned", BvhBuildStrategy::Binned),
        ("parry3d, PLOC", BvhBuildStrategy::Ploc),
    ];
    builders.into_iter().map(|(name, strategy)| Rival {
        team: Team::Parry,
        name,
        index: Box::new(Parry::new(boxes, strategy)),
    })
}

struct Parry {
    bvh: Bvh,
    boxes: Vec<obvhs::aabb::Aabb>,
    workspace: BvhWorkspace,
    ids: Vec<u32>,
    pairs: Vec<[u32; 2]>,
}

impl Parry {
    fn new(boxes: &[Bounds], strategy: BvhBuildStrategy) -> Self {
        let leaves = boxes.iter().map(|b| Aabb::new(b.min.into(), b.max.into()));
        let mut bvh = Bvh::from_iter(strategy, leaves.enumerate());
        // A refit also puts the nodes in depth-first order.
        let mut workspace = BvhWorkspace::default();
        bvh.refit(&mut workspace);
        Self {
            bvh,
            boxes: crate::obvhs_trees::convert(boxes),
            workspace,
            ids: Vec::new(),
            pairs: Vec::new(),
        }
    }

    /// `Bvh::traverse` is faster than the iterators of `leaves` and `intersect_aabb`.
    fn find(&mut self, region: &impl Region) -> Option<&[u32]> {
        self.ids.clear();
        at_best(|| {
            self.bvh.traverse(|node| {
                let [min, max] = [node.mins(), node.maxs()].map(|v| Vec3A::from(v.to_array()));
                if !region.touches(min, max) {
                    return TraversalAction::Prune;
                }
                self.ids.extend(node.leaf_data());
                TraversalAction::Continue
            });
        });
        Some(&self.ids)
    }
}

impl Index for Parry {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]> {
        self.find(cuboid)
    }

    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]> {
        self.find(sphere)
    }

    fn nearest(&mut self, &Ray { origin, direction }: &Ray) -> Option<(u32, f32)> {
        let ray = parry3d::query::Ray::new(origin.to_array().into(), direction.to_array().into());
        // obvhs's test of one box is faster than parry3d's public one.
        let slabs = obvhs::ray::Ray::new_inf(origin, direction);
        let test = |id: u32, _| Some(self.boxes[id as usize].intersect_ray(&slabs).max(0.0));
        let hit = at_best(|| self.bvh.cast_ray(&ray, f32::MAX, test));
        Some(hit.unwrap_or((0, f32::INFINITY)))
    }

    fn pairs(&mut self) -> Option<&[[u32; 2]]> {
        self.pairs.clear();
        let mut push = |a, b| self.pairs.push([a, b]);
        (self.bvh).traverse_bvtt_single_tree::<false>(&mut self.workspace, &mut push);
        Some(&self.pairs)
    }
}
