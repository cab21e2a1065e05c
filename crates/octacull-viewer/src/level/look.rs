//! How a texture's faces are drawn: what the viewer takes from its flags and its shader script.

use std::mem::offset_of;

use bsp_format::{AlphaTest, BlendFunc, Shader, Texture, Vertex};
use wgpu::{BlendComponent, BlendFactor, BlendState, Face, VertexFormat};

use crate::Gpu;
use crate::gpu::{DepthUse, Recipe};

const VERTEX: wgpu::VertexBufferLayout<'_> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &[
        attribute(0, VertexFormat::Float32x3, offset_of!(Vertex, position)),
        attribute(1, VertexFormat::Float32x2, offset_of!(Vertex, uv)),
        attribute(2, VertexFormat::Float32x2, offset_of!(Vertex, lightmap_uv)),
        attribute(3, VertexFormat::Unorm8x4, offset_of!(Vertex, color)),
    ],
};

/// All that sets one pipeline apart from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Look {
    pub(super) blend: Option<BlendFunc>,
    alpha_test: Option<AlphaTest>,
    cull_mode: Option<Face>,
    shading: Shading,
}

/// Numbered as in `level.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shading {
    Lightmap = 0,
    VertexColours = 1,
    Unlit = 2,
    Sky = 3,
}

impl Look {
    /// None for faces that draw nothing. The sides that are drawn must include those that the level
    /// takes to be opaque, or occlusion would leave holes.
    pub(super) fn of(texture: &Texture, shader: Option<&Shader>, is_mapped: bool) -> Option<Self> {
        // The sky is solid, since the PVS takes it to be.
        let is_sky = texture.is_sky() || shader.is_some_and(Shader::is_sky);
        if texture.is_nodraw() || !is_sky && shader.is_some_and(Shader::is_invisible) {
            return None;
        }
        let shader = shader.filter(|_| !is_sky);
        let blend = shader.and_then(Shader::blend);
        Some(Self {
            blend,
            alpha_test: shader.and_then(Shader::alpha_test),
            cull_mode: match shader {
                Some(shader) if shader.is_back_only() => Some(Face::Front),
                Some(shader) if shader.is_two_sided() => None,
                _ => Some(Face::Back),
            },
            shading: match blend {
                _ if is_sky => Shading::Sky,
                Some(BlendFunc::Add | BlendFunc::Multiply) => Shading::Unlit,
                _ if is_mapped => Shading::Lightmap,
                _ => Shading::VertexColours,
            },
        })
    }

    pub(super) fn is_sky(self) -> bool {
        self.shading == Shading::Sky
    }

    pub(super) fn pipeline(
        self,
        gpu: &Gpu,
        module: &wgpu::ShaderModule,
        bindings: &wgpu::BindGroupLayout,
    ) -> wgpu::RenderPipeline {
        let [least_alpha, most_alpha] = match self.alpha_test {
            None => [0.0, 1.0],
            Some(AlphaTest::AboveZero) => [1.0 / 255.0, 1.0],
            Some(AlphaTest::BelowHalf) => [0.0, 0.5],
            Some(_) => [0.5, 1.0],
        };
        gpu.pipeline(Recipe {
            constants: &[
                ("shading", f64::from(self.shading as u8)),
                ("has_holes", f64::from(self.alpha_test.is_some())),
                ("least_alpha", least_alpha),
                ("most_alpha", most_alpha),
            ],
            bindings: Some(bindings),
            vertices: &[Some(VERTEX)],
            cull_mode: self.cull_mode,
            blend: self.blend.map(blend_state),
            depth: self.blend.map_or(DepthUse::Write, |_| DepthUse::Test),
            ..Recipe::new(module)
        })
    }
}

fn blend_state(blend: BlendFunc) -> BlendState {
    let (src_factor, dst_factor) = match blend {
        BlendFunc::Alpha => (BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha),
        BlendFunc::Multiply => (BlendFactor::Dst, BlendFactor::Zero),
        BlendFunc::Add => (BlendFactor::One, BlendFactor::One),
        // The factors are not known. These show both the face and what is behind it.
        _ => (BlendFactor::SrcAlpha, BlendFactor::OneMinusSrc),
    };
    BlendState {
        color: BlendComponent {
            src_factor,
            dst_factor,
            operation: wgpu::BlendOperation::Add,
        },
        alpha: BlendComponent::REPLACE,
    }
}

const fn attribute(location: u32, format: VertexFormat, offset: usize) -> wgpu::VertexAttribute {
    wgpu::VertexAttribute {
        format,
        offset: offset as u64,
        shader_location: location,
    }
}
