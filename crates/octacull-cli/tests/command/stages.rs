//! `cull` on a map with a PVS: what each stage removes.

use serde_json::json;

use crate::builder::{Dialect, MapBuilder};
use crate::support::{Folder, cubes, pk3};

/// Seen from the spawn, in the first of two rooms that do not see each other, face 0 is a floor
/// ahead, 1 the back of one overhead, 2 is behind and 3 in the other room. The wall is at x < -100.
fn two_rooms() -> Vec<u8> {
    let mut map = MapBuilder::new(Dialect::Ibsp46);
    for corner in [
        [80.0, 0.0, 0.0],
        [80.0, 0.0, 50.0],
        [-80.0, 0.0, 0.0],
        [150.0, 0.0, 0.0],
    ] {
        map.square(corner, 8.0);
    }
    map.planes = vec![[1.0, 0.0, 0.0, -100.0], [1.0, 0.0, 0.0, 100.0]];
    map.nodes = vec![[0, 1, !0], [1, !2, !1]];
    map.leaf(-1, -1, &[]);
    map.leaf(0, 0, &[0, 1, 2]);
    map.leaf(1, 0, &[3]);
    map.vis_rows(&[0b01, 0b10]);
    map.spawn([0.0; 3], 0.0);
    map.build()
}

fn folder() -> Folder {
    Folder::new().with("a.bsp", two_rooms())
}

#[test]
fn the_pvs_is_on_and_back_faces_are_kept_by_default() {
    let folder = folder();
    for (options, visible) in [
        ("", &[0, 1][..]),
        ("--back-faces keep --threads 2", &[0, 1]),
        ("--no-pvs", &[0, 1, 3]),
        ("--back-faces drop", &[0]),
        ("--no-pvs --back-faces drop", &[0, 3]),
    ] {
        let run = folder.run(&format!("cull a.bsp --json {options}"));
        assert_eq!(run.visible(), visible, "{options}");
    }
}

#[test]
fn every_stage_is_reported() {
    let folder = folder();
    let command = "cull a.bsp --simd scalar --back-faces drop";
    let square = json!({"faces": 1, "triangles": 2});
    let expected = json!({
        "total": 4, "simd": "scalar", "visible": [0], "cluster": 0,
        "removed": {"frustum": square, "pvs": square, "back_faces": square},
        "total_triangles": 8, "triangles": 2, "draws": 1, "buffers": 1,
    });
    assert_eq!(folder.run(&format!("{command} --json")).json(), expected);

    let summary = folder.run(command);
    let expected = [
        "pvs      that of cluster 0",
        "removed      1 faces       2 triangles  outside the frustum",
        "             1 faces       2 triangles  not in the PVS",
        "             1 faces       2 triangles  seen from behind",
        "visible  1 of 4 faces (25.0%)",
        "draws    1 in 1 buffers, with 2 of 8 triangles (25.0%)",
    ];
    assert!(summary.text().contains(&expected.join("\n")), "{summary:?}");
}

#[test]
fn in_a_wall_the_frustum_alone_decides() {
    let (folder, command) = (folder(), "cull a.bsp --eye -200,0,26 --forward 1,0,0");
    let run = folder.run(&format!("{command} --json"));
    assert_eq!(run.visible(), [0, 1, 2, 3]);
    assert_eq!(run.json()["cluster"], json!(null));
    assert!(folder.run(command).text().contains("the eye is in a wall"));
}

#[test]
fn a_perspective_matrix_gives_its_eye_and_an_orthographic_one_has_none() {
    let folder = folder();
    let cull = |matrix: &str, options: &str| {
        folder.run(&format!(
            "cull a.bsp --depth zero-to-one --matrix {matrix} {options}"
        ))
    };
    // From 120,0,26, looking down -X, with no far plane.
    let perspective = "0,0,0,-1,1,0,0,0,0,1,0,0,0,-26,1,120";
    assert_eq!(cull(perspective, "--json").json()["cluster"], 1);
    assert_eq!(
        cull(perspective, "--json --no-pvs --back-faces drop").visible(),
        [0, 2]
    );

    let from_above = "0.001,0,0,0,0,0.001,0,0,0,0,-0.001,0,0,0,0.5,1";
    assert_eq!(cull(from_above, "--json").visible(), [0, 1, 2, 3]);
    cull(from_above, "--back-faces drop").assert_fails("an orthographic matrix has none");
}

#[test]
fn a_two_sided_shader_keeps_its_backs_and_a_bad_script_is_a_warning() {
    let archive = pk3(&[
        ("maps/a.bsp", &two_rooms()),
        ("scripts/good.shader", b"textures/test/wall {\ncull none\n}"),
        ("scripts/bad.shader", b"textures/test/other {"),
    ]);
    let folder = Folder::new().with("a.pk3", archive);
    let run = folder.run("cull a.pk3 --back-faces drop --json");
    assert!(
        run.status == 0 && run.stdout.contains("\"visible\":[0,1]"),
        "{run:?}"
    );
    assert!(run.stderr.starts_with("octacull: warning: ") && run.stderr.contains("bad.shader"));
    assert_eq!(folder.run("cull a.pk3 --json").visible(), [0, 1]);
}

#[test]
fn a_csv_has_no_pvs_and_no_backs() {
    let folder = Folder::new().with("a.csv", cubes(&[([0.0, 0.0, -9.0], 1.0)]));
    let run = folder.run("cull a.csv --no-pvs --back-faces keep --simd scalar --json");
    assert_eq!(
        run.json(),
        json!({"total": 1, "simd": "scalar", "visible": [0]})
    );
    folder
        .run("cull a.csv --back-faces drop")
        .assert_fails("--back-faces drop needs a map");
    folder
        .run("cull a.csv --back-faces flip")
        .assert_fails("possible values: keep, drop");
}
