//! Coloured lines or triangles in the world.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::Gpu;
use crate::gpu::{DepthUse, Recipe, Stream};

pub(super) type Colour = [u8; 4];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    position: [f32; 3],
    colour: Colour,
}

const POINT: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Point>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
};

pub(super) struct Shapes {
    pipeline: wgpu::RenderPipeline,
    added: Vec<Point>,
    flushed: Stream,
    flushed_count: u32,
}

impl Shapes {
    pub(super) fn new(gpu: &Gpu, topology: wgpu::PrimitiveTopology) -> Self {
        Self {
            pipeline: gpu.pipeline(Recipe {
                vertices: &[Some(POINT)],
                topology,
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                depth: DepthUse::Test,
                ..Recipe::new(&gpu.module(include_str!("shapes.wgsl")))
            }),
            added: Vec::new(),
            flushed: Stream::new(gpu, wgpu::BufferUsages::VERTEX),
            flushed_count: 0,
        }
    }

    /// Adds one line or one triangle, whichever these are.
    pub(super) fn add<const N: usize>(&mut self, corners: [Vec3; N], colour: Colour) {
        let corners = corners.map(<[f32; 3]>::from);
        (self.added).extend(corners.map(|position| Point { position, colour }));
    }

    /// Makes those added since the last call the ones that are drawn.
    pub(super) fn flush(&mut self, gpu: &Gpu) {
        self.flushed.write(gpu, &self.added);
        self.flushed_count = self.added.len() as u32;
        self.added.clear();
    }

    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.flushed.buffer().slice(..));
        pass.draw(0..self.flushed_count, 0..1);
    }
}
