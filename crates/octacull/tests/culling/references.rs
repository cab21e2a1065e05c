//! The cull against its three judges, on every kind of scene and view, with boxes that graze planes.

use std::array;

use crate::support::{cull, depth_of, seeded, view_of};
use octacull::View;
use octacull_reference::naive::NaiveOctree;
use octacull_reference::ogre::SceneManager;
use octacull_reference::oracle::{self, Verdict};
use octacull_reference::scenes::{self, Scene};
use octacull_reference::{Bounds, Camera, DepthOrder, DepthRange, Plane, planes_of_matrix};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// How a camera reaches the culler.
#[derive(Clone, Copy, Debug)]
enum Route {
    Parameters,
    Matrix {
        range: DepthRange,
        order: DepthOrder,
        in_f32: bool,
        is_oblique: bool,
    },
}

fn routes() -> impl Strategy<Value = Route> {
    let ranges = select(&[DepthRange::ZeroToOne, DepthRange::MinusOneToOne]);
    let orders = select(&[DepthOrder::Standard, DepthOrder::Reversed]);
    let matrices = (ranges, orders, any::<bool>(), any::<bool>()).prop_map(
        |(range, order, in_f32, is_oblique)| Route::Matrix {
            range,
            order,
            in_f32,
            is_oblique,
        },
    );
    prop_oneof![1 => Just(Route::Parameters), 2 => matrices]
}

/// The product's view and the judges' planes, each derived by its own code.
fn take(route: Route, camera: &Camera) -> Result<(View, Vec<Plane>), TestCaseError> {
    let Route::Matrix {
        range,
        order,
        in_f32,
        is_oblique,
    } = route
    else {
        return Ok((view_of(camera), camera.planes()));
    };
    let mut matrix = camera.matrix(range, order);
    if is_oblique {
        // Mixing x and y into depth tilts the near and far planes, as a mirror's clip plane does.
        for column in matrix.chunks_exact_mut(4) {
            column[2] += 0.02 * column[0] - 0.01 * column[1];
        }
    }
    let view = if in_f32 {
        matrix = matrix.map(|x| f64::from(x as f32));
        View::from_matrix(matrix.map(|x| x as f32), depth_of(range))
    } else {
        View::from_matrix_f64(matrix, depth_of(range))
    };
    // Far from the origin, f32 can round a near distance away altogether. The sides are then all.
    prop_assume!(view.is_ok() || !in_f32);
    let (view, mut planes) = (view?, planes_of_matrix(matrix, range));
    if in_f32 && view.planes().len() == 4 {
        planes.truncate(4);
    }
    Ok((view, planes))
}

fn with_grazing(
    mut boxes: Vec<Bounds>,
    camera: &Camera,
    planes: &[Plane],
    seed: u64,
) -> Vec<Bounds> {
    // Some in tight pages by the eye, and some spread as the scene is.
    for reach in [2.0, 150.0] {
        boxes.extend(scenes::grazing(
            planes,
            camera.eye,
            reach,
            boxes.len() / 3,
            seed,
        ));
    }
    boxes
}

fn assert_judges_agree(
    boxes: &[Bounds],
    planes: &[Plane],
    ids: &[u32],
) -> Result<(), TestCaseError> {
    oracle::check(boxes, planes, ids)?;

    let verdict = |id: u32| oracle::judge(&boxes[id as usize], planes);
    let clear_cut = |mut ids: Vec<u32>| {
        ids.retain(|&id| verdict(id) != Verdict::Borderline);
        ids.sort_unstable();
        ids
    };
    let ours = clear_cut(ids.to_vec());
    prop_assert!(
        ours == oracle::visible(boxes, planes),
        "differs from the oracle"
    );

    let mut ogre = SceneManager::default();
    (0..)
        .zip(boxes)
        .for_each(|(id, &bounds)| ogre.insert(id, bounds));
    prop_assert!(
        ours == clear_cut(ogre.walk_octree(planes)),
        "differs from the Ogre-style walk"
    );

    let mut candidates = NaiveOctree::new(boxes, 8).candidates_in_frustum(planes);
    candidates.retain(|&id| verdict(id) != Verdict::Hidden);
    prop_assert!(
        ours == clear_cut(candidates),
        "differs from the naive octree"
    );
    Ok(())
}

/// From no page, through one, to several levels of nodes.
fn counts() -> impl Strategy<Value = usize> {
    prop_oneof![0..100_usize, 100..4000_usize]
}

fn holds_on(scene: fn(usize, u64) -> Scene) {
    proptest!(seeded(48), |(count in counts(), seed: u64, camera: Index, route in routes())| {
        let Scene { boxes, cameras } = scene(count, seed);
        let camera = camera.get(&cameras);
        let (view, planes) = take(route, camera)?;
        let boxes = with_grazing(boxes, camera, &planes, seed);
        assert_judges_agree(&boxes, &planes, &cull(&boxes, &view))?;
    });
}

#[test]
fn uniform() {
    holds_on(scenes::uniform);
}

#[test]
fn clustered() {
    holds_on(scenes::city);
}

#[test]
fn coincident() {
    holds_on(scenes::coincident);
}

#[test]
fn giant() {
    holds_on(scenes::giants);
}

#[test]
fn flat() {
    holds_on(scenes::flat);
}

#[test]
fn far_from_the_origin() {
    holds_on(scenes::far_from_origin);
}

#[test]
fn outliers() {
    holds_on(scenes::outliers);
}

/// Work lists longer than any prefetch distance, and whole subtrees inside the view.
#[test]
fn a_large_scene() -> Result<(), TestCaseError> {
    let Scene { boxes, cameras } = scenes::uniform(150_000, 1);
    let camera = Camera {
        far: 2500.0,
        ..cameras[0]
    };
    let ids = cull(&boxes, &view_of(&camera));
    prop_assert!(ids.len() > 10_000);
    assert_judges_agree(&boxes, &camera.planes(), &ids)
}

proptest! {
    #![proptest_config(seeded(96))]

    /// Stretching a scene and its camera alike, until the boxes are subnormal or nearly overflow.
    #[test]
    fn the_promises_hold_at_every_scale(seed: u64, exponents in prop_oneof![
        (-150..120).prop_map(|e| [e; 3]),
        proptest::array::uniform3(-60..60),
    ]) {
        let Scene { boxes, cameras } = scenes::flat(600, seed);
        let camera = &cameras[0];
        let stretch = exponents.map(|e| 2_f64.powi(e));
        let stretched = |p: [f32; 3]| array::from_fn(|axis| (f64::from(p[axis]) * stretch[axis]) as f32);
        let boxes: Vec<_> = with_grazing(boxes, camera, &camera.planes(), seed)
            .iter()
            .map(|bounds| Bounds { min: stretched(bounds.min), max: stretched(bounds.max) })
            .collect();
        let mut matrix = camera.matrix(DepthRange::ZeroToOne, DepthOrder::Reversed);
        for (column, stretch) in matrix.chunks_exact_mut(4).zip(stretch) {
            column.iter_mut().for_each(|x| *x /= stretch);
        }

        let ids = cull(&boxes, &View::from_matrix_f64(matrix, octacull::Depth::ZeroToOne)?);
        let planes = planes_of_matrix(matrix, DepthRange::ZeroToOne);
        // Among subnormals, more may be kept.
        if exponents[0] > -110 {
            oracle::check(&boxes, &planes, &ids)?;
        }
        prop_assert!(oracle::visible(&boxes, &planes).iter().all(|id| ids.binary_search(id).is_ok()));
    }
}

fn any_float() -> impl Strategy<Value = f32> {
    let ends = &[
        0.0,
        -0.0,
        1.0,
        -1.0,
        1e-45,
        f32::MAX,
        f32::MIN,
        1.7e38,
        -1.7e38,
    ];
    prop_oneof![
        proptest::num::f32::ANY.prop_filter("NaN", |x| !x.is_nan()),
        select(ends)
    ]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_numbers_at_all_lose_a_visible_box(
        corners in proptest::collection::vec(proptest::array::uniform6(any_float()), 0..150),
        matrix in proptest::array::uniform16(any_float()),
    ) {
        let view = View::from_matrix(matrix, octacull::Depth::MinusOneToOne);
        prop_assume!(view.is_ok());
        let bounds = |c: &[f32; 6]| Bounds {
            min: array::from_fn(|axis| c[axis].min(c[axis + 3])),
            max: array::from_fn(|axis| c[axis].max(c[axis + 3])),
        };
        let boxes: Vec<_> = corners.iter().map(bounds).collect();
        let ids = cull(&boxes, &view?);
        let planes = planes_of_matrix(matrix.map(f64::from), DepthRange::MinusOneToOne);
        prop_assert!(oracle::visible(&boxes, &planes).iter().all(|id| ids.binary_search(id).is_ok()));
    }
}
