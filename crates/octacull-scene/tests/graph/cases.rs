//! Inputs of the kinds that break other engines, given through the graph.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use glam::{Mat4, Quat, Vec3, Vec4};
use octacull::{Aabb, Camera, SimdLevel, View};
use octacull_scene::{GraphCuller, GraphError, Object, SceneGraph};

use crate::support::{IDENTITY, at, cube, point, seen, spawn};

const INFINITY: f32 = f32::INFINITY;

/// Whether a box under a chain of transforms is seen. The answer must be the same wherever a rig
/// that carries both it and the camera is turned and moved to.
#[track_caller]
fn is_seen(chain: &[Mat4], bounds: Aabb) -> bool {
    let mut graph = SceneGraph::new();
    let rig = graph.add_node(None, IDENTITY).unwrap();
    let last = chain.iter().fold(rig, |parent, transform| {
        graph.add_node(parent, transform.to_cols_array()).unwrap()
    });
    graph.attach(last, Object::new(bounds)).unwrap();
    let answer = !seen(&mut graph).is_empty();

    // A turned box has a larger box around it, so only the kept ones are sure to stay so.
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..if answer { 50 } else { 0 } {
        let turn = Quat::from_scaled_axis(point(&mut random, 3.0));
        let eye = point(&mut random, 1000.0);
        let pose = Mat4::from_rotation_translation(turn, eye);
        graph.set_transform(rig, pose.to_cols_array()).unwrap();
        let lens = Camera::perspective(FRAC_PI_2, 1.0, 1.0, 100.0);
        let view = View::from_camera(&lens.looking_to(eye, turn * -Vec3::Z, turn * Vec3::Y));
        let mut culler = GraphCuller::new();
        assert_eq!(culler.cull(graph.update(), &view.unwrap()).len(), 1);
    }
    answer
}

fn moved(x: f32) -> Mat4 {
    Mat4::from_translation(Vec3::new(x, 0.0, -10.0))
}

#[test]
fn a_negative_scale_keeps_its_size() {
    for signs in [[-1.0; 3], [-1.0, 1.0, 1.0], [1.0, -1.0, -1.0]] {
        let scale = Mat4::from_scale(3.0 * Vec3::from(signs));
        assert!(is_seen(&[moved(12.0) * scale], cube(1.0)));
        assert!(is_seen(&[moved(12.0), scale], cube(1.0)));
        assert!(!is_seen(&[moved(16.1), scale], cube(1.0)));
    }
    assert!(!is_seen(&[moved(12.1)], cube(1.0)));
}

#[test]
fn a_shear_keeps_its_reach() {
    let rows = [[4.0, -4.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    let shear = Mat4::from_mat3(glam::Mat3::from_cols_array_2d(&rows).transpose());
    assert!(is_seen(&[moved(15.0) * shear], cube(1.0)));

    // The same, as a turned child of a stretched parent.
    let stretch = Mat4::from_scale(Vec3::new(4.0 * SQRT_2, SQRT_2, 1.0));
    let turn = Mat4::from_rotation_z(FRAC_PI_4);
    assert!((stretch * turn).abs_diff_eq(shear, 1e-5));
    assert!(is_seen(&[moved(15.0), stretch, turn], cube(1.0)));
    assert!(is_seen(&[moved(18.9), stretch, turn], cube(1.0)));
    assert!(!is_seen(&[moved(19.1), stretch, turn], cube(1.0)));
}

#[test]
fn a_scale_of_zero_leaves_a_point() {
    let flatten = Mat4::from_scale(Vec3::ZERO);
    for bounds in [cube(1.0), cube(INFINITY)] {
        assert!(is_seen(&[moved(9.0), flatten], bounds));
        assert!(!is_seen(&[moved(11.0), flatten], bounds));
    }
}

#[test]
fn infinite_boxes_are_seen() {
    let mut graph = SceneGraph::new();
    let everything = || Object::new(cube(INFINITY));
    let all = [0.0, 1e6, -1e30].map(|z| spawn(&mut graph, None, at([z; 3]), everything()).1);
    assert_eq!(seen(&mut graph), all);

    let slab = Aabb::new([-INFINITY, -2.0, -INFINITY], [INFINITY, -1.0, INFINITY]);
    assert!(is_seen(&[moved(500.0)], slab));
    let upright = Mat4::from_cols(Vec4::X, Vec4::Z, Vec4::Y, Vec4::W);
    assert!(is_seen(&[moved(0.0), upright], slab));
    assert!(!is_seen(
        &[Mat4::from_translation(9.0 * Vec3::Z), upright],
        slab
    ));
}

#[test]
fn a_box_that_becomes_infinite_is_seen() {
    let mut graph = SceneGraph::new();
    let (_, object) = spawn(
        &mut graph,
        None,
        at([0.0, 0.0, 500.0]),
        Object::new(cube(1.0)),
    );
    assert_eq!(seen(&mut graph), []);
    graph.set_bounds(object, cube(INFINITY)).unwrap();
    assert_eq!(seen(&mut graph), [object]);
    graph.set_bounds(object, cube(1.0)).unwrap();
    assert_eq!(seen(&mut graph), []);
}

#[test]
fn every_simd_level_finds_the_same_objects() {
    let (mut graph, mut random) = (SceneGraph::new(), fastrand::Rng::with_seed(1));
    for _ in 0..1000 {
        let place = at(point(&mut random, 100.0).to_array());
        spawn(&mut graph, None, place, Object::new(cube(1.0)));
    }
    let expected = seen(&mut graph);
    assert!((1..1000).contains(&expected.len()));
    let view = View::from_camera(&Camera::perspective(FRAC_PI_2, 1.0, 1.0, 100.0)).unwrap();
    for level in SimdLevel::supported() {
        let mut culler = GraphCuller::new().with_simd_level(level).unwrap();
        let mut found = Vec::from_iter(culler.cull(graph.update(), &view).iter());
        found.sort_unstable();
        assert_eq!(found, expected);
    }
}

#[test]
fn down_to_nothing_and_back() {
    let mut graph = SceneGraph::new();
    assert_eq!(seen(&mut graph), []);
    let add = |graph: &mut _| spawn(graph, None, at([0.0, 0.0, -10.0]), Object::new(cube(1.0)));
    let [(first, on_first), (second, on_second)] = [(); 2].map(|()| add(&mut graph));
    assert_eq!(seen(&mut graph), [on_first, on_second]);
    graph.remove_node(first).unwrap();
    assert_eq!(seen(&mut graph), [on_second]);
    graph.remove_node(second).unwrap();
    assert_eq!(seen(&mut graph), []);

    let (third, on_third) = add(&mut graph);
    assert_eq!(third.index(), second.index());
    assert_eq!(on_third.index(), on_second.index());
    for result in [graph.remove_node(second), graph.translate(second, [1e3; 3])] {
        assert!(matches!(result, Err(GraphError::StaleNode { node, .. }) if node == second));
    }
    assert!(graph.remove_object(on_second).is_err());
    assert_eq!(seen(&mut graph), [on_third]);
}
