// A map's faces: an image times its light.

const LIGHTMAP = 0u;
const VERTEX_COLOURS = 1u;
const UNLIT = 2u;
const SKY = 3u;

override shading: u32;
override has_holes: bool;
override least_alpha: f32;
override most_alpha: f32;

@group(1) @binding(0) var image: texture_2d<f32>;
@group(1) @binding(1) var lightmap: texture_2d<f32>;
@group(1) @binding(2) var tiled: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) uv: vec2f,
    @location(2) lightmap_uv: vec2f,
    @location(3) colour: vec4f,
}

@vertex
fn vertex(
    @location(0) position: vec3f,
    @location(1) uv: vec2f,
    @location(2) lightmap_uv: vec2f,
    @location(3) colour: vec4f,
) -> Corner {
    let clip = camera.view_projection * vec4f(position, 1.0);
    return Corner(clip, position - camera.eye, uv, lightmap_uv, colour);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    var uv = in.uv;
    if shading == SKY {
        // Clouds on a dome that keeps its distance.
        let direction = normalize(in.from_eye);
        uv = direction.xy / (abs(direction.z) + 0.5);
    }
    let texel = textureSample(image, tiled, uv);

    var light = vec3f(1.0);
    if shading == LIGHTMAP {
        light = textureSample(lightmap, tiled, in.lightmap_uv).rgb;
    } else if shading == VERTEX_COLOURS {
        light = in.colour.rgb;
    }
    if has_holes && (texel.a < least_alpha || texel.a > most_alpha) {
        discard;
    }
    return vec4f(texel.rgb * light, texel.a);
}
