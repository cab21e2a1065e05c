//! Every way that the peers offer to follow a world that changes.

use octacull_reference::Bounds;

use super::Way;
use crate::contenders::obvhs::{self, Boxes, Obvhs, Preset};
use crate::contenders::parry::{self, Parry, Strategy};
use crate::contenders::{Contender, Movable, Team, Tuned, at_best};
use crate::run::Run;
use crate::stage::{World, bounds_of};

const WIDE_LEAF: u32 = 32;

const ANCESTORS: &str = "refitting the ancestors";

impl Way {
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

/// Those that were chosen.
pub(super) struct Peers {
    /// The tuned tree, and the same one as obvhs itself can edit it.
    wide: Option<(Movable, Obvhs)>,
    obvhs: Option<Obvhs>,
    parry: Option<Parry>,
}

impl Peers {
    pub(super) fn new(run: &Run, boxes: &[Bounds]) -> Self {
        let editable = |mut obvhs: Obvhs| {
            obvhs.bvh.init_primitives_to_nodes_if_uninit();
            obvhs.bvh.init_parents_if_uninit();
            obvhs
        };
        let wide = || {
            let bvh = obvhs::build(boxes, obvhs::with_leaves(Preset::fast_build(), WIDE_LEAF));
            let by_id = editable(Obvhs::around(bvh.clone(), Boxes::ById(boxes.to_vec())));
            (Movable::new(Tuned::new(bvh, boxes)), by_id)
        };
        Self {
            wide: run.has(Team::TunedObvhs).then(wide),
            obvhs: run
                .has(Team::Obvhs)
                .then(|| editable(Obvhs::new(boxes, Preset::fastest_build()))),
            parry: run
                .has(Team::Parry3d)
                .then(|| Parry::new(boxes, Strategy::Binned)),
        }
    }

    /// None of these ever changes its tree's shape, so they are the peers' cheapest, not their best.
    pub(super) fn refitting(&self, percent: usize) -> Vec<Way> {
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
                Way::of_peer(Team::Obvhs, ANCESTORS, obvhs, |Obvhs { bvh, .. }, world| {
                    for (id, aabb) in &world.moves {
                        let leaf = bvh.primitives_to_nodes[*id as usize];
                        bvh.resize_node(leaf as usize, obvhs::convert(aabb));
                    }
                }),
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
                Way::of_peer(team, ANCESTORS, parry, move |Parry { bvh, .. }, world| {
                    std::mem::swap(&mut before, &mut now);
                    now.clear();
                    for (id, aabb) in &world.moves {
                        bvh.insert_or_update_partially(parry::convert(&bounds_of(aabb)), *id, 0.0);
                        now.push(*id);
                    }
                    bvh.refit_partial(&before, &now);
                }),
                Way::of_peer(team, "refitting all", parry, |Parry { bvh, .. }, world| {
                    for (id, aabb) in &world.moves {
                        bvh.insert_or_update_partially(parry::convert(&bounds_of(aabb)), *id, 0.0);
                    }
                    bvh.refit_without_opt();
                }),
            ]);
        }
        // With more movers, refitting all is the faster.
        ways.retain(|way| percent == 1 || way.setting != ANCESTORS);
        ways
    }

    /// A teleport that is only refitted stretches its ancestors across the world, so that is no way.
    pub(super) fn reinserting(&self) -> Vec<Way> {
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
