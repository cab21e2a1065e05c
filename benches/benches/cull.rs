//! Single operations, under criterion. One iteration of a cull is a pass over the scene's cameras.

use std::hint::black_box;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, Throughput};
use octacull::{BoxList, Cullable, Culler, Octree, SimdLevel, View};
use octacull_benches::{aabbs_of, views_of};
use octacull_reference::scenes::{self, Scene};

type Recipe = fn() -> Scene;

const SCENES: [(&str, Recipe); 6] = [
    ("uniform-1m wide", || scenes::uniform(1_000_000, 1)),
    ("city-1m wide", || scenes::city(1_000_000, 1)),
    ("giants-1m wide", || scenes::giants(1_000_000, 1)),
    ("uniform-1m narrow", || {
        scenes::uniform(1_000_000, 1).narrow()
    }),
    ("uniform-100k wide", || scenes::uniform(100_000, 1)),
    ("uniform-10k wide", || scenes::uniform(10_000, 1)),
];

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for (name, recipe) in SCENES {
        let scene = recipe();
        let boxes = aabbs_of(&scene.boxes);
        let views = views_of(&scene.cameras).expect("the scene is sound");
        let tree = Octree::from_boxes(&boxes).expect("the scene is sound");
        let mut list = BoxList::from_boxes(&boxes).expect("the scene is sound");
        let mut group = criterion.benchmark_group(name);

        group.throughput(Throughput::Elements(views.len() as u64));
        for level in SimdLevel::supported() {
            let culler = &mut Culler::new()
                .with_simd_level(level)
                .expect("the level is supported");
            group.bench_function(BenchmarkId::new("cull tree", level), |bencher| {
                bencher.iter(|| pass(culler, &tree, &views));
            });
        }
        let culler = &mut Culler::new();
        group.bench_function("cull list", |bencher| {
            bencher.iter(|| pass(culler, &list, &views))
        });
        group.bench_function("cull_views", |bencher| {
            bencher.iter(|| _ = black_box(culler.cull_views(&tree, &views)));
        });
        group.bench_function("par_cull_views", |bencher| {
            bencher.iter(|| _ = black_box(culler.par_cull_views(&tree, &views)));
        });

        group.throughput(Throughput::Elements(boxes.len() as u64));
        group.bench_function("build tree", |bencher| {
            bencher.iter(|| Octree::from_boxes(&boxes))
        });
        group.bench_function("refill list", |bencher| {
            bencher.iter(|| list.refill(&boxes))
        });
        group.finish();
    }
    criterion.final_summary();
}

fn pass(culler: &mut Culler, boxes: &impl Cullable, views: &[View]) {
    for view in views {
        black_box(culler.cull(boxes, view));
    }
}
