//! Threads change nothing but the time.

use std::sync::{Arc, Barrier, LazyLock, mpsc};
use std::thread;
use std::time::Duration;

use octacull::{Camera, Culler, Octree, View, Visible};
use octacull_reference::{Bounds, frame, scenes};

use crate::support::{Outcome, World, aabbs, all_of, view_of};

/// Enough objects for a view to be split, even from outside a pool when there are several.
pub(crate) fn big_frame() -> &'static (World, Vec<View>) {
    static FRAME: LazyLock<(World, Vec<View>)> = LazyLock::new(|| {
        let mut scene = scenes::uniform(600_000, 1);
        scene.boxes[77] = Bounds::EVERYTHING;
        let mut world = World::new(&scene.boxes);
        for (id, object) in (0..).zip(frame::with_random_tags(&scene.boxes[..20_000], 900.0, 1)) {
            world
                .tree
                .set_distance_range(id, object.range.clone())
                .unwrap();
            world.list.set_distance_range(id, object.range).unwrap();
        }
        let lens = Camera::perspective(1.2, 1.0, 1.0, 9000.0);
        let wide = lens.looking_to([50.0, 0.0, 2000.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]);
        let wide = View::from_camera(&wide).unwrap();
        let mut views = vec![
            wide.clone().with_distance_ranges().unwrap().with_bounds(),
            wide.clone().with_front_to_back().unwrap(),
            wide,
        ];
        views.extend(scene.cameras[..6].iter().map(view_of));
        (world, views)
    });
    &FRAME
}

#[cfg(feature = "rayon")]
pub(crate) fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .build()
        .unwrap()
}

fn outcomes(results: &[Visible]) -> Vec<Outcome> {
    results.iter().map(all_of).collect()
}

#[test]
fn a_view_in_many_parts_keeps_each_object_once() {
    let (world, views) = big_frame();
    let mut culler = Culler::new();
    for view in &views[..3] {
        let expected = (0..600_000).filter(|&id| view.explain(&world.list, id).is_visible());
        let expected = Vec::from_iter(expected);
        assert!(expected.len() > 500_000);
        for mut ids in [
            culler.cull(&world.tree, view).to_vec(),
            culler.cull(&world.list, view).to_vec(),
        ] {
            ids.sort_unstable();
            assert!(ids == expected);
        }
    }
}

#[cfg(feature = "rayon")]
#[test]
fn the_thread_count_changes_nothing() {
    let (World { tree, list }, views) = big_frame();
    let mut culler = Culler::new();
    let of_tree = outcomes(culler.cull_views(tree, views));
    let of_list = outcomes(culler.cull_views(list, &views[..2]));
    assert!(outcomes(culler.par_cull_views(tree, views)) == of_tree);
    for threads in [1, 2, 7] {
        pool(threads).install(|| {
            // Everything; big views alone, which are split; too little to share; and nothing.
            for some in [0..9, 0..1, 1..2, 2..3, 3..4, 9..9] {
                let results = culler.par_cull_views(tree, &views[some.clone()]);
                assert!(outcomes(results) == of_tree[some]);
            }
            assert!(outcomes(culler.par_cull_views(list, &views[..2])) == of_list);
        });
    }
}

#[test]
fn threads_of_ones_own_share_a_tree() {
    let (World { tree, .. }, views) = big_frame();
    let views = &views[2..];
    let cull = |view| all_of(Culler::new().cull(tree, view));
    let results: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter(views.iter().map(|view| scope.spawn(move || cull(view))));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    });
    assert!(results == outcomes(Culler::new().cull_views(tree, views)));
}

#[test]
fn plain_calls_and_small_ones_finish_while_the_global_pool_is_busy() {
    let (World { tree, .. }, views) = big_frame();
    let barrier = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
    let in_pool = Arc::clone(&barrier);
    rayon::spawn_broadcast(move |_| (0..2).for_each(|_| _ = in_pool.wait()));
    barrier.wait();

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let small = Octree::from_boxes(&aabbs(&scenes::city(100_000, 1).boxes)).unwrap();
        let mut culler = Culler::new();
        culler.cull_views(&small, views);
        #[cfg(feature = "rayon")]
        culler.par_cull_views(tree, &views[3..6]);
        sender.send(culler.cull_views(tree, views).len())
    });
    // The timeout only turns a deadlock into a failure.
    assert_eq!(receiver.recv_timeout(Duration::from_secs(120)), Ok(9));
    barrier.wait();
}
