//! A million props among 10,000 buildings.

use std::collections::BTreeSet;
use std::error::Error;

use octacull::{Aabb, Occluder, Octree, View};
use octacull_reference::raycast::{Picture, Triangle};
use octacull_reference::scenes::{self, Streets};
use octacull_reference::{Bounds, Camera};

use crate::{Subject, Tools};

struct City {
    streets: Streets,
    solids: Vec<Aabb>,
    buildings: Octree,
    props: Octree,
    kept: Vec<u32>,
}

pub(crate) fn subject() -> Result<Box<dyn Subject>, Box<dyn Error>> {
    let streets = scenes::streets(100, 1);
    let [solids, props] = [&streets.buildings, &streets.props]
        .map(|boxes| Vec::from_iter(boxes.iter().map(|it| Aabb::new(it.min, it.max))));
    Ok(Box::new(City {
        buildings: Octree::from_boxes(&solids)?,
        props: Octree::from_boxes(&props)?,
        solids,
        streets,
        kept: Vec::new(),
    }))
}

impl Subject for City {
    fn cameras(&self) -> &[Camera] {
        &self.streets.cameras
    }

    fn frame(&mut self, view: &View, Tools { culler, buffer, .. }: &mut Tools) {
        buffer.begin(view).expect("the view is a camera's");
        let solid = |id: u32| Some(Occluder::solid(self.solids[id as usize]));
        culler.cull_occluding(&self.buildings, view, buffer, solid);
        let kept = culler.cull_occluded(&self.props, view, buffer);
        kept[..].clone_into(&mut self.kept);
    }

    fn kept(&self) -> &[u32] {
        &self.kept
    }

    fn boxes(&self) -> Vec<Bounds> {
        self.streets.props.clone()
    }

    fn picture(&self, camera: &Camera, size: [usize; 2]) -> Picture {
        let walls = self.streets.buildings.iter().flat_map(Triangle::sides_of);
        Picture::new(camera, size, &Vec::from_iter(walls))
    }

    fn shown(&self, picture: &Picture) -> BTreeSet<u32> {
        let props = (0..).zip(&self.streets.props);
        props
            .filter_map(|(id, prop)| picture.shows_box(prop).then_some(id))
            .collect()
    }
}
