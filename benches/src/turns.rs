//! Timing rivals in shuffled turns, so that noise and the caches' contents fall on all alike.

use std::time::{Duration, Instant};

/// Calls `sample` for each of `rivals` rivals in each round, in an order shuffled anew, and returns
/// each rival's median. A sample times itself, so that it can leave out its preparations.
pub fn medians(
    rivals: usize,
    rounds: usize,
    mut sample: impl FnMut(usize) -> Duration,
) -> Vec<Duration> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut order = Vec::from_iter(0..rivals);
    let mut times = vec![Vec::with_capacity(rounds); rivals];
    for _ in 0..rounds {
        random.shuffle(&mut order);
        for &rival in &order {
            times[rival].push(sample(rival));
        }
    }
    times.into_iter().map(median).collect()
}

/// The middle one of some times.
#[must_use]
pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// How long `work` takes. Dropping its result is not counted.
pub fn time<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    let _result = std::hint::black_box(work());
    start.elapsed()
}

/// Whether the command line asks for `name`: it holds a part of the name, or no words at all.
#[must_use]
pub fn is_chosen(name: &str) -> bool {
    let mut words = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with("--"))
        .peekable();
    words.peek().is_none() || words.any(|word| name.contains(&word))
}
