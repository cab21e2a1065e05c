//! The ways to say what is seen, and to say how to cull it.

use octacull::SimdLevel;
use octacull_reference::{oracle, scenes};
use serde_json::json;

use crate::support::{Folder, Run, cubes};

/// Reverse-Z with no far plane, at the origin and looking down -Z.
const REVERSED: &str = "1,0,0,0,0,1,0,0,0,0,0,-1,0,0,0.125,0";

/// Runs `cull --json` on these cubes.
fn cull(options: &str) -> Run {
    let boxes = cubes(&[
        ([0.0, 0.0, -10.0], 1.0),  // 0: ahead
        ([0.0, 0.0, 10.0], 1.0),   // 1: behind
        ([0.0, 0.0, -1e6], 1.0),   // 2: far ahead
        ([9.0, 0.0, -10.0], 0.25), // 3: 42 degrees to the right
        ([0.0, 9.0, -10.0], 0.25), // 4: 42 degrees up
        ([-30.0, 0.0, 0.0], 1.0),  // 5: to the left
    ]);
    Folder::new()
        .with("boxes.csv", boxes)
        .run(&format!("cull boxes.csv --json {options}"))
}

#[test]
fn the_default_camera_looks_down_minus_z_without_end() {
    let expected = json!({
        "total": 6, "simd": SimdLevel::best().name(), "visible": [0, 2, 3],
        "dropped": {"frustum": 3},
    });
    assert_eq!(cull("").json(), expected);
}

#[test]
fn the_summary_states_the_camera_and_the_result() {
    let boxes = cubes(&[([0.0, 0.0, 9.0], 1.0), ([0.0, 0.0, -9.0], 1.0)]);
    let run = Folder::new()
        .with("boxes.csv", boxes)
        .run("cull boxes.csv --simd scalar");
    let expected = "\
scene    boxes.csv
camera   the default: eye 0,0,0, forward 0,0,-1, up 0,1,0
         fov-y 60, aspect 1.7777778, near 0.1, far inf
simd     scalar
dropped  1 box    outside the frustum
visible  1 of 2 boxes (50.0%)
ids      1
";
    assert_eq!(run.text(), expected);
}

#[test]
fn the_summary_does_not_round_a_small_number_to_zero() {
    let folder = Folder::new().with("a.csv", cubes(&[([0.0; 3], 1.0)]));
    let run = folder.run("cull a.csv --eye 2e-8,-0,1e30 --forward 1e-7,0,0 --near 1e-9");
    for part in ["eye 2e-8,0,1e30, forward 1e-7,0,0,", "near 1e-9, far inf"] {
        assert!(run.text().contains(part), "{run:?}");
    }
}

#[test]
fn the_lens() {
    assert_eq!(cull("--fov-y 90").visible(), [0, 2, 3, 4]);
    assert_eq!(cull("--aspect 1").visible(), [0, 2]);
    assert_eq!(cull("--fov-y 90 --aspect 9:16").visible(), [0, 2, 4]);
    assert_eq!(cull("--near 12").visible(), [2]);
    assert_eq!(cull("--near 0 --far 1e3").visible(), [0, 3]);
    assert_eq!(cull("--far inf").visible(), [0, 2, 3]);
}

#[test]
fn the_pose_with_negative_numbers_first() {
    assert_eq!(cull("--eye -20,0,0 --forward -1,0,0").visible(), [5]);
    assert_eq!(cull("--eye=-0,0,0 --forward=-0,0,1").visible(), [1]);
    assert_eq!(
        cull("--eye -.0,0,0 --forward 0,0,-5 --up -1,0,0").visible(),
        [0, 2, 4]
    );
}

#[test]
fn a_matrix_in_either_depth_range() {
    let reversed = cull(&format!("--matrix {REVERSED} --depth zero-to-one"));
    assert_eq!(reversed.visible(), [0, 2, 3, 4]);
    // Orthographic and mirrored, 16 across: z from -64 to 64 becomes depth 1 to -1.
    let matrix = "--matrix -0.125,0,0,0,0,0.125,0,0,0,0,-0.015625,0,0,0,0,1";
    assert_eq!(
        cull(&format!("{matrix} --depth minus-one-to-one")).visible(),
        [0, 1]
    );
    assert_eq!(
        cull(&format!("{matrix} --depth zero-to-one")).visible(),
        [0]
    );
}

#[test]
fn a_matrix_keeps_its_f64_precision() {
    // Near 0.05 and far 1.1e6. Rounded to f32, it would end at 838,861 and lose cube 2.
    let matrix = "1,0,0,0,0,1,0,0,0,0,-1.000000090909095,-1,0,0,-0.10000000454545475,0";
    assert_eq!(
        cull(&format!("--matrix {matrix} --depth minus-one-to-one")).visible(),
        [0, 2, 3, 4]
    );
}

#[test]
fn every_level_and_thread_count_agrees_with_the_oracle() {
    let scene = scenes::uniform(3000, 5);
    let list = |numbers: &[f32]| Vec::from_iter(numbers.iter().map(f32::to_string)).join(",");
    let rows = scene
        .boxes
        .iter()
        .map(|b| list(&[b.min, b.max].concat()) + "\n");
    let folder = Folder::new().with("boxes.csv", String::from_iter(rows));
    let camera = scene.cameras[0];
    let [eye, forward, up] = [camera.eye, camera.forward, camera.up].map(|v| list(&v));
    let command =
        format!("cull boxes.csv --json --eye {eye} --forward {forward} --up {up} --far 1000");

    let ids = folder.run(&command).visible();
    assert!(ids.len() > 50 && ids.is_sorted());
    assert_eq!(oracle::check(&scene.boxes, &camera.planes(), &ids), Ok(()));
    let dropped = json!({"frustum": 3000 - ids.len()});
    for (level, threads) in SimdLevel::supported().zip(1..) {
        let run = folder.run(&format!("{command} --simd {level} --threads {threads}"));
        assert_eq!(
            run.json(),
            json!({"total": 3000, "simd": level.name(), "visible": ids, "dropped": dropped})
        );
    }
}

#[test]
fn a_level_that_the_processor_lacks() {
    let lacking = SimdLevel::ALL
        .iter()
        .find(|&&level| SimdLevel::supported().all(|has| has != level));
    cull(&format!("--simd {}", lacking.unwrap())).assert_fails("cannot run here");
}

#[test]
fn bad_options() {
    for (options, cause) in [
        ("--eye 0,0,0", "not provided: --forward"),
        ("--forward 0,0,1", "not provided: --eye"),
        ("--up 0,0,1", "--eye"),
        (
            "--eye 0,0 --forward 0,0,1",
            "expected 3 numbers separated by commas, found 2",
        ),
        ("--eye 0,x,0 --forward 0,0,1", "'x' is not a number"),
        ("--eye nan,0,0 --forward 0,0,1", "the eye is NaN"),
        (
            "--eye 0,0,0 --forward 0,0,0",
            "the forward direction is zero",
        ),
        (
            "--eye 0,0,0 --forward 0,-1,0",
            "give an --up other than 0,1,0",
        ),
        ("--fov-y -60", "between 0 and 180"),
        ("--fov-y 180", "between 0 and 180"),
        ("--aspect -1", "aspect ratio must be above zero"),
        ("--near -1e-3", "must not be negative"),
        ("--far -inf", "--near is 0.1, --far -inf"),
        ("--spawn 0", "--spawn needs a map"),
        ("--spawn -1", "numbered 0, 1, 2"),
        (
            "--spawn 0 --eye 0,0,0 --forward 0,0,1",
            "cannot be used with",
        ),
        (
            "--map oa_dm1",
            "--map picks a map from a .pk3 or a game folder",
        ),
        ("--depth zero-to-one", "not provided: --matrix"),
        ("--matrix 1,2,3 --depth zero-to-one", "expected 16 numbers"),
        (
            "--simd mmx",
            "scalar, sse2, sse4.2, avx2, avx512, neon, simd128",
        ),
        ("--threads 0", "not in 1..=1024"),
        ("--threads -2", "not in 1..=1024"),
        ("--threads 1000000", "not in 1..=1024"),
    ] {
        cull(options).assert_fails(cause);
    }
}

#[test]
fn bad_matrices() {
    let with = |options: &str| cull(&format!("--matrix {REVERSED} {options}"));
    with("").assert_fails("not provided: --depth");
    with("--depth reversed").assert_fails("zero-to-one, minus-one-to-one");
    for camera in [
        "--spawn 0",
        "--eye 0,0,0 --forward 1,0,0",
        "--fov-y 60",
        "--far inf",
    ] {
        with(&format!("--depth zero-to-one {camera}")).assert_fails("cannot be used with");
    }
    let zeros = ["0"; 16].join(",");
    cull(&format!("--matrix {zeros} --depth zero-to-one")).assert_fails("singular");
}
