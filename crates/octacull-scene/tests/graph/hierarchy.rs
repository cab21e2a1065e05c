//! Shapes of graph that overflow a stack or take quadratic time, if anything does.

use octacull_scene::{GraphCuller, GraphError, NodeId, Object, SceneGraph};

use crate::support::{IDENTITY, ahead, at, below, cube, seen, spawn};

const MANY: usize = 100_000;

/// Loose nodes, each one step along x.
fn links(graph: &mut SceneGraph) -> Vec<NodeId> {
    Vec::from_iter((0..MANY).map(|_| graph.add_node(None, at([1.0, 0.0, 0.0])).unwrap()))
}

fn x_of(graph: &mut SceneGraph, node: NodeId) -> f32 {
    graph.update().world_transform(node).unwrap()[12]
}

/// `chain` runs from the top down.
fn exercise(mut graph: SceneGraph, chain: &[NodeId]) {
    let (top, middle, tip) = (chain[0], chain[MANY / 2], chain[MANY - 1]);
    let object = graph.attach(tip, Object::new(cube(1.0))).unwrap();
    assert_eq!(x_of(&mut graph, tip), MANY as f32);
    assert!(graph.subtree(top).unwrap().eq(chain.iter().copied()));
    assert_eq!(seen(&mut graph), []);

    graph.translate(top, [-(MANY as f32), 0.0, -9.0]).unwrap();
    assert_eq!(seen(&mut graph), [object]);
    for &node in chain {
        graph.translate(node, [1.0, 0.0, 0.0]).unwrap();
    }
    assert_eq!(x_of(&mut graph, tip), MANY as f32);

    let result = graph.set_parent(top, tip);
    assert!(
        matches!(result, Err(GraphError::Cycle { node, parent, .. }) if [node, parent] == [top, tip])
    );
    assert_eq!(graph.clone().update().moved().count(), 0);

    graph.remove_node(middle).unwrap();
    assert_eq!((graph.node_count(), graph.object_count()), (MANY / 2, 0));
    graph.clear();
    assert_eq!(graph.node_count(), 0);
}

#[test]
fn a_deep_chain_made_from_the_top() {
    let mut graph = SceneGraph::new();
    let chain = links(&mut graph);
    for pair in chain.windows(2) {
        graph.set_parent(pair[1], pair[0]).unwrap();
    }
    exercise(graph, &chain);
}

#[test]
fn a_deep_chain_made_from_the_tip_against_memory_order() {
    let mut graph = SceneGraph::new();
    let mut chain = links(&mut graph);
    for pair in chain.windows(2) {
        graph.set_parent(pair[0], pair[1]).unwrap();
    }
    chain.reverse();
    exercise(graph, &chain);
}

#[test]
fn a_deep_chain_made_in_any_order() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut graph = SceneGraph::new();
    let mut chain = links(&mut graph);
    random.shuffle(&mut chain);
    let mut pairs = Vec::from_iter(chain.windows(2));
    while !pairs.is_empty() {
        let pair = pairs.swap_remove(below(&mut random, pairs.len()));
        graph.set_parent(pair[1], pair[0]).unwrap();
    }
    exercise(graph, &chain);
}

#[test]
fn a_node_of_many_children_and_objects_loses_them_one_by_one() {
    let mut graph = SceneGraph::new();
    let hub = graph.add_node(None, at([0.0, 0.0, -9.0])).unwrap();
    let children = Vec::from_iter((0..MANY).map(|_| graph.add_node(hub, IDENTITY).unwrap()));
    let mut attach = |_| graph.attach(hub, Object::new(cube(1.0))).unwrap();
    let objects = Vec::from_iter((0..MANY).map(&mut attach));
    assert_eq!(seen(&mut graph), objects);

    for (&child, &object) in children.iter().zip(&objects).skip(1) {
        graph.remove_node(child).unwrap();
        graph.remove_object(object).unwrap();
    }
    assert!(graph.children(hub).unwrap().eq([children[0]]));
    assert_eq!(seen(&mut graph), [objects[0]]);
}

#[test]
fn a_node_is_not_its_own_parent() {
    let mut graph = SceneGraph::new();
    let node = graph.add_node(None, IDENTITY).unwrap();
    assert_eq!(
        graph.set_parent(node, node).unwrap_err().to_string(),
        "making node 0v0 the parent of node 0v0 would close a cycle"
    );
    assert_eq!(graph.parent(node), Ok(None));
}

#[test]
fn found_objects_can_be_measured_and_thinned() {
    let mut graph = SceneGraph::new();
    let [left, _, right] = [-5.0, 50.0, 7.0].map(|x| {
        spawn(
            &mut graph,
            None,
            at([x, 0.0, -20.0]),
            Object::new(cube(1.0)),
        )
        .1
    });
    let (scene, mut culler) = (graph.update(), GraphCuller::new());
    let [left_box, right_box] = [left, right].map(|it| scene.world_bounds(it).unwrap());

    let mut visible = culler.cull(scene, &ahead());
    assert_eq!(visible.bounds(), Some(left_box.union(&right_box)));
    visible.retain(|object| object != left);
    assert!(visible.iter().eq([right]));
    visible.retain(|_| false);
    assert_eq!(visible.bounds(), None);
}

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
#[test]
fn threads_update_and_cull_alike() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || at(crate::support::point(&mut random, 100.0).into());
    let mut serial = SceneGraph::new();
    for _ in 0..MANY {
        spawn(&mut serial, None, place(), Object::new(cube(1.0)));
    }
    serial.update();
    let mut parallel = serial.clone();
    for node in Vec::from_iter(serial.nodes()) {
        let transform = place();
        serial.set_transform(node, transform).unwrap();
        parallel.set_transform(node, transform).unwrap();
    }

    let [serial, parallel] = std::thread::scope(|threads| {
        [serial.update(), parallel.par_update()]
            .map(|scene| move || GraphCuller::new().cull(scene, &ahead()).indexes().to_vec())
            .map(|cull| threads.spawn(cull).join().unwrap())
    });
    assert!(serial.len() > MANY / 10 && serial == parallel);
}
