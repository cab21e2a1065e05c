//! Holds indexes that follow a world to the oracle's view of it.

use anyhow::{Context, Result};
use glam::Vec3;
use octacull_reference::{Bounds, Camera};

use super::Way;
use crate::sight::Sight;
use crate::stage::{Stage, World, bounds_of, centre_of};

/// So many of a stage's cameras.
pub(super) const CHECKED_VIEWS: usize = 6;

pub(crate) fn check(ways: &mut [Way], world: &World, sights: &mut [Sight]) -> Result<()> {
    let boxes = Vec::from_iter(world.boxes.iter().map(bounds_of));
    Sight::solve(sights, &boxes);
    for way in ways {
        let checked = way.index.contender().check(&boxes, sights, way.leeway);
        checked.with_context(|| format!("{}, {}", way.name, way.setting))?;
    }
    Ok(())
}

/// A small step seldom changes what the stage's cameras see, so others watch the last one.
pub(crate) fn check_moves(ways: &mut [Way], stage: &Stage, world: &World) -> Result<()> {
    let last = world.moves.last().map(|(_, aabb)| bounds_of(aabb));
    let cameras = stage.cameras[..CHECKED_VIEWS].iter().copied();
    let cameras = cameras.chain(last.into_iter().flat_map(|it| watchers(stage, it)));
    let sights = cameras.map(|camera| Sight::new(&camera));
    check(ways, world, &mut sights.collect::<Result<Vec<_>>>()?)
}

/// Each looks out through one face, with its near plane a tenth of a step inside. So the box as it was
/// before a longer step is out of view for one of them.
fn watchers(stage: &Stage, bounds: Bounds) -> impl Iterator<Item = Camera> {
    let faces = (0..3).flat_map(move |axis| [(axis, -1.0, bounds.min), (axis, 1.0, bounds.max)]);
    faces.map(move |(axis, sign, corner): (usize, f32, _)| {
        let mut eye = centre_of(&bounds);
        eye[axis] = corner[axis] - sign * stage.unit;
        Camera {
            eye: eye.into(),
            forward: (sign * Vec3::AXES[axis]).into(),
            up: Vec3::AXES[(axis + 1) % 3].into(),
            near: 0.9 * stage.unit,
            far: 10.0 * stage.unit,
            ..stage.cameras[0]
        }
    })
}

#[cfg(test)]
mod tests {
    use octacull::Octree;

    use super::*;
    use crate::contenders::{Ours, Team};
    use crate::options::Size;
    use crate::stage::{Change, Source};

    #[test]
    fn an_index_that_misses_one_small_step_is_caught() {
        for scene in Source::seeded(&["uniform-100", "city-100"], &[], Size::Tiny) {
            let stage = scene.stage();
            let mut world = World::new(&stage);
            let ours = Ours::new(Octree::from_boxes(&world.boxes).unwrap());
            let ways = &mut [Way::new(Team::Octacull, "", ours, |ours, world| {
                Ok(ours.boxes.update_all(&world.boxes)?)
            })];
            world.apply(Change::Step { percent: 1 });
            assert!(check_moves(ways, &stage, &world).is_err(), "{scene}");
            ways[0].index.follow(&world).unwrap();
            check_moves(ways, &stage, &world).unwrap();
        }
    }
}
