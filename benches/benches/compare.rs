//! octacull against its peers, as ratios within one run.
//!
//! `cargo bench -p octacull-benches --bench compare [-- WORDS]` runs the workloads whose names
//! contain any of the words, or all of them.

use std::time::Duration;

use octacull::Octree;
use octacull_benches::race::{self, Entry, Team};
use octacull_benches::workload::{self, WORKLOADS, Workload};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let words: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    let chosen: Vec<_> = WORKLOADS
        .iter()
        .filter(|workload| is_chosen(workload.name))
        .collect();
    if chosen.is_empty() {
        return Err(format!("the workloads are {}", WORKLOADS.map(|w| w.name).join(", ")).into());
    }
    chosen.into_iter().try_for_each(compare)
}

fn compare(workload: &Workload) -> Result<(), Box<dyn std::error::Error>> {
    let scene = (workload.scene)();
    let bytes = Octree::from_boxes(&workload::boxes(&scene))?.heap_bytes();
    let mut entries = race::entries(&scene);
    let visible = race::check(&scene, &mut entries)?;
    let rounds = if scene.boxes.len() < 1_000_000 {
        101
    } else {
        15
    };
    race::run(&mut entries, scene.cameras.len(), rounds);

    println!(
        "\n{}: {visible} visible a view, {:.1} bytes an object, median of {rounds} rounds",
        workload.name,
        bytes as f64 / scene.boxes.len() as f64,
    );
    let ours = best(&entries, Team::Octree);
    entries.sort_by_key(Entry::median);
    for entry in &entries {
        let time = entry.median();
        let micros = time.as_secs_f64() * 1e6;
        println!(
            "  {:<20}{micros:>10.2} us{:>9.2}x",
            entry.name,
            time.div_duration_f64(ours)
        );
    }
    let [parry, flat, scalar] =
        [Team::Parry, Team::FlatScan, Team::ScalarLoop].map(|team| best(&entries, team));
    println!(
        "  octacull is {:.1}x parry3d and {:.1}x the flat scan, which is {:.1}x the scalar loop",
        parry.div_duration_f64(ours),
        flat.div_duration_f64(ours),
        scalar.div_duration_f64(flat),
    );
    Ok(())
}

fn best(entries: &[Entry], team: Team) -> Duration {
    let times = entries
        .iter()
        .filter(|entry| entry.team == team)
        .map(Entry::median);
    times.min().expect("the team always enters")
}
