//! Builds, edits and churn, against parry3d and obvhs.
//!
//! `cargo bench -p octacull-benches --bench edits [-- WORDS]` runs the parts whose names contain any
//! of the words, or all of them. `--small` takes a tenth of the objects.

mod build;
mod churn;
mod moves;
mod rivals;
mod scaling;
mod world;

use std::time::Duration;

use octacull_benches::turns::is_chosen;
use octacull_reference::scenes;

fn main() {
    let (count, size) = match std::env::args().any(|word| word == "--small") {
        true => (100_000, "100k"),
        false => (1_000_000, "1m"),
    };
    for (name, scene) in [
        ("uniform", scenes::uniform(count, 1)),
        ("city", scenes::city(count, 1)),
    ] {
        let name = format!("{name}-{size}");
        let is_begun = |part: &str| {
            let title = format!("{name} {part}");
            is_chosen(&title) && {
                println!("\n{title}");
                true
            }
        };
        if is_begun("build") {
            build::race(&scene);
        }
        for work in moves::Work::ALL {
            if is_begun(&work.to_string()) {
                moves::race(&scene, work);
            }
        }
        for kind in churn::Kind::ALL {
            if is_begun(&format!("churn: {kind:?}").to_lowercase()) {
                churn::run(&scene, kind);
            }
        }
    }
    if is_chosen("scaling") {
        scaling::run();
    }
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

/// Prints times, each as a multiple of the first.
fn print_times<'a>(rows: impl IntoIterator<Item = (&'a str, Duration)>) {
    let mut first = None;
    for (name, time) in rows {
        let ratio = time.div_duration_f64(*first.get_or_insert(time));
        println!("  {name:<40}{:>10.2} ms{ratio:>8.2}x", millis(time));
    }
}

fn two_threads() -> rayon::ThreadPool {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
    pool.expect("two threads can be started")
}
