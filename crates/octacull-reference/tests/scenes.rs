//! The scenes are what their descriptions say.

use octacull_reference::oracle::{self, Verdict};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, DepthOrder, DepthRange, planes_of_matrix};

type Generator = fn(usize, u64) -> Scene;

const BENCHMARK: [Generator; 3] = [scenes::uniform, scenes::city, scenes::giants];
const AWKWARD: [Generator; 4] = [
    scenes::coincident,
    scenes::flat,
    scenes::far_from_origin,
    scenes::outliers,
];

/// The percentage of the boxes that a camera sees, averaged over cameras and seeds.
fn percent_visible(generate: Generator) -> f64 {
    let (mut visible, mut total) = (0, 0);
    for seed in 0..16 {
        let scene = generate(500, seed);
        for camera in &scene.cameras {
            visible += oracle::visible(&scene.boxes, &camera.planes()).len();
            total += scene.boxes.len();
        }
    }
    100.0 * visible as f64 / total as f64
}

fn sizes(bounds: &Bounds) -> [f32; 3] {
    [0, 1, 2].map(|axis| bounds.max[axis] - bounds.min[axis])
}

#[test]
fn scenes_are_repeatable_and_well_formed() {
    for generate in BENCHMARK.into_iter().chain(AWKWARD) {
        let scene = generate(1000, 1);
        assert_eq!(scene, generate(1000, 1));
        assert_ne!(scene, generate(1000, 2));
        assert_eq!(scene.cameras, generate(0, 1).cameras);
        assert_eq!(scene.boxes.len(), 1000);
        assert!(scene.boxes.iter().flat_map(sizes).all(|size| size >= 0.0));
        assert!(scene.narrow().cameras.iter().all(|c| c.far == 150.0));
    }
}

#[test]
fn cameras_see_the_stated_share() {
    let uniform = percent_visible(scenes::uniform);
    assert!((6.2..7.2).contains(&uniform), "{uniform}");
    let city = percent_visible(scenes::city);
    assert!((4.3..5.7).contains(&city), "{city}");
    for share in AWKWARD.map(percent_visible) {
        assert!((15.0..70.0).contains(&share), "{share}");
    }
}

#[test]
fn the_city_keeps_to_its_limits() {
    for Bounds { min, max } in scenes::city(20_000, 1).boxes {
        assert!(min[1] >= 0.0 && max[1] <= 100.0);
        assert!(
            [0, 2]
                .iter()
                .all(|&a| min[a] <= 4000.0 && max[a] >= -4000.0)
        );
    }
}

#[test]
fn one_box_in_two_hundred_is_a_giant() {
    let boxes = scenes::giants(100_000, 1).boxes;
    let giants = boxes.iter().filter(|b| sizes(b)[0] >= 50.0).count();
    assert!((430..570).contains(&giants), "{giants}");
}

#[test]
fn flat_boxes_are_rectangles_segments_and_points() {
    let mut by_dimension = [0; 4];
    for bounds in scenes::flat(1000, 1).boxes {
        by_dimension[sizes(&bounds).iter().filter(|&&size| size > 0.0).count()] += 1;
    }
    let [points, segments, rectangles, solids] = by_dimension;
    assert!(points > 50 && segments > 50 && rectangles > 50);
    assert_eq!(solids, 0);
}

#[test]
fn outliers_are_remote_or_infinite() {
    let boxes = scenes::outliers(2000, 1).boxes;
    assert!(boxes.contains(&Bounds::EVERYTHING));
    assert!(
        boxes
            .iter()
            .any(|b| (1e25..=1e30).contains(&b.min[0].abs()))
    );
}

#[test]
fn each_plane_is_grazed_from_both_sides_and_decides_alone() {
    let scene = scenes::uniform(0, 1);
    for camera in &scene.cameras[..8] {
        let matrix = camera.matrix(DepthRange::ZeroToOne, DepthOrder::Reversed);
        let planes = planes_of_matrix(matrix, DepthRange::ZeroToOne);
        let boxes = scenes::grazing(&planes, camera.eye, 300.0, 1200, 1);

        for (index, &plane) in planes.iter().enumerate() {
            let mut others = planes.clone();
            others.remove(index);
            // The same plane a hair further in, to tell grazing boxes from those deep inside.
            let length = plane[..3].iter().map(|n| n * n).sum::<f64>().sqrt();
            let inset = [plane[0], plane[1], plane[2], plane[3] - 0.01 * length];

            let verdicts: Vec<Verdict> = boxes
                .iter()
                .filter(|bounds| oracle::judge(bounds, &others) == Verdict::Visible)
                .filter(|bounds| oracle::judge(bounds, &[inset]) != Verdict::Visible)
                .map(|bounds| oracle::judge(bounds, &[plane]))
                .collect();
            for verdict in [Verdict::Visible, Verdict::Borderline, Verdict::Hidden] {
                let count = verdicts.iter().filter(|&&v| v == verdict).count();
                assert!(count >= 15, "plane {index}: {count} {verdict:?}");
            }
        }
    }
}
