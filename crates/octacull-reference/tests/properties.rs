//! Both trees against brute force: by the oracle on the seeded scenes, and by integer arithmetic on
//! a lattice, where ties and touching are the common case.

use std::array;
use std::collections::BTreeMap;

use octacull_reference::naive::NaiveOctree;
use octacull_reference::ogre::{Query, SceneManager};
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, Plane};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

type Point = [i32; 3];

#[derive(Clone, Copy, Debug)]
struct Block {
    min: Point,
    max: Point,
}

#[derive(Clone, Debug)]
enum Shape {
    Box(Block),
    Sphere(Point, i32),
    Ray(Point, Point),
    Volume(Vec<(Point, i32)>),
}

impl Block {
    fn bounds(self) -> Bounds {
        let (min, max) = (float(self.min), float(self.max));
        Bounds { min, max }
    }

    fn corners(self) -> [Point; 8] {
        array::from_fn(|i| array::from_fn(|a| [self.min, self.max][i >> a & 1][a]))
    }
}

impl Shape {
    /// Exact, and by other methods than the crate's.
    fn touches(&self, block: Block) -> bool {
        let span = |a: usize| block.min[a]..=block.max[a];
        match *self {
            Self::Box(other) => {
                (0..3).all(|a| span(a).any(|x| (other.min[a]..=other.max[a]).contains(&x)))
            }
            Self::Sphere(centre, radius) => {
                let gap_squared = |a| span(a).map(|x| (x - centre[a]).pow(2)).min();
                (0..3).filter_map(gap_squared).sum::<i32>() <= radius * radius
            }
            // No component of a direction exceeds 3, so faces are met at whole sixths of a step.
            Self::Ray(origin, direction) => (0..6 * 80).any(|sixths| {
                (0..3).all(|a| {
                    let x = 6 * origin[a] + sixths * direction[a];
                    (6 * block.min[a]..=6 * block.max[a]).contains(&x)
                })
            }),
            Self::Volume(ref planes) => planes.iter().all(|&(n, d)| {
                let is_inside = |p: &Point| n[0] * p[0] + n[1] * p[1] + n[2] * p[2] + d >= 0;
                block.corners().iter().any(is_inside)
            }),
        }
    }

    fn find_in(&self, scene: &SceneManager) -> Vec<u32> {
        let planes: Vec<Plane>;
        sorted(scene.find_nodes_in(&match *self {
            Self::Box(block) => Query::Box(block.bounds()),
            Self::Sphere(centre, radius) => Query::Sphere {
                centre: float(centre),
                radius: radius as f32,
            },
            Self::Ray(origin, direction) => Query::Ray {
                origin: float(origin),
                direction: float(direction),
            },
            Self::Volume(ref whole) => {
                let plane = |&([x, y, z], d): &(Point, i32)| [x, y, z, d].map(f64::from);
                planes = whole.iter().map(plane).collect();
                Query::Volume(&planes)
            }
        }))
    }
}

fn float(point: Point) -> [f32; 3] {
    point.map(|x| x as f32)
}

fn sorted(mut ids: Vec<u32>) -> Vec<u32> {
    ids.sort_unstable();
    ids
}

/// Mostly within a world of `[-16, 16]^3`.
fn point() -> impl Strategy<Value = Point> {
    prop_oneof![uniform3(-6..=6), uniform3(-20..=20)]
}

fn block() -> impl Strategy<Value = Block> {
    let size = prop_oneof![3 => uniform3(0..=4), 1 => uniform3(0..=36)];
    (point(), size).prop_map(|(min, size)| Block {
        min,
        max: array::from_fn(|a| min[a] + size[a]),
    })
}

fn shape() -> impl Strategy<Value = Shape> {
    let direction = || uniform3(-3..=3);
    prop_oneof![
        block().prop_map(Shape::Box),
        (point(), 0..40).prop_map(|(centre, radius)| Shape::Sphere(centre, radius)),
        (point(), direction()).prop_map(|(origin, direction)| Shape::Ray(origin, direction)),
        vec((direction(), -20..60), 0..5).prop_map(Shape::Volume),
    ]
}

/// A scene's boxes, as many again that graze one of its cameras, and that camera's planes.
fn view() -> impl Strategy<Value = (Vec<Bounds>, Vec<Plane>)> {
    (select(scenes::ALL), 0..200_usize, any::<u64>()).prop_map(|(generate, count, seed)| {
        let Scene { mut boxes, cameras } = generate(count, seed);
        let planes = cameras[0].planes();
        boxes.extend(scenes::grazing(&planes, cameras[0].eye, 100.0, count, seed));
        (boxes, planes)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn naive_frustum_candidates_include_all_that_is_visible(
        (boxes, planes) in view(),
        leaf_size in 0..16_usize,
    ) {
        let mut ids = NaiveOctree::new(&boxes, leaf_size).candidates_in_frustum(&planes);
        ids.retain(|&id| oracle::judge(&boxes[id as usize], &planes) == Verdict::Visible);
        prop_assert_eq!(sorted(ids), oracle::visible(&boxes, &planes));
    }

    #[test]
    fn naive_box_candidates_include_all_that_touches(
        blocks in vec(block(), 0..100),
        query in block(),
        leaf_size in 0..4_usize,
    ) {
        let touches = |&id: &u32| Shape::Box(query).touches(blocks[id as usize]);
        let boxes: Vec<Bounds> = blocks.iter().map(|block| block.bounds()).collect();
        let mut ids = NaiveOctree::new(&boxes, leaf_size).candidates_in_box(&query.bounds());
        ids.retain(touches);
        let expected: Vec<u32> = (0..boxes.len() as u32).filter(touches).collect();
        prop_assert_eq!(sorted(ids), expected);
    }

    #[test]
    fn the_ogre_walk_equals_the_oracle_before_and_after_every_node_moves(
        (mut boxes, planes) in view(),
        world in select(&[50.0, 1e4, 2e7, 1e30, f32::INFINITY]),
        max_depth in 0..24_usize,
    ) {
        let mut scene = SceneManager::new(Bounds::cube([0.0; 3], world), max_depth);
        for (id, &bounds) in (0..).zip(&boxes) {
            scene.insert(id, bounds);
        }
        prop_assert_eq!(sorted(scene.walk_octree(&planes)), oracle::visible(&boxes, &planes));

        boxes.reverse();
        for (id, &bounds) in (0..).zip(&boxes) {
            scene.update(id, bounds);
        }
        prop_assert_eq!(sorted(scene.walk_octree(&planes)), oracle::visible(&boxes, &planes));
    }

    #[test]
    fn ogre_queries_equal_brute_force_after_every_edit(
        steps in vec((0..24_u32, prop::option::weighted(0.8, block()), shape()), 0..100),
        max_depth in 0..6_usize,
    ) {
        let mut scene = SceneManager::new(Bounds::cube([0.0; 3], 16.0), max_depth);
        let mut model = BTreeMap::new();
        for (id, edit, shape) in steps {
            match edit {
                Some(block) => match model.insert(id, block) {
                    Some(_) => scene.update(id, block.bounds()),
                    None => scene.insert(id, block.bounds()),
                },
                None => prop_assert_eq!(scene.remove(id), model.remove(&id).map(Block::bounds)),
            }
            let touching = model.iter().filter(|&(_, &block)| shape.touches(block));
            let expected: Vec<u32> = touching.map(|(&id, _)| id).collect();
            prop_assert_eq!(shape.find_in(&scene), expected);
        }
    }
}
