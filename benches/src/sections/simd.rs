//! The same tree on each SIMD level.

use anyhow::{Context, Result};
use octacull::{Culler, Octree, SimdLevel};

use super::MILLIONS;
use crate::contenders::{Caches, Contender, Ours};
use crate::race::Race;
use crate::report::Heading;
use crate::run::Run;
use crate::sight::{Leeway, Sight};
use crate::stage::aabbs_of;

const SIMD: Heading = Heading {
    name: "simd",
    title: "Each SIMD level: the time for a view",
    is_race: true,
};

const ROUNDS: usize = 15;

pub(super) fn measure(run: &mut Run) -> Result<()> {
    let levels = Vec::from_iter(SimdLevel::supported());
    for scene in run.scenes(MILLIONS, &["uniform-10k", "giants-1m"]) {
        for (row, ()) in run.rows(&scene, &[("wide", ())]) {
            run.show(&row);
            let stage = scene.stage();
            let sights = &Sight::all(&stage.cameras, &stage.boxes)?;
            let tree = Octree::from_boxes(&aabbs_of(&stage.boxes))?;
            let mut race = Race::default();
            for &level in levels.iter().rev() {
                let mut ours = Ours {
                    boxes: tree.clone(),
                    culler: Culler::new().with_simd_level(level)?,
                };
                ours.check(&stage.boxes, sights, Leeway::Promise)
                    .with_context(|| format!("{row}: {level}"))?;
                race.enter(level, "", move || ours.pass(sights, Caches::Kept));
            }
            let figures = race.run(run.rounds_within(ROUNDS, 0.3))?;
            run.add(&SIMD, &row, figures);
        }
    }
    Ok(())
}
