//! A query allocates nothing, but to grow the caller's buffer.

use std::ops::ControlFlow;

use linear_octree::{PairQuery, Pairs, Query, Ray};
use octacull_reference::allocations::{self, Counting};
use octacull_reference::{Bounds, scenes};

use crate::worlds::{World, aabb};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn visitors_never_allocate_and_buffers_only_grow() {
    let tree = World::new(scenes::outliers(3000, 1).boxes).tree;
    let queries = [
        Query::aabb(aabb(Bounds::cube([0.0; 3], 80.0))).unwrap(),
        Query::sphere([0.0; 3], 90.0).unwrap().with_layers(1),
        Query::point([0.0; 3]).unwrap(),
    ];
    let ray = Ray::new([-100.0; 3], [1.0; 3]).unwrap();

    let mut shown = 0;
    let mut count = || {
        shown += 1;
        ControlFlow::<()>::Continue(())
    };
    let visits = allocations::during(|| {
        for query in &queries {
            let _ = tree.visit(query, |_| count());
        }
        let _ = tree.visit_hits(&ray, |_| count());
        let _ = tree.visit_pairs(&PairQuery::new(), |_| count());
        assert!(tree.nearest_hit(&ray).is_some());
    });
    assert!(shown > 3000);
    assert_eq!(visits, 0);

    let (mut ids, mut hits, mut pairs) = (Vec::new(), Vec::new(), Pairs::new());
    let [cold, warm] = [(); 2].map(|()| {
        allocations::during(|| {
            queries.iter().for_each(|query| tree.find(query, &mut ids));
            tree.find_hits(&ray, &mut hits);
            tree.find_pairs(&PairQuery::new(), &mut pairs).unwrap();
        })
    });
    assert!(cold > 0, "the counter is not counting");
    assert_eq!(warm, 0);
}

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
#[test]
fn a_warm_parallel_search_allocates_nothing() {
    let tree = World::new(scenes::city(30_000, 1).boxes).tree;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    let mut pairs = Pairs::new();
    let so_far = || {
        pool.broadcast(|_| allocations::so_far())
            .into_iter()
            .sum::<usize>()
    };
    let allocations: [usize; 8] = std::array::from_fn(|_| {
        let before = so_far();
        pool.install(|| tree.par_find_pairs(&PairQuery::new(), &mut pairs))
            .unwrap();
        so_far() - before
    });
    // Each of rayon's workers allocates once for itself, when it first steals.
    let searches_that_allocate = allocations[1..].iter().filter(|&&count| count > 0).count();
    assert!(
        allocations[0] > 0 && searches_that_allocate <= 2,
        "{allocations:?}"
    );
}
