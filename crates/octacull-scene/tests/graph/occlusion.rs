//! Objects that carry occluders, against ray casting.

use fastrand::Rng;
use glam::{DMat4, Mat4, Quat, Vec3};
use octacull::{Aabb, Occluder, OcclusionBuffer, OcclusionError, View};
use octacull_reference::raycast::{Picture, Triangle};
use octacull_reference::{Camera, Lens};
use octacull_scene::{
    Blend, DrawState, GraphCuller, GraphError, Object, ObjectId, OccluderShape, SceneGraph,
    Snapshot,
};
use proptest::prelude::*;

use crate::allocation::assert_steady;
use crate::support::{ahead, at, below, bounds_of, cube, point, seeded, spawn, view_of};

const SIZE: [usize; 2] = [96, 64];
const HALF_SIZE: f32 = 6.0;

/// A square that faces +Z.
const SQUARE: [[f32; 3]; 4] = [
    [-HALF_SIZE, -HALF_SIZE, 0.0],
    [HALF_SIZE, -HALF_SIZE, 0.0],
    [HALF_SIZE, HALF_SIZE, 0.0],
    [-HALF_SIZE, HALF_SIZE, 0.0],
];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn square() -> OccluderShape {
    OccluderShape::mesh(&SQUARE, &INDICES).unwrap()
}

fn buffer() -> OcclusionBuffer {
    OcclusionBuffer::new(SIZE[0] as u32, SIZE[1] as u32).unwrap()
}

fn unoccluded(graph: &mut SceneGraph, view: &View) -> Vec<ObjectId> {
    let (mut culler, mut buffer) = (GraphCuller::new(), buffer());
    buffer.begin(view).unwrap();
    let visible = culler.cull_occluding(graph.update(), view, &mut buffer);
    let mut objects = Vec::from_iter(visible.iter());
    objects.sort_unstable();
    objects
}

/// An occluder of any kind, and the same as triangles.
fn any_shape(random: &mut Rng) -> (OccluderShape, Vec<Triangle>) {
    if random.bool() {
        let solid = Aabb::new([-HALF_SIZE, -HALF_SIZE, -1.0], [HALF_SIZE, 3.0, 2.0]);
        let sides = Triangle::sides_of(&bounds_of(solid));
        return (OccluderShape::solid(solid), sides);
    }
    let (is_two_sided, is_clockwise) = (random.bool(), random.bool());
    let triangles = INDICES.as_chunks::<3>().0.iter().map(|indices| {
        let mut triangle = Triangle::new(indices.map(|index| SQUARE[index as usize]));
        triangle.is_two_sided = is_two_sided;
        if is_clockwise {
            triangle.corners.reverse();
        }
        triangle
    });
    let shape = square().two_sided(is_two_sided).clockwise(is_clockwise);
    (shape, triangles.collect())
}

fn any_transform(random: &mut Rng, reach: f32) -> [f32; 16] {
    let mirror = Vec3::new(if random.bool() { -1.0 } else { 1.0 }, 1.0, 1.0);
    let scale = (point(random, 0.3) + 1.0) * mirror;
    let rotation = Quat::from_scaled_axis(point(random, 2.0));
    Mat4::from_scale_rotation_translation(scale, rotation, point(random, reach)).to_cols_array()
}

/// Walls and props in a few moving groups. Some walls are hidden, of glass, or on another layer.
fn town(random: &mut Rng) -> (SceneGraph, Vec<(ObjectId, Vec<Triangle>)>) {
    let mut graph = SceneGraph::new();
    let groups = [(); 4].map(|()| graph.add_node(None, any_transform(random, 5.0)).unwrap());
    let mut add = |random: &mut Rng, object| {
        let group = groups[below(random, groups.len())];
        spawn(&mut graph, group, any_transform(random, 25.0), object).1
    };
    for _ in 0..300 {
        add(random, Object::new(cube(0.5)));
    }
    let walls = Vec::from_iter((0..80).map(|_| {
        let (shape, triangles) = any_shape(random);
        let wall = Object::new(cube(HALF_SIZE)).with_occluder(shape);
        let wall = match random.u8(..8) {
            0 => wall.with_visible(false),
            1 => wall.with_layers(2),
            2 => wall.with_draw_state(DrawState::default().with_blend(Blend::Transparent)),
            _ => wall,
        };
        (add(random, wall), triangles)
    }));
    (graph, walls)
}

fn is_drawn(object: &Object) -> bool {
    object.is_visible() && object.layers() & 1 != 0
}

/// What the renderer would draw that rays cannot pass.
fn opaque_triangles(scene: Snapshot, walls: &[(ObjectId, Vec<Triangle>)]) -> Vec<Triangle> {
    let mut opaque = Vec::new();
    for (wall, triangles) in walls {
        let object = scene.object(*wall).unwrap();
        if !is_drawn(&object) || object.draw_state().blend() != Blend::Opaque {
            continue;
        }
        let world = scene.world_transform(scene.node_of(*wall).unwrap());
        let world = DMat4::from_cols_array(&world.unwrap().map(f64::from));
        for mut triangle in triangles.iter().copied() {
            triangle.corners = (triangle.corners).map(|p| world.transform_point3(p.into()).into());
            if world.determinant() < 0.0 {
                triangle.corners.reverse();
            }
            opaque.push(triangle);
        }
    }
    opaque
}

fn any_camera(random: &mut Rng) -> Camera {
    let eye = point(random, 45.0);
    let (fov_y, aspect, width, height) = (1.0, 1.5, 45.0, 30.0);
    Camera {
        eye: eye.into(),
        forward: (point(random, 5.0) - eye).into(),
        up: [0.0, 1.0, 0.0],
        lens: if random.u8(..4) == 0 {
            Lens::Orthographic { width, height }
        } else {
            Lens::Perspective { fov_y, aspect }
        },
        near: 0.5,
        far: 200.0,
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn what_a_ray_reaches_is_kept_and_most_of_the_rest_is_dropped(seed: u64) {
        let random = &mut Rng::with_seed(seed);
        let (mut graph, walls) = town(random);
        let (mut hideable, mut dropped) = (0, 0);
        for _ in 0..4 {
            let node = graph.nodes().nth(below(random, 4)).unwrap();
            graph.set_transform(node, any_transform(random, 5.0)).unwrap();
            let camera = any_camera(random);
            let view = view_of(&camera).with_layers(1);
            let kept = unoccluded(&mut graph, &view);

            let (scene, mut culler) = (graph.update(), GraphCuller::new());
            let picture = Picture::new(&camera, SIZE, &opaque_triangles(scene, &walls));
            let in_view = Vec::from_iter(culler.cull(scene, &view).iter());
            assert!(kept.is_sorted_by(|a, b| a < b) && kept.iter().all(|it| in_view.contains(it)));
            for object in in_view {
                let bounds = bounds_of(scene.world_bounds(object).unwrap());
                let is_kept = kept.contains(&object);
                assert!(is_kept || !picture.shows_box(&bounds), "{object:?} vanished");
                hideable += usize::from(!picture.shows_rectangle(&bounds));
                dropped += usize::from(!is_kept);
            }
        }
        assert!(hideable > 50 && 2 * dropped > hideable, "{dropped} of {hideable}");
    }
}

/// A wall that fills the view [`ahead`], and a prop behind it.
fn wall_and_prop() -> (SceneGraph, ObjectId, ObjectId) {
    let mut graph = SceneGraph::new();
    let wall = Object::new(Aabb::new(SQUARE[0], SQUARE[2])).with_occluder(square());
    let (_, wall) = spawn(&mut graph, None, at([0.0, 0.0, -5.0]), wall);
    let prop = Object::new(cube(1.0));
    let (_, prop) = spawn(&mut graph, None, at([0.0, 0.0, -20.0]), prop);
    (graph, wall, prop)
}

#[test]
fn only_a_wall_that_is_drawn_and_opaque_hides() {
    let (mut graph, wall, prop) = wall_and_prop();
    assert_eq!(unoccluded(&mut graph, &ahead()), [wall]);

    graph.set_visible(wall, false).unwrap();
    assert_eq!(unoccluded(&mut graph, &ahead()), [prop]);
    graph.set_visible(wall, true).unwrap();

    graph.set_distance_range(wall, 0.0..2.0).unwrap();
    let view = ahead().with_distance_ranges().unwrap();
    assert_eq!(unoccluded(&mut graph, &view), [prop]);

    for blend in [Blend::Unsorted, Blend::Transparent] {
        (graph.set_draw_state(wall, DrawState::default().with_blend(blend))).unwrap();
        assert_eq!(unoccluded(&mut graph, &ahead()), [wall, prop]);
    }
    graph.set_draw_state(wall, DrawState::default()).unwrap();

    graph.set_occluder(wall, None).unwrap();
    assert_eq!(unoccluded(&mut graph, &ahead()), [wall, prop]);
}

#[test]
fn a_slot_does_not_inherit_an_occluder() {
    let (mut graph, wall, prop) = wall_and_prop();
    let node = graph.node_of(wall).unwrap();
    let removed = graph.remove_object(wall).unwrap();
    assert_eq!(removed.occluder(), Some(&square()));
    let heir = graph.attach(node, removed.with_occluder(None)).unwrap();
    assert_eq!(unoccluded(&mut graph, &ahead()), [heir, prop]);
}

#[test]
fn what_is_in_the_buffer_already_hides_too() {
    let (mut graph, ..) = wall_and_prop();
    let (mut culler, mut buffer) = (GraphCuller::new(), buffer());
    buffer.begin(&ahead()).unwrap();
    buffer.draw(&Occluder::solid(Aabb::new(
        [-9.0, -9.0, -3.0],
        [9.0, 9.0, -2.0],
    )));
    assert!((culler.cull_occluding(graph.update(), &ahead(), &mut buffer)).is_empty());
}

#[test]
fn an_occluder_must_lie_within_its_object() {
    let (mut graph, wall, prop) = wall_and_prop();
    let is_refused = |result| matches!(result, Err(GraphError::OccluderOutsideBounds { .. }));
    assert!(is_refused(graph.set_bounds(wall, cube(1.0))));

    let with_nan = [[0.0; 3], [1.0, f32::NAN, 0.0], [0.0, 1.0, 0.0]];
    let solids = [1.1, -0.5, f32::NAN].map(|half_size| OccluderShape::solid(cube(half_size)));
    let meshes = [
        square(),
        OccluderShape::mesh(&with_nan, &[0, 1, 2]).unwrap(),
    ];
    for shape in solids.into_iter().chain(meshes) {
        assert!(is_refused(graph.set_occluder(prop, shape.clone())));
        let (node, object) = (graph.node_of(prop).unwrap(), Object::new(cube(1.0)));
        let result = graph.attach(node, object.with_occluder(shape));
        assert!(is_refused(result.map(drop)));
    }
    assert_eq!(graph.object(prop), Ok(Object::new(cube(1.0))));

    let result = OccluderShape::mesh(&SQUARE, &[0, 1, 4]);
    assert!(matches!(
        result,
        Err(OcclusionError::IndexOutOfRange { index: 4, .. })
    ));
    (graph.set_occluder(prop, OccluderShape::mesh(&SQUARE, &[]).unwrap())).unwrap();
    assert_eq!(unoccluded(&mut graph, &ahead()), [wall]);
}

#[test]
fn an_occluded_frame_allocates_nothing() {
    let random = &mut Rng::with_seed(1);
    let (mut graph, _) = town(random);
    let (group, view) = (graph.nodes().next().unwrap(), view_of(&any_camera(random)));
    let (mut culler, mut buffer) = (GraphCuller::new(), buffer());
    assert_steady(|frame| {
        graph
            .set_translation(group, [(frame % 2) as f32; 3])
            .unwrap();
        buffer.begin(&view).unwrap();
        assert!(!(culler.cull_occluding(graph.update(), &view, &mut buffer)).is_empty());
    });
}
