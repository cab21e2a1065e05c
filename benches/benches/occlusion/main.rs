//! Occlusion on real maps and in a city's streets: what is kept, what is wrongly hidden, and how long
//! a frame takes. `-- accuracy` or `-- speed` runs one half.

mod maps;
mod streets;
mod tally;

use std::collections::BTreeSet;
use std::error::Error;
use std::time::Duration;

use octacull::{BoxList, Culler, OcclusionBuffer, SimdLevel, View};
use octacull_benches::turns::{is_chosen, medians, time};
use octacull_benches::workload;
use octacull_reference::raycast::Picture;
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, Camera};
use octacull_scene::LevelCuller;

use crate::tally::Tally;

/// The buffers' widths. All are 16:9, and the targets are for the second.
const WIDTHS: [u32; 3] = [320, 640, 1280];
const TIMED_CAMERAS: usize = 16;
const ROUNDS: usize = 31;

/// A world in which things hide one another.
trait Subject {
    /// Frames are timed, and kept things counted, on the first [`TIMED_CAMERAS`].
    fn cameras(&self) -> &[Camera];
    /// One whole frame, from an unused buffer to what must be drawn.
    fn frame(&mut self, view: &View, tools: &mut Tools);
    /// The ids that the last frame kept.
    fn kept(&self) -> &[u32];
    /// Those of the things that are counted.
    fn boxes(&self) -> Vec<Bounds>;
    fn picture(&self, camera: &Camera, size: [usize; 2]) -> Picture;
    /// The ids of those that a ray reaches.
    fn shown(&self, picture: &Picture) -> BTreeSet<u32>;
}

struct Tools {
    culler: Culler,
    levels: LevelCuller,
    buffer: OcclusionBuffer,
}

impl Tools {
    fn new(width: u32, level: SimdLevel) -> Self {
        let buffer = OcclusionBuffer::new(width, width * 9 / 16).expect("the size is sound");
        Self {
            culler: Culler::new()
                .with_simd_level(level)
                .expect("the level is supported"),
            levels: LevelCuller::new()
                .with_simd_level(level)
                .expect("the level is supported"),
            buffer: buffer
                .with_simd_level(level)
                .expect("the level is supported"),
        }
    }
}

fn views(cameras: &[Camera]) -> Vec<View> {
    workload::views(&Scene {
        boxes: Vec::new(),
        cameras: cameras.to_vec(),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut groups = vec![("streets", vec![streets::subject()?])];
    match maps::subjects() {
        Ok(maps) => groups.insert(0, ("maps", maps)),
        Err(error) => eprintln!("Skipping the maps: {error}. Run scripts/fetch-maps to get them."),
    }
    for (name, subjects) in &mut groups {
        if is_chosen(&format!("{name} accuracy")) {
            let tally = Tally::of(subjects);
            println!("{name}: {tally}");
            tally.check()?;
        }
        if is_chosen(&format!("{name} speed")) {
            race(name, subjects)?;
        }
    }
    Ok(())
}

/// Times the frames in turns with the yardstick: one flat scan of uniform-100k, on AVX2 if there is any.
fn race(name: &str, subjects: &mut [Box<dyn Subject>]) -> Result<(), Box<dyn Error>> {
    let best = SimdLevel::best();
    let avx2 = SimdLevel::supported().find(|&level| level == SimdLevel::Avx2);
    let mut settings = Vec::from(WIDTHS.map(|width| (width, best)));
    settings.extend(
        avx2.filter(|&avx2| avx2 != best)
            .map(|avx2| (WIDTHS[1], avx2)),
    );
    let mut tools = Vec::from_iter(
        settings
            .iter()
            .map(|&(width, level)| Tools::new(width, level)),
    );

    let uniform = scenes::uniform(100_000, 1);
    let (list, scans) = (
        BoxList::from_boxes(&workload::boxes(&uniform))?,
        workload::views(&uniform),
    );
    let mut scanner = Culler::new().with_simd_level(avx2.unwrap_or(best))?;

    let frames = Vec::from_iter(
        subjects
            .iter()
            .map(|it| views(&it.cameras()[..TIMED_CAMERAS])),
    );
    let times = medians(settings.len() * subjects.len() + 1, ROUNDS, |rival| {
        let Some(tools) = tools.get_mut(rival / subjects.len()) else {
            let scan = |view| scanner.cull(&list, view).len();
            return time(|| scans.iter().map(scan).sum::<usize>()) / scans.len() as u32;
        };
        let at = rival % subjects.len();
        let pass = || {
            frames[at]
                .iter()
                .for_each(|view| subjects[at].frame(view, tools))
        };
        time(pass) / TIMED_CAMERAS as u32
    });

    let (yardstick, times) = times.split_last().expect("there is a yardstick");
    println!(
        "{name}: a yardstick is {yardstick:.1?} on {}",
        scanner.simd_level()
    );
    for ((width, level), times) in settings.iter().zip(times.chunks(subjects.len())) {
        let frame = times.iter().sum::<Duration>() / times.len() as u32;
        let yardsticks = frame.div_duration_f64(*yardstick);
        println!("  {width:>4} wide, {level:<7} {frame:>8.1?} {yardsticks:>5.2} yardsticks");
    }
    Ok(())
}
