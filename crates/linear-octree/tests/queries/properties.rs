//! Seeded scenes of every kind, at every scale.

use fastrand::Rng;
use octacull_reference::{Bounds, ogre};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::questions::{Question, Questions};
use crate::worlds::{KINDS, World, boxes, pick};

/// Scales that take a scene among the subnormals, and past the greatest float.
const SCALES: [f32; 8] = [1.0, 1.0, 1.0, 1e-43, 1e-32, 1e-20, 1e19, 1e36];

const MASKS: [Option<u32>; 6] = [
    None,
    None,
    Some(1),
    Some(0b110),
    Some(1 << 31),
    Some(u32::MAX),
];

fn world(kind: usize, count: usize, random: &mut Rng) -> World {
    let scale = pick(random, &SCALES);
    let scaled = |Bounds { min, max }| Bounds {
        min: min.map(|x| x * scale),
        max: max.map(|x| x * scale),
    };
    World::new(boxes(kind, count, random.u64(..)).into_iter().map(scaled))
}

fn question(world: &World, random: &mut Rng) -> Question {
    let objects = &world.objects;
    Questions { random, objects }.any()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn regions_and_rays_agree_with_brute_force(count in 0..1500_usize, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for kind in 0..KINDS {
            let mut world = world(kind, count, random);
            for _ in 0..80 {
                world.check(question(&world, random), None);
            }
        }
    }

    #[test]
    fn pairs_agree_with_brute_force(count in 0..900_usize, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for kind in 0..KINDS {
            world(kind, count, random).check_pairs(None);
        }
    }

    #[test]
    fn layers_filter_every_query(count in 0..700_usize, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for kind in 0..KINDS {
            let mut world = world(kind, count, random);
            // Until one is set, every object is on every layer.
            world.check(question(&world, random), Some(1 << 31));
            world.paint(random);
            for layers in MASKS {
                world.check(Question::Box(Bounds::EVERYTHING), layers);
                for _ in 0..5 {
                    world.check(question(&world, random), layers);
                }
            }
            world.check_pairs(pick(random, &MASKS));
        }
    }

    #[test]
    fn edited_trees_agree_with_brute_force(count in 0..700_usize, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for kind in 0..KINDS {
            let mut world = world(kind, count, random);
            if random.bool() {
                world.paint(random);
            }
            for _ in 0..3 {
                let newcomers = boxes(pick(random, &[kind, kind, 0]), count / 2, random.u64(..));
                world.churn(&newcomers, random);
                for _ in 0..12 {
                    world.check(question(&world, random), pick(random, &MASKS));
                }
            }
            world.check_pairs(pick(random, &MASKS));
        }
    }

    #[test]
    fn the_ogre_style_octree_finds_the_same(count in 0..600_usize, seed: u64) {
        let random = &mut Rng::with_seed(seed);
        for kind in 0..KINDS - 1 {
            let mut world = World::new(boxes(kind, count, seed));
            let mut manager = ogre::SceneManager::default();
            for object in &world.objects {
                manager.insert(object.id, object.bounds);
            }
            for _ in 0..20 {
                let question = question(&world, random);
                let twin = match question {
                    Question::Box(bounds) => ogre::Query::Box(bounds),
                    Question::Sphere(centre, radius) => ogre::Query::Sphere { centre, radius },
                    Question::Ray(origin, direction, f32::INFINITY) => {
                        ogre::Query::Ray { origin, direction }
                    }
                    _ => continue,
                };
                let (ours, mut theirs) = (world.check(question, None), manager.find_nodes_in(&twin));
                theirs.sort_unstable();
                if !matches!(question, Question::Box(_)) {
                    // Ours may add grazes, which `check` has judged.
                    prop_assert!(theirs.iter().all(|id| ours.contains(id)), "{question:?}");
                } else {
                    prop_assert_eq!(ours, theirs, "{:?}", question);
                }
            }
        }
    }
}

/// Deep enough that every level takes several batches.
#[test]
fn a_large_tree_agrees_with_brute_force() {
    let random = &mut Rng::with_seed(2);
    let mut world = World::new(boxes(1, 60_000, 2));
    assert_eq!(
        world.check(Question::Box(Bounds::EVERYTHING), None).len(),
        60_000
    );
    for _ in 0..60 {
        world.check(question(&world, random), None);
    }
}

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
#[test]
fn threads_find_the_same_pairs_in_the_same_order() {
    use linear_octree::{PairQuery, Pairs, QueryError};
    use octacull_reference::scenes;

    let pools = [1, 2, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads));
    let pools = pools.map(|pool| pool.build().unwrap());
    let slabs = [-3.0, 0.0, 2.0].map(|y| Bounds {
        min: [f32::NEG_INFINITY, y, 0.0],
        max: [f32::INFINITY, y + 3.0, 500.0],
    });
    let (mut serial, mut parallel) = (Pairs::new(), Pairs::new());
    for (scene, count) in [(1, 80_000), (2, 20_000), (4, 9000), (4, 100)] {
        let boxes = scenes::ALL[scene](count, 3).boxes;
        let mut world = World::new(boxes.into_iter().chain(slabs));
        let mut query = PairQuery::new();
        if scene == 2 {
            world.paint(&mut Rng::with_seed(3));
            query = query.with_layers(0b11);
        }
        let tree = &world.tree;
        tree.find_pairs(&query, &mut serial).unwrap();
        for pool in &pools {
            let mut find = |limit| {
                let query = query.at_most(limit);
                let result = pool.install(|| tree.par_find_pairs(&query, &mut parallel));
                (result, parallel.to_vec())
            };
            assert!(find(serial.len()) == (Ok(()), serial.to_vec()));
            let (result, pairs) = find(serial.len() - 1);
            assert!(matches!(result, Err(QueryError::TooManyPairs { .. })) && pairs.is_empty());
        }
    }
}
