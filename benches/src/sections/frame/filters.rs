//! Filtered views, which no peer has. Tags are dealt at random, which is the worst for a tree.

use anyhow::{Result, ensure};
use octacull::{BoxList, Cullable, Culler, Octree, View, ViewError};
use octacull_reference::frame;

use super::cascades;
use crate::contenders::Team;
use crate::race::{Race, Seconds, time_each};
use crate::report::{Figure, Heading};
use crate::run::Run;
use crate::stage::{Source, Stage, aabbs_of, views_of};

const CASCADES: Heading = Heading {
    name: "cascades",
    title: "A camera and four cascades, with layers and distance ranges",
    is_race: true,
};
const OPTIONS: Heading = Heading {
    name: "options",
    title: "One camera, with each option alone",
    is_race: true,
};

/// The layers of 95%, 80% and 1% of the objects.
const DRAWN: u32 = 0b001;
const CASTING: u32 = 0b010;
const RARE: u32 = 0b100;

const ROUNDS: usize = 15;

/// Takes a view, and the stage's unit.
type Variant = fn(View, f32) -> Result<View, ViewError>;

const VARIANTS: &[(&str, Variant)] = &[
    ("draw distance", |view, unit| {
        view.with_draw_distance(500.0 * unit)
    }),
    ("layers of 1%", |view, _| Ok(view.with_layers(RARE))),
    ("layers of 95%", |view, _| Ok(view.with_layers(DRAWN))),
    ("distance ranges", |view, _| view.with_distance_ranges()),
    ("exact test", |view, _| Ok(view.with_exact_test())),
    ("bounds", |view, _| Ok(view.with_bounds())),
    ("least size", |view, _| view.with_least_size(2.0 / 1080.0)),
    ("front to back", |view, _| view.with_front_to_back()),
];

struct Tagged {
    tree: Octree,
    list: BoxList,
}

pub(super) fn measure(run: &mut Run, scene: &Source) -> Result<()> {
    let (frames, variants) = (
        run.rows(scene, &[("cascades", ())]),
        run.rows(scene, VARIANTS),
    );
    if frames.is_empty() && variants.is_empty() {
        return Ok(());
    }
    run.show(&format!("{scene}, tagging"));
    let stage = scene.stage();
    let (tagged, cameras) = (Tagged::new(&stage)?, views_of(&stage.cameras)?);
    for (row, ()) in frames {
        run.show(&row);
        let figures = race_frames(run, &tagged, &cameras, stage.cameras[0].far)?;
        run.add(&CASCADES, &row, figures);
    }
    for (row, variant) in variants {
        run.show(&row);
        let views = cameras.iter().map(|view| variant(view.clone(), stage.unit));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let mut figures = vec![Figure::mean("ids", tagged.check(&views)?, views.len())];
        let mut race = Race::default();
        race.enter(
            "a plain view",
            "",
            pass(&tagged.tree, cameras.chunks(1).collect()),
        );
        race.enter(
            "with the option",
            "",
            pass(&tagged.tree, views.chunks(1).collect()),
        );
        figures.extend(race.run(run.rounds(ROUNDS))?);
        run.add(&OPTIONS, &row, figures);
    }
    Ok(())
}

fn race_frames(run: &Run, tagged: &Tagged, cameras: &[View], far: f32) -> Result<Vec<Figure>> {
    let frame_of = |camera: &View| -> Result<Vec<View>, ViewError> {
        let shadows = cascades(camera, far).map(|casters| Ok(casters?.with_layers(CASTING)));
        let views = [Ok(camera.clone().with_layers(DRAWN))]
            .into_iter()
            .chain(shadows);
        views
            .map(|view| view.and_then(View::with_distance_ranges))
            .collect()
    };
    let frames = cameras
        .iter()
        .map(frame_of)
        .collect::<Result<Vec<_>, _>>()?;
    let plain = Vec::from_iter(
        cameras
            .iter()
            .map(|camera| vec![camera.clone(); frames[0].len()]),
    );
    let ids = Figure::mean("ids", tagged.check(&frames.concat())?, frames.len());

    let mut race = Race::default();
    race.enter(
        Team::Octacull,
        "",
        pass(&tagged.tree, frames.iter().map(Vec::as_slice).collect()),
    );
    if run.has(Team::FlatScan) {
        race.enter(
            Team::FlatScan,
            "",
            pass(&tagged.list, frames.iter().map(Vec::as_slice).collect()),
        );
        race.enter(
            "five plain scans",
            "",
            pass(&tagged.list, plain.iter().map(Vec::as_slice).collect()),
        );
    }
    race.enter("making the views", "", || Ok(time_each(cameras, frame_of)));
    Ok([vec![ids], race.run(run.rounds_within(ROUNDS, 1.5))?].concat())
}

/// A sample: the mean time of some calls, with a culler of its own.
fn pass<'a>(
    boxes: &'a impl Cullable,
    calls: Vec<&'a [View]>,
) -> impl FnMut() -> Result<Seconds> + 'a {
    let mut culler = Culler::new();
    move || {
        Ok(time_each(&calls, |views| {
            culler.cull_views(boxes, views).len()
        }))
    }
}

impl Tagged {
    fn new(stage: &Stage) -> Result<Self> {
        let boxes = aabbs_of(&stage.boxes);
        let (mut tree, mut list) = (Octree::from_boxes(&boxes)?, BoxList::from_boxes(&boxes)?);
        for (id, object) in (0..).zip(frame::with_random_tags(&stage.boxes, 100.0 * stage.unit, 1))
        {
            tree.set_layers(id, object.layers)?;
            list.set_layers(id, object.layers)?;
            tree.set_distance_range(id, object.range.clone())?;
            list.set_distance_range(id, object.range)?;
        }
        Ok(Self { tree, list })
    }

    /// Checks that the tree and the list agree. Returns how many ids there are in all.
    fn check(&self, views: &[View]) -> Result<usize> {
        let (mut culler, mut total) = (Culler::new(), 0);
        for view in views {
            let mut of_tree = culler.cull(&self.tree, view).to_vec();
            let mut of_list = culler.cull(&self.list, view).to_vec();
            of_tree.sort_unstable();
            of_list.sort_unstable();
            ensure!(
                of_tree == of_list,
                "the tree and the list disagree on a filtered view"
            );
            total += of_tree.len();
        }
        Ok(total)
    }
}
