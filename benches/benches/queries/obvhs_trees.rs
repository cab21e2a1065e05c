//! obvhs's binary and eight-wide trees. Their boxes are copied into leaf order, as its docs advise.

use std::mem;
use std::ops::Range;
use std::time::Duration;

use glam::{UVec2, Vec3A};
use obvhs::aabb::Aabb;
use obvhs::bvh2::builder::build_bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::cwbvh::builder::build_cwbvh;
use obvhs::ray::RayHit;
use obvhs::{BvhBuildParams, bvh2::Bvh2, cwbvh::CwBvh, traverse};
use octacull_reference::Bounds;

use crate::obvhs_runs::Runs;
use crate::work::{Cuboid, Index, Ray, Region, Sphere};
use crate::{Rival, Team, at_best};

pub(crate) fn convert(boxes: &[Bounds]) -> Vec<Aabb> {
    let aabb = |bounds: &Bounds| Aabb::new(bounds.min.into(), bounds.max.into());
    boxes.iter().map(aabb).collect()
}

/// The `medium` preset and other leaf sizes win no row by a margin that counts.
pub(crate) fn rivals(boxes: &[Bounds]) -> Vec<Rival> {
    let boxes = &convert(boxes);
    let (fastest, slow) = (
        BvhBuildParams::fastest_build(),
        BvhBuildParams::slow_build(),
    );
    let mut rivals = Vec::new();
    let mut enter = |team, name, index| rivals.push(Rival { team, name, index });
    for (preset_name, preset) in [("fastest", fastest), ("slow", slow)] {
        for leaf_size in [32, 255] {
            let name = format!("obvhs Bvh2, {preset_name}, leaves of {leaf_size}");
            let bvh = binary(boxes, preset, leaf_size);
            if leaf_size == 32 {
                let runs: Box<dyn Index> = Box::new(Runs::new(&bvh, boxes));
                enter(Team::Rebuilt, format!("{name}, our walk"), runs);
            }
            enter(Team::Obvhs, name, Binary::boxed(bvh, boxes));
        }
    }
    let wide = build_cwbvh(boxes, slow, &mut Duration::default());
    enter(
        Team::Obvhs,
        "obvhs CwBvh, slow".into(),
        Wide::boxed(wide, boxes),
    );
    rivals
}

fn binary(boxes: &[Aabb], preset: BvhBuildParams, leaf_size: u32) -> Bvh2 {
    let params = BvhBuildParams {
        max_prims_per_leaf: leaf_size,
        // So dear that leaves are filled.
        collapse_traversal_cost: 1000.0,
        ..preset
    };
    let mut bvh = build_bvh2(boxes, params, &mut Duration::default());
    bvh.reorder_in_stack_traversal_order();
    let ids = mem::take(&mut bvh.primitive_indices);
    renumber(&mut bvh, 0, &ids);
    bvh
}

/// Lays the leaves' ids out depth first, so that neighbours in space are neighbours in memory.
fn renumber(bvh: &mut Bvh2, index: usize, ids: &[u32]) {
    let node = bvh.nodes[index];
    if node.is_leaf() {
        bvh.nodes[index].first_index = bvh.primitive_indices.len() as u32;
        bvh.primitive_indices.extend(&ids[leaf_range(&node)]);
    } else {
        (0..2).for_each(|side| renumber(bvh, node.first_index as usize + side, ids));
    }
}

pub(crate) fn in_order(boxes: &[Aabb], ids: &[u32]) -> Vec<Aabb> {
    ids.iter().map(|&id| boxes[id as usize]).collect()
}

pub(crate) fn leaf_range(leaf: &Bvh2Node) -> Range<usize> {
    leaf.first_index as usize..(leaf.first_index + leaf.prim_count) as usize
}

/// Appends the ids of the boxes that touch `region`, with no branch on the verdicts.
#[inline(always)]
pub(crate) fn sift(region: &impl Region, boxes: &[Aabb], ids: &[u32], out: &mut Found) {
    let room = &mut out.ids[out.len..];
    let mut kept = 0;
    for (aabb, &id) in boxes.iter().zip(ids) {
        room[kept] = id;
        kept += usize::from(region.touches(aabb.min, aabb.max));
    }
    out.len += kept;
}

/// Room for every id, of which the first `len` are in use.
pub(crate) struct Found {
    pub(crate) ids: Vec<u32>,
    pub(crate) len: usize,
}

impl Found {
    pub(crate) fn with_room(count: usize) -> Self {
        let ids = vec![0; count];
        Self { ids, len: 0 }
    }
}

struct Binary {
    bvh: Bvh2,
    boxes: Vec<Aabb>,
    found: Found,
    pairs: Vec<[u32; 2]>,
}

impl Binary {
    fn boxed(bvh: Bvh2, boxes: &[Aabb]) -> Box<dyn Index> {
        Box::new(Self {
            boxes: in_order(boxes, &bvh.primitive_indices),
            found: Found::with_room(boxes.len()),
            pairs: Vec::new(),
            bvh,
        })
    }

    /// obvhs has no traversal for a sphere, so that goes by the box around it.
    fn find(&mut self, around: Aabb, region: &impl Region) -> Option<&[u32]> {
        self.found.len = 0;
        at_best(|| {
            self.bvh.aabb_traverse(around, |bvh, node| {
                let leaf = &bvh.nodes[node as usize];
                if region.touches(leaf.aabb().min, leaf.aabb().max) {
                    let ids = &bvh.primitive_indices[leaf_range(leaf)];
                    sift(region, &self.boxes[leaf_range(leaf)], ids, &mut self.found);
                }
                true
            });
        });
        Some(&self.found.ids[..self.found.len])
    }

    /// Nor has it one for pairs. The tree against itself is faster than a query for each box.
    fn pairs_within(&mut self, node: Bvh2Node) {
        if node.is_leaf() {
            let range = leaf_range(&node);
            return (range.clone()).for_each(|at| self.pair_up(at, at + 1..range.end));
        }
        let [left, right] = self.children(&node);
        self.pairs_within(left);
        self.pairs_within(right);
        self.pairs_between(&left, &right);
    }

    #[inline(always)]
    fn pairs_between(&mut self, a: &Bvh2Node, b: &Bvh2Node) {
        if a.aabb().intersect_aabb(b.aabb()) {
            self.descend(a, b);
        }
    }

    fn descend(&mut self, a: &Bvh2Node, b: &Bvh2Node) {
        if a.is_leaf() && b.is_leaf() {
            for at in leaf_range(a) {
                if self.boxes[at].intersect_aabb(b.aabb()) {
                    self.pair_up(at, leaf_range(b));
                }
            }
            return;
        }
        let opens_a = b.is_leaf() || !a.is_leaf() && a.aabb().half_area() > b.aabb().half_area();
        let (opened, other) = if opens_a { (a, b) } else { (b, a) };
        for child in self.children(opened) {
            self.pairs_between(&child, other);
        }
    }

    #[inline(always)]
    fn children(&self, node: &Bvh2Node) -> [Bvh2Node; 2] {
        [0, 1].map(|side| self.bvh.nodes[node.first_index as usize + side])
    }

    #[inline(always)]
    fn pair_up(&mut self, at: usize, others: Range<usize>) {
        let (ids, aabb) = (&self.bvh.primitive_indices, self.boxes[at]);
        for (other, &id) in self.boxes[others.clone()].iter().zip(&ids[others]) {
            if aabb.intersect_aabb(other) {
                self.pairs.push([ids[at], id]);
            }
        }
    }
}

impl Index for Binary {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]> {
        self.find(Aabb::new(cuboid.min, cuboid.max), cuboid)
    }

    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]> {
        self.find(around(sphere), sphere)
    }

    fn nearest(&mut self, ray: &Ray) -> Option<(u32, f32)> {
        let ray = obvhs::ray::Ray::new_inf(ray.origin, ray.direction);
        let mut hit = RayHit::none();
        let test = |ray: &_, at: usize| self.boxes[at].intersect_ray(ray).max(0.0);
        at_best(|| self.bvh.ray_traverse(ray, &mut hit, test));
        Some(resolve(hit, &self.bvh.primitive_indices))
    }

    fn pairs(&mut self) -> Option<&[[u32; 2]]> {
        self.pairs.clear();
        self.pairs_within(self.bvh.nodes[0]);
        Some(&self.pairs)
    }
}

struct Wide {
    bvh: CwBvh,
    boxes: Vec<Aabb>,
    found: Found,
}

impl Wide {
    fn boxed(bvh: CwBvh, boxes: &[Aabb]) -> Box<dyn Index> {
        Box::new(Self {
            boxes: in_order(boxes, &bvh.primitive_indices),
            found: Found::with_room(boxes.len()),
            bvh,
        })
    }

    fn find(&mut self, around: Aabb, region: &impl Region) -> Option<&[u32]> {
        let Self { bvh, boxes, found } = self;
        found.len = 0;
        at_best(|| {
            let mut state = bvh.new_traversal(Vec3A::ZERO);
            let mut node;
            traverse!(
                bvh,
                node,
                state,
                node.intersect_aabb(&around, state.oct_inv4),
                {
                    let at = state.primitive_id as usize;
                    sift(
                        region,
                        &boxes[at..=at],
                        &bvh.primitive_indices[at..=at],
                        found,
                    );
                }
            );
        });
        Some(&found.ids[..found.len])
    }
}

impl Index for Wide {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]> {
        self.find(Aabb::new(cuboid.min, cuboid.max), cuboid)
    }

    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]> {
        self.find(around(sphere), sphere)
    }

    fn nearest(&mut self, ray: &Ray) -> Option<(u32, f32)> {
        let ray = obvhs::ray::Ray::new_inf(ray.origin, ray.direction);
        let mut hit = RayHit::none();
        let test = |ray: &_, at: usize| self.boxes[at].intersect_ray(ray).max(0.0);
        at_best(|| self.bvh.ray_traverse(ray, &mut hit, test));
        Some(resolve(hit, &self.bvh.primitive_indices))
    }
}

fn around(sphere: &Sphere) -> Aabb {
    Aabb::new(sphere.centre - sphere.radius, sphere.centre + sphere.radius)
}

fn resolve(hit: RayHit, ids: &[u32]) -> (u32, f32) {
    (ids.get(hit.primitive_id as usize)).map_or((0, f32::INFINITY), |&id| (id, hit.t))
}
