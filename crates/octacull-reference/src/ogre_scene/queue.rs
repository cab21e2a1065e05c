//! Ogre's `RenderQueue`: maps within maps, read out in order.
//!
//! Ogre orders passes by a hash and then by address, and leaves a pass's objects as they were found.
//! Here passes go by their numbers, and objects that tie by theirs.

use std::collections::BTreeMap;

use super::Scene;
use crate::bounds::{Region, widen};

/// Which of a priority group's collections an object goes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// Grouped by pass.
    Solid,
    /// Grouped by pass, after the solids.
    Unsorted,
    /// Sorted far to near, last.
    Sorted,
}

/// How an object is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    /// The queue group.
    pub group: u8,
    /// The priority within it.
    pub priority: u16,
    /// The collection within that.
    pub blend: Blend,
    /// The material.
    pub material: u32,
    /// The mesh.
    pub mesh: u32,
}

#[derive(Default)]
struct PriorityGroup {
    solids: BTreeMap<(u32, u32), Vec<u32>>,
    unsorted: BTreeMap<(u32, u32), Vec<u32>>,
    sorted: Vec<u32>,
}

/// The objects in the order that they are drawn. `depth` says how far away a sorted one is.
pub fn render_queue(
    scene: &Scene,
    objects: impl IntoIterator<Item = u32>,
    depth: impl Fn(u32) -> f64,
) -> Vec<u32> {
    let mut groups = BTreeMap::<u8, BTreeMap<u16, PriorityGroup>>::new();
    for id in objects {
        let pass = scene.movable(id).pass;
        let group = groups.entry(pass.group).or_default();
        let priority = group.entry(pass.priority).or_default();
        let key = (pass.material, pass.mesh);
        match pass.blend {
            Blend::Solid => priority.solids.entry(key).or_default().push(id),
            Blend::Unsorted => priority.unsorted.entry(key).or_default().push(id),
            Blend::Sorted => priority.sorted.push(id),
        }
    }

    let mut order = Vec::new();
    for mut priority in groups.into_values().flat_map(BTreeMap::into_values) {
        let passes = priority.solids.into_values();
        for mut objects in passes.chain(priority.unsorted.into_values()) {
            objects.sort_unstable();
            order.extend(objects);
        }
        (priority.sorted).sort_by(|&a, &b| depth(b).total_cmp(&depth(a)).then(a.cmp(&b)));
        order.extend(priority.sorted);
    }
    order
}

impl Scene {
    /// How far the centre of an object's world bounds is from `eye`. With no centre, infinitely.
    #[must_use]
    pub fn depth_from(&self, id: u32, eye: [f32; 3]) -> f64 {
        self.depth(id, |world| world.centre().distance(widen(eye)))
    }

    /// How far that centre is along `forward`.
    #[must_use]
    pub fn depth_along(&self, id: u32, forward: [f32; 3]) -> f64 {
        self.depth(id, |world| world.centre().dot(widen(forward).normalize()))
    }

    fn depth(&self, id: u32, measure: impl Fn(Region) -> f64) -> f64 {
        let world = Some(Region::from(self.world_bounds(id)));
        (world.filter(|world| world.is_finite())).map_or(f64::INFINITY, measure)
    }
}
