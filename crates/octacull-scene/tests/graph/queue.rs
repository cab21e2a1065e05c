//! The render queue's order, on scenes small enough to write it out.

use octacull::View;
use octacull_scene::{Blend, DrawState, GraphCuller, Object, RenderQueue, SceneGraph, Viewpoint};

use crate::support::{at, cube, point, spawn};

const ORIGIN: Viewpoint = Viewpoint::Eye([0.0; 3]);

fn glass(material: u32) -> DrawState {
    DrawState::new(material, 0).with_blend(Blend::Transparent)
}

/// Cubes of these states at these places. An object's index is its place in the list.
fn graph_of(objects: &[(DrawState, [f32; 3])]) -> SceneGraph {
    let mut graph = SceneGraph::new();
    for &(state, place) in objects {
        let object = Object::new(cube(1.0)).with_draw_state(state);
        spawn(&mut graph, None, at(place), object);
    }
    graph
}

/// The instances of each batch, with everything in view.
fn batches(graph: &mut SceneGraph, viewpoint: Viewpoint) -> Vec<Vec<u32>> {
    let everywhere = View::from_planes([[0.0, 1.0, 0.0, 1e4]]).unwrap();
    let (mut culler, mut queue) = (GraphCuller::new(), RenderQueue::new());
    let visible = culler.cull(graph.update(), &everywhere);
    queue.refill(&visible, viewpoint).unwrap();
    Vec::from_iter(queue.batches().map(|batch| batch.instances().to_vec()))
}

#[test]
fn groups_come_before_priorities_and_those_before_blends_and_materials() {
    let stone = DrawState::new(9, 9);
    let states = [
        stone.with_group(100).with_priority(0),
        stone.with_priority(101),
        glass(0),
        DrawState::new(1, 0).with_blend(Blend::Unsorted),
        stone,
        DrawState::new(9, 8),
        DrawState::new(8, 99),
        stone,
        glass(0).with_priority(99),
        glass(0).with_group(0).with_priority(500),
    ];
    let mut graph = graph_of(&states.map(|state| (state, [0.0; 3])));
    let expected: [&[u32]; 9] = [&[9], &[8], &[6], &[5], &[4, 7], &[3], &[2], &[1], &[0]];
    assert_eq!(batches(&mut graph, ORIGIN), expected);
}

#[test]
fn transparent_objects_share_a_batch_only_where_the_order_allows() {
    let objects = [(1, 10.0), (1, 50.0), (2, 30.0), (1, 40.0), (1, 20.0)];
    let mut graph = graph_of(&objects.map(|(material, z)| (glass(material), [0.0, 0.0, -z])));
    let expected: [&[u32]; 3] = [&[1, 3], &[2], &[4, 0]];
    assert_eq!(batches(&mut graph, ORIGIN), expected);
    let expected: [&[u32]; 3] = [&[0, 4], &[2], &[3, 1]];
    assert_eq!(
        batches(&mut graph, Viewpoint::Eye([0.0, 0.0, -60.0])),
        expected
    );
}

#[test]
fn a_direction_sorts_by_depth_on_both_sides_of_the_origin() {
    let places = [
        [90.0, 0.0, -5.0],
        [0.0, 0.0, 7.0],
        [0.0, 0.0, -20.0],
        [0.0; 3],
        [0.0, 0.0, 3.0],
    ];
    let mut graph = graph_of(&places.map(|place| (glass(0), place)));
    let forward = Viewpoint::Direction([0.0, 0.0, -1e-30]);
    assert_eq!(batches(&mut graph, forward), [[2, 0, 3, 4, 1]]);
    assert_eq!(batches(&mut graph, ORIGIN), [[0, 2, 1, 4, 3]]);
}

#[test]
fn huge_distances_keep_their_order_and_the_unbounded_come_first() {
    let mut graph =
        graph_of(&[1e30, 1e-3, 1e37, 1.0, 1e33, 0.0].map(|x| (glass(0), [x, 0.0, 0.0])));
    let sky = graph.object_at(3).unwrap();
    graph.set_bounds(sky, cube(f32::INFINITY)).unwrap();
    assert_eq!(batches(&mut graph, ORIGIN), [[3, 2, 4, 0, 1, 5]]);
}

#[test]
fn the_order_does_not_depend_on_how_objects_came_to_be_where_they_are() {
    let mut random = fastrand::Rng::with_seed(1);
    // Few places, so that many objects tie.
    let objects = Vec::from_iter((0..3000).map(|_| {
        let state = [DrawState::new(1, 0), glass(1), glass(2)][random.u8(..3) as usize];
        (state, (point(&mut random, 2.0).round() * 50.0).to_array())
    }));
    let expected = batches(&mut graph_of(&objects), ORIGIN);

    let elsewhere = |_| (glass(random.u32(..9)), point(&mut random, 500.0).into());
    let mut graph = graph_of(&Vec::from_iter(objects.iter().map(elsewhere)));
    for (index, &(state, place)) in objects.iter().enumerate().rev() {
        graph.update();
        let object = graph.object_at(index as u32).unwrap();
        graph.set_draw_state(object, state).unwrap();
        (graph.set_translation(graph.node_of(object).unwrap(), place)).unwrap();
    }
    assert_eq!(batches(&mut graph, ORIGIN), expected);
}
