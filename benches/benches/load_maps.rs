//! From a map's bytes to its mesh buffers, with patches at level 8: eight maps against Irrlicht's
//! loader, and generated ones of growing size.
//!
//! `cargo bench -p octacull-benches --bench load_maps [-- load_maps | load_scaling]`

#[path = "../../crates/bsp-format/tests/support/builder.rs"]
mod builder;
#[path = "meshes/irrlicht.rs"]
mod irrlicht;
#[path = "meshes/maps.rs"]
mod maps;

use std::error::Error;
use std::hint::black_box;
use std::time::Duration;

use bsp_format::{Map, Mesh, MeshOptions};
use octacull_benches::turns::{is_chosen, median, medians, time};

use builder::{Dialect, MESH, MapBuilder};
use irrlicht::Irrlicht;
use maps::print_table;

const ROUNDS: usize = 21;

fn main() -> Result<(), Box<dyn Error>> {
    if is_chosen("load_scaling") {
        scaling();
    }
    if is_chosen("load_maps") {
        real_maps()?;
    }
    Ok(())
}

fn load(bytes: &[u8]) -> Vec<Mesh> {
    let map = Map::parse(black_box(bytes)).expect("a valid map");
    map.meshes(MeshOptions::new().patch_level(8))
        .expect("a map within the limits")
}

fn world_triangles(bytes: &[u8]) -> usize {
    let buffers = &load(bytes)[0].buffers;
    buffers.iter().map(|buffer| buffer.indices.len() / 3).sum()
}

fn millis(time: &Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn real_maps() -> Result<(), Box<dyn Error>> {
    let archive = maps::archive()?;
    let mut irrlicht = Irrlicht::start();
    let mut rows = Vec::new();
    for name in maps::NAMES {
        let bytes = archive.read_map(name)?;
        let triangles = world_triangles(&bytes);
        if let Ok(irrlicht) = &mut irrlicht {
            irrlicht.set_map(name, &bytes);
            // It keeps nodraw patches.
            let (_, theirs) = irrlicht.load_map();
            let is_alike = (triangles..=triangles + triangles / 50).contains(&theirs);
            assert!(is_alike, "{name}: {theirs} triangles, not {triangles}");
        }
        let rivals = 1 + usize::from(irrlicht.is_ok());
        let times = medians(rivals, ROUNDS, |rival| match (rival, &mut irrlicht) {
            (1, Ok(irrlicht)) => irrlicht.load_map().0,
            _ => time(|| load(&bytes)),
        });
        let [ours, theirs] = [0, 1].map(|rival| times.get(rival).map_or(f64::NAN, millis));
        rows.push((name, vec![triangles as f64, ours, theirs, theirs / ours]));
    }
    let columns = [
        ("world triangles", 0),
        ("bsp-format, ms", 2),
        ("Irrlicht, ms", 2),
        ("ratio", 1),
    ];
    print_table("OpenArena's maps", &columns, &rows);
    if let Err(missing) = irrlicht {
        println!("Irrlicht is {missing}");
    }
    Ok(())
}

fn scaling() {
    let rows = [("1x", 1), ("2x", 2), ("5x", 5), ("10x", 10)].map(|(name, scale)| {
        let bytes = generated_map(scale);
        let triangles = world_triangles(&bytes) as f64;
        let times = (0..ROUNDS).map(|_| time(|| load(&bytes)));
        let time = millis(&median(times.collect()));
        (name, vec![bytes.len() as f64 / 1e6, triangles, time])
    });
    let columns = [("file, MB", 0), ("triangles", 0), ("time, ms", 1)];
    print_table("Generated maps", &columns, &rows);
}

/// At scale 1, a little larger than the largest shipped map: 16,384 faces and leaves, 162,816
/// vertices, 253,952 triangles and 2,048 buffers, in 24 MB.
fn generated_map(scale: i32) -> Vec<u8> {
    let (faces, pages) = (16_384 * scale, 256 * scale);
    let mut map = MapBuilder::new(Dialect::Ibsp46);
    map.lightmaps = vec![[32; 3]; pages as usize];
    for texture in 1..8 {
        map.texture(&format!("textures/generated/{texture}"), 0);
    }
    let strip: Vec<i32> = (0..8)
        .flat_map(|first| [first, first + 1, first + 2])
        .collect();
    for index in 0..faces {
        let x = 8.0 * index as f32;
        let face = if index % 16 == 0 {
            map.patch([3, 3], |column, row| [x + column, row, column % 2.0])
        } else {
            let points: [_; 10] =
                std::array::from_fn(|at| [x + (at / 2) as f32, (at % 2) as f32, 0.0]);
            map.face(MESH, &points, &strip)
        };
        (face.texture, face.lightmap) = (index / pages % 8, index % pages);
        map.leaf(index, 0, &[index]);
        if index % 32 == 0 {
            map.spawn([x, 0.0, 24.0], 0.0);
        }
    }
    // A complete binary tree, numbered as a heap.
    map.planes = vec![[1.0, 0.0, 0.0, 0.0]];
    let link = |at: i32| {
        if at < faces - 1 {
            at
        } else {
            !(at - (faces - 1))
        }
    };
    map.nodes = (0..faces - 1)
        .map(|node| [0, link(2 * node + 1), link(2 * node + 2)])
        .collect();
    map.build()
}
