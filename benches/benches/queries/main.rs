//! Spatial queries against parry3d and obvhs, as ratios within one run.
//!
//! `cargo bench -p octacull-benches --bench queries [-- WORDS]` runs the rows whose names contain
//! any of the words, or all of them. `--each` lists every rival's time, and `--alone` skips them.

mod obvhs_runs;
mod obvhs_trees;
mod ours;
mod parry;
mod work;

use std::error::Error;
use std::time::Duration;

use octacull_benches::turns::{is_chosen, medians, time};
use octacull_reference::scenes::{self, Scene};

use crate::ours::Ours;
use crate::work::{Answers, Index, Work};

type Recipe = fn(usize, u64) -> Scene;

const SCENES: [(&str, Recipe); 2] = [("uniform-1m", scenes::uniform), ("city-1m", scenes::city)];

/// Whose code a rival is.
#[derive(Clone, Copy, PartialEq)]
enum Team {
    Octacull,
    Parry,
    Obvhs,
    /// An obvhs tree, under a walk like octacull's that obvhs does not have.
    Rebuilt,
}

struct Rival {
    team: Team,
    name: String,
    index: Box<dyn Index>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut ran = false;
    for (scene_name, recipe) in SCENES {
        let row_name = |work: &str| format!("{scene_name} {work}");
        let rows: Vec<_> = (work::ROWS.iter())
            .filter(|(name, _)| is_chosen(&row_name(name)))
            .collect();
        if rows.is_empty() {
            continue;
        }
        ran = true;
        let scene = recipe(1_000_000, 1);
        let ours = Ours::new(&scene.boxes);
        let works: Vec<_> = rows.iter().map(|(_, make)| make(&scene, &ours)).collect();
        let mut rivals = vec![Rival {
            team: Team::Octacull,
            name: "octacull".into(),
            index: Box::new(ours.clone()),
        }];
        if !has_flag("--alone") {
            rivals.extend(parry::rivals(&scene.boxes));
            rivals.extend(obvhs_trees::rivals(&scene.boxes));
        }
        for ((name, _), work) in rows.iter().zip(&works) {
            race(&row_name(name), work, &mut rivals)?;
            if matches!(work, Work::Pairs) {
                ours.race_threads();
            }
        }
    }
    if ran {
        return Ok(());
    }
    let (scenes, rows) = (SCENES.map(|scene| scene.0), work::ROWS.map(|row| row.0));
    Err(format!("a row's name is one of {scenes:?}, then one of {rows:?}").into())
}

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|word| word == flag)
}

fn race(name: &str, work: &Work, rivals: &mut [Rival]) -> Result<(), String> {
    let mut entered = Vec::new();
    let mut expected: Option<Answers> = None;
    for rival in rivals {
        let Some(answers) = work.answers(&mut *rival.index) else {
            continue;
        };
        match &expected {
            None => expected = Some(answers),
            Some(expected) if work.agree(expected, &answers) => {}
            Some(_) => return Err(format!("{name}: {} disagrees", rival.name)),
        }
        entered.push(rival);
    }
    let found: usize = expected.iter().flatten().map(Vec::len).sum();

    let rounds = if matches!(work, Work::Pairs) { 5 } else { 11 };
    let times = medians(entered.len(), rounds, |at| {
        time(|| work.run(&mut *entered[at].index))
    });
    let micros = |time: Duration| time.as_secs_f64() * 1e6 / work.len() as f64;
    println!(
        "\n{name}: {:.2} found a query, median of {rounds} rounds",
        found as f64 / work.len() as f64
    );
    let mut results: Vec<_> = times.iter().zip(&entered).collect();
    results.sort_by_key(|&(time, _)| time);
    let mut shown = Vec::new();
    for (&time, rival) in results {
        if has_flag("--each") || !shown.contains(&rival.team) {
            let ratio = time.div_duration_f64(times[0]);
            println!("  {:<46}{:>12.2} us{ratio:>8.2}x", rival.name, micros(time));
        }
        shown.push(rival.team);
    }
    Ok(())
}

/// Runs a peer's code with AVX2 where there is any, as a build for this processor would.
#[inline(always)]
fn at_best<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi2") {
        #[target_feature(enable = "avx2,bmi2")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        #[allow(unsafe_code)]
        // SAFETY: both of the function's features were just detected.
        return unsafe { enabled(work) };
    }
    work()
}
