//! Shadow casters, judged by casting light.

use fastrand::Rng;
use glam::{DMat4, DVec3, DVec4, Vec3};
use octacull::{Aabb, Depth, View};
use octacull_reference::frame::{self, Object};
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::{Bounds, Camera, DepthOrder, DepthRange, Lens, Plane, scenes};

use crate::support::{World, around, cull, depth_of, for_seeds, obeys, pick, view_of};

const INF: f32 = f32::INFINITY;

struct Cascade {
    casters: View,
    light: [f32; 3],
    eye: [f32; 3],
    receivers: Vec<Plane>,
}

fn any_cascade(random: &mut Rng) -> Cascade {
    let mut camera = pick(random, &scenes::flat(0, 1).cameras);
    (camera.near, camera.far) = pick(
        random,
        &[(0.5, 40.0), (0.5, 300.0), (0.0, 300.0), (1.0, INF)],
    );
    if random.u8(..4) == 0 {
        (camera.eye, camera.forward, camera.up) = ([0.0; 3], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]);
    }
    // Light along the view, against it or along a face leaves planes that are on the turn.
    let any = around(random, [0.0; 3], 2.0);
    let behind = camera.forward.map(|x| -x);
    let light = pick(
        random,
        &[
            any,
            any,
            any,
            camera.forward,
            behind,
            camera.up,
            [0.0, -1.0, 0.0],
        ],
    );
    let depths = pick(random, &[0.0..25.0, 15.0..40.0, 20.0..INF, -INF..INF]);

    let has_matrix = camera.near > 0.0 && matches!(camera.lens, Lens::Perspective { .. });
    let view = if has_matrix && random.bool() {
        let matrix = camera.matrix(DepthRange::ZeroToOne, DepthOrder::Reversed);
        View::from_matrix_f64(matrix, depth_of(DepthRange::ZeroToOne)).unwrap()
    } else {
        view_of(&camera)
    };
    let (near, far) = (camera.near.max(depths.start), camera.far.min(depths.end));
    Cascade {
        casters: view.shadow_casters(light, depths).unwrap(),
        light,
        eye: camera.eye,
        receivers: Camera {
            near,
            far,
            ..camera
        }
        .planes(),
    }
}

#[test]
fn a_point_is_kept_just_if_its_shadow_falls_in_view() {
    for_seeds(150, |random| {
        let Cascade {
            casters,
            light,
            eye,
            receivers,
        } = any_cascade(random);
        // Some anywhere, and some up the light from the receivers' very surface.
        let mut positions = Vec::from_iter((0..300).map(|_| around(random, eye, 70.0)));
        for bounds in scenes::grazing(&receivers, eye, 40.0, 300, random.u64(..)) {
            let back = pick(random, &[0.0, 1.0, 30.0]);
            positions.push((Vec3::from(bounds.min) - Vec3::from(light) * back).into());
        }
        let boxes = Vec::from_iter(positions.iter().map(|&at| Bounds::cube(at, 0.0)));
        let verdict = |&at: &[f32; 3]| match frame::casts_shadow(at, light, &receivers, 1e-9) {
            Verdict::Visible => Verdict::Visible,
            // Light that skims an open volume may enter it ever so far away.
            _ => frame::casts_shadow(at, light, &receivers, 0.02).max(Verdict::Borderline),
        };
        obeys(&cull(&boxes, &casters), positions.iter().map(verdict))
    });
}

#[test]
fn every_box_that_a_ray_toward_the_light_meets_is_kept() {
    let (random, mut rays) = (&mut Rng::with_seed(1), 0);
    for _ in 0..60 {
        let Cascade {
            casters,
            light,
            eye,
            receivers,
        } = any_cascade(random);
        let mut boxes = Vec::new();
        for _ in 0..1000 {
            let at = around(random, eye, 40.0);
            if oracle::judge(&Bounds::cube(at, 0.0), &receivers) == Verdict::Visible {
                let back = pick(random, &[0.0, 20.0, 1e4, 1e9]);
                let hit = Vec3::from(at).as_dvec3() - Vec3::from(light).as_dvec3() * back;
                let other = hit.as_vec3() + Vec3::from(around(random, [0.0; 3], 30.0));
                boxes.push(Bounds {
                    min: hit.as_vec3().min(other).to_array().map(f32::next_down),
                    max: hit.as_vec3().max(other).to_array().map(f32::next_up),
                });
            }
        }
        assert_eq!(cull(&boxes, &casters.with_exact_test()).len(), boxes.len());
        rays += boxes.len();
    }
    assert!(rays > 1000);
}

#[test]
fn casters_take_the_levels_of_detail_that_the_camera_does() {
    let scene = scenes::flat(4000, 1);
    let objects: Vec<Object> = frame::with_random_tags(&scene.boxes, 15.0, 1);
    let world = World::tagged(&objects);
    let filter = |view: View| {
        view.with_distance_ranges()
            .unwrap()
            .with_least_size(0.02)
            .unwrap()
    };
    for camera in &scene.cameras[..4] {
        let view = view_of(camera);
        let casters = filter(view.shadow_casters([1.0, -2.0, 0.5], -INF..INF).unwrap());
        let (in_view, casting) = (world.cull(&view), world.cull(&casters));
        let both = casting
            .into_iter()
            .filter(|id| in_view.binary_search(id).is_ok());
        assert_eq!(Vec::from_iter(both), world.cull(&filter(view)));
    }
}

#[test]
fn a_slice_beyond_the_view_has_no_casters() {
    let scene = scenes::flat(1000, 1);
    for camera in &scene.cameras {
        let view = view_of(&Camera {
            far: 20.0,
            ..*camera
        });
        let casters = view.shadow_casters([0.3, -1.0, 0.2], 40.0..90.0).unwrap();
        assert_eq!(cull(&scene.boxes, &casters), []);
    }
}

/// The eye is at the origin, and an edge and the light lie in the plane x = 0. Every term of the
/// outline's equation is then nearly zero on that edge, and so is the kernels' slack.
#[test]
fn a_point_right_on_an_edge_of_a_matrix_is_a_caster() {
    let (random, mut points) = (&mut Rng::with_seed(1), 0);
    let mut whole = || DVec3::from_array([(); 3].map(|()| f64::from(random.i8(-9..=9))));
    for _ in 0..3000 {
        let [edge, light] = [(); 2].map(|()| whole().with_x(0.0));
        let [left, bottom] = [(); 2].map(|()| whole().cross(edge));
        let [x, y, w] = [left - edge, bottom - edge, edge].map(|row| row.extend(0.0));
        let matrix = DMat4::from_cols(x, y, DVec4::W / 2.0, w).transpose();
        let casters = View::from_matrix_f64(matrix.to_cols_array(), Depth::ZeroToOne)
            .and_then(|view| view.shadow_casters(light.as_vec3(), -INF..INF));
        if let Ok(casters) = casters {
            let point = Aabb::new(edge.as_vec3(), edge.as_vec3());
            assert!(casters.touches(&point), "{edge} is not in {casters:?}");
            points += 1;
        }
    }
    assert!(points > 2000, "{points}");
}
