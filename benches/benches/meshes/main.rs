//! Static meshes against Irrlicht's octree scene node, and levels stage by stage, on eight maps.
//!
//! `cargo bench -p octacull-benches --bench meshes [-- WORDS]` runs the maps whose names contain
//! any of the words, or all of them.

mod irrlicht;
mod maps;
mod scene;

use std::hint::black_box;
use std::time::Duration;

use bsp_format::{Map, MeshOptions, Shaders};
use octacull_benches::turns::{is_chosen, medians, time};
use octacull_scene::{Eye, IndexLists, Level, LevelCuller, MeshCuller};

use irrlicht::Irrlicht;
use maps::{Column, Row, print_table};
use scene::Scene;

const ROUNDS: usize = 11;

/// The passes over all cameras that make one sample.
const PASSES: u32 = 4;

const SUBMITTED: &[Column] = &[
    ("triangles", 0),
    ("buffers", 0),
    ("in frustum", 0),
    ("octacull", 2),
    ("Irrlicht", 2),
    ("our draws", 0),
];

const TIMES: &[Column] = &[
    ("ranges, us", 2),
    ("lists, us", 2),
    ("Irrlicht", 2),
    ("x ranges", 1),
    ("x lists", 1),
    ("build, ms", 2),
    ("Irrlicht", 2),
    ("x build", 1),
];

const LEVELS: &[Column] = &[
    ("frustum: faces", 0),
    ("draws", 0),
    ("us", 1),
    ("+ PVS: faces", 0),
    ("draws", 0),
    ("us", 1),
    ("+ backs: faces", 0),
    ("draws", 0),
    ("us", 1),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let archive = maps::archive()?;
    let mut irrlicht = Irrlicht::start();
    let [mut submitted, mut times, mut levels]: [Vec<Row>; 3] = Default::default();
    for name in maps::NAMES.into_iter().filter(|name| is_chosen(name)) {
        let bytes = archive.read_map(name)?;
        let map = Map::parse(&bytes)?;
        let scene = Scene::new(&map);
        submitted.push((name, count(&scene, irrlicht.as_mut().ok())));
        times.push((name, race(&scene, irrlicht.as_mut().ok())));
        let level = Level::new(map, MeshOptions::new(), &Shaders::new())?;
        levels.push((name, stages(&scene, &level)));
    }
    if times.is_empty() {
        return Err(format!("the maps are {}", maps::NAMES.join(", ")).into());
    }

    let title = "Triangles submitted, as a multiple of those in the frustum";
    print_table(title, SUBMITTED, &submitted);
    print_table("A cull to ranges or to lists, and a build", TIMES, &times);
    if let Err(missing) = irrlicht {
        println!("Irrlicht is {missing}");
    }
    print_table("A cull of the level, by the stages used", LEVELS, &levels);
    Ok(())
}

/// Checks both sides, and leaves Irrlicht with the scene built.
fn count(scene: &Scene, irrlicht: Option<&mut Irrlicht>) -> Vec<f64> {
    let mesh = scene.build();
    let ours = scene.check(&mesh);
    let theirs = irrlicht.map_or(f64::NAN, |irrlicht| {
        irrlicht.set_scene(&scene.buffers, &scene.cameras);
        irrlicht.build();
        scene.check_irrlicht(&irrlicht.submitted()) as f64
    });
    let (views, in_frustum) = (scene.views.len() as f64, ours.in_frustum as f64);
    vec![
        mesh.source_triangles().len() as f64,
        scene.buffers.len() as f64,
        in_frustum / views,
        ours.submitted as f64 / in_frustum,
        theirs / in_frustum,
        ours.draws as f64 / views,
    ]
}

fn race(scene: &Scene, mut irrlicht: Option<&mut Irrlicht>) -> Vec<f64> {
    let mesh = scene.build();
    let (mut culler, mut lists) = (MeshCuller::new(), IndexLists::new());
    let engines = usize::from(irrlicht.is_some());
    let culls = medians(2 + engines, ROUNDS, |rival| match (rival, &mut irrlicht) {
        (2, Some(irrlicht)) => irrlicht.cull(PASSES),
        (1, _) => passes(scene, |view| {
            lists.refill(culler.cull(&mesh, &scene.views[view]));
            black_box(&lists);
        }),
        _ => passes(scene, |view| {
            black_box(culler.cull(&mesh, &scene.views[view]));
        }),
    });
    let builds = medians(1 + engines, ROUNDS, |rival| match (rival, &mut irrlicht) {
        (1, Some(irrlicht)) => irrlicht.build(),
        _ => time(|| scene.build()),
    });

    let micros = |rival| culls.get(rival).map_or(f64::NAN, |&it| a_view(scene, it));
    let millis = |time: &Duration| time.as_secs_f64() * 1e3;
    let [ranges, lists, their_cull] = [0, 1, 2].map(micros);
    let [build, their_build] = [0, 1].map(|rival| builds.get(rival).map_or(f64::NAN, millis));
    vec![
        ranges,
        lists,
        their_cull,
        their_cull / ranges,
        their_cull / lists,
        build,
        their_build,
        their_build / build,
    ]
}

/// The eye changes cluster every fourth view, far more often than in play.
fn stages(scene: &Scene, level: &Level) -> Vec<f64> {
    let mut culler = LevelCuller::new();
    let mut cull = |stages: usize, view: usize| {
        let eye = Eye::at(scene.cameras[view].eye);
        let eye = eye.use_pvs(stages > 0).drop_back_faces(stages > 1);
        let seen = culler.cull(level, &scene.views[view], eye);
        [seen.faces().len(), seen.draws().records().len()]
    };
    let times = medians(3, ROUNDS, |stages| {
        passes(scene, |view| _ = black_box(cull(stages, view)))
    });
    let views = scene.views.len();
    let figures = times.into_iter().enumerate().flat_map(|(stages, time)| {
        let [faces, draws] = [0, 1].map(|count| {
            let sum: usize = (0..views).map(|view| cull(stages, view)[count]).sum();
            sum as f64 / views as f64
        });
        [faces, draws, a_view(scene, time)]
    });
    figures.collect()
}

/// Times [`PASSES`] over all views, after one that warms the caches, as the driver does.
fn passes(scene: &Scene, mut cull: impl FnMut(usize)) -> Duration {
    let mut pass = || (0..scene.views.len()).for_each(&mut cull);
    pass();
    time(|| (0..PASSES).for_each(|_| pass()))
}

/// Microseconds a view, of a sample.
fn a_view(scene: &Scene, sample: Duration) -> f64 {
    sample.as_secs_f64() * 1e6 / f64::from(PASSES) / scene.views.len() as f64
}
