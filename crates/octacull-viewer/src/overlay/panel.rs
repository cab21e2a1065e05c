//! A picture on a part of the screen.

use glam::{UVec2, Vec2};
use image::RgbaImage;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::Gpu;
use crate::gpu::{DepthUse, IMAGE_BINDING, Recipe, SAMPLER_BINDING};

pub(super) struct Panel {
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    shown: Option<(UVec2, wgpu::BindGroup)>,
}

impl Panel {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let layout = gpu.layout(&[IMAGE_BINDING, SAMPLER_BINDING]);
        Self {
            pipeline: gpu.pipeline(Recipe {
                bindings: Some(&layout),
                topology: wgpu::PrimitiveTopology::TriangleStrip,
                blend: Some(wgpu::BlendState::ALPHA_BLENDING),
                depth: DepthUse::Ignore,
                ..Recipe::new(&gpu.module(include_str!("panel.wgsl")))
            }),
            layout,
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                min_filter: wgpu::FilterMode::Linear,
                ..Default::default()
            }),
            shown: None,
        }
    }

    pub(super) fn show(&mut self, gpu: &Gpu, picture: Option<RgbaImage>) {
        self.shown = picture.map(|picture| {
            let resources = [TextureView(&gpu.image(&picture)), Sampler(&self.sampler)];
            let group = gpu.bind(&self.layout, resources);
            (picture.dimensions().into(), group)
        });
    }

    /// `place` turns the picture's size into its top left corner and its size on the screen. The
    /// viewport is left there.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, place: impl Fn(Vec2) -> [Vec2; 2]) {
        let Some((size, group)) = &self.shown else {
            return;
        };
        let [start, size] = place(size.as_vec2());
        pass.set_viewport(start.x, start.y, size.x, size.y, 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, group, &[]);
        pass.draw(0..4, 0..1);
    }
}
