//! OpenArena's 100 maps.

use std::env;
use std::path::PathBuf;

use bsp_format::{Archive, Map, MeshOptions, Shaders};
use octacull_reference::irrlicht::{self, Buffer};
use octacull_reference::{Camera, Lens};
use octacull_scene::{Level, LevelCuller, MeshCuller};

use super::judge::Judge;
use crate::support::{mesh_of, sources_drawn, view_of};

/// Keeps the test short. The benchmark checks eight maps at level 8.
pub(super) const OPTIONS: MeshOptions = MeshOptions::new().patch_level(4);

pub(super) fn for_each_map(mut check: impl FnMut(Map<'_>, &Shaders)) {
    let fetched = || concat!(env!("CARGO_MANIFEST_DIR"), "/../../target/maps").into();
    let folder = env::var_os("OCTACULL_MAPS").map_or_else(fetched, PathBuf::from);
    let mut count = 0;
    for file in ["pak1-maps.pk3", "pak6-patch085.pk3", "pak6-patch088.pk3"] {
        let archive = Archive::open(folder.join(file)).expect("run scripts/fetch-maps");
        let (shaders, _) = archive.shaders();
        for name in archive.maps() {
            println!("{file}: {name}");
            let bytes = archive.read_map(&name).unwrap();
            check(Map::parse(&bytes).unwrap(), &shaders);
            count += 1;
        }
    }
    assert_eq!(count, 100);
}

/// At three spawn points, turned and tilted, and above the map in the void.
pub(super) fn cameras(map: &Map<'_>) -> Vec<Camera> {
    let spawns = map.entities().spawn_points().zip([0.0, -0.4, 0.3]);
    let poses = spawns.map(|(spawn, tilt)| {
        let [x, y, _] = spawn.forward();
        (spawn.eye(), [x - tilt * y, y + tilt * x, tilt])
    });
    let world = map.models()[0].bounds;
    let above = (
        [world.min[0], world.min[1], world.max[2] + 200.0],
        [1.0, 1.0, -1.0],
    );
    let cameras = poses.chain([above]).map(|(eye, forward)| Camera {
        eye,
        forward,
        up: [0.0, 0.0, 1.0],
        lens: Lens::Perspective {
            fov_y: 60_f32.to_radians(),
            aspect: 16.0 / 9.0,
        },
        near: 1.0,
        far: 3000.0,
    });
    cameras.collect()
}

/// The triangles that the world draws as a plain static mesh, and those really in view.
fn check_as_a_mesh(map: &Map<'_>) -> [usize; 2] {
    let world = map.meshes(OPTIONS).unwrap().swap_remove(0);
    let buffers = Vec::from_iter(world.buffers.into_iter().map(|buffer| Buffer {
        positions: buffer.vertices.iter().map(|it| it.position).collect(),
        indices: buffer.indices,
    }));
    let (mesh, mut culler) = (mesh_of(&buffers), MeshCuller::new());
    let (mut drawn, mut in_view) = (0, 0);
    for camera in cameras(map) {
        let planes = camera.planes();
        let lists = sources_drawn(culler.cull(&mesh, &view_of(&camera)), &mesh, &buffers);
        for (list, buffer) in lists.iter().zip(&buffers) {
            let triangles = (0..).zip(buffer.triangles());
            for (number, _) in triangles.filter(|&(_, it)| irrlicht::touches(it, &planes)) {
                assert!(list.binary_search(&number).is_ok(), "{camera:?}");
                in_view += 1;
            }
            drawn += list.len();
        }
    }
    [drawn, in_view]
}

#[test]
#[ignore = "needs OpenArena's maps: run scripts/fetch-maps"]
fn nothing_in_view_is_missing_or_drawn_twice_and_little_else_is_drawn() {
    let mut culler = LevelCuller::new();
    let (mut meshes, mut levels, mut doors) = (Vec::new(), Vec::new(), 0);
    for_each_map(|map, shaders| {
        meshes.push(check_as_a_mesh(&map));

        let cameras = cameras(&map);
        let mut level = Level::new(map, OPTIONS, shaders).unwrap();
        let mut judge = Judge::new(&level, OPTIONS);
        levels.extend(
            cameras
                .iter()
                .map(|it| judge.check(&level, &mut culler, it)),
        );

        judge.shut_doors = level.doors().map(|(model, _)| model).collect();
        for &door in &judge.shut_doors {
            level.set_door_open(door, false).unwrap();
            doors += 1;
        }
        for camera in cameras.iter().filter(|_| !judge.shut_doors.is_empty()) {
            judge.check(&level, &mut culler, camera);
        }
    });

    let [drawn, in_view] = [0, 1].map(|at| meshes.iter().map(|it| it[at] as f64).sum::<f64>());
    assert!(drawn < 1.3 * in_view, "{drawn} for {in_view}");
    let in_view: f64 = levels.iter().map(|it| it.0 as f64).sum();
    let shares = [0, 1, 2].map(|at| levels.iter().map(|it| it.1[at] as f64).sum::<f64>() / in_view);
    let [frustum, pvs, fronts] = shares;
    assert!(
        frustum < 1.15 && pvs < 0.9 * frustum && fronts < 0.95 * pvs,
        "{shares:?}"
    );
    assert!(doors > 0);
}
