//! What is refused, and in what words.

use glam::Mat4;
use octacull::{Culler, Depth, Occluder, OcclusionBuffer, Octree, Verdict, View};
use octacull_reference::{Camera, Lens};

use crate::support::{CAMERA_A, cube, drawn, view_of};

#[test]
fn a_size_out_of_range_is_refused() {
    for (width, height) in [(0, 1), (1, 0), (8193, 1), (u32::MAX, u32::MAX)] {
        assert_eq!(
            OcclusionBuffer::new(width, height).unwrap_err().to_string(),
            format!(
                "an occlusion buffer cannot be {width}x{height}: each side must be 1 to 8192 pixels"
            )
        );
    }
}

#[test]
fn bad_indices_are_refused() {
    let error = |indices| {
        Occluder::mesh(&[[0.0; 3]; 3], indices)
            .unwrap_err()
            .to_string()
    };
    assert_eq!(
        error(&[0, 1, 2, 0]),
        "an occluder has 4 indices, which is not a multiple of 3"
    );
    assert_eq!(
        error(&[0, 3, 2]),
        "an occluder has the index 3, but only 3 positions"
    );
    assert!(Occluder::mesh(&[], &[]).is_ok());
}

#[test]
fn a_frame_begun_within_a_model_outlasts_it() {
    let mut buffer = drawn(&view_of(&CAMERA_A), [8, 8], []);
    let turned = view_of(&Camera {
        forward: [0.0, 0.0, 1.0],
        ..CAMERA_A
    });
    buffer.within(Mat4::IDENTITY.to_cols_array(), |buffer| {
        buffer.begin(&turned).unwrap()
    });
    buffer.draw(&Occluder::solid(cube([0.0, 0.0, 9.0], 5.0)));
    assert!(buffer.hides(&cube([0.0, 0.0, 50.0], 1.0)));
}

#[test]
fn a_view_that_is_refused_leaves_nothing_hidden() {
    let orthographic = View::from_matrix(Mat4::IDENTITY.to_cols_array(), Depth::ZeroToOne);
    let planes = View::from_planes([[0.0, 0.0, -1.0, 0.0]]);
    for (view, cause) in [
        (orthographic, "give the view its eye"),
        (planes, "needs the view of a camera"),
    ] {
        let wall = Occluder::solid(cube([0.0, 0.0, -9.0], 5.0));
        let mut buffer = drawn(&view_of(&CAMERA_A), [8, 8], [wall]);
        let behind = cube([0.0, 0.0, -50.0], 1.0);
        assert!(buffer.hides(&behind));
        let error = buffer.begin(&view.unwrap()).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        buffer.draw(&wall);
        assert!(!buffer.hides(&behind) && buffer.depths().all(f32::is_infinite));
    }
}

#[test]
fn a_buffer_hides_nothing_from_another_camera_or_a_light() {
    let tree = Octree::from_boxes(&[cube([0.0, 0.0, -50.0], 1.0)]).unwrap();
    let (width, height) = (8.0, 8.0);
    for lens in [CAMERA_A.lens, Lens::Orthographic { width, height }] {
        let camera = Camera { lens, ..CAMERA_A };
        let (own, eye) = (view_of(&camera), [0.0, 0.0, -20.0]);
        let mut buffer = drawn(
            &own,
            [64, 64],
            [Occluder::solid(cube([0.0, 0.0, -9.0], 5.0))],
        );
        let part = own.clone().with_layers(1).clipped([[1.0, 0.0, 0.0, 3.0]]);
        let casters = own.shadow_casters([0.0, -1.0, 0.0], 1.0..90.0);
        for (view, kept, verdict) in [
            (part.unwrap(), 0, Verdict::Occluded),
            (view_of(&Camera { eye, ..camera }), 1, Verdict::Visible),
            (casters.unwrap(), 1, Verdict::Visible),
        ] {
            let mut culler = Culler::new();
            assert_eq!(culler.cull_occluded(&tree, &view, &buffer).len(), kept);
            let visible = culler.cull_occluding(&tree, &view, &mut buffer, |_| None);
            assert_eq!(visible.len(), kept);
            assert_eq!(buffer.explain(&tree, &view, 0), verdict);
        }
    }
}
