//! Small frames of the kinds that break other engines, with answers worked out exactly.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Vec3};
use octacull::{Aabb, Camera, Depth, View};
use octacull_reference::Bounds;

use crate::poses::{Pose, camera_a, check, cube, point, span};
use crate::support::cull;

const INF: f32 = f32::INFINITY;

#[test]
fn a_draw_distance_ends_a_view_with_no_far_plane() {
    let rows = [
        [1., 0., 0., 0.],
        [0., 1., 0., 0.],
        [0., 0., 0., 0.125],
        [0., 0., -1., 0.],
    ];
    check(
        |pose| {
            pose.matrix(rows, Depth::ZeroToOne)
                .with_draw_distance(1000.0)
                .unwrap()
        },
        &[cube([0.0, 0.0, -10.0], 1.0), point([600.0, 0.0, -800.0])],
        &[
            cube([0.0, 0.0, -1e6], 1.0),
            point([600.0, 2.0, -800.0]),
            cube([0.0, 0.0, 10.0], 1.0),
        ],
    );
}

#[test]
fn casters_behind_the_lights_near_plane() {
    let casters =
        |pose: Pose| camera_a(pose).shadow_casters(pose.turn([0.0, -1.0, 0.0]), 1.0..20.0);
    check(
        |pose| casters(pose).unwrap(),
        &[
            cube([0.0, 500.0, -10.0], 1.0),
            point([20.0, 1e6, -20.0]),
            point([0.0, -10.0, -10.0]),
        ],
        &[
            cube([0.0, -30.0, -10.0], 1.0),
            cube([18.0, 10.0, -3.0], 0.5),
            point([0.0, 9.0, -20.01]),
        ],
    );
}

#[test]
fn what_one_eye_alone_sees() {
    let stereo = |pose: Pose, outward: f32| {
        let [left, right] = [-1.0, 1.0].map(|side| {
            let camera = Camera::perspective(FRAC_PI_2, 1.0, 1.0, 100.0).looking_to(
                pose.point([side / 32.0, 0.0, 0.0]),
                pose.turn([side * outward, 0.0, -63.0]),
                pose.turn([0.0, 1.0, 0.0]),
            );
            View::from_camera(&camera).unwrap()
        });
        View::stereo(&left, &right).unwrap()
    };
    let [near_right, near_left] =
        [1.0, -1.0].map(|side| cube([side * 2.015625, 0.0, -2.0], 1.0 / 256.0));
    let [far_right, far_left] = [14.0, -14.0].map(|x| cube([x, 0.0, -10.0], 0.25));
    check(
        |pose| stereo(pose, 0.0),
        &[near_right, near_left],
        &[far_right, point([2.04, 0.0, -2.0])],
    );
    check(
        |pose| stereo(pose, 16.0),
        &[near_right, far_right, far_left],
        &[point([17.0, 0.0, -10.0])],
    );
}

#[test]
fn mirrored_and_sheared_boxes() {
    let placed = |[x, y, z]: [[f32; 3]; 3], at: [f32; 3]| {
        let matrix = [
            x[0], y[0], z[0], 0., x[1], y[1], z[1], 0., x[2], y[2], z[2], 0., at[0], at[1], at[2],
            1.,
        ];
        let aabb = Aabb::new([-1.0; 3], [1.0; 3]).transformed(matrix);
        span(aabb.min(), aabb.max())
    };
    let mirror = [[-3., 0., 0.], [0., -3., 0.], [0., 0., -3.]];
    let shear = [[4., -4., 0.], [1., 1., 0.], [0., 0., 1.]];
    check(
        camera_a,
        &[
            placed(mirror, [12.0, 0.0, -10.0]),
            placed(shear, [15.0, 0.0, -10.0]),
        ],
        &[
            placed(mirror, [16.01, 0.0, -10.0]),
            placed(shear, [19.01, 0.0, -10.0]),
        ],
    );
}

#[test]
fn a_big_box_that_passes_every_plane() {
    let beside = [
        span([105.0, -1.0, -150.0], [205.0, 1.0, -50.0]),
        span([105.0, -INF, -INF], [INF; 3]),
    ];
    let inside = [
        span([100.0, -1.0, -150.0], [205.0, 1.0, -50.0]),
        span([-200.0, -1.0, -11.0], [200.0, 1.0, -10.0]),
        cube([0.0; 3], 1000.0),
        Bounds::EVERYTHING,
    ];
    check(camera_a, &beside, &[]);
    check(|pose| camera_a(pose).with_exact_test(), &inside, &beside);
}

/// With the eye this far out, f32 rounds the depth row to the last one, or to a multiple of it.
#[test]
fn an_f32_matrix_that_has_lost_its_near_distance() {
    for far in [1e4, 1e9] {
        let eye = Vec3::new(0.0, 0.0, 4_194_304.0);
        let (near, ratio) = (0.01, far / (0.01 - far));
        let lens = [
            1.,
            0.,
            0.,
            0.,
            0.,
            1.,
            0.,
            0.,
            0.,
            0.,
            ratio,
            -1.,
            0.,
            0.,
            ratio * near,
            0.,
        ];
        let matrix = Mat4::from_cols_array(&lens) * Mat4::from_translation(-eye);
        assert_eq!(matrix.as_dmat4().determinant(), 0.0);

        let view = View::from_matrix(matrix.to_cols_array(), Depth::ZeroToOne).unwrap();
        let offsets = [
            [0.0, 0.0, -50.0],
            [9.0, 0.0, -9000.0],
            [0.0, 0.0, 50.0],
            [90.0, 0.0, -50.0],
        ];
        let boxes = offsets.map(|offset| cube((eye + Vec3::from(offset)).into(), 1.0));
        assert_eq!(
            (cull(&boxes, &view), view.eye()),
            (vec![0, 1], Some(eye.into()))
        );
    }
}
