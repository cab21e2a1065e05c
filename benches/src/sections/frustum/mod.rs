//! One view at a time, against every peer.

mod field;

use anyhow::Result;
use octacull_reference::Camera;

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
    let with_shares = Vec::from_iter(
        run.scenes(&["uniform-1m"], &["city-1m"])
            .iter()
            .map(Source::to_string),
    );
    for scene in run.scenes(STANDARD, LONG) {
        let mut rows = run.rows(&scene, WORKS);
        rows.retain(|(_, work)| {
            !matches!(work, Work::Share(_)) || with_shares.contains(&scene.to_string())
        });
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
    let wide = stage
        .cameras
        .iter()
        .map(Sight::new)
        .collect::<Result<Vec<_>>>()?;
    field.tune(&wide)?;

    for (row, work) in rows {
        run.show(row);
        let sights = Sight::all(&work.cameras(&stage), &stage.boxes)?;
        if *work == Work::Narrow {
            field.tune(&sights)?;
        }
        let caches = if *work == Work::Cold {
            Caches::Flushed
        } else {
            Caches::Kept
        };
        let pace = run.rounds_within(ROUNDS, work.allowance(stage.boxes.len()));
        let visible = sights.iter().map(|sight| sight.answer.len()).sum();
        let mut figures = vec![Figure::mean("visible", visible, sights.len())];
        figures.extend(
            field
                .race(&sights, caches, pace)
                .map_err(|error| error.context(row.clone()))?,
        );
        let table = if matches!(work, Work::Share(_)) {
            &SHARES
        } else {
            &CULLS
        };
        run.add(table, row, figures);
    }
    run.add(&MEMORY, &scene.to_string(), field.memory);
    run.add(&SETUP, &scene.to_string(), field.setup);
    Ok(())
}

impl Work {
    fn cameras(self, stage: &Stage) -> Vec<Camera> {
        match self {
            Self::Wide => stage.cameras.clone(),
            Self::Cold => stage.cameras[..COLD_VIEWS].to_vec(),
            Self::Pan => stage.pan(),
            Self::Share(share) => stage.overlooks(share),
            Self::Narrow => stage.narrow(),
        }
    }

    /// Most goes to the rows that are quoted most.
    fn allowance(self, objects: usize) -> Seconds {
        match self {
            Self::Wide if objects >= 1_000_000 => 0.6,
            Self::Cold => 0.1,
            _ if objects >= 1_000_000 => 0.1,
            _ => 0.04,
        }
    }
}
