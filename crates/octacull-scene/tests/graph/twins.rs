//! Our graph and the reference's, given the same random edits. The reference goes by our indexes.

use std::collections::BTreeMap;
use std::ops::Range;

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use octacull::Aabb;
use octacull_reference::ogre_scene::{self as ogre, Movable, Pass};
use octacull_scene::{Blend, DrawState, GraphError, NodeId, Object, ObjectId, SceneGraph};

use crate::support::{below, bounds_of, point};

pub(crate) struct Twins {
    pub(crate) ours: SceneGraph,
    pub(crate) ogre: ogre::Scene,
    pub(crate) random: Rng,
    /// Every handle that was ever given out, by index. Only the last of each can be live.
    pub(crate) nodes: BTreeMap<u32, Vec<NodeId>>,
    pub(crate) objects: BTreeMap<u32, Vec<ObjectId>>,
}

impl Twins {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            ours: SceneGraph::new(),
            ogre: ogre::Scene::default(),
            random: Rng::with_seed(seed),
            nodes: BTreeMap::new(),
            objects: BTreeMap::new(),
        }
    }

    pub(crate) fn node(&self, index: u32) -> NodeId {
        *self.nodes[&index].last().unwrap()
    }

    pub(crate) fn object(&self, index: u32) -> ObjectId {
        *self.objects[&index].last().unwrap()
    }

    pub(crate) fn edit(&mut self) {
        let (Some(node), kind) = (self.any_node(), self.random.u8(..40)) else {
            return self.add_node(None);
        };
        match kind {
            0..3 => self.add_node(None),
            3..9 => self.add_node(Some(node)),
            9..20 => self.attach(node),
            20..25 => self.move_node(node),
            25 => self.move_many(),
            26..30 => self.reparent(node),
            30 => {
                self.ours.remove_node(self.node(node)).unwrap();
                self.ogre.destroy_node(node);
            }
            31 => self.show_subtree(node),
            _ => {
                let objects = self.ogre.objects();
                if !objects.is_empty() {
                    let object = objects[below(&mut self.random, objects.len())];
                    self.edit_object(object, node);
                }
            }
        }
    }

    fn any_node(&mut self) -> Option<u32> {
        let nodes = self.ogre.nodes();
        (!nodes.is_empty()).then(|| nodes[below(&mut self.random, nodes.len())])
    }

    fn add_node(&mut self, parent: Option<u32>) {
        let (handle, local) = (parent.map(|at| self.node(at)), transform(&mut self.random));
        let node = self.ours.add_node(handle, local).unwrap();
        self.ogre.create_node(node.index(), parent, local);
        self.nodes.entry(node.index()).or_default().push(node);
    }

    fn attach(&mut self, node: u32) {
        let random = &mut self.random;
        let object = Object::new(bounds(random))
            .with_draw_state(draw_state(random))
            .with_layers(layers(random))
            .with_distance_range(distance_range(random))
            .with_visible(random.u8(..8) > 0)
            .with_casts_shadows(random.bool());
        let id = self.ours.attach(self.node(node), object.clone()).unwrap();
        self.ogre.attach(id.index(), node, movable_of(&object));
        self.objects.entry(id.index()).or_default().push(id);
    }

    fn move_node(&mut self, index: u32) {
        let node = self.node(index);
        let mut local = self.ours.transform(node).unwrap();
        let vector = point(&mut self.random, 20.0);
        match self.random.u8(..3) {
            0 => {
                local = transform(&mut self.random);
                self.ours.set_transform(node, local).unwrap();
            }
            1 => {
                vector.write_to_slice(&mut local[12..]);
                self.ours.set_translation(node, vector).unwrap();
            }
            _ => {
                (Vec3::from_slice(&local[12..]) + vector).write_to_slice(&mut local[12..]);
                self.ours.translate(node, vector).unwrap();
            }
        }
        self.ogre.set_transform(index, local);
    }

    /// Some nodes come twice.
    fn move_many(&mut self) {
        let is_whole = self.random.bool();
        let (mut transforms, mut translations) = (Vec::new(), Vec::new());
        for _ in 0..[0, 3, 50][below(&mut self.random, 3)] {
            let index = self.any_node().unwrap();
            let (node, mut local) = (self.node(index), transform(&mut self.random));
            if is_whole {
                transforms.push((node, local));
            } else {
                translations.push((node, Vec3::from_slice(&local[12..]).into()));
                local[..12].copy_from_slice(&self.ours.transform(node).unwrap()[..12]);
            }
            self.ogre.set_transform(index, local);
        }
        self.ours.set_transforms(&transforms).unwrap();
        self.ours.set_translations(&translations).unwrap();
    }

    fn reparent(&mut self, node: u32) {
        let parent = match self.random.u8(..6) {
            0 => None,
            1 => self.ogre.subtree(node).last().copied(),
            _ => self.any_node(),
        };
        let result = (self.ours).set_parent(self.node(node), parent.map(|at| self.node(at)));
        if self.ogre.set_parent(node, parent) {
            assert_eq!(result, Ok(()));
        } else {
            assert!(matches!(result, Err(GraphError::Cycle { .. })));
        }
    }

    fn show_subtree(&mut self, node: u32) {
        let (is_visible, subtree) = (self.random.u8(..4) > 0, self.ogre.subtree(node));
        (self.ours.set_subtree_visible(self.node(node), is_visible)).unwrap();
        for object in self.ogre.objects() {
            if subtree.contains(&self.ogre.node_of(object)) {
                self.ogre.movable_mut(object).is_visible = is_visible;
            }
        }
    }

    fn edit_object(&mut self, index: u32, some_node: u32) {
        let (object, node) = (self.object(index), self.node(some_node));
        let Self {
            ours, ogre, random, ..
        } = self;
        let movable = ogre.movable_mut(index);
        let result = match random.u8(..8) {
            0 => {
                let state = draw_state(random);
                movable.pass = pass_of(state);
                ours.set_draw_state(object, state)
            }
            1 => {
                movable.layers = layers(random);
                ours.set_layers(object, movable.layers)
            }
            2 => {
                movable.distances = distance_range(random);
                ours.set_distance_range(object, movable.distances.clone())
            }
            3 => {
                movable.is_visible ^= true;
                ours.set_visible(object, movable.is_visible)
            }
            4 => {
                movable.casts_shadows ^= true;
                ours.set_casts_shadows(object, movable.casts_shadows)
            }
            5 => {
                let (aabb, node) = (bounds(random), ogre.node_of(index));
                let mut movable = ogre.detach(index);
                movable.bounds = bounds_of(aabb);
                ogre.attach(index, node, movable);
                ours.set_bounds(object, aabb)
            }
            6 => {
                let movable = ogre.detach(index);
                ogre.attach(index, some_node, movable);
                ours.reattach(object, node)
            }
            _ => (ours.remove_object(object))
                .map(|removed| assert_eq!(movable_of(&removed), ogre.detach(index))),
        };
        result.unwrap();
    }
}

/// Turned, stretched unevenly and now and then mirrored, so that products shear.
fn transform(random: &mut Rng) -> [f32; 16] {
    let mirror = Vec3::new(if random.u8(..5) == 0 { -1.0 } else { 1.0 }, 1.0, 1.0);
    let scale = (point(random, 0.2) + 1.0) * mirror;
    let rotation = Quat::from_scaled_axis(point(random, 2.0));
    Mat4::from_scale_rotation_translation(scale, rotation, point(random, 20.0)).to_cols_array()
}

fn bounds(random: &mut Rng) -> Aabb {
    let corner = point(random, 3.0);
    let size = match random.u8(..40) {
        0 => Vec3::INFINITY,
        1 => Vec3::new(f32::INFINITY, 1.0, 1.0),
        2 | 3 => Vec3::ZERO,
        _ => point(random, 6.0).abs(),
    };
    Aabb::new(corner, corner + size)
}

fn draw_state(random: &mut Rng) -> DrawState {
    let blends = [Blend::Opaque, Blend::Unsorted, Blend::Transparent];
    DrawState::new([0, 7, u32::MAX][below(random, 3)], random.u32(..2))
        .with_blend(blends[below(random, 3)])
        .with_group([0, 50, 50, 50, 255][below(random, 5)])
        .with_priority([100, 100, 100, 0, u16::MAX][below(random, 5)])
}

/// Each bit turns up, alone too.
pub(crate) fn layers(random: &mut Rng) -> u32 {
    match random.u8(..8) {
        0 => 0,
        1..3 => 1 << random.u32(..32),
        3..5 => random.u32(..),
        _ => u32::MAX,
    }
}

fn distance_range(random: &mut Rng) -> Range<f32> {
    let limit = 100.0 * random.f32();
    match random.u8(..4) {
        0 => 0.0..limit,
        1 => limit / 2.0..limit,
        _ => 0.0..f32::INFINITY,
    }
}

pub(crate) fn movable_of(object: &Object) -> Movable {
    Movable {
        bounds: bounds_of(object.bounds()),
        pass: pass_of(object.draw_state()),
        layers: object.layers(),
        distances: object.distance_range(),
        is_visible: object.is_visible(),
        casts_shadows: object.casts_shadows(),
    }
}

pub(crate) fn pass_of(state: DrawState) -> Pass {
    Pass {
        group: state.group(),
        priority: state.priority(),
        blend: match state.blend() {
            Blend::Opaque => ogre::Blend::Solid,
            Blend::Unsorted => ogre::Blend::Unsorted,
            _ => ogre::Blend::Sorted,
        },
        material: state.material(),
        mesh: state.mesh(),
    }
}
