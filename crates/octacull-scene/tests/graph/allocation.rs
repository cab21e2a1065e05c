//! A steady frame allocates nothing.

use octacull::{Query, Ray};
use octacull_reference::allocations::{self, Counting};
use octacull_scene::{
    Blend, DrawState, GraphCuller, NodeId, Object, RenderQueue, SceneGraph, Viewpoint,
};

use crate::support::{ahead, at, cube, point, spawn};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Plays frames until the buffers have grown, and then as many again, in which none may.
#[track_caller]
pub(crate) fn assert_steady(mut frame: impl FnMut(u32)) {
    const FRAMES: u32 = 40;
    (0..FRAMES).for_each(&mut frame);
    assert_eq!(
        allocations::during(|| (FRAMES..2 * FRAMES).for_each(frame)),
        0
    );
}

/// A node with three children, each with an object.
fn family(graph: &mut SceneGraph, place: [f32; 3], material: u32) -> NodeId {
    let head = graph.add_node(None, at(place)).unwrap();
    for blend in [Blend::Opaque, Blend::Unsorted, Blend::Transparent] {
        let object = Object::new(cube(1.0))
            .with_draw_state(DrawState::new(material, 0).with_blend(blend))
            .with_layers(1 << blend as u32)
            .with_distance_range(0.0..80.0);
        spawn(graph, head, at([blend as u32 as f32; 3]), object);
    }
    head
}

#[test]
fn a_busy_frame_allocates_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let places = Vec::from_iter((0..2000).map(|_| point(&mut random, 100.0).to_array()));
    let mut graph = SceneGraph::new();
    let mut heads = Vec::from_iter(places.iter().map(|&place| family(&mut graph, place, 0)));

    let view = ahead().with_layers(!2).with_distance_ranges().unwrap();
    let query = Query::sphere([0.0; 3], 30.0).unwrap();
    let ray = Ray::segment([0.0; 3], places[999]).unwrap();
    let (mut culler, mut queue) = (GraphCuller::new(), RenderQueue::new());
    let (mut found, mut hits) = (Vec::new(), Vec::new());

    assert_steady(|frame| {
        let is_even = frame % 2 == 0;
        let step = if is_even { 3.0 } else { -3.0 };
        for &head in heads.iter().skip(100).step_by(10) {
            graph.translate(head, [step; 3]).unwrap();
        }
        let nudged = [80, 81].map(|at| (heads[at], [step; 3]));
        graph.set_translations(&nudged).unwrap();
        graph.set_transforms(&[(heads[82], at([step; 3]))]).unwrap();
        // No material comes twice, so states are made and forgotten all the time.
        for at in 0..50 {
            graph.remove_node(heads[at]).unwrap();
            heads[at] = family(&mut graph, places[at], 50 * frame + at as u32);
        }
        (graph.set_parent(heads[60], is_even.then_some(heads[61]))).unwrap();
        graph.set_subtree_visible(heads[70], is_even).unwrap();

        let scene = graph.update();
        scene.find(&query, &mut found);
        scene.find_hits(&ray, &mut hits);
        assert!(!found.is_empty() && scene.moved().count() > 500);
        assert!(!culler.cull_shadow_casters(scene, &view).is_empty());
        let visible = culler.cull(scene, &view);
        queue.refill(&visible, Viewpoint::Eye([0.0; 3])).unwrap();
        assert!(queue.batches().len() > 2);
    });
}
