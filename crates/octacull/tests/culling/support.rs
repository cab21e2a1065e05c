//! From the references' plain arrays to the product's types, and a cull by every route at once.

use octacull::{Aabb, BoxList, Camera, Culler, Depth, Octree, SimdLevel, View};
use octacull_reference::{self as reference, Bounds, DepthRange, Lens};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

pub(crate) fn aabbs(boxes: &[Bounds]) -> Vec<Aabb> {
    boxes
        .iter()
        .map(|bounds| Aabb::new(bounds.min, bounds.max))
        .collect()
}

pub(crate) fn view_of(camera: &reference::Camera) -> View {
    let &reference::Camera {
        eye,
        forward,
        up,
        lens,
        near,
        far,
    } = camera;
    let camera = match lens {
        Lens::Perspective { fov_y, aspect } => Camera::perspective(fov_y, aspect, near, far),
        Lens::Orthographic { width, height } => Camera::orthographic(width, height, near, far),
    };
    View::from_camera(&camera.looking_to(eye, forward, up)).unwrap()
}

pub(crate) fn depth_of(range: DepthRange) -> Depth {
    match range {
        DepthRange::ZeroToOne => Depth::ZeroToOne,
        DepthRange::MinusOneToOne => Depth::MinusOneToOne,
    }
}

/// The visible ids, ascending. On the way it checks that every SIMD level gives them in one order,
/// and that the tree and the flat list agree on every box, however close to a plane.
#[track_caller]
pub(crate) fn cull(boxes: &[Bounds], view: &View) -> Vec<u32> {
    let boxes = aabbs(boxes);
    let (tree, list) = (
        Octree::from_boxes(&boxes).unwrap(),
        BoxList::from_boxes(&boxes).unwrap(),
    );
    let by_both = |level| {
        let mut culler = Culler::with_simd_level(level).unwrap();
        [
            culler.cull(&tree, view).to_vec(),
            culler.cull(&list, view).to_vec(),
        ]
    };
    let mut scalar = by_both(SimdLevel::Scalar);
    for level in SimdLevel::supported() {
        assert!(by_both(level) == scalar, "{level} differs from scalar");
    }
    for ids in &mut scalar {
        ids.sort_unstable();
    }
    let [of_tree, of_list] = scalar;
    assert!(
        of_tree == of_list,
        "the tree keeps {}, the list {}",
        of_tree.len(),
        of_list.len()
    );
    of_tree
}
