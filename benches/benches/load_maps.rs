//! From a map's bytes to its mesh buffers, with patches at level 8.

#[path = "../../crates/bsp-format/tests/support/builder.rs"]
mod builder;

use std::hint::black_box;
use std::path::PathBuf;

use bsp_format::{Archive, Map, Mesh, MeshOptions};
use builder::{Dialect, MESH, MapBuilder};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

const MAPS: [&str; 8] = [
    "aggressor",
    "oa_dm4",
    "oa_dm1",
    "wrackdm17",
    "oasago2",
    "ctf_inyard",
    "oa_ctf2",
    "czest3ctf",
];

fn load(bytes: &[u8]) -> Vec<Mesh> {
    let map = Map::parse(black_box(bytes)).expect("a valid map");
    map.meshes(MeshOptions::new().patch_level(8))
        .expect("a map within the limits")
}

/// Times one map, with its triangles as the throughput.
fn bench(criterion: &mut Criterion, group: &str, name: &str, bytes: &[u8]) {
    let buffers = load(bytes).into_iter().flat_map(|mesh| mesh.buffers);
    let triangles = buffers.map(|buffer| buffer.indices.len() as u64 / 3).sum();
    criterion
        .benchmark_group(group)
        .sample_size(20)
        .throughput(Throughput::Elements(triangles))
        .bench_function(BenchmarkId::from_parameter(name), |b| {
            b.iter(|| load(bytes))
        });
}

fn real_maps(criterion: &mut Criterion) {
    let default = || concat!(env!("CARGO_MANIFEST_DIR"), "/../target/maps").into();
    let folder = std::env::var_os("OCTACULL_MAPS").map_or_else(default, PathBuf::from);
    let archive = match Archive::open(folder.join("pak1-maps.pk3")) {
        Ok(archive) => archive,
        Err(error) => {
            eprintln!("Skipping the real maps: {error}. Run scripts/fetch-maps to get them.");
            return;
        }
    };
    for name in MAPS {
        let bytes = archive.read_map(name).expect("one of OpenArena's maps");
        bench(criterion, "load_maps", name, &bytes);
    }
}

fn scaling(criterion: &mut Criterion) {
    for scale in [1, 2, 5, 10] {
        bench(
            criterion,
            "load_scaling",
            &format!("{scale}x"),
            &generated_map(scale),
        );
    }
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

criterion_group!(benches, real_maps, scaling);
criterion_main!(benches);
