//! The parallel calls against the serial ones, with a pool of two threads.

use std::hint::black_box;
use std::thread;
use std::time::Duration;

use octacull::{Culler, Octree, View};
use octacull_benches::turns::{medians, time};
use octacull_benches::workload;
use octacull_reference::scenes;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Outcome, ids, micros, require, uniform};

const THREADS: usize = 2;

/// Long enough for idle workers to fall asleep.
const PAUSE: Duration = Duration::from_micros(300);

pub(crate) fn eight_views() -> Outcome {
    println!("eight views of uniform-1m, from inside the pool (target: 1.5x one thread)");
    speed_up(1_000_000, 8)
}

pub(crate) fn one_view() -> Outcome {
    println!("one wide view of uniform-10m, from inside the pool (target: 1.4x one thread)");
    speed_up(10_000_000, 1)
}

fn speed_up(objects: usize, views_a_call: usize) -> Outcome {
    let (tree, views) = uniform(objects)?;
    let calls: Vec<_> = views.chunks(views_a_call).collect();
    let pool = pool()?;
    let [serial, parallel] = race(&tree, &calls, Some(&pool), 21)?;
    println!(
        "  one thread {:.0} us, two {:.0} us: {:.2}x",
        micros(serial),
        micros(parallel),
        serial.div_duration_f64(parallel)
    );
    println!(
        "  two threads that share no work: {:.2}x",
        ceiling(&tree, &calls, &pool)
    );
    Ok(())
}

/// What the machine allows: each thread makes half of the calls, serially, with a culler of its own.
fn ceiling(tree: &Octree, calls: &[&[View]], pool: &ThreadPool) -> f64 {
    let (front, back) = calls.split_at(calls.len() / 2);
    let (mut a, mut b) = (Culler::new(), Culler::new());
    let pass = |culler: &mut Culler, calls: &[&[View]]| {
        calls
            .iter()
            .for_each(|views| _ = black_box(culler.cull_views(tree, views)));
    };
    let times = pool.install(|| {
        medians(2, 21, |rival| match rival {
            0 => time(|| pass(&mut a, calls)),
            _ => time(|| rayon::join(|| pass(&mut a, front), || pass(&mut b, back))),
        })
    });
    times[0].div_duration_f64(times[1])
}

pub(crate) fn never_slower() -> Outcome {
    println!("the parallel call's time over the serial one's (target: 1.10, or 1 us more)");
    ThreadPoolBuilder::new()
        .num_threads(THREADS)
        .build_global()?;
    let pool = pool()?;
    println!(
        "  {:>9}{:>14}{:>27}{:>27}",
        "objects", "views", "inside a warm pool", "outside an idle one"
    );
    let mut misses = 0;
    for objects in [100, 1000, 10_000, 100_000, 300_000, 1_000_000, 3_000_000] {
        let (tree, wide) = uniform(objects)?;
        let narrow = workload::views(&scenes::uniform(0, 1).narrow());
        let wide_calls = [1, 2, 5, 16, 64].map(|count| ("wide", &wide, count));
        let narrow_calls = [16, 64].map(|count| ("narrow", &narrow, count));
        for (kind, views, count) in wide_calls.into_iter().chain(narrow_calls) {
            let calls: Vec<_> = views.chunks_exact(count).take(8).collect();
            print!("  {objects:>9}{count:>7} {kind:<6}");
            for pool in [Some(&pool), None] {
                let [serial, parallel] = race(&tree, &calls, pool, 31)?;
                let ratio = parallel.div_duration_f64(serial);
                let is_miss = ratio > 1.1 && micros(parallel) - micros(serial) > 1.0;
                misses += usize::from(is_miss);
                let mark = if is_miss { '!' } else { ' ' };
                print!("{ratio:>10.2}{mark} of {:>9.1} us", micros(serial));
            }
            println!();
        }
    }
    println!("  {misses} over the target");
    Ok(())
}

fn pool() -> Outcome<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(THREADS).build()?)
}

/// The time of a serial call and of a parallel one: back to back inside `pool`, or with none, from
/// this thread and each after a pause.
fn race(
    tree: &Octree,
    calls: &[&[View]],
    pool: Option<&ThreadPool>,
    rounds: usize,
) -> Outcome<[Duration; 2]> {
    let mut cullers = [Culler::new(), Culler::new()];
    let [serial, parallel] = &mut cullers;
    let mut agree = || {
        (calls.iter()).all(|views| {
            ids(serial.cull_views(tree, views)) == ids(parallel.par_cull_views(tree, views))
        })
    };
    require(match pool {
        Some(pool) => pool.install(agree),
        None => agree(),
    })?;

    let mut call = |rival: usize, views: &[View]| {
        if pool.is_none() {
            thread::sleep(PAUSE);
        }
        time(|| match rival {
            0 => _ = black_box(cullers[0].cull_views(tree, views)),
            _ => _ = black_box(cullers[1].par_cull_views(tree, views)),
        })
    };
    let mut run = || {
        medians(2, rounds, |rival| {
            let total: Duration = calls.iter().map(|views| call(rival, views)).sum();
            total / calls.len() as u32
        })
    };
    let times = match pool {
        Some(pool) => pool.install(run),
        None => run(),
    };
    Ok([times[0], times[1]])
}
