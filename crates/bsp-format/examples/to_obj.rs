//! Writes a map as a Wavefront OBJ file, which any 3D editor opens.
//!
//! ```sh
//! cargo run -p bsp-format --example to_obj -- pak1-maps.pk3 oa_dm1 > oa_dm1.obj
//! ```

use std::error::Error;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use bsp_format::{Archive, Map, MeshOptions};

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    eprintln!("{error}");
    ExitCode::FAILURE
}

fn run() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [archive, name] = &arguments[..] else {
        return Err("usage: to_obj PK3_OR_FOLDER MAP".into());
    };
    let bytes = Archive::open(archive)?.read_map(name)?;
    let map = Map::parse(&bytes)?;

    let mut obj = BufWriter::new(io::stdout().lock());
    // OBJ numbers vertices from 1, through the whole file.
    let mut first_vertex = 1;
    for mesh in map.meshes(MeshOptions::new().y_up(true).counter_clockwise(true))? {
        for buffer in mesh.buffers {
            writeln!(
                obj,
                "g {}",
                map.textures()[buffer.texture as usize]
                    .name()
                    .escape_debug()
            )?;
            for vertex in &buffer.vertices {
                let [x, y, z] = [0, 1, 2].map(|axis| mesh.origin[axis] + vertex.position[axis]);
                writeln!(obj, "v {x} {y} {z}")?;
            }
            for triangle in buffer.indices.as_chunks::<3>().0 {
                let [a, b, c] = triangle.map(|index| first_vertex + index as usize);
                writeln!(obj, "f {a} {b} {c}")?;
            }
            first_vertex += buffer.vertices.len();
        }
    }
    Ok(obj.flush()?)
}
