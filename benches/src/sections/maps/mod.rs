//! Real maps against Irrlicht's loader and octree scene node, and as levels, stage by stage.

mod loading;
mod world;

use std::hint::black_box;

use anyhow::{Context, Result};
use bsp_format::{Map, Shaders};
use octacull_scene::{Eye, IndexLists, Level, LevelCuller, MeshCuller};

use crate::contenders::Team;
use crate::engines::Irrlicht;
use crate::race::{Pace, Race, Seconds, time, try_time};
use crate::report::{Figure, Heading};
use crate::run::{Missing, Run};
use crate::stage::Maps;
use world::{OPTIONS, World, load};

pub(super) use loading::measure as loading;

const LOAD: Heading = Heading {
    name: "map-load",
    title: "From a map's bytes to its mesh buffers",
    is_race: true,
};
const BUILD: Heading = Heading {
    name: "map-build",
    title: "Building the index of a map's world",
    is_race: true,
};
const CULL: Heading = Heading {
    name: "map-cull",
    title: "A view of it, to draw ranges or index lists",
    is_race: true,
};
const TRIANGLES: Heading = Heading {
    name: "map-triangles",
    title: "Triangles submitted, over those that touch the frustum",
    is_race: false,
};
const LEVELS: Heading = Heading {
    name: "levels",
    title: "A view of the level, by the stages used",
    is_race: false,
};

pub(crate) const NAMES: &[&str] = &[
    "aggressor",
    "oa_dm4",
    "oa_dm1",
    "wrackdm17",
    "oasago2",
    "ctf_inyard",
    "oa_ctf2",
    "czest3ctf",
];

const ROUNDS: usize = 15;

/// The passes over all cameras that make one sample, after one that warms the caches.
const PASSES: usize = 2;

pub(super) fn measure(run: &mut Run) -> Result<()> {
    let maps = match Maps::open(run.options, NAMES) {
        Err(error) if error.is::<Missing>() => {
            for table in [&LOAD, &BUILD, &CULL, &TRIANGLES, &LEVELS] {
                run.add(table, "all", vec![Figure::missing("maps", &error)]);
            }
            return Ok(());
        }
        maps => maps?,
    };
    for name in &maps.names {
        if run.wants(name) {
            run.show(name);
            measure_map(run, name, &maps.read(name)?).with_context(|| name.clone())?;
        }
    }
    Ok(())
}

fn measure_map(run: &mut Run, name: &str, bytes: &[u8]) -> Result<()> {
    let map = Map::parse(bytes)?;
    let world = &World::new(&map)?;
    if world.views.is_empty() {
        run.add(
            &LOAD,
            name,
            vec![Figure::missing(
                Team::Octacull,
                format!("{name} has no spawn point"),
            )],
        );
        return Ok(());
    }
    let mesh = &world.build()?;
    let (counts, views) = (world.check(mesh)?, world.views.len());
    let over_those_in_view =
        |team, triangles: usize| Figure::ratio(team, triangles as f64 / counts.in_frustum as f64);
    let mut triangles = vec![
        Figure::count("triangles", world.triangles()),
        Figure::count("buffers", world.buffers.len()),
        Figure::mean("in the frustum", counts.in_frustum, views),
        Figure::mean("our draws", counts.draws, views),
        over_those_in_view(Team::Octacull, counts.submitted),
    ];

    let is_own = run.options.names_maps();
    let mut rival = match run.has(Team::Irrlicht).then(|| world.in_irrlicht(bytes)) {
        None => Rival::default(),
        Some(Ok((irrlicht, submitted))) => {
            triangles.push(over_those_in_view(Team::Irrlicht, submitted));
            Rival {
                irrlicht: Some(irrlicht),
                absent: None,
            }
        }
        Some(Err(error)) if is_own || error.is::<Missing>() => Rival {
            irrlicht: None,
            absent: Some(Figure::missing(Team::Irrlicht, error)),
        },
        Some(Err(error)) => return Err(error.context(Team::Irrlicht)),
    };
    triangles.extend(rival.absent.clone());

    let pace = run.rounds_within(ROUNDS, 0.4);
    let mut race = Race::default();
    race.enter(Team::Octacull, "", || try_time(|| load(bytes)));
    run.add(
        &LOAD,
        name,
        rival.join(race, pace, |it| Ok(it.load_map()?.0))?,
    );

    let mut race = Race::default();
    race.enter(Team::Octacull, "", || try_time(|| world.build()));
    run.add(&BUILD, name, rival.join(race, pace, Irrlicht::build)?);

    let (mut for_ranges, mut for_lists) = (MeshCuller::new(), MeshCuller::new());
    let (mut lists, mut race) = (IndexLists::new(), Race::default());
    race.enter(Team::Octacull, "to ranges", || {
        Ok(passes(views, |at| {
            _ = black_box(for_ranges.cull(mesh, &world.views[at]))
        }))
    });
    race.enter("to lists", "", || {
        Ok(passes(views, |at| {
            black_box(&mut lists).refill(for_lists.cull(mesh, &world.views[at]))
        }))
    });
    run.add(
        &CULL,
        name,
        rival.join(race, pace, |it| {
            Ok(it.cull(PASSES)? / (PASSES * views) as f64)
        })?,
    );
    run.add(&TRIANGLES, name, triangles);
    run.add(
        &LEVELS,
        name,
        stages(world, &Level::new(map, OPTIONS, &Shaders::new())?, pace)?,
    );
    Ok(())
}

/// Irrlicht; or why not; or neither, if it was not asked for.
#[derive(Default)]
struct Rival {
    irrlicht: Option<Irrlicht>,
    absent: Option<Figure>,
}

impl Rival {
    fn join<'a>(
        &'a mut self,
        mut race: Race<'a>,
        pace: Pace,
        sample: impl Fn(&mut Irrlicht) -> Result<Seconds> + 'a,
    ) -> Result<Vec<Figure>> {
        if let Some(irrlicht) = &mut self.irrlicht {
            race.enter(Team::Irrlicht, "", move || sample(irrlicht));
        }
        Ok(race
            .run(pace)?
            .into_iter()
            .chain(self.absent.clone())
            .collect())
    }
}

/// The eye changes cluster every fourth view, far more often than in play.
fn stages(world: &World, level: &Level, pace: Pace) -> Result<Vec<Figure>> {
    let (mut race, mut faces, views) = (Race::default(), Vec::new(), world.views.len());
    for (stages, name) in (0..).zip(["frustum", "+ PVS", "+ back faces"]) {
        let mut culler = LevelCuller::new();
        let mut cull = move |at: usize| {
            let eye = Eye::at(world.cameras[at].eye)
                .use_pvs(stages > 0)
                .drop_back_faces(stages > 1);
            culler.cull(level, &world.views[at], eye).faces().len()
        };
        faces.push(Figure::mean(
            format!("{name}: faces"),
            (0..views).map(&mut cull).sum(),
            views,
        ));
        race.enter(name, "", move || {
            Ok(passes(views, |at| _ = black_box(cull(at))))
        });
    }
    Ok([race.run(pace)?, faces].concat())
}

/// The time for a view, measured as Irrlicht's driver does it.
fn passes(views: usize, mut cull: impl FnMut(usize)) -> Seconds {
    let mut pass = || (0..views).for_each(&mut cull);
    pass();
    time(|| (0..PASSES).for_each(|_| pass())) / (PASSES * views) as f64
}
