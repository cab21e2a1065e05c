//! A frame of a million nodes with a tenth of them moving, against real Ogre.
//!
//! `cargo bench -p octacull-benches --bench graph [-- WORDS]` runs the stages whose names contain any
//! of the words, or all of them. `--alone` leaves Ogre out.

mod ogre;
mod ours;
mod stage;

use std::collections::HashSet;
use std::time::Duration;

use glam::Vec3;
use octacull_benches::turns;
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::{Bounds, Camera};

use ogre::Ogre;
use ours::{Order, Ours};
use stage::{RECIPES, Recipe, Stage};

const CHECKED_FRAMES: usize = 3;
const ROUNDS: usize = 15;
const FRAMES_A_SAMPLE: usize = 4;

/// The times to move the nodes, to update, to cull and to fill the queue.
type Phases = [Duration; 4];

trait Rival {
    fn frame(&mut self, moves: &[(u32, Vec3)], camera: &Camera) -> Phases;

    /// The nodes that the last frame would draw.
    fn visible(&mut self) -> Vec<u32>;
}

struct Entry<'a> {
    name: &'static str,
    rival: &'a mut dyn Rival,
    build: Duration,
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
    let (mut morton, morton_build) = Ours::new(&stage, Order::Morton);
    let (mut shuffled, shuffled_build) = Ours::new(&stage, Order::Shuffled);
    let is_alone = std::env::args().any(|word| word == "--alone");
    let mut ogre = (!is_alone).then(|| Ogre::new(&stage, recipe.ogre_depth));

    let mut entries = vec![Entry::new(
        "octacull, shuffled",
        &mut shuffled,
        shuffled_build,
    )];
    if let Some(Ok((ogre, build))) = &mut ogre {
        entries.push(Entry::new("Ogre 1.12", ogre, *build));
    }
    check(&stage, &mut morton, &mut entries)?;
    entries.insert(0, Entry::new("octacull", &mut morton, morton_build));

    let totals = turns::medians(entries.len(), ROUNDS, |at| entries[at].sample(&stage));
    println!("\n{}: ms a frame, median of {ROUNDS} rounds", recipe.name);
    println!(
        "{:22}    move  update    cull   queue   frame   ratio   build",
        ""
    );
    for (entry, total) in entries.iter().zip(&totals) {
        entry.print(*total, total.div_duration_f64(totals[0]));
    }
    if let Some(Err(missing)) = ogre {
        println!("  Ogre 1.12: {missing}");
    }
    Ok(())
}

/// Plays some frames, and holds our answers to the oracle and the others' to ours.
fn check(stage: &Stage, ours: &mut Ours, others: &mut [Entry]) -> Result<(), String> {
    for frame in 0..CHECKED_FRAMES {
        let (moves, camera) = (stage.moves(frame), stage.camera(frame));
        ours.frame(&moves, camera);
        let (boxes, visible) = (ours.boxes(), ours.visible());
        oracle::check(&boxes, &camera.planes(), &visible).map_err(|error| error.to_string())?;

        let expected = HashSet::<u32>::from_iter(visible);
        for Entry { name, rival, .. } in &mut *others {
            rival.frame(&moves, camera);
            let found = HashSet::from_iter(rival.visible());
            let mut disputed = found.symmetric_difference(&expected);
            if let Some(node) = disputed.find(|&&at| !is_close_call(&boxes[at as usize], camera)) {
                return Err(format!("{name} disagrees on node {node} in frame {frame}"));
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
    fn new(name: &'static str, rival: &'a mut dyn Rival, build: Duration) -> Self {
        Self {
            name,
            rival,
            build,
            samples: Vec::new(),
        }
    }

    /// Plays the next few frames, which are the same for every rival, and returns their mean time.
    fn sample(&mut self, stage: &Stage) -> Duration {
        let first = CHECKED_FRAMES + self.samples.len() * FRAMES_A_SAMPLE;
        let mut mean = Phases::default();
        for frame in first..first + FRAMES_A_SAMPLE {
            let phases = self.rival.frame(&stage.moves(frame), stage.camera(frame));
            for (mean, time) in mean.iter_mut().zip(phases) {
                *mean += time / FRAMES_A_SAMPLE as u32;
            }
        }
        self.samples.push(mean);
        mean.iter().sum()
    }

    fn print(&self, total: Duration, ratio: f64) {
        let ms = |time: Duration| time.as_secs_f64() * 1e3;
        print!("  {:20}", self.name);
        for phase in 0..4 {
            match turns::median(self.samples.iter().map(|sample| sample[phase]).collect()) {
                Duration::ZERO => print!("{:>8}", "-"),
                time => print!("{:8.2}", ms(time)),
            }
        }
        println!("{:8.2}{ratio:7.1}x{:8.0}", ms(total), ms(self.build));
    }
}
