//! A thousand frames of edits: the slowest of them, and the tree that they leave.

use std::time::Duration;

use linear_octree::layout::Layout;
use octacull::{Culler, Octree};
use octacull_benches::turns::{median, medians, time};
use octacull_benches::workload;
use octacull_reference::scenes::Scene;

use crate::millis;
use crate::rivals::check;
use crate::world::{World, shifted};

const FRAMES: usize = 1000;

/// A frame's time is its least over so many runs, which takes out the machine's own stalls.
const REPEATS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    /// A tenth of the objects step in each frame.
    Drift,
    /// A hundredth of them jump.
    Teleports,
    /// A twentieth of them walk to one spot, and then each to where another came from.
    Crowd,
    /// A thousandth are removed on one side and inserted on the other, until none of the old is left.
    Stream,
}

impl Kind {
    pub(crate) const ALL: [Self; 4] = [Self::Drift, Self::Teleports, Self::Crowd, Self::Stream];
}

pub(crate) fn run(scene: &Scene, kind: Kind) {
    let mut least = vec![Duration::MAX; FRAMES];
    let runs = (0..REPEATS).map(|_| play(scene, kind, &mut least));
    let (tree, world) = runs.reduce(|_, later| later).unwrap();
    check("the churned tree", &tree, &world.boxes);

    let mut scene = scene.clone();
    if let Kind::Stream = kind {
        let width = width(&world);
        scene
            .cameras
            .iter_mut()
            .for_each(|camera| camera.eye[0] += width);
    }
    let views = workload::views(&scene);
    let trees = [tree, Octree::from_boxes(&world.boxes).unwrap()];
    let mut culler = Culler::new();
    let culls = medians(2, 31, |tree| {
        time(|| {
            views
                .iter()
                .map(|view| culler.cull(&trees[tree], view).len())
                .sum::<usize>()
        })
    });

    let scratch = Layout::of(&trees[0]).scratch_bytes();
    let each = |bytes: usize| bytes as f64 / world.boxes.len() as f64;
    let (frame, &slowest) = least
        .iter()
        .enumerate()
        .max_by_key(|&(_, time)| time)
        .unwrap();
    let typical = median(least);
    println!(
        "  a cull takes {:.2}x a fresh build's; {:.1} bytes an object, and {:.1} of scratch",
        culls[0].div_duration_f64(culls[1]),
        each(trees[0].heap_bytes() - scratch),
        each(scratch),
    );
    println!(
        "  the median frame takes {:.2} ms; the slowest, number {frame}, {:.2}x that",
        millis(typical),
        slowest.div_duration_f64(typical),
    );
}

fn play(scene: &Scene, kind: Kind, least: &mut [Duration]) -> (Octree, World) {
    let mut world = World::new(scene);
    let mut tree = Octree::from_boxes(&world.boxes).unwrap();
    let mut by_x = Vec::from_iter(0..world.start.len());
    by_x.sort_by(|&a, &b| world.start[a].min()[0].total_cmp(&world.start[b].min()[0]));
    let width = width(&world);

    for (frame, least) in least.iter_mut().enumerate() {
        match kind {
            Kind::Drift => world.drift(10),
            Kind::Teleports => world.teleport(1),
            Kind::Crowd => walk_crowd(&mut world, frame),
            Kind::Stream => {
                world.moves.clear();
                for &id in by_x.chunks(by_x.len() / FRAMES).nth(frame).unwrap() {
                    world.set(id, shifted(world.start[id], [width, 0.0, 0.0]));
                }
            }
        }
        let taken = time(|| match kind {
            Kind::Stream => {
                world.moves.iter().for_each(|&(id, _)| _ = tree.remove(id));
                world
                    .moves
                    .iter()
                    .try_for_each(|&(id, aabb)| tree.insert(id, aabb))
                    .unwrap();
            }
            _ => tree.update(world.moves.iter().copied()).unwrap(),
        });
        *least = taken.min(*least);
    }
    (tree, world)
}

fn width(world: &World) -> f32 {
    let xs = world.start.iter().map(|aabb| aabb.min()[0]);
    xs.clone().fold(f32::MIN, f32::max) - xs.fold(f32::MAX, f32::min)
}

/// The crowd walks in straight lines. At the middle frame all of it stands on one point.
fn walk_crowd(world: &mut World, frame: usize) {
    let spot = world.start[1].min();
    let time = (frame + 1) as f32 / FRAMES as f32;
    let spread = (2.0 * time - 1.0).abs();
    world.moves.clear();
    for id in (0..world.start.len()).step_by(20) {
        let from = world.start[id].min();
        let other = world.start[world.start.len() - 1 - id].min();
        let turn = ((time - 0.5) * 100.0).clamp(0.0, 1.0);
        let end = |axis: usize| from[axis] + (other[axis] - from[axis]) * turn;
        let by = [0, 1, 2].map(|axis| spot[axis] + (end(axis) - spot[axis]) * spread - from[axis]);
        world.set(id, shifted(world.start[id], by));
    }
}
