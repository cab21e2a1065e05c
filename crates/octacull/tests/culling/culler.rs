//! The calls around the kernels: ids, reuse, several views and SIMD levels.

use crate::support::{aabbs, view_of};
use octacull::{Aabb, BoxList, Culler, Depth, IndexError, Octree, SimdError, SimdLevel, View};
use octacull_reference::{oracle, scenes};

fn city(count: usize) -> (Vec<Aabb>, Vec<View>) {
    let scene = scenes::city(count, 1);
    (
        aabbs(&scene.boxes),
        scene.cameras.iter().map(view_of).collect(),
    )
}

/// Each view by a culler that has never been used.
fn one_by_one(tree: &Octree, views: &[View]) -> Vec<Vec<u32>> {
    views
        .iter()
        .map(|view| Culler::new().cull(tree, view).to_vec())
        .collect()
}

fn to_vecs(results: &[octacull::Visible]) -> Vec<Vec<u32>> {
    results.iter().map(|visible| visible.to_vec()).collect()
}

#[test]
fn the_callers_ids_come_back() {
    let scene = scenes::outliers(2000, 1);
    let id_of = |index: u32| index.wrapping_mul(0x9e37_79b9) ^ u32::MAX;
    let tree = Octree::from_objects((0..).map(id_of).zip(aabbs(&scene.boxes))).unwrap();
    for camera in &scene.cameras {
        let index_of = |id: &u32| (0..2000).find(|&index| id_of(index) == *id).unwrap();
        let indexes: Vec<_> = Culler::new()
            .cull(&tree, &view_of(camera))
            .iter()
            .map(index_of)
            .collect();
        assert_eq!(
            oracle::check(&scene.boxes, &camera.planes(), &indexes),
            Ok(())
        );
    }
}

#[test]
fn a_culler_remembers_nothing_of_earlier_calls() {
    let mut culler = Culler::new();
    for (boxes, views) in [(20_000, 64), (50, 3), (0, 2), (3000, 0), (3000, 9)] {
        let (boxes, all_views) = city(boxes);
        let (tree, views) = (Octree::from_boxes(&boxes).unwrap(), &all_views[..views]);
        assert!(to_vecs(culler.cull_views(&tree, views)) == one_by_one(&tree, views));
    }
}

#[test]
fn a_list_is_refilled_whole_or_not_at_all() {
    let identity = std::array::from_fn(|at| f32::from(at % 5 == 0));
    let view = View::from_matrix(identity, Depth::ZeroToOne).unwrap();
    let [seen, unseen] = [0.0, 9.0].map(|x| Aabb::new([x; 3], [x + 1.0; 3]));
    let everything = Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]);
    let mut culler = Culler::new();

    let mut list = BoxList::from_boxes(&[seen, everything, seen, seen]).unwrap();
    list.refill([unseen, seen]).unwrap();
    assert_eq!(culler.cull(&list, &view)[..], [1]);

    let nan = Aabb::new([0.0, f32::NAN, 0.0], [1.0; 3]);
    assert!(matches!(
        list.refill([seen, seen, nan]),
        Err(IndexError::NotANumber { id: 2, .. })
    ));
    let inverted = Aabb::new([1.0; 3], [0.0; 3]);
    assert!(matches!(
        list.refill([inverted]),
        Err(IndexError::Inverted { id: 0, .. })
    ));
    let endless = list.refill(std::iter::repeat(seen));
    assert!(matches!(endless, Err(IndexError::TooManyObjects { .. })));
    assert_eq!((list.len(), &culler.cull(&list, &view)[..]), (2, &[1][..]));
}

#[test]
fn a_refill_that_is_refused_late_restores_every_block() {
    let view = View::from_planes([[1.0, 0.0, 0.0, 0.0]]).unwrap();
    let [seen, unseen] = [1.0, -9.0].map(|x| Aabb::from_sphere([x; 3], 1.0));
    let everything = Aabb::from_sphere([0.0; 3], f32::INFINITY);
    let (mut list, mut culler) = (BoxList::new(), Culler::new());
    for len in [200, 64, 37, 130] {
        let mut boxes = vec![unseen; len];
        (boxes[3], boxes[20], boxes[len - 1]) = (seen, everything, seen);
        list.refill(boxes).unwrap();
        for bad in [0, 17, 150, 299] {
            let mut boxes = vec![seen; 300];
            (boxes[9], boxes[bad]) = (everything, Aabb::from_sphere([0.0; 3], -1.0));
            assert_eq!(list.refill(boxes).unwrap_err().id(), Some(bad as u32));
            let mut ids = culler.cull(&list, &view).to_vec();
            ids.sort_unstable();
            assert_eq!(ids, [3, 20, len as u32 - 1]);
        }
    }
}

#[test]
fn a_simd_level_is_granted_as_asked_or_refused() {
    let supported: Vec<_> = SimdLevel::supported().collect();
    assert_eq!(supported.first(), Some(&SimdLevel::Scalar));
    assert_eq!(supported.last(), Some(&Culler::new().simd_level()));
    for &level in SimdLevel::ALL {
        match Culler::new().with_simd_level(level) {
            Ok(culler) => assert!(culler.simd_level() == level && supported.contains(&level)),
            Err(SimdError::Unsupported { level: named, .. }) => {
                assert!(named == level && !supported.contains(&level));
            }
            Err(other) => panic!("{other}"),
        }
        assert_eq!(level.to_string().parse(), Ok(level));
    }
    assert!(supported.len() < SimdLevel::ALL.len());
    let message = "mmx\x1b".parse::<SimdLevel>().unwrap_err().to_string();
    assert!(
        message.contains(r#""mmx\u{1b}""#) && message.contains("sse4.2, avx2"),
        "{message}"
    );
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_processor_with_avx2_gets_at_least_that() {
    let is_wide = matches!(SimdLevel::best(), SimdLevel::Avx2 | SimdLevel::Avx512);
    assert_eq!(
        is_wide,
        is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")
    );
}

#[test]
fn a_cull_sees_each_edit_at_once() {
    let (ahead, behind) = (
        Aabb::from_sphere([0.0, 0.0, -10.0], 1.0),
        Aabb::from_sphere([0.0, 0.0, 5.0], 1.0),
    );
    let view = View::from_planes([[0.0, 0.0, -1.0, 0.0]]).unwrap();
    let (mut tree, mut culler) = (Octree::from_boxes(&[ahead]).unwrap(), Culler::new());
    assert_eq!(culler.cull(&tree, &view)[..], [0]);

    tree.insert(7, ahead).unwrap();
    tree.update([(0, behind)]).unwrap();
    assert_eq!(culler.cull(&tree, &view)[..], [7]);
    assert_eq!(tree.remove(7), Some(ahead));
    assert!(culler.cull(&tree, &view).is_empty());
}
