//! The graph against the reference's, through random edits.

use std::collections::BTreeSet;

use fastrand::Rng;
use octacull::{Aabb, Query, Ray, View};
use octacull_reference::ogre::Query as Shape;
use octacull_reference::ogre_scene::{self as ogre, Filters};
use octacull_reference::{Bounds, Camera, Lens, Plane};
use octacull_scene::{GraphCuller, NodeId, ObjectId, RenderQueue, Snapshot, Viewpoint};
use proptest::prelude::*;

use crate::support::{bounds_of, point, seeded, view_of};
use crate::twins::{Twins, layers, movable_of, pass_of};

/// Far above what f32 loses in these scenes, and far below the size of anything in them.
const LEEWAY: f32 = 0.002;

/// Runs `check` after each of some updates, with from none to hundreds of edits between them.
fn through_edits(seed: u64, mut check: impl FnMut(&Twins, Snapshot, &mut Rng)) {
    let mut twins = Twins::new(seed);
    for _ in 0..12 {
        for _ in 0..[0, 1, 3, 20, 100, 300][twins.random.u8(..6) as usize] {
            twins.edit();
        }
        let placed = Vec::from_iter(twins.ogre.update());
        let mut moved = Vec::from_iter(twins.ours.update().moved().map(ObjectId::index));
        moved.sort_unstable();
        assert_eq!(moved, placed, "an update places what changed, once");

        let mut random = twins.random.fork();
        check(&twins, twins.ours.snapshot().unwrap(), &mut random);
    }
}

fn camera(random: &mut Rng) -> Camera {
    let eye = point(random, 50.0);
    let (fov_y, aspect, width, height) = (0.5 + random.f32(), 1.5, 60.0, 40.0);
    Camera {
        eye: eye.into(),
        forward: (point(random, 20.0) - eye).into(),
        up: [0.0, 1.0, 0.0],
        lens: if random.bool() {
            Lens::Perspective { fov_y, aspect }
        } else {
            Lens::Orthographic { width, height }
        },
        near: 1.0,
        far: 40.0 + 60.0 * random.f32(),
    }
}

fn moved_out(planes: &[Plane], step: f32) -> Vec<Plane> {
    let moved = |&[x, y, z, d]: &Plane| [x, y, z, d + f64::from(step)];
    planes.iter().map(moved).collect()
}

fn is_near(ours: impl Into<f64>, theirs: impl Into<f64>) -> bool {
    let (ours, theirs) = (ours.into(), theirs.into());
    ours == theirs || (ours - theirs).abs() < f64::from(LEEWAY) / 2.0
}

/// `ours` holds what the reference finds in a slightly smaller shape, and no more than in a larger.
#[track_caller]
fn assert_between(ours: impl IntoIterator<Item = u32>, theirs: impl Fn(f32) -> BTreeSet<u32>) {
    let listed = Vec::from_iter(ours);
    let ours = BTreeSet::from_iter(listed.iter().copied());
    assert_eq!(ours.len(), listed.len(), "an object is repeated");
    let (least, most) = (theirs(-LEEWAY), theirs(LEEWAY));
    assert!(least.is_subset(&ours), "missing: {:?}", &least - &ours);
    assert!(ours.is_subset(&most), "extra: {:?}", &ours - &most);
}

fn check_nodes(twins: &Twins, scene: Snapshot) {
    let nodes = twins.ogre.nodes();
    assert_eq!(scene.node_count(), nodes.len());
    assert!(scene.nodes().eq(nodes.iter().map(|&at| twins.node(at))));
    for &node in twins.nodes.values().flatten() {
        let is_live = nodes.contains(&node.index()) && twins.node(node.index()) == node;
        assert_eq!(scene.contains_node(node), is_live);
    }

    for node in scene.nodes() {
        let index = node.index();
        let parent = scene.parent(node).unwrap();
        assert_eq!(parent.map(NodeId::index), twins.ogre.parent(index));
        assert!(parent.is_none_or(|it| scene.children(it).unwrap().any(|child| child == node)));
        let mut subtree = Vec::from_iter(scene.subtree(node).unwrap().map(NodeId::index));
        subtree.sort_unstable();
        assert_eq!(subtree, Vec::from_iter(twins.ogre.subtree(index)));

        let ours = scene.world_transform(node).unwrap();
        let theirs = twins.ogre.world_transform(index);
        let agree = (0..16).all(|at| is_near(ours[at], theirs[at]));
        assert!(agree, "{node:?}: {ours:?} against {theirs:?}");
    }
}

fn check_objects(twins: &Twins, scene: Snapshot) {
    let objects = twins.ogre.objects();
    assert_eq!(scene.object_count(), objects.len());
    assert_eq!(scene.octree().len(), objects.len());
    assert!(
        scene
            .objects()
            .eq(objects.iter().map(|&at| twins.object(at)))
    );
    for &object in twins.objects.values().flatten() {
        let is_live = objects.contains(&object.index()) && twins.object(object.index()) == object;
        assert_eq!(scene.contains_object(object), is_live);
    }

    for object in scene.objects() {
        let (index, node) = (object.index(), scene.node_of(object).unwrap());
        assert_eq!(node, twins.node(twins.ogre.node_of(index)));
        assert!(scene.objects_on(node).unwrap().any(|it| it == object));
        let copy = scene.object(object).unwrap();
        assert_eq!(movable_of(&copy), *twins.ogre.movable(index));

        let ours = bounds_of(scene.world_bounds(object).unwrap());
        let theirs = twins.ogre.world_bounds(index);
        let agree = (0..3).all(|axis| {
            is_near(ours.min[axis], theirs.min[axis]) && is_near(ours.max[axis], theirs.max[axis])
        });
        assert!(agree, "{object:?}: {ours:?} against {theirs:?}");
    }
}

fn check_cull(twins: &Twins, scene: Snapshot, random: &mut Rng, culler: &mut GraphCuller) {
    let camera = camera(random);
    let filters = Filters {
        mask: random.bool().then(|| layers(random)),
        eye: random.bool().then_some(camera.eye),
        casters_only: random.bool(),
    };
    let mut view = view_of(&camera);
    if let Some(mask) = filters.mask {
        view = view.with_layers(mask);
    }
    if filters.eye.is_some() {
        view = view.with_distance_ranges().unwrap();
    }
    let found = if filters.casters_only {
        culler.cull_shadow_casters(scene, &view)
    } else {
        culler.cull(scene, &view)
    };
    assert!(
        found
            .iter()
            .eq(found.indexes().iter().map(|&at| twins.object(at)))
    );

    let is_clear_cut = |&index: &u32| {
        let range = &twins.ogre.movable(index).distances;
        let distance = twins.ogre.distance(index, camera.eye);
        distance == 0.0 || !(is_near(range.start, distance) || is_near(range.end, distance))
    };
    assert_between(
        found.indexes().iter().copied().filter(is_clear_cut),
        |step| {
            let planes = moved_out(&camera.planes(), step);
            let visible = twins.ogre.find_visible_objects(&planes, filters);
            visible.into_iter().filter(is_clear_cut).collect()
        },
    );
}

fn check_searches(twins: &Twins, scene: Snapshot, random: &mut Rng, culler: &mut GraphCuller) {
    let (centre, radius) = (point(random, 30.0), 1.0 + 30.0 * random.f32());
    let mask = random.bool().then(|| layers(random));
    let theirs = |shape| twins.ogre.find_objects_in(&shape, mask);
    let ours = |query: Query| {
        let mut found = Vec::from_iter(scene.objects());
        scene.find(&mask.map_or(query, |it| query.with_layers(it)), &mut found);
        found.into_iter().map(ObjectId::index)
    };

    let query = Query::aabb(Aabb::new(centre - radius, centre + radius)).unwrap();
    assert_between(ours(query), |step| {
        theirs(Shape::Box(Bounds::cube(centre.into(), radius + step)))
    });
    assert_between(ours(Query::sphere(centre, radius).unwrap()), |step| {
        let (centre, radius) = (centre.into(), radius + step);
        theirs(Shape::Sphere { centre, radius })
    });

    let planes = Vec::from_iter((0..random.u8(1..9)).map(|_| {
        let normal = point(random, 1.0).normalize();
        normal.extend(radius).as_dvec4().to_array()
    }));
    let mut volume = View::from_planes(planes.iter().copied()).unwrap();
    if let Some(mask) = mask {
        volume = volume.with_layers(mask);
    }
    assert_between(culler.find(scene, &volume).indexes().to_vec(), |step| {
        (twins.ogre).find_objects_in(&Shape::Volume(&moved_out(&planes, step)), mask)
    });
}

fn check_ray(twins: &Twins, scene: Snapshot, random: &mut Rng) {
    let origin = point(random, 40.0);
    let (origin, direction) = (origin.into(), (point(random, 10.0) - origin).into());
    let mask = random.bool().then(|| layers(random));
    let ray = Ray::new(origin, direction).unwrap();
    let ray = mask.map_or(ray, |mask| ray.with_layers(mask));

    let mut hits = Vec::new();
    scene.find_hits(&ray, &mut hits);
    assert!(hits.is_sorted_by_key(|hit| (hit.distance, hit.object)));
    assert_eq!(
        BTreeSet::from_iter(hits.iter().map(|hit| hit.object.index())),
        (twins.ogre).find_objects_in(&Shape::Ray { origin, direction }, mask)
    );
    assert_eq!(scene.nearest_hit(&ray), hits.first().copied());
    let all_but_the_first =
        |hit: octacull_scene::ObjectHit| (hit != hits[0]).then_some(hit.distance);
    let second = scene.nearest_hit_with(&ray, all_but_the_first);
    assert_eq!(second, hits.get(1).copied());
}

fn check_queue(twins: &Twins, scene: Snapshot, random: &mut Rng, queue: &mut RenderQueue) {
    let camera = camera(random);
    let (viewpoint, depth): (_, &dyn Fn(u32) -> f64) = match camera.lens {
        Lens::Perspective { .. } => (Viewpoint::Eye(camera.eye), &|index| {
            twins.ogre.depth_from(index, camera.eye)
        }),
        Lens::Orthographic { .. } => (Viewpoint::Direction(camera.forward), &|index| {
            twins.ogre.depth_along(index, camera.forward)
        }),
    };
    let mut culler = GraphCuller::new();
    let visible = culler.cull(scene, &view_of(&camera));
    queue.refill(&visible, viewpoint).unwrap();

    let theirs = ogre::render_queue(&twins.ogre, visible.indexes().to_vec(), depth);
    assert_between(queue.instances().to_vec(), |_| {
        theirs.iter().copied().collect()
    });
    for (&ours, &theirs) in queue.instances().iter().zip(&theirs) {
        let [a, b] = [ours, theirs].map(|index| twins.ogre.movable(index).pass);
        let is_a_toss_up = (a.group, a.priority) == (b.group, b.priority)
            && [a.blend, b.blend] == [ogre::Blend::Sorted; 2]
            && (depth(ours) - depth(theirs)).abs() < LEEWAY.into();
        assert!(ours == theirs || is_a_toss_up, "{ours} came for {theirs}");
    }

    // The batches are the longest runs of one state.
    let pass = |&index: &u32| twins.ogre.movable(index).pass;
    let runs = queue.instances().chunk_by(|a, b| pass(a) == pass(b));
    assert!(queue.batches().map(|batch| batch.instances()).eq(runs));
    let mut end = 0;
    for batch in queue.batches() {
        assert_eq!(pass_of(batch.draw_state()), pass(&batch.instances()[0]));
        assert_eq!(batch.range(), end..end + batch.instances().len() as u32);
        end = batch.range().end;
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn updates_agree(seed: u64) {
        through_edits(seed, |twins, scene, _| {
            check_nodes(twins, scene);
            check_objects(twins, scene);
        });
    }

    #[test]
    fn culls_agree(seed: u64) {
        let mut culler = GraphCuller::new();
        through_edits(seed, |twins, scene, random| {
            (0..6).for_each(|_| check_cull(twins, scene, random, &mut culler));
        });
    }

    #[test]
    fn searches_agree(seed: u64) {
        let mut culler = GraphCuller::new();
        through_edits(seed, |twins, scene, random| {
            check_searches(twins, scene, random, &mut culler);
            (0..4).for_each(|_| check_ray(twins, scene, random));
        });
    }

    #[test]
    fn queues_agree(seed: u64) {
        let mut queue = RenderQueue::new();
        through_edits(seed, |twins, scene, random| {
            (0..3).for_each(|_| check_queue(twins, scene, random, &mut queue));
        });
    }
}
