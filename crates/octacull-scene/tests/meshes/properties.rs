//! Random meshes, against the exact test of each triangle and against Irrlicht's octree.

use fastrand::Rng;
use glam::{DMat4, Mat4, Quat, Vec3};
use octacull::{Aabb, SimdLevel};
use octacull_reference::irrlicht::{self, Buffer, TriangleOctree};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, Plane};
use octacull_scene::MeshCuller;
use proptest::prelude::*;

use crate::soups::soup;
use crate::support::{everything, mesh_of, seeded, sources_drawn, view_of};

/// Any kind of scene with four of its cameras, and triangles that graze the first one's planes.
fn scenes() -> impl Strategy<Value = (Scene, Vec<Buffer>)> {
    let sizes = (0..1500_usize, 1..100_usize);
    (0..scenes::ALL.len(), sizes, any::<u64>()).prop_map(|(kind, (count, buffers), seed)| {
        let mut scene = scenes::ALL[kind](count, seed);
        scene.cameras.truncate(4);
        let first = &scene.cameras[0];
        let grazing = scenes::grazing(&first.planes(), first.eye, 100.0, 100, seed);
        let buffers = soup(&[&scene.boxes[..], &grazing].concat(), buffers, seed);
        (scene, buffers)
    })
}

/// Of each buffer's candidates, those that really touch the volume once transformed.
fn touching(
    candidates: &[Vec<u32>],
    buffers: &[Buffer],
    transform: DMat4,
    planes: &[Plane],
) -> Vec<Vec<u32>> {
    let place = |corner| transform.transform_point3(Vec3::from(corner).as_dvec3());
    let lists = candidates.iter().zip(buffers).map(|(list, buffer)| {
        let corners = |triangle| triangle_of(buffer, triangle).map(|it| place(it).into());
        let touches = |&triangle: &u32| irrlicht::touches_f64(corners(triangle), planes);
        let mut list = Vec::from_iter(list.iter().copied().filter(touches));
        list.sort_unstable();
        list
    });
    lists.collect()
}

fn triangle_of(buffer: &Buffer, triangle: u32) -> [[f32; 3]; 3] {
    let index = |corner| buffer.indices[3 * triangle as usize + corner];
    [0, 1, 2].map(|corner| buffer.positions[index(corner) as usize])
}

fn all(buffers: &[Buffer]) -> Vec<Vec<u32>> {
    let numbers = |buffer: &Buffer| (0..buffer.indices.len() as u32 / 3).collect();
    buffers.iter().map(numbers).collect()
}

/// Turns, scales, mirrors and shears about `pivot`, and one time in eight squashes flat.
fn random_transform(pivot: Vec3, random: &mut Rng) -> Mat4 {
    let mut vector = || Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
    let [before, after] = [(); 2].map(|()| Mat4::from_quat(Quat::from_scaled_axis(3.0 * vector())));
    let scale = 2.0 * vector() * Vec3::new(1.0, 1.0, f32::from(random.u8(..8).min(1)));
    let linear = after * Mat4::from_scale(scale) * before;
    Mat4::from_translation(pivot) * linear * Mat4::from_translation(-pivot)
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_cull_has_all_that_irrlichts_has_in_view((scene, buffers) in scenes()) {
        let (mesh, reference) = (mesh_of(&buffers), TriangleOctree::new(&buffers, 96));
        let mut culler = MeshCuller::new();
        for camera in &scene.cameras {
            let planes = camera.planes();
            let in_view = |lists: &[_]| touching(lists, &buffers, DMat4::IDENTITY, &planes);
            let ours = sources_drawn(culler.cull(&mesh, &view_of(camera)), &mesh, &buffers);
            let exact = in_view(&all(&buffers));
            prop_assert_eq!(&in_view(&ours), &exact);
            prop_assert_eq!(&in_view(&reference.candidates_in_frustum(&planes)), &exact);
        }
    }

    #[test]
    fn a_box_has_all_that_irrlichts_has_in_it((_, buffers) in scenes(), seed: u64) {
        let (mesh, reference) = (mesh_of(&buffers), TriangleOctree::new(&buffers, 96));
        let (mut culler, mut random) = (MeshCuller::new(), Rng::with_seed(seed));
        let found = culler.find_in_box(&mesh, &everything()).unwrap();
        prop_assert_eq!(sources_drawn(found, &mesh, &buffers), all(&buffers));

        // Its sides pass through vertices, and the first is a point.
        for vertices in 1..5 {
            let corners = (0..vertices).map(|_| *random.choice(mesh.positions()).unwrap());
            let aabb = Aabb::from_points(corners).unwrap();
            let bounds = Bounds { min: aabb.min(), max: aabb.max() };
            let planes = irrlicht::planes_of_box(&bounds);
            let inside = |lists: &[_]| touching(lists, &buffers, DMat4::IDENTITY, &planes);
            let ours = sources_drawn(culler.find_in_box(&mesh, &aabb).unwrap(), &mesh, &buffers);
            let expected = inside(&reference.candidates_in_box(&bounds));
            prop_assert!(expected.iter().any(|list| !list.is_empty()));
            prop_assert_eq!(inside(&ours), expected);
        }
    }

    #[test]
    fn a_placed_mesh_has_all_that_is_in_view_or_in_a_box((scene, buffers) in scenes(), seed: u64) {
        let mesh = mesh_of(&buffers);
        let (mut culler, mut random) = (MeshCuller::new(), Rng::with_seed(seed));
        for camera in &scene.cameras {
            let transform = random_transform(camera.eye.into(), &mut random);
            let placed = mesh.placed(transform.to_cols_array()).unwrap();
            let near = Bounds::cube(camera.eye, 300.0);
            let in_view = sources_drawn(culler.cull(placed, &view_of(camera)), &mesh, &buffers);
            let in_box = culler.find_in_box(placed, &Aabb::new(near.min, near.max)).unwrap();
            for (ours, planes) in [
                (in_view, camera.planes()),
                (sources_drawn(in_box, &mesh, &buffers), irrlicht::planes_of_box(&near)),
            ] {
                let inside = |lists: &[_]| touching(lists, &buffers, transform.as_dmat4(), &planes);
                prop_assert_eq!(inside(&ours), inside(&all(&buffers)));
            }
        }
    }

    #[test]
    fn every_simd_level_gives_the_same_draws((scene, buffers) in scenes()) {
        let (mesh, view) = (mesh_of(&buffers), view_of(&scene.cameras[0]));
        let expected = MeshCuller::new().cull(&mesh, &view).records().to_vec();
        for level in SimdLevel::supported() {
            let mut culler = MeshCuller::new().with_simd_level(level).unwrap();
            prop_assert_eq!(culler.cull(&mesh, &view).records(), &expected);
        }
    }
}
