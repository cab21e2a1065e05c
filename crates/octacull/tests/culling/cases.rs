//! Small inputs of the kinds that break other engines, with answers worked out exactly.

use std::array;
use std::f32::consts::FRAC_PI_2;

use crate::poses::{Pose, camera_a, check, cube, point, span};
use crate::support::{World, cull};
use octacull::{Aabb, Camera, Depth, View};
use octacull_reference::{Bounds, scenes};

const INF: f32 = f32::INFINITY;

#[test]
fn reverse_z_with_no_far_plane() {
    let rows = [
        [1., 0., 0., 0.],
        [0., 1., 0., 0.],
        [0., 0., 0., 0.125],
        [0., 0., -1., 0.],
    ];
    let visible = [cube([0.0, 0.0, -10.0], 1.0), cube([0.0, 0.0, -1e6], 1.0)];
    let culled = [
        cube([0.0, 0.0, 10.0], 1.0),
        cube([0.0, 0.0, -0.0625], 0.03125),
    ];
    check(
        |pose| pose.matrix(rows, Depth::ZeroToOne),
        &visible,
        &culled,
    );
    check(
        |pose| pose.camera(Camera::perspective(FRAC_PI_2, 1.0, 0.125, INF)),
        &visible,
        &culled,
    );
}

#[test]
fn a_distant_far_plane_is_where_the_camera_or_the_matrix_puts_it() {
    let [near, between, beyond] = [-8.38e5, -9e5, -1.001e6].map(|z| cube([0.0, 0.0, z], 10.0));
    let camera = Camera::perspective(FRAC_PI_2, 1.0, 0.05, 1e6);
    check(|pose| pose.camera(camera), &[near, between], &[beyond]);

    // The same camera as an f32 OpenGL matrix, whose volume ends at 838,861.
    let depth_row = [0.0, 0.0, -1.000_000_1, -0.100_000_01];
    let rows = [
        [1., 0., 0., 0.],
        [0., 1., 0., 0.],
        depth_row,
        [0., 0., -1., 0.],
    ];
    check(
        |pose| pose.matrix(rows, Depth::MinusOneToOne),
        &[near],
        &[between, beyond],
    );
}

#[test]
fn orthographic_with_a_negative_near() {
    let rows = [
        [0.125, 0., 0., 0.],
        [0., 0.125, 0., 0.],
        [0., 0., -1. / 64., 0.],
        [0., 0., 0., 1.],
    ];
    let visible = [
        cube([0.0, 0.0, 30.0], 1.0),
        cube([0.0, 0.0, -30.0], 1.0),
        point([8.0, -8.0, 64.0]),
    ];
    let culled = [cube([10.0, 0.0, -30.0], 1.0), cube([0.0, 0.0, 70.0], 1.0)];
    check(
        |pose| pose.matrix(rows, Depth::MinusOneToOne),
        &visible,
        &culled,
    );
    check(
        |pose| pose.camera(Camera::orthographic(16.0, 16.0, -64.0, 64.0)),
        &visible,
        &culled,
    );
}

#[test]
fn orthographic_sides_stay_put_however_deep_the_view() {
    let visible = [point([8.0, -8.0, 500.0]), point([0.0, 8.0, -1e6])];
    let culled = [point([8.001, 0.0, 0.0]), point([0.0, -8.001, -1e6])];
    for depth in [1e15, f32::MAX, INF] {
        check(
            |pose| pose.camera(Camera::orthographic(16.0, 16.0, -depth, depth)),
            &visible,
            &culled,
        );
    }
}

#[test]
fn a_matrix_whose_planes_are_all_beyond_f32_sees_everything() {
    let diagonal = [1e-200, 1e-200, 1e-200, 1e200];
    let matrix = array::from_fn(|at| if at % 5 == 0 { diagonal[at / 5] } else { 0.0 });
    let view = View::from_matrix_f64(matrix, Depth::MinusOneToOne).unwrap();
    assert!(
        cull(&scenes::outliers(5000, 1).boxes, &view)
            .into_iter()
            .eq(0..5000)
    );
}

#[test]
fn an_oblique_near_plane() {
    // Depth is zero on the plane y - z = 10.
    let rows = [
        [1., 0., 0., 0.],
        [0., 1., 0., 0.],
        [0., 0.25, -0.25, -2.5],
        [0., 0., -1., 0.],
    ];
    let visible = [
        point([0.0, 4.0, -6.0]),
        point([0.0, -10.0, -20.0]),
        point([0.0, 0.0, -1e5]),
    ];
    let culled = [point([0.0, 3.0, -6.0]), point([0.0, -11.0, -20.0])];
    check(
        |pose| pose.matrix(rows, Depth::ZeroToOne),
        &visible,
        &culled,
    );
}

#[test]
fn boxes_with_no_extent() {
    let visible = [
        point([0.0, 0.0, -5.0]),
        point([5.0, 0.0, -5.0]),
        point([0.0, 0.0, -1.0]),
        point([100.0, -100.0, -100.0]),
        span([0.0, 0.0, -6.0], [0.0, 0.0, -5.0]),
    ];
    check(
        camera_a,
        &visible,
        &[point([5.001, 0.0, -5.0]), point([0.0, 0.0, -100.001])],
    );
}

#[test]
fn infinite_boxes() {
    let floor = span([-INF, -2.0, -INF], [INF, -1.0, INF]);
    let wall_at_far = span([-INF, -INF, -101.0], [INF, INF, -100.0]);
    let huge = span([f32::MIN; 3], [f32::MAX; 3]);
    let all = Bounds::EVERYTHING;
    let behind = span([-INF, -INF, 0.0], [INF; 3]);
    let beside = span([50.0, 0.0, -10.0], [INF, 1.0, -9.0]);
    check(
        camera_a,
        &[all, all, all, floor, wall_at_far, huge],
        &[behind, beside],
    );
}

#[test]
fn a_box_out_of_view_that_becomes_infinite() {
    let mut world = World::new(&[cube([0.0, 0.0, 10.0], 1.0)]);
    let view = camera_a(Pose::all().next().unwrap());
    assert_eq!(world.cull(&view), []);
    let everything = Aabb::new([-INF; 3], [INF; 3]);
    world.tree.update([(0, everything)]).unwrap();
    world.list.refill([everything]).unwrap();
    assert_eq!(world.cull(&view), [0]);
}

#[test]
fn big_boxes_with_no_corner_in_view() {
    let visible = [
        span([-200.0, -1.0, -11.0], [200.0, 1.0, -10.0]),
        cube([0.0; 3], 1000.0),
    ];
    check(camera_a, &visible, &[]);
}

#[test]
fn a_box_whose_centre_is_far_out_of_view() {
    check(
        camera_a,
        &[span([4.0, 0.0, -8.0], [36.0, 1.0, -7.0])],
        &[cube([20.0, 0.5, -7.5], 0.5)],
    );
}

#[test]
fn an_outlier_loosens_nothing_for_the_rest() {
    for far in [1e7, 1e30] {
        let culled = [point([far, 0.0, -5.0]), point([5.001, 0.0, -5.0])];
        check(camera_a, &[point([5.0, 0.0, -5.0])], &culled);
    }
}

#[test]
fn down_to_nothing() {
    let seen = [cube([0.0, 0.0, -10.0], 1.0); 2];
    for count in [2, 1, 0] {
        check(camera_a, &seen[..count], &[]);
    }
}

#[test]
fn a_hundred_thousand_on_one_spot() {
    let view = camera_a(Pose::all().next().unwrap());
    for (x, kept) in [(1.0, 100_000), (10.0, 100_000), (10.001, 0)] {
        assert!(
            cull(&vec![point([x, 1.0, -10.0]); 100_000], &view)
                .into_iter()
                .eq(0..kept)
        );
    }
}

/// No term of the plane's equation is large here, so no relative slack helps.
#[test]
fn the_origin_touches_a_near_or_far_plane_seen_from_a_slant() {
    let directions =
        (0..20 * 20 * 20).map(|n| [n % 20, n / 20 % 20, n / 400].map(|x| x as f32 - 4.0));
    let with_length = directions.map(|v| (v, v.map(|x| x * x).iter().sum::<f32>().sqrt()));
    for (forward, length) in
        with_length.filter(|&(_, length)| length > 0.0 && length.fract() == 0.0)
    {
        for steps in [1.0, 11.0, 1001.0] {
            let distance = length * steps;
            for (near, far) in [(distance, 2.0 * distance), (0.5, distance)] {
                let camera = Camera::perspective(1.0, 1.0, near, far);
                let camera =
                    camera.looking_to(forward.map(|x| -x * steps), forward, [0.1, 1.0, 7.0]);
                let kept = cull(&[point([0.0; 3])], &View::from_camera(&camera).unwrap());
                assert_eq!(kept, [0], "{camera:?}");
            }
        }
    }
}
