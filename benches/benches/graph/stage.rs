//! A scene as nodes, and what happens to them in each frame.

use glam::{UVec3, Vec3};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, Camera};

const NODES: usize = 1_000_000;
const MOVING_SHARE: f32 = 0.1;

/// How to make a stage.
pub(crate) struct Recipe {
    pub(crate) name: &'static str,
    scene: fn(usize, u64) -> Scene,
    /// So many neighbours make a family: one at the top, and the rest as its children.
    family: usize,
    /// The depth of octree that Ogre is fastest at.
    pub(crate) ogre_depth: u32,
}

pub(crate) const RECIPES: [Recipe; 3] = [
    Recipe {
        name: "uniform-1m",
        scene: scenes::uniform,
        family: 1,
        ogre_depth: 5,
    },
    Recipe {
        name: "city-1m",
        scene: scenes::city,
        family: 1,
        ogre_depth: 7,
    },
    Recipe {
        name: "city-1m in families",
        scene: scenes::city,
        family: 8,
        ogre_depth: 7,
    },
];

/// A node, and the one box that is centred on it.
pub(crate) struct Node {
    pub(crate) parent: Option<u32>,
    /// In the parent's space.
    pub(crate) position: Vec3,
    pub(crate) half_size: Vec3,
}

pub(crate) struct Stage {
    /// In Morton order. A node's number is its place here.
    pub(crate) nodes: Vec<Node>,
    pub(crate) family: usize,
    /// A cube around everything, with room to move.
    pub(crate) world: [Vec3; 2],
    pub(crate) cameras: Vec<Camera>,
}

impl Stage {
    pub(crate) fn new(recipe: &Recipe) -> Self {
        let Scene { mut boxes, cameras } = (recipe.scene)(NODES, 1);
        let corners = || boxes.iter().flat_map(|b| [b.min, b.max]).map(Vec3::from);
        let low = corners().fold(Vec3::MAX, Vec3::min) - 32.0;
        let side = (corners().fold(Vec3::MIN, Vec3::max) + 32.0 - low).max_element();
        boxes.sort_by_cached_key(|bounds| morton((centre(bounds) - low) / side));

        let node = |(number, bounds): (usize, &Bounds)| {
            let head = Some(number - number % recipe.family).filter(|&head| head != number);
            Node {
                parent: head.map(|head| head as u32),
                position: centre(bounds) - head.map_or(Vec3::ZERO, |head| centre(&boxes[head])),
                half_size: (Vec3::from(bounds.max) - Vec3::from(bounds.min)) / 2.0,
            }
        };
        Self {
            nodes: boxes.iter().enumerate().map(node).collect(),
            family: recipe.family,
            world: [low, low + side],
            cameras,
        }
    }
}

/// What happens in one frame.
pub(crate) struct Frame {
    /// The nodes that move, ascending, and their new positions. Each frame draws them anew.
    pub(crate) moves: Vec<(u32, Vec3)>,
    pub(crate) camera: Camera,
}

/// The stage's frames, without end. They are the same every time.
pub(crate) fn frames(stage: &Stage) -> impl Iterator<Item = Frame> {
    let mut positions = Vec::from_iter(stage.nodes.iter().map(|node| node.position));
    let mut random = fastrand::Rng::with_seed(1);
    stage.cameras.iter().cycle().map(move |&camera| {
        let mut moves = Vec::new();
        for (number, position) in (0..).zip(&mut positions) {
            if random.f32() < MOVING_SHARE {
                *position += Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0));
                moves.push((number, *position));
            }
        }
        Frame { moves, camera }
    })
}

fn centre(bounds: &Bounds) -> Vec3 {
    Vec3::from(bounds.min).midpoint(bounds.max.into())
}

/// Of a point in the unit cube, at 10 bits an axis.
fn morton(point: Vec3) -> u32 {
    let cell = (point * 1024.0).as_uvec3();
    let level = |bit: u32| ((cell >> bit) & 1).dot(UVec3::new(1, 2, 4)) << (3 * bit);
    (0..10).map(level).sum()
}
