//! `octacull` with no arguments: the octree against a flat scan, in a city of a million boxes.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use octacull::{BoxList, Camera, Cullable, Culler, Octree, View};

use crate::city::City;
use crate::terminal;

const BOXES: usize = 1_000_000;
const CAMERAS: usize = 64;
/// Odd, so that the median is one of them.
const PASSES: usize = 5;

pub(crate) fn run() -> Result<()> {
    let title = format!(
        "A city of {BOXES} boxes, seen by {CAMERAS} cameras in its streets, on one thread."
    );
    terminal::print_lines([&title, ""])?;

    let city = City::new();
    let lens = Camera::perspective(60_f32.to_radians(), 16.0 / 9.0, 0.1, 2000.0);
    let poses = city.street_poses().take(CAMERAS);
    let views =
        poses.map(|it| View::from_camera(&lens.looking_to(it.eye, it.forward, [0.0, 1.0, 0.0])));
    let views: Vec<_> = views.collect::<Result<_, _>>()?;
    let boxes = city.boxes();

    let start = Instant::now();
    let tree = Octree::from_boxes(boxes)?;
    let build_time = start.elapsed();
    let list = BoxList::from_boxes(boxes)?;

    // This also grows the culler's buffers, so that the timed passes allocate nothing.
    let mut culler = Culler::new();
    let mut kept = 0;
    for (camera, view) in views.iter().enumerate() {
        let ids = sorted_ids(&mut culler, &tree, view);
        ensure!(
            ids == sorted_ids(&mut culler, &list, view),
            "the octree and the flat scan disagree at camera {camera}; please report this bug"
        );
        kept += ids.len();
    }
    let kept = kept / views.len();

    // Taking turns gives both the same share of whatever else the machine is doing.
    let (tree_times, scan_times) = (0..PASSES)
        .map(|_| {
            (
                time_per_view(&mut culler, &tree, &views),
                time_per_view(&mut culler, &list, &views),
            )
        })
        .unzip();
    let (tree_time, scan_time) = (median(tree_times), median(scan_times));

    let bytes = tree.heap_bytes() as f64 / BOXES as f64;
    let percent = 100.0 * kept as f64 / BOXES as f64;
    let ratio = scan_time.div_duration_f64(tree_time);
    terminal::print_lines([
        format!("simd       {}", culler.simd_level()),
        format!("build      {build_time:.1?}, {bytes:.1} bytes a box"),
        format!("kept       {kept} boxes a view ({percent:.1}%), the same from both"),
        format!("octree     {tree_time:.1?} a view, the median of {PASSES} passes"),
        format!("flat scan  {scan_time:.1?} a view, {ratio:.1} times as long"),
    ])?;
    if cfg!(debug_assertions) {
        terminal::print_lines([
            "",
            "This build is not optimised; for true times, use `cargo run --release`.",
        ])?;
    }
    terminal::print_lines([
        "",
        "`octacull --help` shows how to cull your own boxes, or a Quake 3 map.",
    ])
}

fn sorted_ids(culler: &mut Culler, boxes: &impl Cullable, view: &View) -> Vec<u32> {
    let mut ids = culler.cull(boxes, view).to_vec();
    ids.sort_unstable();
    ids
}

/// The mean of one pass over all the views: repeating one view would only time the cache.
fn time_per_view(culler: &mut Culler, boxes: &impl Cullable, views: &[View]) -> Duration {
    let start = Instant::now();
    for view in views {
        std::hint::black_box(culler.cull(boxes, view));
    }
    start.elapsed().div_f64(views.len() as f64)
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
