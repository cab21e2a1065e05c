//! Areas, and the doors that link them.

use std::sync::atomic::{AtomicUsize, Ordering};

use bsp_format::Map;

use super::submodels::MOST_SUBMODELS;

const DOOR_CLASSES: [&str; 2] = ["func_door", "func_door_rotating"];

/// Which areas the shut doors cut off from which.
#[derive(Clone)]
pub(super) struct Areas {
    /// In ascending order of model.
    doors: Vec<Door>,
    /// For each area, the lowest that open doors link it to.
    linked: Vec<u32>,
    /// The same with every door open.
    linkable: Vec<u32>,
    stamp: Stamp,
}

#[derive(Clone, Copy)]
pub(super) struct Door {
    pub(super) model: u32,
    pub(super) areas: [u32; 2],
    is_open: bool,
}

/// Names one state of one level's doors, among all in the process. A culler may meet any level, and
/// knows by this whether what it has worked out still holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp(usize);

impl Stamp {
    fn new() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Areas {
    pub(super) fn new(map: &Map<'_>) -> Self {
        // With too many to follow, none is: any that was left out might be the way in.
        let submodels = Some(map.models().len() - 1).filter(|&count| count <= MOST_SUBMODELS);
        let doors = (1..=submodels.unwrap_or(0) as u32).filter(|&model| is_door(map, model));
        let doors = doors.filter_map(|model| {
            Some(Door {
                model,
                areas: map.area_portal(model)?,
                is_open: true,
            })
        });
        let mut areas = Self {
            doors: doors.collect(),
            linked: vec![0; map.area_count()],
            linkable: Vec::new(),
            stamp: Stamp::new(),
        };
        areas.relink();
        areas.linkable = areas.linked.clone();
        areas
    }

    pub(super) fn doors(&self) -> &[Door] {
        &self.doors
    }

    pub(super) fn stamp(&self) -> Stamp {
        self.stamp
    }

    pub(super) fn set_open(&mut self, model: u32, is_open: bool) {
        if let Ok(at) = self.doors.binary_search_by_key(&model, |door| door.model)
            && self.doors[at].is_open != is_open
        {
            self.doors[at].is_open = is_open;
            self.relink();
            self.stamp = Stamp::new();
        }
    }

    /// Whether shut doors part two areas. Those that no doors would link are left to the PVS, since
    /// whatever lies between them cannot be opened.
    pub(super) fn are_parted(&self, a: u32, b: u32) -> bool {
        let (a, b) = (a as usize, b as usize);
        self.linkable[a] == self.linkable[b] && self.linked[a] != self.linked[b]
    }

    /// Union-find in place. A parent is always lower than its child, so one pass flattens all.
    fn relink(&mut self) {
        let parents = &mut self.linked;
        for (area, parent) in (0..).zip(&mut *parents) {
            *parent = area;
        }
        for door in self.doors.iter().filter(|door| door.is_open) {
            let [a, b] = door.areas.map(|area| root(parents, area));
            parents[a.max(b) as usize] = a.min(b);
        }
        for area in 0..parents.len() {
            parents[area] = parents[parents[area] as usize];
        }
    }
}

/// A trigger in a doorway touches both areas too, but must not hold them open.
fn is_door(map: &Map<'_>, model: u32) -> bool {
    let entity = map.model_entity(model);
    entity.is_some_and(|entity| DOOR_CLASSES.iter().any(|class| entity.is(class)))
}

/// Halves the path as it climbs.
fn root(parents: &mut [u32], mut area: u32) -> u32 {
    while parents[area as usize] != area {
        let grandparent = parents[parents[area as usize] as usize];
        parents[area as usize] = grandparent;
        area = grandparent;
    }
    area
}
