// The city's objects: a mesh stretched to each one's box, in sunlight and haze.

const BUILDING = 0u;
const TREE = 1u;
const PROP = 2u;
const CAR = 3u;
const GROUND = 4u;

const SUN = vec3f(-0.55, 0.75, 0.37);
const HAZE_METRES = 9000.0;
const STOREY = vec2f(3.0, 3.5);

override material: u32;
override haze_r: f32;
override haze_g: f32;
override haze_b: f32;

// Six numbers an object.
@group(1) @binding(0) var<storage> boxes: array<f32>;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) from_eye: vec3f,
    @location(1) in_box: vec3f,
    // From 0 to 1, and another for each object.
    @location(2) @interpolate(flat) chance: vec3f,
}

fn point_at(first: u32) -> vec3f {
    return vec3f(boxes[first], boxes[first + 1u], boxes[first + 2u]);
}

@vertex
fn vertex(@builtin(vertex_index) corner: u32, @location(0) object: u32) -> Corner {
    let least = point_at(6u * object);
    let greatest = point_at(6u * object + 3u);
    // Selected and not mixed, since rounding could leave the box that was culled.
    var position = select(least, greatest, (vec3u(corner) & vec3u(1u, 2u, 4u)) != vec3u(0u));
    if corner == 8u {
        position = mix(least, greatest, 0.5);
        position.y = greatest.y;
    }
    let clip = camera.view_projection * vec4f(position, 1.0);
    let chance = unpack4x8unorm(object * 2654435761u).wzy;
    return Corner(clip, position - camera.eye, position - least, chance);
}

// How much of a wall's pixel is glass. It tends to the mean where windows are too small to see.
fn glass(in_box: vec3f) -> f32 {
    let place = vec2f(in_box.x + in_box.z, in_box.y) / STOREY;
    let blur = fwidth(place);
    let inside = saturate((0.28 - abs(fract(place) - 0.5)) / max(blur, vec2f(1e-4)) + 0.5);
    let share = mix(inside, vec2f(0.56), saturate(2.0 * blur - 0.4));
    return share.x * share.y;
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    // The ground is too wide for f32 to tell its slope from one pixel to the next.
    var normal = vec3f(0.0, 1.0, 0.0);
    if material != GROUND {
        normal = normalize(cross(dpdy(in.in_box), dpdx(in.in_box)));
    }
    var colour = vec3f(0.25, 0.27, 0.30);
    if material == BUILDING {
        let stone = mix(vec3f(0.93, 0.89, 0.80), vec3f(0.80, 0.58, 0.46), in.chance.x * in.chance.y);
        colour = mix(stone, vec3f(0.20, 0.32, 0.45), glass(in.in_box) * (1.0 - abs(normal.y)));
    } else if material == TREE {
        colour = mix(vec3f(0.20, 0.50, 0.22), vec3f(0.45, 0.68, 0.25), in.chance.x);
    } else if material == PROP {
        colour = mix(vec3f(0.95, 0.60, 0.25), vec3f(0.55, 0.60, 0.65), in.chance.x);
    } else if material == CAR {
        colour = 0.15 + 0.85 * in.chance * in.chance;
    }
    let lit = colour * (0.72 + 0.36 * dot(normal, SUN));
    let clarity = exp(-length(in.from_eye) / HAZE_METRES);
    return vec4f(mix(vec3f(haze_r, haze_g, haze_b), lit, clarity), 1.0);
}
