//! A picture in a corner of the screen.

use glam::{UVec2, Vec2};
use image::RgbaImage;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::Gpu;
use crate::gpu::{DepthUse, IMAGE_BINDING, Recipe, SAMPLER_BINDING};

/// A panel grows by its own size for each of these that the screen is high.
const SCREEN_HEIGHT: u32 = 900;

pub(super) enum Corner {
    TopLeft,
    BottomRight,
}

pub(super) struct Panel {
    corner: Corner,
    /// As a share of the screen's.
    most_width: f32,
    pipeline: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    shown: Option<(UVec2, wgpu::BindGroup)>,
}

impl Panel {
    pub(super) fn new(gpu: &Gpu, corner: Corner, most_width: f32) -> Self {
        let layout = gpu.layout(&[IMAGE_BINDING, SAMPLER_BINDING]);
        Self {
            corner,
            most_width,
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

    /// It leaves the viewport changed.
    pub(super) fn draw(&self, pass: &mut wgpu::RenderPass<'_>, screen: [u32; 2]) {
        let Some((size, group)) = &self.shown else {
            return;
        };
        let zoom = (screen[1] / SCREEN_HEIGHT).max(1) as f32;
        let (screen, size) = (UVec2::from(screen).as_vec2(), size.as_vec2());
        let room = screen * Vec2::new(self.most_width, 1.0);
        let size = (size * zoom.min((room / size).min_element())).min(screen);
        let start = match self.corner {
            Corner::TopLeft => Vec2::ZERO,
            Corner::BottomRight => screen - size,
        };
        pass.set_viewport(start.x, start.y, size.x, size.y, 0.0, 1.0);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(1, group, &[]);
        pass.draw(0..4, 0..1);
    }
}
