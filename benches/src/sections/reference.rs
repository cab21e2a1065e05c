//! Real Ogre as the judge of the Ogre-style reference, which in turn judges octacull in the tests.

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use octacull_reference::Bounds;

use crate::contenders::{Contender, OgreStyle, Team};
use crate::engines::{Layout, Ogre};
use crate::report::{Figure, Heading};
use crate::run::{Missing, Run};
use crate::sight::{Leeway, Sight};
use crate::stage::{Stage, centre_of};

const REFERENCE: Heading = Heading {
    name: "reference",
    title: "The Ogre-style reference against real Ogre",
    is_race: false,
};

pub(super) fn measure(run: &mut Run) -> Result<()> {
    for scene in run.scenes(&["uniform-100k", "city-100k", "giants-100k"], &["city-1m"]) {
        let row = scene.to_string();
        if run.has(Team::Ogre) && run.wants(&row) {
            run.show(&row);
            let figures = match compare(&scene.stage()) {
                Err(error) if error.is::<Missing>() => vec![Figure::missing(Team::Ogre, error)],
                figures => {
                    figures.with_context(|| format!("{row}: the reference differs from Ogre"))?
                }
            };
            run.add(&REFERENCE, &row, figures);
        }
    }
    Ok(())
}

fn compare(stage: &Stage) -> Result<Vec<Figure>> {
    let (boxes, layout) = (&stage.boxes, Layout::new(stage));
    let mut ogre = Ogre::start(&layout)?;
    ogre.build_bare(boxes, &layout.order)?;
    let mut reference = OgreStyle::new(boxes, &layout);

    // Ogre halves its cells in f32, and the reference in f64.
    let [low, high] = [layout.world.min, layout.world.max].map(|corner| Vec3::from(corner).abs());
    let rounding = 4.0 * f32::EPSILON * low.max(high).max_element();
    let mut parted = 0;
    for ((id, bounds), theirs) in (0..).zip(boxes).zip(ogre.octants()?) {
        let ours = reference
            .manager
            .octant_of(id)
            .context("a node is lost")?
            .cell;
        let is_near = |a, b| Vec3::from(a).abs_diff_eq(Vec3::from(b), rounding);
        if !(is_near(ours.min, theirs.min) && is_near(ours.max, theirs.max)) {
            let is_excused = [ours, theirs]
                .iter()
                .any(|cell| is_on_edge(bounds, cell, rounding));
            ensure!(is_excused, "box {id} is in {ours:?}, and not in {theirs:?}");
            parted += 1;
        }
    }

    let (mut visible, mut at_far_plane, mut elsewhere) = (0, 0, 0);
    for camera in &stage.cameras {
        let mut sight = Sight::new(camera)?;
        sight.answer = reference.cull(&sight)?.to_vec();
        visible += sight.answer.len();
        for id in sight.check(boxes, ogre.cull(&sight)?, Leeway::FarPlane)? {
            match sight.is_close_call(&boxes[id as usize], Leeway::Rounding) {
                true => elsewhere += 1,
                false => at_far_plane += 1,
            }
        }
    }
    Ok(vec![
        Figure::count("in the same octant", boxes.len() - parted),
        Figure::count("on an octant's edge", parted),
        Figure::count("visible, in all views", visible),
        Figure::count("differ by Ogre's far plane", at_far_plane),
        Figure::count("differ by rounding", elsewhere),
    ])
}

/// Whether rounding decides if a box belongs in a cell: by its centre, or by its size.
fn is_on_edge(bounds: &Bounds, cell: &Bounds, rounding: f32) -> bool {
    let size = |it: &Bounds| Vec3::from(it.max) - Vec3::from(it.min);
    let centre = centre_of(bounds);
    let gaps = [
        centre - Vec3::from(cell.min),
        centre - Vec3::from(cell.max),
        size(bounds) - size(cell),
    ];
    gaps.iter()
        .any(|gap| gap.abs().min_element() <= 2.0 * rounding)
}
