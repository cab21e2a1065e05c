//! Every way that each index offers to follow a world that changes.

use anyhow::Result;
use octacull::Octree;
use rayon::ThreadPool;

use super::on_threads;
use crate::contenders::obvhs::{self, Boxes, Obvhs, Preset};
use crate::contenders::parry::{self, Parry, Strategy};
use crate::contenders::{Contender, Movable, Ours, Team, Tuned, at_best};
use crate::run::Run;
use crate::sight::Leeway;
use crate::stage::{Change, Stage, World, bounds_of};

/// The frames in which everything steps before a race, so that objects are crossing our pages'
/// borders at their steady rate. The peers are built afterwards, and so race fresh.
const AGE: usize = 40;

const WIDE_LEAF: u32 = 32;

/// How octacull is told of a frame's moves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Calls {
    One,
    /// `remove`, then `insert`.
    TwoEach,
}

/// An index, and one way to bring it up to date.
pub(crate) struct Way {
    pub(crate) name: String,
    pub(crate) setting: &'static str,
    pub(crate) leeway: Leeway,
    pub(crate) index: Box<dyn Follower>,
}

pub(crate) trait Follower {
    fn follow(&mut self, world: &World) -> Result<()>;
    fn contender(&mut self) -> &mut dyn Contender;
}

impl<I: Contender, F: FnMut(&mut I, &World) -> Result<()>> Follower for (I, F) {
    fn follow(&mut self, world: &World) -> Result<()> {
        self.1(&mut self.0, world)
    }

    fn contender(&mut self) -> &mut dyn Contender {
        &mut self.0
    }
}

impl Way {
    pub(crate) fn new<I: Contender + 'static>(
        team: Team,
        setting: &'static str,
        index: I,
        follow: impl FnMut(&mut I, &World) -> Result<()> + 'static,
    ) -> Self {
        Self {
            name: team.to_string(),
            setting,
            leeway: team.leeway(),
            index: Box::new((index, follow)),
        }
    }

    /// On a copy of the peer's index, and with the processor's best instructions.
    fn of_peer<I: Contender + Clone + 'static>(
        team: Team,
        setting: &'static str,
        index: &I,
        mut follow: impl FnMut(&mut I, &World) + 'static,
    ) -> Self {
        Self::new(team, setting, index.clone(), move |index, world| {
            at_best(|| follow(index, world));
            Ok(())
        })
    }
}

/// The chosen indexes, all on one world. Each way takes a copy.
pub(crate) struct Indexes {
    pub(crate) world: World,
    tree: Ours<Octree>,
    /// The tuned tree, and the same one as obvhs itself can edit it.
    wide: Option<(Movable, Obvhs)>,
    obvhs: Option<Obvhs>,
    parry: Option<Parry>,
}

impl Indexes {
    pub(crate) fn new(run: &Run, stage: &Stage) -> Result<Self> {
        let mut world = World::new(stage);
        let mut tree = Octree::from_boxes(&world.boxes)?;
        for _ in 0..AGE {
            world.apply(Change::Step { percent: 100 });
            tree.update_all(&world.boxes)?;
        }
        let boxes = &Vec::from_iter(world.boxes.iter().map(bounds_of));
        let editable = |mut obvhs: Obvhs| {
            obvhs.bvh.init_primitives_to_nodes_if_uninit();
            obvhs.bvh.init_parents_if_uninit();
            obvhs
        };
        let wide = || {
            let bvh = obvhs::build(boxes, obvhs::with_leaves(Preset::fast_build(), WIDE_LEAF));
            let by_id = editable(Obvhs::around(bvh.clone(), Boxes::ById(boxes.clone())));
            (Movable::new(Tuned::new(bvh, boxes)), by_id)
        };
        Ok(Self {
            world,
            tree: Ours::new(tree),
            wide: run.has(Team::TunedObvhs).then(wide),
            obvhs: run
                .has(Team::Obvhs)
                .then(|| editable(Obvhs::new(boxes, Preset::fastest_build()))),
            parry: run
                .has(Team::Parry3d)
                .then(|| Parry::new(boxes, Strategy::Binned)),
        })
    }

    pub(crate) fn ways(&self, change: Change, calls: Calls) -> Vec<Way> {
        let peers = match change {
            Change::Step { .. } => self.refitting_peers(),
            Change::Teleport { .. } => self.reinserting_peers(),
        };
        [self.our_way(change, calls)]
            .into_iter()
            .chain(peers)
            .collect()
    }

    fn our_way(&self, change: Change, calls: Calls) -> Way {
        let (team, ours) = (Team::Octacull, self.tree.clone());
        match (change, calls) {
            (_, Calls::TwoEach) => Way::new(team, "remove, insert", ours, |ours, world| {
                for &(id, aabb) in &world.moves {
                    ours.boxes.remove(id);
                    ours.boxes.insert(id, aabb)?;
                }
                Ok(())
            }),
            (Change::Step { percent: 100 }, _) => {
                Way::new(team, "update_all", ours, |ours, world| {
                    Ok(ours.boxes.update_all(&world.boxes)?)
                })
            }
            _ => Way::new(team, "update", ours, |ours, world| {
                Ok(ours.boxes.update(world.moves.iter().copied())?)
            }),
        }
    }

    pub(crate) fn parallel_way(&self, pool: ThreadPool, change: Change) -> Way {
        let name = on_threads(&pool);
        let is_all = change == Change::Step { percent: 100 };
        let setting = if is_all {
            "par_update_all"
        } else {
            "par_update"
        };
        let way = Way::new(
            Team::Octacull,
            setting,
            self.tree.clone(),
            move |ours, world| {
                let World { boxes, moves, .. } = world;
                Ok(pool.install(|| match is_all {
                    true => ours.boxes.par_update_all(boxes),
                    false => ours.boxes.par_update(moves.iter().copied()),
                })?)
            },
        );
        Way { name, ..way }
    }

    /// None of these ever changes its tree's shape, so they are the peers' cheapest, not their best.
    fn refitting_peers(&self) -> Vec<Way> {
        let mut ways = Vec::new();
        if let Some((tuned, _)) = &self.wide {
            let team = Team::TunedObvhs;
            ways.extend([
                Way::of_peer(team, "only growing", tuned, |it, world| {
                    it.grow(&world.moves)
                }),
                Way::of_peer(team, "refitting all", tuned, |it, world| {
                    it.refit(&world.moves)
                }),
            ]);
        }
        if let Some(obvhs) = &self.obvhs {
            ways.extend([
                Way::of_peer(
                    Team::Obvhs,
                    "refitting the ancestors",
                    obvhs,
                    |Obvhs { bvh, .. }, world| {
                        for (id, aabb) in &world.moves {
                            let leaf = bvh.primitives_to_nodes[*id as usize];
                            bvh.resize_node(leaf as usize, obvhs::convert(aabb));
                        }
                    },
                ),
                Way::of_peer(
                    Team::Obvhs,
                    "refitting all",
                    obvhs,
                    |Obvhs { bvh, .. }, world| {
                        for (id, aabb) in &world.moves {
                            let leaf = bvh.primitives_to_nodes[*id as usize];
                            bvh.nodes[leaf as usize].set_aabb(obvhs::convert(aabb));
                        }
                        bvh.refit_all();
                    },
                ),
            ]);
        }
        if let Some(parry) = &self.parry {
            let (team, mut before, mut now) = (Team::Parry3d, Vec::new(), Vec::new());
            ways.extend([
                Way::of_peer(team, "only growing", parry, |Parry { bvh, .. }, world| {
                    for (id, aabb) in &world.moves {
                        bvh.insert(parry::convert(&bounds_of(aabb)), *id);
                    }
                }),
                Way::of_peer(
                    team,
                    "refitting the ancestors",
                    parry,
                    move |Parry { bvh, .. }, world| {
                        std::mem::swap(&mut before, &mut now);
                        now.clear();
                        for (id, aabb) in &world.moves {
                            bvh.insert_or_update_partially(
                                parry::convert(&bounds_of(aabb)),
                                *id,
                                0.0,
                            );
                            now.push(*id);
                        }
                        bvh.refit_partial(&before, &now);
                    },
                ),
                Way::of_peer(team, "refitting all", parry, |Parry { bvh, .. }, world| {
                    for (id, aabb) in &world.moves {
                        bvh.insert_or_update_partially(parry::convert(&bounds_of(aabb)), *id, 0.0);
                    }
                    bvh.refit_without_opt();
                }),
            ]);
        }
        ways
    }

    /// A teleport that is only refitted stretches its ancestors across the world, so that is no way.
    fn reinserting_peers(&self) -> Vec<Way> {
        let reinsert = |Obvhs { bvh, boxes, .. }: &mut Obvhs, world: &World| {
            for (id, aabb) in &world.moves {
                bvh.remove_primitive(*id);
                bvh.insert_primitive(obvhs::convert(aabb), *id);
                if let Boxes::ById(boxes) = boxes {
                    boxes[*id as usize] = bounds_of(aabb);
                }
            }
        };
        let mut ways = Vec::new();
        if let Some((_, wide)) = &self.wide {
            ways.push(Way::of_peer(
                Team::TunedObvhs,
                "remove, insert",
                wide,
                reinsert,
            ));
        }
        if let Some(obvhs) = &self.obvhs {
            ways.extend([
                Way::of_peer(Team::Obvhs, "remove, insert", obvhs, reinsert),
                Way::of_peer(
                    Team::Obvhs,
                    "move_primitive",
                    obvhs,
                    |Obvhs { bvh, .. }, world| {
                        for (id, aabb) in &world.moves {
                            bvh.move_primitive(obvhs::convert(aabb), *id);
                        }
                    },
                ),
            ]);
        }
        if let Some(parry) = &self.parry {
            ways.push(Way::of_peer(
                Team::Parry3d,
                "remove, insert",
                parry,
                |Parry { bvh, .. }, world| {
                    for (id, aabb) in &world.moves {
                        bvh.remove(*id);
                        bvh.insert(parry::convert(&bounds_of(aabb)), *id);
                    }
                },
            ));
        }
        ways
    }
}
