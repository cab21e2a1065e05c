//! Layers, distances and sizes, against their f64 twin.

use fastrand::Rng;
use octacull::{Aabb, BoxList, Camera, Culler, IndexError, View};
use octacull_reference::frame::{self, Filters, Object};
use octacull_reference::{self as reference, Bounds, DepthOrder, DepthRange, Lens, oracle, scenes};

use crate::support::{World, any_scene, around, depth_of, for_seeds, obeys, pick, view_of};

const INF: f32 = f32::INFINITY;

fn any_filters(random: &mut Rng, scale: f32) -> Filters {
    Filters {
        layers: pick(
            random,
            &[
                None,
                None,
                Some(1),
                Some(0b110),
                Some(0b100),
                Some(0),
                Some(!0),
            ],
        ),
        draw_distance: pick(
            random,
            &[None, None, Some(scale), Some(5.0 * scale), Some(INF)],
        ),
        distance_ranges: random.bool(),
        least_size: pick(random, &[None, None, Some(0.0), Some(0.004), Some(0.03)]),
    }
}

fn filtered(mut view: View, filters: &Filters) -> View {
    if let Some(limit) = filters.draw_distance {
        view = view.with_draw_distance(limit).unwrap();
    }
    if let Some(mask) = filters.layers {
        view = view.with_layers(mask);
    }
    if filters.distance_ranges {
        view = view.with_distance_ranges().unwrap();
    }
    if let Some(share) = filters.least_size {
        view = view.with_least_size(share).unwrap();
    }
    view
}

/// Boxes in view whose distance or size is within a few roundings of a limit.
fn grazing(
    random: &mut Rng,
    camera: &reference::Camera,
    filters: &Filters,
    scale: f32,
) -> Vec<Bounds> {
    let one = |_| {
        let way = glam::Vec3::from(around(random, camera.forward, 0.3)).normalize();
        let nudge = 1.0 + f32::EPSILON * random.i32(-12..=12) as f32;
        let distance = pick(random, &[1.0, 4.0, 5.0]) * scale * nudge;
        let height = match camera.lens {
            Lens::Perspective { fov_y, .. } => 2.0 * distance * (fov_y / 2.0).tan(),
            Lens::Orthographic { height, .. } => height,
        };
        let nearest = glam::Vec3::from(camera.eye) + way * distance;
        let furthest = nearest + way * height * filters.least_size.unwrap_or(0.01) * nudge;
        Bounds {
            min: nearest.min(furthest).into(),
            max: nearest.max(furthest).into(),
        }
    };
    (0..400).map(one).collect()
}

/// At random, or alike over whole districts, so that subtrees are kept and dropped whole.
fn any_tags(random: &mut Rng, boxes: &[Bounds], scale: f32) -> Vec<Object> {
    let mut objects = frame::with_random_tags(boxes, scale, random.u64(..));
    if random.bool() && objects.len() >= 8 {
        let models = objects[..8].to_vec();
        for object in &mut objects {
            let [x, y, z] = object.bounds.min.map(|x| usize::from(x > 0.0));
            let model = &models[x + 2 * y + 4 * z];
            (object.layers, object.range) = (model.layers, model.range.clone());
        }
    }
    objects
}

#[test]
fn filters_keep_what_their_twin_keeps() {
    for_seeds(120, |random| {
        let (mut boxes, camera) = any_scene(random, 3000);
        let scale = pick(random, &[15.0, 150.0]);
        let filters = any_filters(random, scale);
        boxes.extend(grazing(random, &camera, &filters, scale));
        let mut objects = any_tags(random, &boxes, scale);
        let world = if random.u8(..6) == 0 {
            objects
                .iter_mut()
                .for_each(|object| (object.layers, object.range) = (!0, 0.0..INF));
            World::new(&boxes)
        } else {
            World::tagged(&objects)
        };

        // The volume is the camera's own, or all of space measured from the camera.
        let (view, planes) = if random.bool() {
            (filtered(view_of(&camera), &filters), camera.planes())
        } else {
            let elsewhere = View::point_light([1.0, 2.0, 3.0], INF).unwrap();
            let space = View::from_planes([[0.0, 0.0, 0.0, 1.0]]).unwrap();
            let view = filtered(space.measured_from(&elsewhere[0]).unwrap(), &filters);
            (view.measured_from(&view_of(&camera)).unwrap(), Vec::new())
        };
        let verdict = |object: &Object| {
            // Squared distances saturate in f32, and only keep more.
            let is_remote = frame::distance(camera.eye, &object.bounds) > 1e19;
            let by_filters = match filters.judge(object, &camera) {
                oracle::Verdict::Hidden if is_remote => oracle::Verdict::Borderline,
                verdict => verdict,
            };
            oracle::judge(&object.bounds, &planes).max(by_filters)
        };
        obeys(&world.cull(&view), objects.iter().map(verdict))
    });
}

#[test]
fn filters_hold_through_edits() {
    for_seeds(6, |random| {
        let scene = scenes::flat(4000, random.u64(..));
        let mut objects = any_tags(random, &scene.boxes, 15.0);
        let mut tree = World::tagged(&objects).tree;
        for _ in 0..2000 {
            let id = random.u32(..4000);
            let object = &mut objects[id as usize];
            let centre = around(random, object.bounds.min, 30.0);
            object.bounds = Bounds::cube(centre, pick(random, &[0.0, 0.1, 6.0]));
            object.layers = random.u32(..8);
            tree.update([(id, Aabb::new(object.bounds.min, object.bounds.max))])
                .unwrap();
            tree.set_layers(id, object.layers).unwrap();
        }
        let world = World {
            tree,
            ..World::tagged(&objects)
        };
        let counts = scene.cameras.iter().take(6).map(|camera| {
            let filters = any_filters(random, 15.0);
            let verdict = |object: &Object| {
                oracle::judge(&object.bounds, &camera.planes()).max(filters.judge(object, camera))
            };
            obeys(
                &world.cull(&filtered(view_of(camera), &filters)),
                objects.iter().map(verdict),
            )
        });
        counts.fold([0; 2], |[a, b], [c, d]| [a + c, b + d])
    });
}

#[test]
fn a_matrix_measures_as_its_camera_does() {
    let scene = scenes::flat(3000, 1);
    let objects = frame::with_random_tags(&scene.boxes, 20.0, 1);
    let world = World::tagged(&objects);
    for_seeds(32, |random| {
        let camera = reference::Camera {
            far: 500.0,
            ..pick(random, &scene.cameras)
        };
        let range = pick(random, &[DepthRange::ZeroToOne, DepthRange::MinusOneToOne]);
        let order = pick(random, &[DepthOrder::Standard, DepthOrder::Reversed]);
        let mut matrix = camera.matrix(range, order);
        // An off-centre lens moves the picture, and changes no size.
        matrix
            .chunks_exact_mut(4)
            .for_each(|column| column[1] += 0.4 * column[3]);
        let mut view = View::from_matrix_f64(matrix, depth_of(range)).unwrap();
        if let Lens::Orthographic { .. } = camera.lens {
            view = view.with_eye(camera.eye, camera.forward).unwrap();
        }
        let (filters, planes) = (
            any_filters(random, 20.0),
            reference::planes_of_matrix(matrix, range),
        );
        let verdict = |object: &Object| {
            oracle::judge(&object.bounds, &planes).max(filters.judge(object, &camera))
        };
        obeys(
            &world.cull(&filtered(view, &filters)),
            objects.iter().map(verdict),
        )
    });
}

#[test]
fn exactly_one_level_of_detail_is_kept() {
    let changes = [0.0, 5.0, 50.0, INF];
    let depths = [
        1.0,
        5_f32.next_down(),
        5.0,
        5_f32.next_up(),
        50_f32.next_down(),
        50.0,
        1e30,
    ];
    let levels = |z: f32| {
        let bounds = Bounds::cube([0.0, 0.0, -z], 0.0);
        changes.windows(2).map(move |ends| Object {
            bounds,
            layers: 1,
            range: ends[0]..ends[1],
        })
    };
    let world = World::tagged(&Vec::from_iter(depths.into_iter().flat_map(levels)));
    let view = View::from_camera(&Camera::perspective(1.0, 1.0, 0.0, INF)).unwrap();
    assert_eq!(
        world.cull(&view).len(),
        21,
        "ranges count only when asked for"
    );
    let ids = world.cull(&view.with_distance_ranges().unwrap());
    let places = ids.iter().map(|id| (id / 3, id % 3));
    assert!(places.eq((0..).zip([0, 0, 1, 1, 1, 2, 2])), "{ids:?}");
}

#[test]
fn whole_subtrees_are_skipped_or_copied() {
    let scene = scenes::uniform(30_000, 1);
    let object = |&bounds: &Bounds| Object {
        bounds,
        layers: 1,
        range: 0.0..1e5,
    };
    let World { tree, .. } = World::tagged(&Vec::from_iter(scene.boxes.iter().map(object)));
    let lens = Camera::perspective(2.0, 1.0, 1.0, INF);
    let from = |z| {
        View::from_camera(&lens.looking_to([0.0, 0.0, z], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]))
            .unwrap()
    };
    let mut culler = Culler::new();
    for (view, kept) in [
        (from(5e3).with_layers(1), 30_000),
        (from(5e3).with_layers(2), 0),
        (from(5e3).with_draw_distance(1e4).unwrap(), 30_000),
        (from(5e3).with_draw_distance(3e3).unwrap(), 0),
        (from(5e3).with_distance_ranges().unwrap(), 30_000),
        (from(2e5).with_distance_ranges().unwrap(), 0),
        (from(5e3).with_least_size(1e-5).unwrap(), 30_000),
        (from(5e3).with_least_size(1e-2).unwrap(), 0),
    ] {
        let visible = culler.cull(&tree, &view);
        let stats = visible.stats();
        let tests = (stats.nodes_tested, stats.pages_tested, stats.boxes_tested);
        assert_eq!((visible.len(), tests), (kept, (1, 0, 0)), "{view:?}");
        assert!(stats.pages_copied >= kept / 64 && stats.pages_copied <= kept / 24);
    }
}

#[test]
fn a_lists_tags_outlive_a_refill_and_bad_ones_change_nothing() {
    let boxes = [Aabb::new([0.0; 3], [1.0; 3]); 3];
    let mut list = BoxList::from_boxes(&boxes).unwrap();
    for id in [0, 2] {
        list.set_layers(id, 5).unwrap();
        list.set_distance_range(id, 1.0..2.0).unwrap();
    }
    assert!(matches!(
        list.set_layers(3, 1),
        Err(IndexError::AbsentId { id: 3, .. })
    ));
    for range in [-1.0..1.0, 2.0..1.0, 0.0..f32::NAN] {
        assert!(matches!(
            list.set_distance_range(0, range),
            Err(IndexError::BadDistanceRange { id: 0, .. })
        ));
    }
    list.refill(&boxes[..2]).unwrap();
    list.refill(boxes).unwrap();
    let tags = [0, 1, 2, 3].map(|id| list.layers(id).zip(list.distance_range(id)));
    let default = Some((u32::MAX, 0.0..INF));
    assert_eq!(tags, [Some((5, 1.0..2.0)), default.clone(), default, None]);
}
