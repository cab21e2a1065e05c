//! Culling must not show: each picture is held to the one with nothing culled.

use std::collections::HashSet;
use std::convert::identity;

use octacull_viewer::{Counts, Pose, Settings, Source, Viewer};

use crate::support::{maps, pixels_that_differ, viewer_of};

/// No multiple of the occlusion buffer's size, so that their pixels' centres differ.
const SIZE: [u32; 2] = [800, 450];

/// The PVS and the occlusion buffer may change fewer pixels than this: 0.1%.
const TOLERANCE: usize = (SIZE[0] * SIZE[1] / 1000) as usize;

/// To the left and upward, at each of the first spawn points.
const TURNS: [[f32; 2]; 4] = [[0.0, 0.0], [0.4, -0.3], [-0.7, 0.2], [0.1, -0.1]];

/// Small enough to draw unculled in software.
const DOWNTOWN: Source<'_> = Source::downtown(500.0);

/// How the pictures from one pose differ from the unculled one.
#[derive(Debug)]
struct Trial {
    with_frustum: usize,
    with_every_stage: usize,
    counts: Counts,
}

impl Trial {
    fn new(viewer: &mut Viewer, pose: Pose, culled_from: Pose) -> Self {
        let mut picture = |frustum, others| {
            viewer.settings = Settings {
                frozen: Some(culled_from),
                frustum,
                pvs: others,
                occlusion: others,
                ..Settings::at(pose)
            };
            (viewer.screenshot(SIZE).unwrap(), viewer.counts())
        };
        let (truth, all) = picture(false, false);
        let colours = HashSet::<_>::from_iter(truth.pixels().step_by(13)).len();
        assert!(colours > 20, "blank pictures would agree too");
        let (in_frustum, _) = picture(true, false);
        let (culled, counts) = picture(true, true);
        assert_eq!([all.total(), counts.total()], [all.drawn; 2]);
        Self {
            with_frustum: pixels_that_differ(&in_frustum, &truth),
            with_every_stage: pixels_that_differ(&culled, &truth),
            counts,
        }
    }

    fn passes(&self) -> bool {
        self.with_frustum == 0 && self.with_every_stage < TOLERANCE
    }
}

fn trials(viewer: &mut Viewer, culled_from: impl Fn(Pose) -> Pose) -> Vec<Trial> {
    let (spawns, up) = (viewer.scene().spawns().to_vec(), viewer.scene().up());
    let turned = |(spawn, turn): (&Pose, _)| spawn.turned(turn, up);
    let poses = spawns[..TURNS.len()].iter().zip(TURNS).map(turned);
    Vec::from_iter(poses.map(|pose| Trial::new(viewer, pose, culled_from(pose))))
}

#[track_caller]
fn assert_that_they_pass_and_cull(trials: &[Trial]) {
    assert!(trials.iter().all(Trial::passes), "{trials:#?}");
    assert!(trials.iter().any(|trial| trial.counts.outside > 0));
    assert!(trials.iter().any(|trial| trial.counts.occluded > 0));
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan, and scripts/fetch-maps"]
fn culling_does_not_show_in_real_maps() {
    for name in ["oa_dm1", "oa_dm4", "aggressor", "oasago2"] {
        println!("{name}");
        let mut viewer = viewer_of(&Source::map(&maps(), Some(name)).unwrap());
        let trials = trials(&mut viewer, identity);
        assert_that_they_pass_and_cull(&trials);
        assert!(trials.iter().any(|it| it.counts.not_in_pvs > Some(0)));
    }
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan"]
fn culling_does_not_show_in_the_city_as_its_traffic_moves() {
    let mut viewer = viewer_of(&DOWNTOWN);
    let at_first = viewer.screenshot(SIZE).unwrap();
    viewer.animate(20.0).unwrap();
    assert!(viewer.screenshot(SIZE).unwrap() != at_first);
    assert_that_they_pass_and_cull(&trials(&mut viewer, identity));
}

#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan, and scripts/fetch-maps"]
fn a_cull_that_looks_a_little_aside_fails() {
    for source in [Source::map(&maps(), Some("oa_dm1")).unwrap(), DOWNTOWN] {
        let mut viewer = viewer_of(&source);
        let up = viewer.scene().up();
        let trials = trials(&mut viewer, |pose| pose.turned([0.1, 0.0], up));
        assert!(!trials.iter().all(Trial::passes));
        assert!(trials.iter().any(|it| it.with_frustum > 0));
        assert!(trials.iter().any(|it| it.with_every_stage >= TOLERANCE));
    }
}

/// Its frustum holds all of the true one, so only the other stages can be to blame.
#[test]
#[ignore = "needs a GPU or Mesa's software Vulkan, and scripts/fetch-maps"]
fn a_cull_from_behind_the_camera_fails_by_its_occlusion() {
    for (source, back) in [
        (Source::map(&maps(), Some("oa_dm1")).unwrap(), 100.0),
        (DOWNTOWN, 30.0),
    ] {
        let mut viewer = viewer_of(&source);
        let up = viewer.scene().up();
        let trials = trials(&mut viewer, |pose| pose.moved([0.0, 0.0, -back], up));
        assert!(trials.iter().all(|it| it.with_frustum == 0));
        assert!(!trials.iter().all(Trial::passes));
    }
}
