//! One frame of edits, done in every way that each index offers.

use std::fmt;

use obvhs::bvh2::Bvh2;
use octacull::Octree;
use octacull_benches::turns::{medians, time};
use octacull_reference::scenes::Scene;
use parry3d::partitioning::Bvh;

use crate::rivals::{Index, check, for_obvhs, for_parry};
use crate::world::World;
use crate::{print_times, two_threads};

const ROUNDS: usize = 9;

/// The frames in which everything moves before the race, so that objects are crossing our pages'
/// borders at their steady rate. The peers are built afterwards, and so race fresh.
const AGE: usize = 40;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Work {
    Move { percent: u32 },
    Teleport,
}

impl Work {
    pub(crate) const ALL: [Self; 4] = [
        Self::Move { percent: 1 },
        Self::Move { percent: 10 },
        Self::Move { percent: 100 },
        Self::Teleport,
    ];
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Move { percent } => write!(f, "move {percent}%"),
            Self::Teleport => write!(f, "teleport 1%"),
        }
    }
}

/// An index, and one way to bring it up to date.
trait Way {
    fn follow(&mut self, world: &World);
    fn index(&self) -> &dyn Index;
}

impl<I: Index, F: FnMut(&mut I, &World)> Way for (I, F) {
    fn follow(&mut self, world: &World) {
        self.1(&mut self.0, world);
    }

    fn index(&self) -> &dyn Index {
        &self.0
    }
}

type Entry = (&'static str, Box<dyn Way>);

fn entry<I: Index + 'static>(
    name: &'static str,
    index: I,
    follow: impl FnMut(&mut I, &World) + 'static,
) -> Entry {
    (name, Box::new((index, follow)))
}

pub(crate) fn race(scene: &Scene, work: Work) {
    let mut world = World::new(scene);
    let mut tree = <Octree as Index>::new(&world.boxes);
    for _ in 0..AGE {
        world.drift(100);
        tree.update_all(&world.boxes).unwrap();
    }
    let mut entries = ours(&tree, work);
    entries.extend(match work {
        Work::Move { .. } => refitting_peers(&world),
        Work::Teleport => reinserting_peers(&world),
    });

    let (count, mut samples) = (entries.len(), 0);
    let times = medians(count, ROUNDS, |rival| {
        match work {
            _ if samples % count != 0 => {}
            Work::Move { percent } => world.drift(percent),
            Work::Teleport => world.teleport(1),
        }
        samples += 1;
        time(|| entries[rival].1.follow(&world))
    });
    for (name, way) in &entries {
        check(name, way.index(), &world.boxes);
    }
    print_times(entries.iter().map(|entry| entry.0).zip(times));
}

fn ours(tree: &Octree, work: Work) -> Vec<Entry> {
    let pool = two_threads();
    let update = entry("update", tree.clone(), |tree, world| {
        tree.update(world.moves.iter().copied()).unwrap();
    });
    match work {
        Work::Move { percent: 100 } => vec![
            entry("update_all", tree.clone(), |tree, world| {
                tree.update_all(&world.boxes).unwrap()
            }),
            entry(
                "par_update_all, two threads",
                tree.clone(),
                move |tree, world| {
                    pool.install(|| tree.par_update_all(&world.boxes)).unwrap();
                },
            ),
            update,
        ],
        Work::Move { .. } => vec![
            update,
            entry(
                "par_update, two threads",
                tree.clone(),
                move |tree, world| {
                    pool.install(|| tree.par_update(world.moves.iter().copied()))
                        .unwrap();
                },
            ),
        ],
        Work::Teleport => vec![
            update,
            entry("remove, insert", tree.clone(), |tree, world| {
                for &(id, aabb) in &world.moves {
                    tree.remove(id);
                    tree.insert(id, aabb).unwrap();
                }
            }),
        ],
    }
}

/// None of these ever changes its tree's shape, so they are the peers' cheapest, not their best.
fn refitting_peers(world: &World) -> Vec<Entry> {
    let (parry, obvhs) = (
        <Bvh as Index>::new(&world.boxes),
        <Bvh2 as Index>::new(&world.boxes),
    );
    vec![
        entry(
            "parry3d, only growing the ancestors",
            parry.clone(),
            |parry, world| {
                for &(id, aabb) in &world.moves {
                    parry.insert(for_parry(aabb), id);
                }
            },
        ),
        entry("parry3d, refitting the ancestors", parry.clone(), {
            let (mut before, mut now) = (Vec::new(), Vec::new());
            move |parry, world| {
                std::mem::swap(&mut before, &mut now);
                now.clear();
                for &(id, aabb) in &world.moves {
                    parry.insert_or_update_partially(for_parry(aabb), id, 0.0);
                    now.push(id);
                }
                parry.refit_partial(&before, &now);
            }
        }),
        entry("parry3d, refitting all", parry, |parry, world| {
            for &(id, aabb) in &world.moves {
                parry.insert_or_update_partially(for_parry(aabb), id, 0.0);
            }
            parry.refit_without_opt();
        }),
        entry(
            "obvhs, refitting the ancestors",
            obvhs.clone(),
            |bvh, world| {
                for &(id, aabb) in &world.moves {
                    bvh.resize_node(
                        bvh.primitives_to_nodes[id as usize] as usize,
                        for_obvhs(aabb),
                    );
                }
            },
        ),
        entry("obvhs, refitting all", obvhs, |bvh, world| {
            for &(id, aabb) in &world.moves {
                let leaf = bvh.primitives_to_nodes[id as usize];
                bvh.nodes[leaf as usize].set_aabb(for_obvhs(aabb));
            }
            bvh.refit_all();
        }),
    ]
}

/// A teleport that is only refitted stretches its ancestors across the world, so that is no way.
fn reinserting_peers(world: &World) -> Vec<Entry> {
    let (parry, obvhs) = (
        <Bvh as Index>::new(&world.boxes),
        <Bvh2 as Index>::new(&world.boxes),
    );
    vec![
        entry("parry3d: remove, insert", parry, |parry, world| {
            for &(id, aabb) in &world.moves {
                parry.remove(id);
                parry.insert(for_parry(aabb), id);
            }
        }),
        entry("obvhs: remove, insert", obvhs.clone(), |bvh, world| {
            for &(id, aabb) in &world.moves {
                bvh.remove_primitive(id);
                bvh.insert_primitive(for_obvhs(aabb), id);
            }
        }),
        entry("obvhs: move_primitive", obvhs, |bvh, world| {
            for &(id, aabb) in &world.moves {
                bvh.move_primitive(for_obvhs(aabb), id);
            }
        }),
    ]
}
