//! What a mesh refuses, and how it says so.

use std::iter;

use glam::Mat4;
use octacull::{Aabb, View};
use octacull_scene::{MeshCuller, MeshError, StaticMesh};

use crate::soups::terrain;
use crate::support::mesh_of;

const CORNERS: [[f32; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

/// The error of a mesh whose second buffer is this.
fn refusal(positions: &[[f32; 3]], indices: &[u32]) -> String {
    let good = ([CORNERS; 2].concat(), vec![3, 4, 5]);
    let mesh = StaticMesh::new([good, (positions.to_vec(), indices.to_vec())]);
    mesh.unwrap_err().to_string()
}

#[test]
fn a_bad_buffer_is_named() {
    assert_eq!(
        refusal(&CORNERS, &[0, 1, 3, 0, 1, u32::MAX]),
        "buffer 1: index 3 is out of range: there are 3 vertices"
    );
    assert_eq!(
        refusal(&[], &[0, 0, 0]),
        "buffer 1: index 0 is out of range: there are 0 vertices"
    );
    assert_eq!(
        refusal(&CORNERS, &[0, 1, 2, 0]),
        "buffer 1: 4 indices are not a whole number of triangles"
    );
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        assert_eq!(
            refusal(&[[0.0; 3], [1.0; 3], [0.0, 0.0, bad]], &[0, 1, 0]),
            "buffer 1: the position of vertex 2 is NaN or infinite"
        );
    }
}

#[test]
fn an_endless_buffer_is_refused() {
    let vertices = StaticMesh::new([(iter::repeat([0.0; 3]), [0_u32; 3])]);
    let triangles = StaticMesh::new([(CORNERS, iter::repeat(0_u32))]);
    for (mesh, what) in [(vertices, "vertices"), (triangles, "triangles")] {
        let expected = format!("buffer 0: the mesh has more than 2^28 {what}");
        assert_eq!(mesh.unwrap_err().to_string(), expected);
    }
}

#[test]
fn a_transform_must_be_finite_and_affine() {
    let mesh = mesh_of(&[terrain(2)]);
    for (element, value) in [(0, f32::NAN), (12, f32::INFINITY), (3, 5.0), (15, 0.0)] {
        let mut transform = Mat4::IDENTITY.to_cols_array();
        transform[element] = value;
        let placed = mesh.placed(transform);
        assert!(matches!(placed, Err(MeshError::BadTransform { .. })));
    }
}

#[test]
fn a_last_row_may_be_a_little_off_as_that_of_an_inverse_is() {
    let (mesh, mut culler) = (mesh_of(&[terrain(2)]), MeshCuller::new());
    let mut transform = Mat4::IDENTITY.to_cols_array();
    (transform[12], transform[15]) = (1e6, 0.99995);
    let bounds = mesh.bounds().unwrap().transformed(transform);
    let found = culler.find_in_box(mesh.placed(transform).unwrap(), &bounds);
    assert_eq!(found.unwrap().triangle_count(), mesh.indices().len() / 3);
}

#[test]
fn a_box_must_be_one_but_may_lie_at_infinity() {
    let (mesh, mut culler) = (mesh_of(&[terrain(2)]), MeshCuller::new());
    for min in [f32::NAN, 10.0] {
        let found = culler.find_in_box(&mesh, &Aabb::new([0.0, min, 0.0], [9.0; 3]));
        assert!(matches!(found, Err(MeshError::BadBox { .. })));
    }
    for far in [f32::INFINITY, f32::NEG_INFINITY] {
        let found = culler.find_in_box(&mesh, &Aabb::new([far; 3], [far; 3]));
        assert_eq!(found.unwrap().triangle_count(), 0);
    }
}

#[test]
fn a_plane_may_lie_beyond_f64s_range() {
    let (mesh, mut culler) = (mesh_of(&[terrain(2)]), MeshCuller::new());
    let placed = mesh.placed(Mat4::from_rotation_y(1.0).to_cols_array());
    let placed = placed.unwrap();
    for (d, triangles) in [(-1e300, 0), (1e300, mesh.indices().len() / 3)] {
        let view = View::from_planes([[1e-300, 0.0, 0.0, d]]).unwrap();
        assert_eq!(culler.cull(placed, &view).triangle_count(), triangles);
    }
}
