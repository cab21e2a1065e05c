//! A steady frame allocates nothing.

use glam::{Mat4, Vec3};
use octacull::{Aabb, OcclusionBuffer};
use octacull_reference::allocations::{self, Counting};
use octacull_reference::scenes;
use octacull_scene::{IndexLists, MeshCuller, Opacity};

use crate::soups::soup;
use crate::support::{mesh_of, view_of};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[track_caller]
fn assert_settles(mut frames: impl FnMut()) {
    let [_, _, warm] = [(); 3].map(|()| allocations::during(&mut frames));
    assert_eq!(warm, 0);
}

#[test]
fn a_mesh_allocates_nothing() {
    let scene = scenes::city(20_000, 1);
    let mesh = mesh_of(&soup(&scene.boxes, 30, 1));
    let moved = Mat4::from_translation(Vec3::splat(9.0)).to_cols_array();
    let (mut culler, mut lists) = (MeshCuller::new(), IndexLists::new());
    let mut buffer = OcclusionBuffer::new(64, 36).unwrap();
    assert_settles(|| {
        for camera in &scene.cameras {
            let (view, near) = (view_of(camera), Aabb::from_sphere(camera.eye, 20.0));
            lists.refill(culler.cull(&mesh, &view));
            lists.refill(culler.cull(mesh.placed(moved).unwrap(), &view));
            lists.refill(culler.find_in_box(&mesh, &near).unwrap());
        }
        for view in scene.cameras[..4].iter().map(view_of) {
            let placed = mesh.placed(moved).unwrap();
            buffer.begin(&view).unwrap();
            lists.refill(culler.cull_occluding(placed, &view, &mut buffer, |_| Opacity::Front));
        }
    });
}

#[cfg(feature = "bsp")]
#[test]
fn a_level_allocates_nothing_as_the_eye_and_the_doors_move() {
    use octacull::{Camera, View};
    use octacull_scene::{Eye, LevelCuller};

    use crate::levels::rooms::{ROOMS, WALL, all_around, rooms};

    let (mut level, view) = (rooms(|_| ()), all_around());
    let (mut culler, mut buffer) = (LevelCuller::new(), OcclusionBuffer::new(64, 36).unwrap());
    assert_settles(|| {
        for (frame, &eye) in ROOMS.iter().chain([&WALL]).cycle().take(200).enumerate() {
            let moved = Mat4::from_translation(Vec3::splat(frame as f32));
            level.set_transform(1, moved.to_cols_array()).unwrap();
            level.set_door_open(1, frame % 3 == 0).unwrap();
            level.set_visible(1, frame % 5 != 0).unwrap();
            let seen = culler.cull(&level, &view, Eye::at(eye).drop_back_faces(true));
            assert!(seen.is_in_pvs(&Aabb::from_sphere(eye, 1.0)));

            let camera = Camera::perspective(2.0, 1.0, 1.0, 999.0);
            let view = View::from_camera(&camera.looking_to(eye, Vec3::X, Vec3::Z)).unwrap();
            buffer.begin(&view).unwrap();
            culler.cull_occluding(&level, &view, Eye::at(eye), &mut buffer);
        }
    });
}
