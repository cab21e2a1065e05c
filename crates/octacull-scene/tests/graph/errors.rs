//! Bad input is refused by name, and changes nothing.

use glam::{Mat4, Quat, Vec3};
use octacull::Aabb;
use octacull_scene::{
    DrawState, GraphCuller, GraphError, NodeId, Object, ObjectId, RenderQueue, SceneGraph,
    Viewpoint,
};

use crate::support::{IDENTITY, ahead, at, cube, seen, spawn};

const NOT_FINITE: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];

/// An up-to-date graph of one object in view.
fn scene() -> (SceneGraph, NodeId, ObjectId) {
    let mut graph = SceneGraph::new();
    let (node, object) = spawn(
        &mut graph,
        None,
        at([0.0, 0.0, -9.0]),
        Object::new(cube(1.0)),
    );
    graph.update();
    (graph, node, object)
}

#[track_caller]
fn message<T>(result: Result<T, GraphError>) -> String {
    result.map(drop).unwrap_err().to_string()
}

#[track_caller]
fn assert_untouched(graph: &SceneGraph, node: NodeId, object: ObjectId) {
    assert!(graph.snapshot().is_ok(), "something was marked as changed");
    assert_eq!((graph.node_count(), graph.object_count()), (1, 1));
    assert_eq!(graph.transform(node), Ok(at([0.0, 0.0, -9.0])));
    assert_eq!(graph.object(object), Ok(Object::new(cube(1.0))));
}

#[test]
fn every_call_refuses_a_stale_handle() {
    let (mut graph, old_node, old) = scene();
    graph.clear();
    let (node, object) = spawn(
        &mut graph,
        None,
        at([0.0, 0.0, -9.0]),
        Object::new(cube(1.0)),
    );
    assert_eq!((node.index(), object.index()), (0, 0));

    let by_node = [
        graph.update().world_transform(old_node).map(drop),
        graph.add_node(old_node, IDENTITY).map(drop),
        graph.remove_node(old_node),
        graph.set_parent(old_node, node),
        graph.set_parent(node, old_node),
        graph.set_transform(old_node, IDENTITY),
        graph.set_translation(old_node, [0.0; 3]),
        graph.translate(old_node, [1.0; 3]),
        graph.transform(old_node).map(drop),
        graph.parent(old_node).map(drop),
        graph.children(old_node).map(drop),
        graph.subtree(old_node).map(drop),
        graph.objects_on(old_node).map(drop),
        graph.attach(old_node, Object::new(cube(1.0))).map(drop),
        graph.reattach(object, old_node),
        graph.set_subtree_visible(old_node, false),
    ];
    for result in by_node {
        assert_eq!(
            message(result),
            "node 0v0 has been removed, or is another graph's"
        );
    }
    let by_object = [
        graph.snapshot().unwrap().world_bounds(old).map(drop),
        graph.reattach(old, node),
        graph.remove_object(old).map(drop),
        graph.set_bounds(old, cube(2.0)),
        graph.set_draw_state(old, DrawState::new(1, 1)),
        graph.set_layers(old, 1),
        graph.set_distance_range(old, 0.0..1.0),
        graph.set_visible(old, false),
        graph.set_casts_shadows(old, false),
        graph.object(old).map(drop),
        graph.node_of(old).map(drop),
    ];
    for result in by_object {
        assert!(matches!(result, Err(GraphError::StaleObject { object, .. }) if object == old));
    }
    assert_untouched(&graph, node, object);

    let mut stranger = SceneGraph::new();
    assert!(stranger.remove_node(node).is_err() && stranger.remove_object(object).is_err());
}

#[test]
fn a_transform_must_be_finite() {
    let (mut graph, node, object) = scene();
    let refused = "the transform of node 0v0 holds a NaN or an infinity";
    for bad in NOT_FINITE {
        for entry in 0..16 {
            let mut matrix = IDENTITY;
            matrix[entry] = bad;
            assert_eq!(message(graph.set_transform(node, matrix)), refused);
            assert!(message(graph.add_node(node, matrix)).contains("a new node holds a NaN"));
        }
        for axis in 0..3 {
            let mut vector = [0.0; 3];
            vector[axis] = bad;
            assert_eq!(message(graph.set_translation(node, vector)), refused);
            assert_eq!(message(graph.translate(node, vector)), refused);
        }
    }
    assert_untouched(&graph, node, object);

    graph.set_translation(node, [f32::MAX; 3]).unwrap();
    assert_eq!(message(graph.translate(node, [f32::MAX; 3])), refused);
}

#[test]
fn many_moves_are_made_together_or_not_at_all() {
    let (mut graph, node, object) = scene();
    let stale = graph.add_node(None, IDENTITY).unwrap();
    graph.remove_node(stale).unwrap();
    graph.update();

    for (last, cause) in [((stale, [0.0; 3]), "removed"), ((node, NOT_FINITE), "NaN")] {
        let moves = [(node, [1.0; 3]), (node, [2.0; 3]), last, (node, [3.0; 3])];
        assert!(message(graph.set_translations(&moves)).contains(cause));
        let moves = moves.map(|(node, point)| (node, at(point)));
        assert!(message(graph.set_transforms(&moves)).contains(cause));
        assert_untouched(&graph, node, object);
    }
}

#[test]
fn a_transform_must_be_affine() {
    let (mut graph, node, object) = scene();
    let row_major = Mat4::from_translation(Vec3::X).transpose().to_cols_array();
    for matrix in [row_major, [0.0; 16]] {
        let result = graph.set_transform(node, matrix);
        assert!(matches!(result, Err(GraphError::TransformNotAffine { .. })));
    }
    assert_untouched(&graph, node, object);

    // The last row of an inverse is a little off.
    for angle in 1..100 {
        let turn = Quat::from_scaled_axis(Vec3::splat(angle as f32));
        let pose = Mat4::from_scale_rotation_translation(Vec3::splat(0.3), turn, Vec3::splat(77.0));
        (graph.set_transform(node, pose.inverse().to_cols_array())).unwrap();
    }
}

#[test]
fn bounds_and_distances_must_be_sound() {
    let (mut graph, node, object) = scene();
    let not_a_number = Aabb::new([0.0, f32::NAN, 0.0], [1.0; 3]);
    for (bounds, cause) in [(not_a_number, "a NaN"), (cube(-1.0), "min above their max")] {
        assert!(message(graph.set_bounds(object, bounds)).contains(cause));
        assert!(message(graph.attach(node, Object::new(bounds))).contains(cause));
    }
    for range in [f32::NAN..1.0, 0.0..f32::NAN, -1.0..1.0, 2.0..1.0] {
        let bad = Object::new(cube(1.0)).with_distance_range(range.clone());
        assert!(matches!(
            graph.attach(node, bad),
            Err(GraphError::BadDistanceRange { .. })
        ));
        let result = graph.set_distance_range(object, range);
        assert!(matches!(result, Err(GraphError::BadDistanceRange { .. })));
    }
    assert_untouched(&graph, node, object);

    // Whatever the graph takes, its tree must.
    for range in [0.0..0.0, -0.0..1.0, f32::INFINITY..f32::INFINITY] {
        graph.set_distance_range(object, range).unwrap();
    }
}

#[test]
fn a_product_that_overflows_is_reported_and_hides_nothing() {
    let huge = Mat4::from_scale(Vec3::splat(1e30)).to_cols_array();
    let mut graph = SceneGraph::new();
    let top = graph.add_node(None, huge).unwrap();
    let middle = graph.add_node(top, huge).unwrap();
    let (low, object) = spawn(
        &mut graph,
        middle,
        at([0.0, 0.0, 9.0]),
        Object::new(cube(1.0)),
    );
    assert_eq!(seen(&mut graph), [object]);
    let result = graph.update().world_transform(low);
    assert!(matches!(result, Err(GraphError::Overflow { node, .. }) if node == low));

    graph.set_transform(middle, IDENTITY).unwrap();
    assert_eq!(seen(&mut graph), []);
    assert!(graph.update().world_transform(low).is_ok());
}

#[test]
fn a_snapshot_is_never_out_of_date() {
    type Edit = fn(&mut SceneGraph, NodeId, ObjectId) -> Result<(), GraphError>;
    let edits: [Edit; 6] = [
        |graph, node, _| graph.translate(node, [1.0; 3]),
        |graph, node, _| graph.add_node(node, IDENTITY).map(drop),
        |graph, node, _| graph.set_parent(node, None),
        |graph, node, _| graph.attach(node, Object::new(cube(1.0))).map(drop),
        |graph, node, object| graph.reattach(object, node),
        |graph, _, object| graph.set_bounds(object, cube(2.0)),
    ];
    for edit in edits {
        let (mut graph, node, object) = scene();
        edit(&mut graph, node, object).unwrap();
        assert!(matches!(
            graph.snapshot(),
            Err(GraphError::OutOfDate { .. })
        ));
        graph.update();
        assert!(graph.snapshot().is_ok());
    }

    // A removal counts at once.
    let (mut graph, node, _) = scene();
    graph.remove_node(node).unwrap();
    let scene = graph.snapshot().unwrap();
    assert_eq!(scene.moved().count(), 0);
    assert!(GraphCuller::new().cull(scene, &ahead()).is_empty());
}

#[test]
fn a_viewpoint_must_be_finite() {
    let (mut graph, _, object) = scene();
    let (mut culler, mut queue) = (GraphCuller::new(), RenderQueue::new());
    let mut visible = culler.cull(graph.update(), &ahead());
    queue.refill(&visible, Viewpoint::Eye([0.0; 3])).unwrap();

    visible.retain(|_| false);
    let points = NOT_FINITE.map(|bad| [0.0, bad, 1.0]);
    let bad = [points.map(Viewpoint::Eye), points.map(Viewpoint::Direction)].concat();
    for viewpoint in bad.into_iter().chain([Viewpoint::Direction([0.0; 3])]) {
        let result = queue.refill(&visible, viewpoint);
        assert!(matches!(result, Err(GraphError::BadViewpoint { .. })));
    }
    assert_eq!(queue.instances(), [object.index()]);
}

#[test]
fn room_is_not_made_for_the_impossible() {
    let (mut graph, node, object) = scene();
    assert!(matches!(
        graph.reserve(1 << 28, 0),
        Err(GraphError::TooManyNodes { .. })
    ));
    assert!(matches!(
        graph.reserve(0, usize::MAX),
        Err(GraphError::TooManyObjects { .. })
    ));
    assert_eq!(graph.reserve(1000, 1000), Ok(()));
    assert_untouched(&graph, node, object);
}
