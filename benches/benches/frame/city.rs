//! Filtered views of a tagged city, on one thread.

use octacull::{BoxList, Culler, Octree, View, ViewError};
use octacull_benches::turns::medians;
use octacull_benches::workload;
use octacull_reference::{frame, scenes};

use crate::{Outcome, ids, mean_time, micros, require};

const DRAWN: u32 = 0b01;
const CASTING: u32 = 0b10;
const SUN: [f32; 3] = [0.4, -0.8, 0.45];

/// The cascades reach as far as the camera sees.
const SPLITS: [f32; 5] = [0.0, 30.0, 120.0, 500.0, 2000.0];

struct City {
    tree: Octree,
    list: BoxList,
    cameras: Vec<View>,
}

impl City {
    fn new() -> Outcome<Self> {
        let scene = scenes::city(1_000_000, 1);
        let boxes = workload::boxes(&scene);
        let (mut tree, mut list) = (Octree::from_boxes(&boxes)?, BoxList::from_boxes(&boxes)?);
        for (id, object) in (0..).zip(frame::with_random_tags(&scene.boxes, 100.0, 1)) {
            tree.set_layers(id, object.layers)?;
            list.set_layers(id, object.layers)?;
            tree.set_distance_range(id, object.range.clone())?;
            list.set_distance_range(id, object.range)?;
        }
        let cameras = workload::views(&scene);
        Ok(Self {
            tree,
            list,
            cameras,
        })
    }

    /// Checks that the tree and the list agree. Returns how many ids there are in all.
    fn check(&self, views: &[View]) -> Outcome<usize> {
        let (mut culler, mut total) = (Culler::new(), 0);
        for views in views.chunks(1) {
            let mut of_tree = ids(culler.cull_views(&self.tree, views)).concat();
            let mut of_list = ids(culler.cull_views(&self.list, views)).concat();
            of_tree.sort_unstable();
            of_list.sort_unstable();
            require(of_tree == of_list)?;
            total += of_tree.len();
        }
        Ok(total)
    }
}

fn frame_of(camera: &View) -> Result<Vec<View>, ViewError> {
    let mut views = vec![camera.clone().with_layers(DRAWN)];
    for ends in SPLITS.windows(2) {
        views.push(
            camera
                .shadow_casters(SUN, ends[0]..ends[1])?
                .with_layers(CASTING),
        );
    }
    views.into_iter().map(View::with_distance_ranges).collect()
}

pub(crate) fn cascades() -> Outcome {
    println!(
        "a camera and four cascades on city-1m, with layers and distance ranges (target: 20x)"
    );
    let city = City::new()?;
    let frames = city
        .cameras
        .iter()
        .map(frame_of)
        .collect::<Result<Vec<_>, _>>()?;
    let views = frames.concat();
    let total = city.check(&views)?;
    let cameras: Vec<_> = (city.cameras.iter())
        .flat_map(|camera| vec![camera.clone(); SPLITS.len()])
        .collect();

    let mut cullers = [(); 3].map(|()| Culler::new());
    let times = medians(4, 7, |rival| match rival {
        0 => mean_time(&mut cullers[0], &city.tree, views.chunks(SPLITS.len())),
        1 => mean_time(&mut cullers[1], &city.list, views.chunks(SPLITS.len())),
        2 => mean_time(&mut cullers[2], &city.list, cameras.chunks(SPLITS.len())),
        _ => {
            let make = || {
                city.cameras
                    .iter()
                    .for_each(|camera| _ = std::hint::black_box(frame_of(camera)))
            };
            octacull_benches::turns::time(make) / frames.len() as u32
        }
    });
    println!("  {} ids a frame", total / frames.len());
    let names = [
        "octacull",
        "five flat scans",
        "five unfiltered scans of six planes",
    ];
    for (name, time) in names.iter().zip(&times) {
        println!(
            "  {name:<38}{:>9.1} us{:>8.1}x",
            micros(*time),
            time.div_duration_f64(times[0])
        );
    }
    println!(
        "  {:<38}{:>9.1} us",
        "making the views, not counted above",
        micros(times[3])
    );
    Ok(())
}

pub(crate) fn options() -> Outcome {
    type Change = fn(View) -> Result<View, ViewError>;
    println!("one camera on city-1m, with each option alone");
    let options: [(&str, Change); 9] = [
        ("plain", Ok),
        ("layers, 95% kept", |view| Ok(view.with_layers(DRAWN))),
        ("layers, 1% kept", |view| Ok(view.with_layers(0b100))),
        ("draw distance 500", |view| view.with_draw_distance(500.0)),
        ("distance ranges", View::with_distance_ranges),
        ("least size 2/1080", |view| {
            view.with_least_size(2.0 / 1080.0)
        }),
        ("exact test", |view| Ok(view.with_exact_test())),
        ("bounds", |view| Ok(view.with_bounds())),
        ("front to back", View::with_front_to_back),
    ];
    let city = City::new()?;
    let (mut views, mut counts) = (Vec::new(), Vec::new());
    for (_, change) in options {
        let changed: Result<Vec<_>, _> = city.cameras.iter().cloned().map(change).collect();
        counts.push(city.check(changed.as_ref().map_err(Clone::clone)?)? / city.cameras.len());
        views.push(changed?);
    }
    let mut culler = Culler::new();
    let times = medians(options.len(), 15, |at| {
        mean_time(&mut culler, &city.tree, views[at].chunks(1))
    });
    for (((name, _), count), time) in options.iter().zip(counts).zip(&times) {
        let ratio = time.div_duration_f64(times[0]);
        println!(
            "  {name:<20}{count:>7} ids{:>9.1} us{ratio:>7.2}x the time",
            micros(*time)
        );
    }
    Ok(())
}
