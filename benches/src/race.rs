//! Checks that the contenders agree, then times them in shuffled turns.

use std::collections::HashSet;
use std::hint::black_box;
use std::time::{Duration, Instant};

use octacull::{BoxList, Culler, Octree, SimdLevel};
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::scenes::Scene;

use crate::contenders::{Contender, Floor, Ours, Parry, ScalarLoop, Strategy};
use crate::workload;

/// Peers round as they like, so answers may differ on boxes this close to a plane.
const LEEWAY: f64 = 0.01;

/// Whose entry it is. A team enters with each setting that could be its best, and its best counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Team {
    /// octacull's tree, as a user gets it.
    Octree,
    /// The same, held to AVX2 where there is better.
    OctreeAvx2,
    /// octacull's `BoxList`.
    FlatScan,
    /// parry3d's BVH.
    Parry,
    /// A loop over the boxes, one at a time.
    ScalarLoop,
    /// A copy of the right answer.
    Floor,
}

/// A contender, and its times so far.
pub struct Entry {
    /// Whose it is.
    pub team: Team,
    /// The contender and its setting.
    pub name: String,
    contender: Box<dyn Contender>,
    times: Vec<Duration>,
}

impl Entry {
    fn new(team: Team, name: impl Into<String>, contender: impl Contender + 'static) -> Self {
        Self {
            team,
            name: name.into(),
            contender: Box::new(contender),
            times: Vec::new(),
        }
    }

    /// The median over the rounds of the mean time for a view.
    #[must_use]
    pub fn median(&self) -> Duration {
        let mut times = self.times.clone();
        times.sort_unstable();
        times[times.len() / 2]
    }
}

impl std::fmt::Debug for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

/// Every contender, built on the scene.
#[must_use]
pub fn entries(scene: &Scene) -> Vec<Entry> {
    let boxes = workload::boxes(scene);
    let mut cullers = vec![(Team::Octree, Culler::new())];
    if SimdLevel::best() != SimdLevel::Avx2 {
        cullers
            .extend(Culler::with_simd_level(SimdLevel::Avx2).map(|avx2| (Team::OctreeAvx2, avx2)));
    }
    let mut entries = Vec::new();
    for (team, culler) in cullers {
        let level = culler.simd_level();
        let tree = Octree::from_boxes(&boxes).expect("the scene is sound");
        let list = BoxList::from_boxes(&boxes).expect("the scene is sound");
        entries.extend([
            Entry::new(
                team,
                format!("octacull, {level}"),
                Ours::new(scene, tree, culler.clone()),
            ),
            Entry::new(
                Team::FlatScan,
                format!("flat scan, {level}"),
                Ours::new(scene, list, culler),
            ),
        ]);
    }
    entries.extend([
        Entry::new(
            Team::Parry,
            "parry3d, binned",
            Parry::new(scene, Strategy::Binned),
        ),
        Entry::new(
            Team::Parry,
            "parry3d, PLOC",
            Parry::new(scene, Strategy::Ploc),
        ),
        Entry::new(Team::ScalarLoop, "scalar loop", ScalarLoop::new(scene)),
        Entry::new(Team::Floor, "floor", Floor::new(scene)),
    ]);
    entries
}

/// Holds every entry's answers to the floor's, which are the oracle's. Returns their mean length.
///
/// # Errors
/// An entry repeats an id, or is wrong about a box that is not close to a plane.
pub fn check(scene: &Scene, entries: &mut [Entry]) -> Result<usize, String> {
    let floor = entries
        .iter()
        .position(|entry| entry.team == Team::Floor)
        .ok_or("no floor")?;
    let mut total = 0;
    for (number, camera) in scene.cameras.iter().enumerate() {
        let expected: HashSet<u32> = entries[floor]
            .contender
            .cull(number)
            .iter()
            .copied()
            .collect();
        total += expected.len();
        let moved_by = |step: f64| -> Vec<_> {
            camera
                .planes()
                .into_iter()
                .map(|[x, y, z, d]| [x, y, z, d + step])
                .collect()
        };
        let volumes = [moved_by(-LEEWAY), moved_by(LEEWAY)];
        let is_clear_cut = |id: &&u32| {
            let bounds = &scene.boxes[**id as usize];
            let [inner, outer] = volumes
                .each_ref()
                .map(|planes| oracle::judge(bounds, planes));
            inner == Verdict::Visible || outer != Verdict::Visible
        };
        for Entry {
            name, contender, ..
        } in &mut *entries
        {
            let ids = contender.cull(number);
            let found: HashSet<u32> = ids.iter().copied().collect();
            if found.len() != ids.len() {
                return Err(format!("{name} repeats an id for camera {number}"));
            }
            if let Some(id) = found.symmetric_difference(&expected).find(is_clear_cut) {
                return Err(format!(
                    "{name} is wrong about box {id} for camera {number}"
                ));
            }
        }
    }
    Ok(total / scene.cameras.len())
}

/// Times one pass over all cameras for each entry in each round, in an order shuffled anew, so
/// that noise and the caches' contents fall on all alike.
pub fn run(entries: &mut [Entry], cameras: usize, rounds: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let mut turns: Vec<_> = entries.iter_mut().collect();
    for _ in 0..rounds {
        random.shuffle(&mut turns);
        for entry in &mut turns {
            let start = Instant::now();
            for camera in 0..cameras {
                black_box(entry.contender.cull(camera));
            }
            entry.times.push(start.elapsed() / cameras as u32);
        }
    }
}

#[cfg(test)]
mod tests {
    use octacull_reference::scenes;

    use super::*;

    #[test]
    fn all_contenders_agree() {
        for scene in [
            scenes::uniform(3000, 2),
            scenes::city(3000, 2),
            scenes::giants(3000, 2),
        ] {
            assert!(check(&scene, &mut entries(&scene)).unwrap() > 50);
        }
    }

    #[test]
    fn a_wrong_contender_is_caught() {
        let scene = scenes::uniform(3000, 2);
        let mut entries = entries(&scene);
        entries.push(Entry::new(
            Team::ScalarLoop,
            "myopic",
            ScalarLoop::new(&scene.clone().narrow()),
        ));
        assert!(
            check(&scene, &mut entries)
                .unwrap_err()
                .starts_with("myopic is wrong")
        );
    }
}
