//! A whole frame: shadows, filters, results and threads, as ratios within one run.
//!
//! `cargo bench -p octacull-benches --bench frame [-- WORDS]` runs the sections whose names contain
//! any of the words, or all of them.

mod city;
mod threads;

use std::hint::black_box;
use std::time::Duration;

use octacull::{Cullable, Culler, Octree, SimdLevel, View};
use octacull_benches::turns::{is_chosen, medians, time};
use octacull_benches::workload;
use octacull_reference::scenes;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let sections = [
        ("cascades", city::cascades as fn() -> Outcome),
        ("options", city::options),
        ("eight-views", threads::eight_views),
        ("one-view", threads::one_view),
        ("never-slower", threads::never_slower),
        ("levels", levels),
    ];
    let chosen: Vec<_> = sections
        .iter()
        .filter(|(name, _)| is_chosen(name))
        .collect();
    if chosen.is_empty() {
        return Err(format!(
            "the sections are {}",
            sections.map(|(name, _)| name).join(", ")
        )
        .into());
    }
    println!("on {}", SimdLevel::best());
    chosen.into_iter().try_for_each(|(name, section)| {
        print!("\n{name}: ");
        section()
    })
}

fn levels() -> Outcome {
    println!("AVX2 against AVX-512 on uniform-1m (target: within 1.4x)");
    let [Ok(wide), Ok(narrow)] =
        [SimdLevel::Avx512, SimdLevel::Avx2].map(|level| Culler::new().with_simd_level(level))
    else {
        println!("  not run: this processor has no AVX-512");
        return Ok(());
    };
    let (tree, views) = uniform(1_000_000)?;
    let mut cullers = [wide, narrow];
    let [wide, narrow] = cullers
        .each_mut()
        .map(|culler| ids(culler.cull_views(&tree, &views)));
    require(wide == narrow)?;
    let times = medians(2, 15, |level| {
        mean_time(&mut cullers[level], &tree, views.chunks(1))
    });
    println!(
        "  {:.1} us against {:.1} us: {:.2}x",
        micros(times[1]),
        micros(times[0]),
        times[1].div_duration_f64(times[0])
    );
    Ok(())
}

fn uniform(count: usize) -> Outcome<(Octree, Vec<View>)> {
    let scene = scenes::uniform(count, 1);
    Ok((
        Octree::from_boxes(&workload::boxes(&scene))?,
        workload::views(&scene),
    ))
}

/// The time for a frame, over one pass of them all.
fn mean_time<'a>(
    culler: &mut Culler,
    boxes: &impl Cullable,
    frames: impl ExactSizeIterator<Item = &'a [View]>,
) -> Duration {
    let count = frames.len() as u32;
    time(|| frames.for_each(|views| _ = black_box(culler.cull_views(boxes, views)))) / count
}

fn ids(results: &[octacull::Visible]) -> Vec<Vec<u32>> {
    results.iter().map(|visible| visible.to_vec()).collect()
}

fn require(rivals_agree: bool) -> Outcome {
    rivals_agree
        .then_some(())
        .ok_or("the rivals disagree".into())
}

fn micros(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}
