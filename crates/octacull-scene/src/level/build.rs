//! From a map to a level.

use bsp_format::{FaceKind, Map, Mesh, MeshBuffer, MeshOptions, Shaders};
use glam::Vec3;

use super::areas::Areas;
use super::facing::Facing;
use super::occlusion::opacity_of;
use super::outline::Outlines;
use super::state::Surface;
use super::submodels::Model;
use super::{Level, LevelBuffer, LevelError};
use crate::StaticMesh;
use crate::mesh::cluster::{Clusterer, in_spatial_order};
use crate::mesh::geometry::Geometry;

impl Level {
    /// Builds the level of a map, which it keeps.
    ///
    /// With [`MeshOptions::y_up`], every view, eye, box and transform is in the turned axes too.
    /// The `shaders` say which faces are seen from behind, and which can be seen through. A texture
    /// that they lack is one-sided, and as opaque as its flags say.
    ///
    /// # Errors
    /// The meshes would pass the map's [`Limits`](bsp_format::Limits), or those of a [`StaticMesh`].
    pub fn new(map: Map<'_>, options: MeshOptions, shaders: &Shaders) -> Result<Self, LevelError> {
        let sources = buffers_in_place(map.meshes(options)?);
        let geometry = Geometry::new(sources.iter().map(|(_, source)| {
            let positions = source.vertices.iter().map(|vertex| vertex.position);
            (positions, source.indices.iter().copied())
        }))?;
        let looks = map.textures().iter().map(|texture| {
            let shader = shaders.get(texture.name());
            let has_back = shader.is_some_and(|it| it.is_two_sided() || it.is_deformed());
            (has_back, opacity_of(texture, shader))
        });
        let (has_back, opacities): (Vec<_>, Vec<_>) = looks.unzip();
        let opacities = map
            .faces()
            .iter()
            .map(|face| opacities[face.texture as usize]);

        let mut clusterer = Clusterer::new(&geometry);
        let (mut surfaces, mut surface_of) = (Vec::new(), Vec::new());
        let mut first_triangle = 0;
        for (buffer, &(model, ref source)) in geometry.buffers().zip(&sources) {
            let faces = source.faces.iter().map(|face| face.triangles);
            let faces = faces.map(|span| span.first..span.first + span.count);
            for triangles in in_spatial_order(buffer, faces) {
                let face = source.face_of(triangles.start as usize);
                let face = face.expect("every triangle has a face");
                let is_polygon =
                    matches!(map.faces()[face as usize].kind, FaceKind::Polygon { .. });
                let facing = if is_polygon && !has_back[source.texture as usize] {
                    let corners = buffer.corners_of(triangles.clone());
                    Facing::of(corners, options.is_counter_clockwise())
                } else {
                    Facing::EVERY_WAY
                };
                let clusters = clusterer.add(buffer, triangles.clone());
                surface_of.extend(clusters.map(|_| surfaces.len() as u32));
                surfaces.push(Surface {
                    face,
                    model,
                    first_triangle,
                    facing,
                });
                first_triangle += triangles.len() as u32;
            }
        }
        let mesh = StaticMesh::from_clusters(geometry, clusterer.finish());

        let model_of = |&surface: &u32| surfaces[surface as usize].model as usize;
        let first_cluster = |model| surface_of.partition_point(|it| model_of(it) < model) as u32;
        let models = (0..map.models().len())
            .map(|model| Model::new(&mesh, first_cluster(model)..first_cluster(model + 1)))
            .collect();
        let buffers = sources.iter().map(|&(model, ref source)| LevelBuffer {
            model,
            texture: source.texture,
            lightmap: source.lightmap,
        });
        let buffers = buffers.collect();
        let mut vertices = Vec::with_capacity(mesh.positions().len());
        vertices.extend(sources.into_iter().flat_map(|(_, source)| source.vertices));
        Ok(Self {
            is_y_up: options.is_y_up(),
            is_counter_clockwise: options.is_counter_clockwise(),
            opacities: opacities.collect(),
            outlines: Outlines::new(&mesh),
            mesh,
            vertices,
            buffers,
            surfaces,
            surface_of,
            models,
            areas: Areas::new(&map),
            strays: strays(&map),
            map: map.into_owned(),
        })
    }
}

/// Every model's buffers, each with the model's number, and moved to the model's origin.
fn buffers_in_place(meshes: Vec<Mesh>) -> Vec<(u32, MeshBuffer)> {
    let mut buffers = Vec::new();
    for (model, mesh) in (0..).zip(meshes) {
        for mut buffer in mesh.buffers {
            for vertex in &mut buffer.vertices {
                vertex.position = (Vec3::from(vertex.position) + Vec3::from(mesh.origin)).into();
            }
            buffers.push((model, buffer));
        }
    }
    buffers
}

fn strays(map: &Map<'_>) -> Vec<u32> {
    let mut is_listed = vec![false; map.faces().len()];
    let leaves = map.tree_leaves().iter();
    let leaves = leaves.map(|&leaf| &map.leaves()[leaf as usize]);
    for leaf in leaves.filter(|leaf| leaf.cluster.get().is_some()) {
        for &face in &map.leaf_faces()[leaf.faces.range()] {
            is_listed[face as usize] = true;
        }
    }
    let faces = map.models()[0].faces.range();
    let strays = faces.filter(|&face| !is_listed[face]);
    strays.map(|face| face as u32).collect()
}
