//! Building from a slice of boxes.

use obvhs::bvh2::Bvh2;
use obvhs::ploc::PlocBuilder;
use octacull::Octree;
use octacull_benches::turns::{medians, time};
use octacull_benches::workload;
use octacull_reference::scenes::Scene;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use crate::rivals::{Index, build_obvhs, check, for_obvhs, for_parry};
use crate::{print_times, two_threads};

const ROUNDS: usize = 5;

pub(crate) fn race(scene: &Scene) {
    let boxes = workload::boxes(scene);
    let obvhs_boxes: Vec<_> = boxes.iter().copied().map(for_obvhs).collect();
    let parry_boxes: Vec<_> = boxes.iter().copied().map(for_parry).collect();
    let pool = two_threads();

    let names = [
        "from_boxes",
        "par_from_boxes, two threads",
        "obvhs",
        "parry3d, PLOC",
    ];
    let times = medians(names.len(), ROUNDS, |rival| match rival {
        0 => time(|| Octree::from_boxes(&boxes)),
        1 => time(|| pool.install(|| Octree::par_from_boxes(&boxes))),
        2 => time(|| {
            let (mut builder, mut bvh) = (PlocBuilder::new(), Bvh2::default());
            build_obvhs(&mut builder, &mut bvh, &obvhs_boxes);
            bvh
        }),
        _ => time(|| Bvh::from_leaves(BvhBuildStrategy::Ploc, &parry_boxes)),
    });
    print_times(names.into_iter().zip(times));

    let (mut tree, mut shared) = (Octree::new(), Octree::new());
    let (mut builder, mut bvh) = (PlocBuilder::new(), Bvh2::default());
    let names = [
        "rebuild",
        "par_rebuild, two threads",
        "obvhs, buffers reused",
    ];
    let times = medians(names.len(), ROUNDS, |rival| match rival {
        0 => time(|| tree.rebuild(&boxes)),
        1 => time(|| pool.install(|| shared.par_rebuild(&boxes))),
        _ => time(|| build_obvhs(&mut builder, &mut bvh, &obvhs_boxes)),
    });
    for (name, index) in names.into_iter().zip([&tree as &dyn Index, &shared, &bvh]) {
        check(name, index, &boxes);
    }
    print_times(names.into_iter().zip(times));
}
