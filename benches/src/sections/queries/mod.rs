//! Boxes, spheres, rays and pairs, against parry3d and obvhs.

mod index;
mod obvhs;
mod ours;
mod parry;
mod work;

use std::time::Duration;

use ::obvhs::aabb::Aabb;
use ::obvhs::cwbvh::builder::build_cwbvh;
use anyhow::{Context, Result, ensure};
use octacull::Octree;
use octacull_reference::Bounds;
use rayon::prelude::*;

use self::obvhs::{Binary, Wide};
use super::{MILLIONS, on_threads};
use crate::contenders::obvhs::{Preset, build, with_leaves};
use crate::contenders::parry::{Parry, Strategy};
use crate::contenders::{Corners, Team, Tuned};
use crate::race::{Race, time};
use crate::report::{Figure, Heading};
use crate::run::Run;
use crate::stage::aabbs_of;
use index::Index;
use ours::Ours;
use parry::Asked;
use work::{ROWS, Work};

const QUERIES: Heading = Heading {
    name: "queries",
    title: "Spatial queries: the time for one",
    is_race: true,
};

const ROUNDS: usize = 11;

struct Peer {
    team: Team,
    setting: String,
    index: Box<dyn Index + Send>,
}

pub(super) fn measure(run: &mut Run) -> Result<()> {
    for scene in run.scenes(MILLIONS, &[]) {
        let rows = run.rows(&scene, ROWS);
        if rows.is_empty() {
            continue;
        }
        run.show(&format!("{scene}, building"));
        let stage = scene.stage();
        let ours = Ours::new(Octree::from_boxes(&aabbs_of(&stage.boxes))?);
        let mut peers = peers(run, &stage.boxes);
        for (row, make) in rows {
            run.show(&row);
            if let Some(work) = make(&stage, &ours) {
                let figures = race(run, &work, &ours, &mut peers).with_context(|| row.clone())?;
                run.add(&QUERIES, &row, figures);
            }
        }
    }
    Ok(())
}

/// obvhs's other presets and leaf sizes win no row by a margin that counts.
fn peers(run: &Run, boxes: &[Bounds]) -> Vec<Peer> {
    fn peer(team: Team, setting: &str, index: impl Index + Send + 'static) -> Peer {
        Peer {
            team,
            setting: setting.into(),
            index: Box::new(index),
        }
    }
    let [has_tuned, has_obvhs] = [Team::TunedObvhs, Team::Obvhs].map(|team| run.has(team));
    let presets = [
        ("fastest_build", Preset::fastest_build()),
        ("slow_build", Preset::slow_build()),
    ];
    let trees = [32, 255].map(|size| presets.map(|(name, preset)| (name, preset, size)));
    let trees = trees
        .as_flattened()
        .par_iter()
        .filter(|it| has_obvhs || has_tuned && it.2 == 32);
    let binaries = trees.flat_map_iter(|&(name, preset, size)| {
        let (bvh, setting) = (
            build(boxes, with_leaves(preset, size)),
            format!("{name}, leaves of {size}"),
        );
        let tuned = (size == 32).then(|| {
            peer(
                Team::TunedObvhs,
                &setting,
                Tuned::<Aabb>::new(bvh.clone(), boxes),
            )
        });
        tuned
            .into_iter()
            .chain([peer(Team::Obvhs, &setting, Binary::new(bvh, boxes))])
    });
    let wide = || {
        let aabbs = Vec::from_iter(boxes.iter().map(Corners::corners));
        let bvh = build_cwbvh(&aabbs, Preset::slow_build(), &mut Duration::default());
        peer(Team::Obvhs, "CwBvh", Wide::new(bvh, boxes))
    };
    let (mut peers, wide) = rayon::join(|| binaries.collect::<Vec<_>>(), || has_obvhs.then(wide));
    peers.extend(wide);
    if run.has(Team::Parry3d) {
        let (binned, ploc) = rayon::join(
            || Parry::new(boxes, Strategy::Binned),
            || Parry::new(boxes, Strategy::Ploc),
        );
        peers.extend([
            peer(
                Team::Parry3d,
                "binned",
                Asked::new(binned.clone(), boxes, false),
            ),
            peer(
                Team::Parry3d,
                "binned, by iterator",
                Asked::new(binned, boxes, true),
            ),
            peer(Team::Parry3d, "PLOC", Asked::new(ploc, boxes, false)),
        ]);
    }
    peers.retain(|peer| run.has(peer.team));
    peers
}

fn race(run: &Run, work: &Work, ours: &Ours, peers: &mut [Peer]) -> Result<Vec<Figure>> {
    let mut ours = ours.clone();
    let Some(expected) = work.answers(&mut ours) else {
        return Ok(vec![Figure::missing("found", "too many to compare")]);
    };
    let found = Figure::mean("found", expected.iter().map(Vec::len).sum(), work.len());
    let pools = if matches!(work, Work::Pairs) {
        run.pools()?
    } else {
        Vec::new()
    };
    let mut parallel = Vec::from_iter(
        pools
            .into_iter()
            .map(|pool| (on_threads(&pool), ours.on(pool))),
    );

    let mut rivals: Vec<(&str, &str, &mut dyn Index)> =
        vec![(Team::Octacull.name(), "", &mut ours)];
    rivals.extend(
        peers
            .iter_mut()
            .map(|it| (it.team.name(), &*it.setting, &mut *it.index as _)),
    );
    rivals.extend(
        parallel
            .iter_mut()
            .map(|(name, ours)| (&**name, "", ours as _)),
    );
    let mut race = Race::default();
    for (name, setting, index) in rivals {
        if let Some(answers) = work.answers(index) {
            ensure!(
                work.agree(&expected, &answers),
                "{name}, {setting} disagrees with octacull"
            );
            race.enter(name, setting, || {
                Ok(time(|| work.run(index)) / work.len() as f64)
            });
        }
    }
    Ok([vec![found], race.run(run.rounds_within(ROUNDS, 0.15))?].concat())
}
