//! Planes and matrices against values worked by hand, and against each other.

use std::f32::consts::FRAC_PI_2;
use std::f64::consts::FRAC_1_SQRT_2;

use octacull_reference::DepthOrder::{Reversed, Standard};
use octacull_reference::DepthRange::{MinusOneToOne, ZeroToOne};
use octacull_reference::{Camera, Lens, Plane, planes_of_matrix, scenes};

const SQUARE: Camera = Camera {
    eye: [0.0; 3],
    forward: [0.0, 0.0, -1.0],
    up: [0.0, 1.0, 0.0],
    lens: Lens::Perspective {
        fov_y: FRAC_PI_2,
        aspect: 1.0,
    },
    near: 1.0,
    far: 3.0,
};

/// The slack is for `FRAC_PI_2`, which as an `f32` is not quite a right angle.
#[track_caller]
fn assert_close(actual: &[[f64; 4]], expected: &[[f64; 4]]) {
    let mut pairs = actual.as_flattened().iter().zip(expected.as_flattened());
    assert!(
        actual.len() == expected.len() && pairs.all(|(a, e)| (a - e).abs() < 1e-7),
        "{actual:?} is not {expected:?}"
    );
}

fn rows(matrix: [f64; 16]) -> [[f64; 4]; 4] {
    [0, 1, 2, 3].map(|row| [0, 4, 8, 12].map(|column| matrix[column + row]))
}

#[test]
fn perspective_planes() {
    let s = FRAC_1_SQRT_2;
    let expected = [
        [s, 0.0, -s, 0.0],
        [-s, 0.0, -s, 0.0],
        [0.0, s, -s, 0.0],
        [0.0, -s, -s, 0.0],
        [0.0, 0.0, -1.0, -1.0],
        [0.0, 0.0, 1.0, 3.0],
    ];
    assert_close(&SQUARE.planes(), &expected);

    let far = f32::INFINITY;
    assert_close(&Camera { far, ..SQUARE }.planes(), &expected[..5]);
}

#[test]
fn orthographic_planes_from_a_skewed_basis() {
    // Looking along +X with Z up, right is -Y.
    let camera = Camera {
        eye: [10.0, 20.0, 30.0],
        forward: [5.0, 0.0, 0.0],
        up: [1.0, 0.0, 2.0],
        lens: Lens::Orthographic {
            width: 8.0,
            height: 2.0,
        },
        near: -3.0,
        far: 7.0,
    };
    let expected = [
        [0.0, -1.0, 0.0, 24.0],
        [0.0, 1.0, 0.0, -16.0],
        [0.0, 0.0, 1.0, -29.0],
        [0.0, 0.0, -1.0, 31.0],
        [1.0, 0.0, 0.0, -7.0],
        [-1.0, 0.0, 0.0, 17.0],
    ];
    assert_eq!(camera.planes(), expected);
}

#[test]
fn each_depth_convention_has_its_textbook_row() {
    for (range, order, far, depth_row) in [
        (MinusOneToOne, Standard, 3.0, [0.0, 0.0, -2.0, -3.0]),
        (MinusOneToOne, Reversed, 3.0, [0.0, 0.0, 2.0, 3.0]),
        (ZeroToOne, Standard, 3.0, [0.0, 0.0, -1.5, -1.5]),
        (ZeroToOne, Reversed, 3.0, [0.0, 0.0, 0.5, 1.5]),
        (ZeroToOne, Reversed, f32::INFINITY, [0.0, 0.0, 0.0, 1.0]),
    ] {
        let expected = [
            [1.0, 0.0, 0.0, 0.0],
            [0.0, 1.0, 0.0, 0.0],
            depth_row,
            [0.0, 0.0, -1.0, 0.0],
        ];
        let camera = Camera { far, ..SQUARE };
        assert_close(&rows(camera.matrix(range, order)), &expected);
    }
}

#[test]
fn a_zero_normal_stays_if_it_excludes_everything() {
    let mut matrix = [0.0; 16];
    (matrix[14], matrix[15]) = (-1.0, 1.0);
    assert_eq!(planes_of_matrix(matrix, ZeroToOne), [[0.0, 0.0, 0.0, -1.0]]);
}

#[test]
fn a_matrix_has_its_cameras_planes() {
    let unit = |plane: Plane| plane.map(|c| c / plane[0].hypot(plane[1]).hypot(plane[2]));
    for camera in (0..8).flat_map(|seed| scenes::flat(0, seed).cameras) {
        for range in [ZeroToOne, MinusOneToOne] {
            for order in [Standard, Reversed] {
                let planes = planes_of_matrix(camera.matrix(range, order), range);
                let mut planes: Vec<Plane> = planes.into_iter().map(unit).collect();
                if order == Reversed {
                    planes[4..].reverse();
                }
                assert_close(&planes, &camera.planes());
            }
        }
    }
}
