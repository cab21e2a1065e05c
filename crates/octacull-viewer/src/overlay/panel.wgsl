// A picture that fills the viewport.

@group(1) @binding(0) var picture: texture_2d<f32>;
@group(1) @binding(1) var clamped: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> Corner {
    let uv = vec2f(vec2u(corner & 1u, corner >> 1u));
    return Corner(vec4f(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    return textureSample(picture, clamped, in.uv);
}
