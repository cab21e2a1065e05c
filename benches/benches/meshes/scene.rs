//! A map's world as plain buffers, the cameras on it, and the checks that come before any timing.

use bsp_format::{Map, MeshOptions};
use octacull::View;
use octacull_reference::irrlicht::{self, Buffer, DEFAULT_NODE_INDICES, TriangleOctree};
use octacull_reference::{Bounds, Camera, Lens};
use octacull_scene::{MeshCuller, StaticMesh};

const FOV_Y: f32 = 60_f32.to_radians();
const ASPECT: f32 = 16.0 / 9.0;
const NEAR: f32 = 1.0;
const FAR: f32 = 3000.0;

pub(crate) struct Scene {
    pub(crate) buffers: Vec<Buffer>,
    /// Four at each spawn point, a right angle apart.
    pub(crate) cameras: Vec<Camera>,
    pub(crate) views: Vec<View>,
}

/// Sums over all cameras.
#[derive(Default)]
pub(crate) struct Counts {
    pub(crate) in_frustum: usize,
    pub(crate) submitted: usize,
    pub(crate) draws: usize,
}

impl Scene {
    pub(crate) fn new(map: &Map<'_>) -> Self {
        let meshes = map.meshes(MeshOptions::new()).expect("a shipped map");
        let buffers = meshes[0].buffers.iter().map(|buffer| Buffer {
            positions: buffer.vertices.iter().map(|it| it.position).collect(),
            indices: buffer.indices.clone(),
        });
        let cameras = Vec::from_iter(map.entities().spawn_points().flat_map(|spawn| {
            let [x, y, _] = spawn.forward();
            [[x, y], [-y, x], [-x, -y], [y, -x]].map(|[x, y]| Camera {
                eye: spawn.eye(),
                forward: [x, y, 0.0],
                up: [0.0, 0.0, 1.0],
                lens: Lens::Perspective {
                    fov_y: FOV_Y,
                    aspect: ASPECT,
                },
                near: NEAR,
                far: FAR,
            })
        }));
        let views = cameras.iter().map(|camera| {
            let lens = octacull::Camera::perspective(FOV_Y, ASPECT, NEAR, FAR);
            View::from_camera(&lens.looking_to(camera.eye, camera.forward, camera.up))
        });
        Self {
            buffers: buffers.collect(),
            views: views.collect::<Result<_, _>>().expect("level cameras"),
            cameras,
        }
    }

    pub(crate) fn build(&self) -> StaticMesh {
        let buffers = self.buffers.iter().map(|Buffer { positions, indices }| {
            (positions.iter().copied(), indices.iter().copied())
        });
        StaticMesh::new(buffers).expect("a shipped map")
    }

    /// Panics unless every triangle that touches a frustum is drawn.
    pub(crate) fn check(&self, mesh: &StaticMesh) -> Counts {
        let (mut culler, mut counts) = (MeshCuller::new(), Counts::default());
        for (camera, view) in self.cameras.iter().zip(&self.views) {
            let draws = culler.cull(mesh, view);
            let none = |buffer: &Buffer| vec![false; buffer.indices.len() / 3];
            let mut drawn = Vec::from_iter(self.buffers.iter().map(none));
            for batch in draws.buffers() {
                for index in batch.records.iter().flat_map(|it| it.indices().step_by(3)) {
                    let triangle = mesh.source_triangles()[index as usize / 3];
                    drawn[batch.buffer][triangle as usize] = true;
                }
            }
            let planes = camera.planes();
            let triangles = self.buffers.iter().flat_map(Buffer::triangles);
            for (triangle, is_drawn) in triangles.zip(drawn.concat()) {
                if irrlicht::touches(triangle, &planes) {
                    assert!(is_drawn, "{triangle:?} is missing for {camera:?}");
                    counts.in_frustum += 1;
                }
            }
            counts.submitted += draws.triangle_count();
            counts.draws += draws.records().len();
        }
        counts
    }

    /// Irrlicht's null driver gives counts only. Panics unless they are those of the reference's
    /// copy of its octree, but for the rounding of a node's centre, and returns their sum.
    pub(crate) fn check_irrlicht(&self, submitted: &[(usize, Bounds)]) -> usize {
        let tree = TriangleOctree::new(&self.buffers, DEFAULT_NODE_INDICES);
        let found = |(_, bounds): &(_, Bounds)| tree.candidates_in_box(bounds).concat().len();
        let expected: usize = submitted.iter().map(found).sum();
        let total: usize = submitted.iter().map(|(count, _)| count).sum();
        assert!(
            total.abs_diff(expected) <= expected / 100,
            "Irrlicht submits {total} triangles, and its reference {expected}"
        );
        total
    }
}
