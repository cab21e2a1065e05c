//! Ways to follow a world that changes, and octacull's.

use anyhow::Result;
use octacull::Octree;
use rayon::ThreadPool;

use super::on_threads;
use super::peers::Peers;
use crate::contenders::{Contender, Ours, Team};
use crate::run::Run;
use crate::sight::Leeway;
use crate::stage::{Change, Stage, World, bounds_of};

/// The frames in which everything steps before a race, so that objects are crossing our pages'
/// borders at their steady rate. The peers are built afterwards, and so race fresh.
const AGE: usize = 40;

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
}

/// The chosen indexes, all on one world. Each way takes a copy.
pub(crate) struct Indexes {
    pub(crate) world: World,
    tree: Ours<Octree>,
    peers: Peers,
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
        Ok(Self {
            world,
            tree: Ours::new(tree),
            peers: Peers::new(run, boxes),
        })
    }

    pub(crate) fn ways(&self, change: Change, calls: Calls) -> Vec<Way> {
        let peers = match change {
            Change::Step { percent } => self.peers.refitting(percent),
            Change::Teleport { .. } => self.peers.reinserting(),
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
}
