//! A frame of a million nodes with a tenth of them moving, against real Ogre.
//!
//! `cargo bench -p octacull-benches --bench graph [-- WORDS]` runs the stages whose names contain any
//! of the words, or all of them. `--alone` leaves Ogre out.

mod ogre;
mod ours;
mod stage;

use std::collections::HashSet;
use std::time::Duration;

use octacull_benches::turns;
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::{Bounds, Camera};

use ogre::Ogre;
use ours::{Manner, Ours};
use stage::{Frame, RECIPES, Recipe, Stage};

const CHECKED_FRAMES: usize = 3;
const ROUNDS: usize = 15;
const FRAMES_A_SAMPLE: usize = 4;

/// The times to move the nodes, to update, to cull and to fill the queue.
type Phases = [Duration; 4];

trait Rival {
    fn frame(&mut self, frame: &Frame) -> Phases;

    /// The nodes that the last frame would draw.
    fn visible(&mut self) -> Vec<u32>;
}

struct Entry<'a> {
    name: &'static str,
    rival: Box<dyn Rival>,
    build: Duration,
    frames: Box<dyn Iterator<Item = Frame> + 'a>,
    samples: Vec<Phases>,
}

fn main() -> Result<(), String> {
    let chosen = Vec::from_iter(RECIPES.iter().filter(|it| turns::is_chosen(it.name)));
    if chosen.is_empty() {
        let names = RECIPES.map(|recipe| recipe.name).join(", ");
        return Err(format!("the stages are {names}"));
    }
    chosen.into_iter().try_for_each(compare)
}

fn compare(recipe: &Recipe) -> Result<(), String> {
    let stage = Stage::new(recipe);
    let mut entries = Vec::new();
    for (name, manner) in [
        ("octacull, a call a node", Manner::CallByCall),
        ("octacull, shuffled", Manner::Shuffled),
    ] {
        entries.push(Entry::new(name, &stage, Ours::new(&stage, manner)));
    }
    let mut missing = None;
    if !std::env::args().any(|word| word == "--alone") {
        match Ogre::new(&stage, recipe.ogre_depth) {
            Ok(ogre) => entries.push(Entry::new("Ogre 1.12", &stage, ogre)),
            Err(advice) => missing = Some(advice),
        }
    }
    let mut best = Ours::new(&stage, Manner::Best);
    check(&stage, &mut best.0, &mut entries)?;
    entries.insert(0, Entry::new("octacull", &stage, best));

    let totals = turns::medians(entries.len(), ROUNDS, |at| entries[at].sample());
    println!("\n{}: ms a frame, median of {ROUNDS} rounds", recipe.name);
    println!(
        "{:26}    move  update    cull   queue   frame   ratio   build",
        ""
    );
    for (entry, total) in entries.iter().zip(&totals) {
        entry.print(*total, total.div_duration_f64(totals[0]));
    }
    if let Some(missing) = missing {
        println!("  Ogre 1.12: {missing}");
    }
    Ok(())
}

/// Plays the first frames, and holds our answers to the oracle and the others' to ours.
fn check(stage: &Stage, ours: &mut Ours, others: &mut [Entry]) -> Result<(), String> {
    for frame in stage::frames(stage).take(CHECKED_FRAMES) {
        let camera = &frame.camera;
        ours.frame(&frame);
        let (boxes, visible) = (ours.boxes(), ours.visible());
        oracle::check(&boxes, &camera.planes(), &visible).map_err(|error| error.to_string())?;

        let expected = HashSet::<u32>::from_iter(visible);
        for Entry { name, rival, .. } in &mut *others {
            rival.frame(&frame);
            let found = HashSet::from_iter(rival.visible());
            let mut disputed = found.symmetric_difference(&expected);
            if let Some(node) = disputed.find(|&&at| !is_close_call(&boxes[at as usize], camera)) {
                return Err(format!("{name} disagrees on node {node}"));
            }
        }
    }
    Ok(())
}

/// Ogre derives its planes in f32, and its far plane drifts the most.
fn is_close_call(bounds: &Bounds, camera: &Camera) -> bool {
    let [inner, outer] = [-1.0, 1.0].map(|sign| {
        let mut planes = camera.planes();
        planes.iter_mut().for_each(|plane| plane[3] += sign * 0.01);
        planes[5][3] += sign * 0.005 * f64::from(camera.far);
        oracle::judge(bounds, &planes) == Verdict::Visible
    });
    outer && !inner
}

impl<'a> Entry<'a> {
    fn new(name: &'static str, stage: &'a Stage, built: (impl Rival + 'static, Duration)) -> Self {
        Self {
            name,
            rival: Box::new(built.0),
            build: built.1,
            frames: Box::new(stage::frames(stage).skip(CHECKED_FRAMES)),
            samples: Vec::new(),
        }
    }

    /// Plays the next few frames, and returns their mean time.
    fn sample(&mut self) -> Duration {
        let mut mean = Phases::default();
        for frame in self.frames.by_ref().take(FRAMES_A_SAMPLE) {
            let phases = self.rival.frame(&frame);
            for (mean, time) in mean.iter_mut().zip(phases) {
                *mean += time / FRAMES_A_SAMPLE as u32;
            }
        }
        self.samples.push(mean);
        mean.iter().sum()
    }

    fn print(&self, total: Duration, ratio: f64) {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        print!("  {:24}", self.name);
        for phase in 0..4 {
            match turns::median(self.samples.iter().map(|sample| sample[phase]).collect()) {
                Duration::ZERO => print!("{:>8}", "-"),
                time => print!("{:8.2}", ms(time)),
            }
        }
        println!("{:8.2}{ratio:7.1}x{:8.0}", ms(total), ms(self.build));
    }
}
