//! One view at a time, against every peer.

mod field;

use anyhow::{Context, Result};
use octacull_reference::Camera;

use super::MILLIONS;
use crate::contenders::Caches;
use crate::race::Seconds;
use crate::report::{Figure, Heading};
use crate::run::Run;
use crate::sight::Sight;
use crate::stage::{Source, Stage};
use field::Field;

const CULLS: Heading = Heading {
    name: "frustum",
    title: "Frustum culls: the time for a view",
    is_race: true,
};
const SHARES: Heading = Heading {
    name: "shares",
    title: "From none visible to all, seen from outside: the time for a view",
    is_race: true,
};
const MEMORY: Heading = Heading {
    name: "memory",
    title: "Memory for an object",
    is_race: false,
};
const SETUP: Heading = Heading {
    name: "setup",
    title: "Making each contender ready to cull, timed once",
    is_race: true,
};

const STANDARD: &[&str] = &[
    "uniform-100",
    "uniform-1k",
    "uniform-10k",
    "uniform-100k",
    "uniform-1m",
    "city-10k",
    "city-100k",
    "city-1m",
    "giants-10k",
    "giants-100k",
    "giants-1m",
];
const LONG: &[&str] = &[
    "uniform-10m",
    "city-100",
    "city-1k",
    "city-10m",
    "giants-100",
    "giants-1k",
    "giants-10m",
];

const ROUNDS: usize = 51;

/// A flush takes far longer than most views do, so fewer are timed.
const COLD_VIEWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Wide,
    Cold,
    Pan,
    Share(f32),
    Narrow,
}

/// Narrow comes last, because Ogre changes its depth for it.
const WORKS: &[(&str, Work)] = &[
    ("wide", Work::Wide),
    ("cold", Work::Cold),
    ("pan", Work::Pan),
    ("0% visible", Work::Share(0.0)),
    ("0.1% visible", Work::Share(0.001)),
    ("1% visible", Work::Share(0.01)),
    ("10% visible", Work::Share(0.1)),
    ("50% visible", Work::Share(0.5)),
    ("100% visible", Work::Share(1.0)),
    ("narrow", Work::Narrow),
];

pub(super) fn measure(run: &mut Run) -> Result<()> {
    let overlooked = run.scenes(&["uniform-1m"], &["city-1m"]);
    for scene in run.scenes(STANDARD, LONG) {
        let has_shares = overlooked
            .iter()
            .any(|it| it.to_string() == scene.to_string());
        let mut rows = run.rows(&scene, WORKS);
        rows.retain(|(_, work)| has_shares || !matches!(work, Work::Share(_)));
        if !rows.is_empty() {
            measure_scene(run, &scene, &rows)?;
        }
    }
    Ok(())
}

fn measure_scene(run: &mut Run, scene: &Source, rows: &[(String, Work)]) -> Result<()> {
    run.show(&format!("{scene}, building"));
    let stage = scene.stage();
    let mut field = Field::new(run, &stage)?;
    field.tune(&Sight::all(&stage.cameras, &[])?)?;

    for (row, work) in rows {
        run.show(row);
        let sights = Sight::all(&work.cameras(run, &stage), &stage.boxes)?;
        if *work == Work::Narrow {
            field.tune(&sights)?;
        }
        let pace = run.rounds_within(ROUNDS, work.allowance(scene));
        let times = field.race(&sights, work.caches(), pace);
        let visible = sights.iter().map(|sight| sight.answer.len()).sum();
        let mut figures = vec![Figure::mean("visible", visible, sights.len())];
        figures.extend(times.with_context(|| row.clone())?);
        run.add(work.table(), row, figures);
    }
    run.add(&MEMORY, &scene.to_string(), field.memory);
    run.add(&SETUP, &scene.to_string(), field.setup);
    Ok(())
}

impl Work {
    fn cameras(self, run: &Run, stage: &Stage) -> Vec<Camera> {
        match self {
            Self::Wide => stage.cameras.clone(),
            Self::Cold => stage.cameras[..run.by_size(1, COLD_VIEWS, COLD_VIEWS)].to_vec(),
            Self::Pan => stage.pan(),
            Self::Share(share) => stage.overlooks(share),
            Self::Narrow => stage.narrow(),
        }
    }

    fn caches(self) -> Caches {
        match self {
            Self::Cold => Caches::Flushed,
            _ => Caches::Kept,
        }
    }

    fn table(self) -> &'static Heading {
        match self {
            Self::Share(_) => &SHARES,
            _ => &CULLS,
        }
    }

    /// Most goes to the rows that are quoted most.
    fn allowance(self, scene: &Source) -> Seconds {
        match self {
            Self::Wide if MILLIONS.contains(&&*scene.to_string()) => 0.7,
            _ if scene.count() >= 1_000_000 => 0.1,
            Self::Cold => 0.08,
            _ => 0.03,
        }
    }
}
