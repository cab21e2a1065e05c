//! The command on OpenArena's maps.

use std::env;
use std::path::{Path, PathBuf};

use bsp_format::{Archive, Map};
use octacull::SimdLevel;
use octacull_reference::{Bounds, Camera, Lens, oracle};
use serde_json::{Value, json};

use crate::support::{Run, octacull};

fn maps_folder() -> PathBuf {
    let fetched = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/maps");
    let folder = env::var_os("OCTACULL_MAPS").map_or_else(fetched, PathBuf::from);
    assert!(
        folder.join("pak1-maps.pk3").is_file(),
        "no maps in {}: run scripts/fetch-maps",
        folder.display()
    );
    folder
}

fn run(args: &str) -> Run {
    Run::of(&mut octacull(&maps_folder(), args))
}

/// A map of `pak1-maps.pk3` as the oracle takes it.
struct Judge {
    faces: Vec<u32>,
    boxes: Vec<Bounds>,
    /// The default camera at each spawn point.
    cameras: Vec<Camera>,
}

impl Judge {
    fn new(name: &str) -> Self {
        let archive = Archive::open(maps_folder().join("pak1-maps.pk3")).unwrap();
        let bytes = archive.read_map(name).unwrap();
        let map = Map::parse(&bytes).unwrap();
        let (faces, boxes) = map
            .world_face_bounds()
            .map(|(face, b)| {
                (
                    face,
                    Bounds {
                        min: b.min,
                        max: b.max,
                    },
                )
            })
            .unzip();
        let cameras = map.entities().spawn_points().map(|spawn| Camera {
            eye: spawn.eye(),
            forward: spawn.forward(),
            up: [0.0, 0.0, 1.0],
            lens: Lens::Perspective {
                fov_y: 60_f32.to_radians(),
                aspect: 16.0 / 9.0,
            },
            near: 0.1,
            far: f32::INFINITY,
        });
        Self {
            faces,
            boxes,
            cameras: cameras.collect(),
        }
    }

    #[track_caller]
    fn check(&self, run: &Run, spawn: usize, level: SimdLevel) {
        assert_eq!(run.json()["simd"], level.name());
        assert_eq!(run.json()["total"], self.faces.len());
        let place = |face| self.faces.binary_search(face).unwrap() as u32;
        let places: Vec<_> = run.visible().iter().map(place).collect();
        assert!(!places.is_empty() && places.is_sorted());
        assert_eq!(
            oracle::check(&self.boxes, &self.cameras[spawn].planes(), &places),
            Ok(())
        );
    }
}

#[test]
#[ignore = "needs OpenArena's maps: run scripts/fetch-maps"]
fn oa_dm1_runs_on_the_best_level_and_agrees_with_the_oracle() {
    let command = "cull pak1-maps.pk3 --map oa_dm1";
    Judge::new("oa_dm1").check(&run(&format!("{command} --json")), 0, SimdLevel::best());

    let summary = run(command);
    assert!(
        summary
            .text()
            .contains(&format!("simd     {}\n", SimdLevel::best()))
    );
    assert!(summary.text().contains("spawn 0: eye 280,1416,-94,"));
}

#[test]
#[ignore = "needs OpenArena's maps: run scripts/fetch-maps"]
fn every_level_agrees_with_the_oracle_at_several_spawns_of_several_maps() {
    for name in ["oa_dm1", "aggressor", "wrackdm17", "oa_ctf2", "czest3ctf"] {
        let judge = Judge::new(name);
        for spawn in [0, 1, judge.cameras.len() - 1] {
            for level in SimdLevel::supported() {
                let run = run(&format!(
                    "cull pak1-maps.pk3 --map {name} --spawn {spawn} --simd {level} --json"
                ));
                judge.check(&run, spawn, level);
            }
        }
    }
}

#[test]
#[ignore = "needs OpenArena's maps: run scripts/fetch-maps"]
fn info_reads_all_hundred_maps() {
    let archives = ["pak1-maps.pk3", "pak6-patch085.pk3", "pak6-patch088.pk3"];
    let listings = archives.map(|archive| run(&format!("info {archive} --json")).json());
    let entries: Vec<&Value> = listings
        .iter()
        .flat_map(|list| list.as_array().unwrap())
        .collect();
    assert_eq!(entries.len(), 100);
    assert!(entries.iter().all(|entry| entry["format"] == "IBSP 46"));

    let oa_dm1 = json!({
        "map": "maps/oa_dm1.bsp", "format": "IBSP 46", "textures": 44, "lightmaps": 14,
        "vertices": 8284, "faces": 902, "nodes": 1113, "leaves": 1123, "clusters": 422,
        "models": 9, "entities": 74, "spawns": 8,
    });
    assert!(entries.contains(&&oa_dm1));
}

#[test]
#[ignore = "needs OpenArena's maps: run scripts/fetch-maps"]
fn the_game_folder_has_the_patched_version_of_a_map() {
    let vertices = |input: &str| {
        run(&format!("info {input} --map aggressor --json")).json()[0]["vertices"].take()
    };
    assert_eq!(vertices("pak1-maps.pk3"), 5706);
    assert_eq!(vertices("."), 5614);
}
