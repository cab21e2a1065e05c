//! parry3d's BVH, from both of its builders.

use glam::Vec3A;
use octacull_reference::Bounds;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace, TraversalAction};

use crate::work::{Cuboid, Index, Ray, Region, Sphere};
use crate::{Rival, Team, at_best};

pub(crate) fn rivals(boxes: &[Bounds]) -> Vec<Rival> {
    let binned = Parry::new(boxes, BvhBuildStrategy::Binned);
    let iterated = Parry {
        iterates: true,
        ..binned.clone()
    };
    let ploc = Parry::new(boxes, BvhBuildStrategy::Ploc);
    let rival = |(name, parry): (&str, Parry)| Rival {
        team: Team::Parry,
        name: format!("parry3d, {name}"),
        index: Box::new(parry),
    };
    [
        ("binned", binned),
        ("binned, iterator", iterated),
        ("PLOC", ploc),
    ]
    .map(rival)
    .into()
}

#[derive(Clone)]
struct Parry {
    bvh: Bvh,
    /// Whether regions go by `Bvh::leaves`, and not by `Bvh::traverse`.
    iterates: bool,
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
            iterates: false,
            boxes: crate::obvhs_trees::convert(boxes),
            workspace,
            ids: Vec::new(),
            pairs: Vec::new(),
        }
    }

    fn find(&mut self, region: &impl Region) -> Option<&[u32]> {
        let touches = |node: &BvhNode| {
            region.touches(
                Vec3A::from(node.mins().to_array()),
                Vec3A::from(node.maxs().to_array()),
            )
        };
        self.ids.clear();
        if self.iterates {
            at_best(|| self.ids.extend(self.bvh.leaves(touches)));
            return Some(&self.ids);
        }
        at_best(|| {
            self.bvh.traverse(|node| {
                if !touches(node) {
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
        // parry3d keeps its SIMD test of one box to itself, so it borrows obvhs's.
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
