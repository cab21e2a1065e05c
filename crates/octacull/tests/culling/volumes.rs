//! Sets of planes, the exact test, lights and stereo, against their twins.

use std::array;

use fastrand::Rng;
use glam::{DVec3, Quat, Vec3};
use octacull::{Camera, View};
use octacull_reference::frame::{self, Spot};
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::{self as reference, Bounds, DepthOrder, DepthRange, Lens, Plane, scenes};

use crate::support::{
    World, aabbs, any_scene, around, cull, depth_of, for_seeds, obeys, pick, view_of,
};

/// Planes that face `centre` from up to `reach` away, some along the axes, and of any length.
fn any_planes(random: &mut Rng, count: usize, centre: [f32; 3], reach: f64) -> Vec<Plane> {
    let plane = |_| {
        let mut normal = Vec3::from(around(random, [0.0; 3], 1.0)).as_dvec3();
        for _ in 0..pick(random, &[0, 0, 1, 2]) {
            normal[random.u32(..3) as usize] = 0.0;
        }
        let normal = normal.normalize();
        let d = reach * (0.5 + 0.5 * random.f64()) - normal.dot(Vec3::from(centre).as_dvec3());
        (normal.extend(d) * pick(random, &[1.0, 1.0, 1e-25, 3e25])).to_array()
    };
    (0..count).map(plane).collect()
}

#[test]
fn any_set_of_planes() {
    for_seeds(50, |random| {
        let (mut boxes, camera) = any_scene(random, 2000);
        let (start, mut planes) = match random.bool() {
            true => (view_of(&camera), camera.planes()),
            false => (View::from_planes([[0.0; 4]; 0]).unwrap(), Vec::new()),
        };
        let count = pick(random, &[1, 2, 7, 9, 16, 17, View::MAX_PLANES])
            .min(View::MAX_PLANES - planes.len());
        let reach = pick(random, &[80.0, 900.0]);
        let more = any_planes(random, count, camera.eye, reach);
        planes.extend(&more);
        boxes.extend(scenes::grazing(
            &planes,
            camera.eye,
            60.0,
            600,
            random.u64(..),
        ));

        let view = start.clipped(more).unwrap();
        let ids = cull(&boxes, &view);
        let touched = (0..)
            .zip(aabbs(&boxes))
            .filter(|(_, aabb)| view.touches(aabb));
        assert!(touched.map(|(id, _)| id).eq(ids.iter().copied()));
        obeys(
            &ids,
            boxes.iter().map(|bounds| oracle::judge(bounds, &planes)),
        )
    });
}

#[test]
fn the_exact_test_keeps_just_the_boxes_that_share_a_point_with_the_volume() {
    for_seeds(40, |random| {
        let camera = pick(random, &scenes::flat(0, 1).cameras);
        let (view, planes) = if random.bool() {
            let camera = reference::Camera {
                far: 60.0,
                ..camera
            };
            (view_of(&camera), camera.planes())
        } else {
            let count = pick(random, &[2, 3, 5, 9]);
            let planes = any_planes(random, count, camera.eye, 15.0);
            (View::from_planes(planes.clone()).unwrap(), planes)
        };
        let mut big_box = |_| {
            let (a, b) = (
                around(random, camera.eye, 150.0),
                around(random, camera.eye, 150.0),
            );
            let [a, b] = [a, b].map(Vec3::from);
            Bounds {
                min: a.min(b).into(),
                max: a.max(b).into(),
            }
        };
        // Only boxes that pass every plane tell the exact test from the plain one.
        let passes = |bounds: &Bounds| oracle::judge(bounds, &planes) == Verdict::Visible;
        let boxes = Vec::from_iter((0..4000).map(&mut big_box).filter(passes).take(150));
        let ids = cull(&boxes, &view.with_exact_test());
        obeys(
            &ids,
            boxes
                .iter()
                .map(|bounds| frame::overlaps(bounds, &planes, 1e-3)),
        )
    });
}

/// A box that ends exactly on a corner of the volume, in any of the eight directions.
#[test]
fn the_exact_test_keeps_a_box_that_only_touches() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..200 {
        let corner: [f32; 3] = array::from_fn(|_| random.i32(-9..=9) as f32);
        // The planes hold the corner exactly, but products of three of their terms are rounded.
        let planes: [Plane; 4] = array::from_fn(|_| {
            let normal = DVec3::from_array(array::from_fn(|_| f64::from(random.i32(..))));
            normal.extend(-normal.dot(Vec3::from(corner).into())).into()
        });
        let size = pick(random, &[1.0, 1e6, f32::INFINITY]);
        let octant = |signs: usize| Bounds {
            min: array::from_fn(|axis| corner[axis] - [size, 0.0][signs >> axis & 1]),
            max: array::from_fn(|axis| corner[axis] + [0.0, size][signs >> axis & 1]),
        };
        let view = View::from_planes(planes).unwrap().with_exact_test();
        assert_eq!(
            cull(&array::from_fn::<_, 8, _>(octant), &view).len(),
            8,
            "{planes:?}"
        );
    }
}

fn points(positions: &[[f32; 3]]) -> Vec<Bounds> {
    positions.iter().map(|&at| Bounds::cube(at, 0.0)).collect()
}

#[test]
fn a_spot_light_keeps_what_it_lights() {
    for_seeds(30, |random| {
        let spot = Spot {
            position: around(random, [0.0; 3], 100.0),
            direction: around(random, [0.0; 3], 3.0),
            half_angle: pick(random, &[0.05, 0.6, 1.2, 1.57]),
            range: pick(random, &[20.0, 45.0, f32::INFINITY]),
        };
        let axis = Vec3::from(spot.direction).normalize();
        let mut positions = Vec::from_iter((0..1000).map(|_| around(random, spot.position, 40.0)));
        // On the cone's side, and on the rim of its range.
        positions.extend((0..500).map(|_| {
            let across =
                Quat::from_axis_angle(axis, 7.0 * random.f32()) * axis.any_orthonormal_vector();
            let ray = axis * spot.half_angle.cos() + across * spot.half_angle.sin();
            (Vec3::from(spot.position) + ray * pick(random, &[3.0, 20.0, 45.0])).to_array()
        }));
        let view = View::spot_light(spot.position, spot.direction, spot.half_angle, spot.range);
        let ids = cull(&points(&positions), &view.unwrap());
        obeys(&ids, positions.iter().map(|&at| spot.lights(at, 1e-3)))
    });
}

#[test]
fn each_face_of_a_point_light_keeps_its_sixth_of_the_ball() {
    for_seeds(10, |random| {
        let (mut boxes, camera) = any_scene(random, 1500);
        let (light, range) = (camera.eye, pick(random, &[30.0, 400.0, f32::INFINITY]));
        boxes.extend((0..500).map(|_| Bounds::cube(around(random, light, 40.0), 2.0)));
        let world = World::new(&boxes);
        let faces = (0..6)
            .zip(View::point_light(light, range).unwrap())
            .map(|(face, view)| {
                let forward = DVec3::AXES[face / 2] * [1.0, -1.0][face % 2];
                let [a, b] = [1, 2].map(|step| DVec3::AXES[(face / 2 + step) % 3]);
                let through_light =
                    |n: DVec3| n.extend(-n.dot(Vec3::from(light).as_dvec3())).to_array();
                let planes = [forward + a, forward - a, forward + b, forward - b, forward]
                    .map(through_light);
                let verdict =
                    |bounds: &Bounds| match frame::distance(light, bounds) / f64::from(range) {
                        share if share > 1.000_001 => Verdict::Hidden,
                        share if share > 1.0 => Verdict::Borderline,
                        _ => oracle::judge(bounds, &planes),
                    };
                obeys(&world.cull(&view), boxes.iter().map(verdict))
            });
        faces.fold([0; 2], |[a, b], [c, d]| [a + c, b + d])
    });
}

#[test]
fn a_stereo_view_keeps_what_either_eye_sees_and_little_more() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..40 {
        let (centre, head) = (
            around(random, [0.0; 3], 50.0),
            around(random, [0.0; 3], 2.0),
        );
        let head = Quat::from_scaled_axis(head.into());
        let (cant, skew) = (pick(random, &[0.0, 0.1]), pick(random, &[0.0, 0.15]));
        let (far, route) = (pick(random, &[70.0, f32::INFINITY]), random.u8(..3));
        let [(left, left_planes), (right, right_planes)] = [-1.0_f32, 1.0].map(|side| {
            let camera = reference::Camera {
                eye: (Vec3::from(centre) + head * Vec3::X * side * 0.03).into(),
                forward: (head * Vec3::new(side * cant, 0.0, -1.0)).into(),
                up: (head * Vec3::Y).into(),
                lens: Lens::Perspective {
                    fov_y: 1.5,
                    aspect: 0.9,
                },
                near: 0.1,
                far,
            };
            let (range, order) = match route {
                0 => return (view_of(&camera), camera.planes()),
                1 => (DepthRange::ZeroToOne, DepthOrder::Reversed),
                _ => (DepthRange::MinusOneToOne, DepthOrder::Standard),
            };
            let mut matrix = camera.matrix(range, order);
            matrix
                .chunks_exact_mut(4)
                .for_each(|column| column[0] -= f64::from(side) * skew * column[3]);
            let view = View::from_matrix_f64(matrix, depth_of(range)).unwrap();
            (view, reference::planes_of_matrix(matrix, range))
        });
        let mut boxes = points(&Vec::from_iter(
            (0..2000).map(|_| around(random, centre, 100.0)),
        ));
        for (planes, reach) in [
            (&left_planes, 0.5),
            (&right_planes, 0.5),
            (&left_planes, 90.0),
            (&right_planes, 90.0),
        ] {
            let grazing = scenes::grazing(planes, centre, reach, 150, random.u64(..));
            boxes.extend(
                grazing
                    .into_iter()
                    .filter(|bounds| bounds.min == bounds.max),
            );
        }

        let view = View::stereo(&left, &right).unwrap();
        let ids = cull(&boxes, &view);
        let seen = |id: &u32| {
            [&left_planes, &right_planes]
                .iter()
                .any(|planes| oracle::judge(&boxes[*id as usize], planes) == Verdict::Visible)
        };
        assert!(
            (0..boxes.len() as u32)
                .filter(seen)
                .all(|id| ids.binary_search(&id).is_ok())
        );
        let scattered = ids.iter().filter(|&&id| id < 2000);
        let (kept, needed) = (
            scattered.clone().count(),
            scattered.filter(|id| seen(id)).count(),
        );
        // Eyes that are turned outward leave notches between them, which a convex volume must span.
        let most_percent = if cant == 0.0 { 102 } else { 150 };
        assert!(
            needed > 50 && kept * 100 <= needed * most_percent,
            "{kept} for {needed}"
        );
        assert!(Vec3::from(view.eye().unwrap()).abs_diff_eq(centre.into(), 1e-4));
    }
}

/// The lean outweighs the rounding of a side's normal, and is far too slight to matter otherwise.
#[test]
fn a_perspective_cameras_sides_lean_out() {
    let random = &mut Rng::with_seed(1);
    for _ in 0..1000 {
        let [forward, up] = [(); 2].map(|()| around(random, [0.0; 3], 1.0));
        let (fov_y, aspect) = (0.1 + 2.5 * random.f32(), 0.5 + 1.5 * random.f32());
        let camera = Camera::perspective(fov_y, aspect, 1.0, 9.0).looking_to([0.0; 3], forward, up);
        let lens = Lens::Perspective { fov_y, aspect };
        let twin = reference::Camera {
            eye: [0.0; 3],
            forward,
            up,
            lens,
            near: 1.0,
            far: 9.0,
        };

        let unit_normal = |plane: &Plane| DVec3::from_slice(plane).normalize();
        let (ours, true_sides) = (View::from_camera(&camera).unwrap(), twin.planes());
        for (side, neighbour) in [(0, 2), (0, 3), (1, 2), (1, 3), (2, 0), (3, 1)] {
            let edge = unit_normal(&true_sides[side]).cross(unit_normal(&true_sides[neighbour]));
            let edge = edge.normalize() * edge.dot(Vec3::from(forward).as_dvec3()).signum();
            let lean = unit_normal(&ours.planes()[side]).dot(edge);
            assert!((1e-14..1e-12).contains(&lean), "{lean:e}: {camera:?}");
        }
    }
}
