//! Scenes of the kinds that break other cullers, as they stand and then turned and moved.

use glam::{Mat4, Quat, Vec3};
use octacull::{Aabb, Culler, Depth, Occluder, Octree, View};
use octacull_reference::{Camera, DepthOrder, DepthRange, Lens};

use crate::support::{CAMERA_A, QUAD, cube, drawn, sorted, view_of};

/// Which of `boxes` are kept. The answer must be the same in each pose, and for each kind of view.
#[track_caller]
fn kept(camera: &Camera, size: [usize; 2], occluders: &[Occluder<'_>], boxes: &[Aabb]) -> Vec<u32> {
    let view = view_of(camera);
    let (tree, buffer) = (
        Octree::from_boxes(boxes).unwrap(),
        drawn(&view, size, occluders.to_vec()),
    );
    let ids = sorted(Culler::new().cull_occluded(&tree, &view, &buffer));

    for (turn, eye) in [
        ([0.0; 3], [0.0; 3]),
        ([0.0, 2.0, 0.0], [7.0, -3.0, 50.0]),
        ([1.0, -0.3, 2.0], [-900.0, 40.0, 2000.0]),
    ] {
        let pose = Mat4::from_rotation_translation(Quat::from_scaled_axis(turn.into()), eye.into());
        let direction = |vector: [f32; 3]| pose.transform_vector3(vector.into()).to_array();
        let camera = Camera {
            eye: pose.transform_point3(camera.eye.into()).into(),
            forward: direction(camera.forward),
            up: direction(camera.up),
            ..*camera
        };
        let by_matrix = |range, depth, order| {
            let view = View::from_matrix(camera.matrix(range, order).map(|x| x as f32), depth);
            view.unwrap().with_eye(camera.eye, camera.forward).unwrap()
        };
        for view in [
            view_of(&camera),
            by_matrix(
                DepthRange::ZeroToOne,
                Depth::ZeroToOne,
                DepthOrder::Reversed,
            ),
            by_matrix(
                DepthRange::MinusOneToOne,
                Depth::MinusOneToOne,
                DepthOrder::Standard,
            ),
        ] {
            let pose = pose.to_cols_array();
            let mut buffer = drawn(&view, size, occluders.iter().map(|it| it.transformed(pose)));
            let shown = buffer.within(pose, |buffer| {
                Vec::from_iter(
                    (0..)
                        .zip(boxes)
                        .filter(|(_, aabb)| !buffer.hides(aabb))
                        .map(|(id, _)| id),
                )
            });
            assert_eq!(shown, ids, "turned by {turn:?}");
        }
    }
    ids
}

#[test]
fn a_gap_of_two_pixels_stays_open() {
    let walls = [[-20.0, -0.01], [0.01, 20.0]].map(|[left, right]| {
        Occluder::solid(Aabb::new([left, -20.0, -10.0], [right, 20.0, -10.0]))
    });
    let boxes = [cube([0.0, 0.0, -50.0], 1.0), cube([10.0, 0.0, -50.0], 1.0)];
    assert_eq!(kept(&CAMERA_A, [1920, 1080], &walls, &boxes), [0]);
}

#[test]
fn tiles_seen_square_on_hide_what_is_below_and_not_each_other() {
    let camera = Camera {
        eye: [0.0, 10.0, 0.0],
        forward: [0.0, -1.0, 0.0],
        up: [0.0, 0.0, -1.0],
        lens: Lens::Orthographic {
            width: 16.0,
            height: 16.0,
        },
        near: 0.0,
        far: 20.0,
    };
    let tiles = [[-3.0, -3.0], [0.0, -3.0], [-3.0, 0.0], [0.0, 0.0]]
        .map(|[x, z]| Aabb::new([x, 0.0, z], [x + 3.0, 0.25, z + 3.0]));
    let below = [
        Aabb::new([-2.0, -3.0, -2.0], [-1.0, -2.0, -1.0]),
        cube([0.0, -2.0, 0.0], 1.0),
    ];
    let boxes = [&tiles[..], &below].concat();
    for size in [[256, 256], [640, 360]] {
        assert_eq!(
            kept(&camera, size, &tiles.map(Occluder::solid), &boxes),
            [0, 1, 2, 3]
        );
    }
}

#[test]
fn a_wall_through_the_near_plane_hides_only_what_is_behind_it() {
    let wall =
        [[-50.0, -90.0], [-50.0, 10.0], [50.0, 10.0], [50.0, -90.0]].map(|[y, z]| [2.0, y, z]);
    let mesh = Occluder::mesh(&wall, &QUAD).unwrap();
    let boxes = [cube([6.0, 0.0, -20.0], 1.0), cube([0.0, 0.0, -20.0], 1.0)];
    let kept = |occluder| kept(&CAMERA_A, [640, 360], &[occluder], &boxes);
    assert_eq!(kept(mesh), [1]);
    assert_eq!(kept(Occluder::solid(Aabb::from_points(wall).unwrap())), [1]);
    assert_eq!(kept(mesh.clockwise(true)), [0, 1]);
    assert_eq!(kept(mesh.clockwise(true).two_sided(true)), [1]);
}

#[test]
fn what_the_near_plane_cuts_away_hides_nothing() {
    let boxes = [cube([0.0, 0.0, -20.0], 1.0)];
    let kept = |front: f32| {
        let solid = Occluder::solid(Aabb::new([-9.0, -9.0, -5.0], [9.0, 9.0, front]));
        kept(&CAMERA_A, [64, 64], &[solid], &boxes)
    };
    assert_eq!(
        [kept(-1.1), kept(-0.9), kept(3.0)],
        [vec![], vec![0], vec![0]]
    );
}

#[test]
fn what_lies_before_a_mirrors_plane_hides_nothing() {
    // The plane keeps what is beyond z = -20 on the left, and beyond z = -10 on the right.
    let view = view_of(&CAMERA_A)
        .clipped([[1.0, 0.0, -1.0, -15.0]])
        .unwrap();
    let wall = Occluder::solid(Aabb::new([-50.0, -50.0, -16.0], [50.0, 50.0, -15.0]));
    let buffer = drawn(&view, [64, 64], [wall]);
    assert!(buffer.hides(&cube([10.0, 0.0, -50.0], 1.0)));
    assert!(!buffer.hides(&cube([-10.0, 0.0, -50.0], 1.0)));
}

#[test]
fn the_depth_image_runs_from_the_top_left() {
    let top_right = Occluder::solid(Aabb::new([0.0, 0.0, -9.0], Vec3::new(20.0, 20.0, -8.0)));
    let buffer = drawn(&view_of(&CAMERA_A), [2, 2], [top_right]);
    let none = f32::INFINITY;
    assert_eq!(Vec::from_iter(buffer.depths()), [none, 8.0, none, none]);
}
