//! octacull, as a user calls it: each query is made and checked within its time.

use std::rc::Rc;

use octacull::{Aabb, Octree, PairQuery, Pairs, Query};
use octacull_benches::turns::{medians, time};
use octacull_reference::Bounds;

use crate::work::{Cuboid, Index, Ray, Sphere};

#[derive(Clone)]
pub(crate) struct Ours {
    tree: Rc<Octree>,
    ids: Vec<u32>,
    pairs: Pairs,
}

impl Ours {
    pub(crate) fn new(boxes: &[Bounds]) -> Self {
        let boxes: Vec<_> = boxes.iter().map(|b| Aabb::new(b.min, b.max)).collect();
        Self {
            tree: Rc::new(Octree::from_boxes(&boxes).expect("the scene is sound")),
            ids: Vec::new(),
            pairs: Pairs::new(),
        }
    }

    /// Prints what two threads gain on all pairs.
    pub(crate) fn race_threads(&self) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
        let (pool, tree) = (pool.expect("two threads can start"), &*self.tree);
        let calls = [Octree::find_pairs, Octree::par_find_pairs];
        let mut lists = [Pairs::new(), Pairs::new()];
        let run = |at: usize, list: &mut Pairs| {
            let found = pool.install(|| calls[at](tree, &PairQuery::new(), list));
            found.expect("the pairs are within the limit");
        };
        (0..2).for_each(|at| run(at, &mut lists[at]));
        assert!(
            lists[0][..] == lists[1][..],
            "two threads disagree with one"
        );
        let times = medians(2, 5, |at| time(|| run(at, &mut lists[at])));
        let gain = times[0].div_duration_f64(times[1]);
        println!("  on two threads, octacull is {gain:.2}x as fast");
    }
}

impl Index for Ours {
    fn in_box(&mut self, cuboid: &Cuboid) -> Option<&[u32]> {
        let query = Query::aabb(Aabb::new(cuboid.min, cuboid.max)).expect("the box is sound");
        self.tree.find(&query, &mut self.ids);
        Some(&self.ids)
    }

    fn in_sphere(&mut self, sphere: &Sphere) -> Option<&[u32]> {
        let query = Query::sphere(sphere.centre, sphere.radius).expect("the sphere is sound");
        self.tree.find(&query, &mut self.ids);
        Some(&self.ids)
    }

    fn nearest(&mut self, ray: &Ray) -> Option<(u32, f32)> {
        let ray = octacull::Ray::new(ray.origin, ray.direction).expect("the ray is sound");
        let hit = self.tree.nearest_hit(&ray);
        Some(hit.map_or((0, f32::INFINITY), |hit| (hit.id, hit.distance)))
    }

    fn pairs(&mut self) -> Option<&[[u32; 2]]> {
        let found = self.tree.find_pairs(&PairQuery::new(), &mut self.pairs);
        found.expect("the pairs are within the limit");
        Some(&self.pairs)
    }
}
