//! A steady frame allocates nothing.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use crate::support::{aabbs, view_of};
use octacull::{BoxList, Culler, Octree, SimdLevel};
use octacull_reference::scenes;

thread_local! {
    /// By thread, so that the test harness and the other tests are not counted.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to `System` unchanged. The default `realloc` goes through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promises are those that `System` asks for.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_warm_frame_allocates_nothing() {
    let scene = scenes::outliers(20_000, 1);
    let boxes = aabbs(&scene.boxes);
    let views: Vec<_> = scene.cameras.iter().map(view_of).collect();
    let (tree, mut list) = (Octree::from_boxes(&boxes).unwrap(), BoxList::default());

    for level in SimdLevel::supported() {
        let mut culler = Culler::with_simd_level(level).unwrap();
        let [cold, warm] = [(); 2].map(|()| {
            ALLOCATIONS.set(0);
            list.refill(&boxes).unwrap();
            for camera in &scene.cameras {
                let view = view_of(camera);
                assert_eq!(
                    culler.cull(&tree, &view).len(),
                    culler.cull(&list, &view).len()
                );
            }
            culler.cull_views(&tree, &views);
            ALLOCATIONS.get()
        });
        assert!(cold > 0, "the counter is not counting");
        assert_eq!(warm, 0, "{level}");
    }
}

#[cfg(feature = "rayon")]
#[test]
fn a_warm_parallel_frame_allocates_nothing() {
    let scene = scenes::city(100_000, 1);
    let tree = Octree::from_boxes(&aabbs(&scene.boxes)).unwrap();
    let views: Vec<_> = scene.cameras.iter().map(view_of).collect();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build()
        .unwrap();
    let mut culler = Culler::new();

    let allocations: [usize; 8] = std::array::from_fn(|_| {
        pool.broadcast(|_| ALLOCATIONS.set(0));
        pool.install(|| culler.par_cull_views(&tree, &views).len());
        pool.broadcast(|_| ALLOCATIONS.get()).into_iter().sum()
    });
    // Each of rayon's workers allocates once for itself, when it first steals.
    let frames_that_allocate = allocations[1..].iter().filter(|&&count| count > 0).count();
    assert!(
        allocations[0] > 0 && frames_that_allocate <= 2,
        "{allocations:?}"
    );
}
