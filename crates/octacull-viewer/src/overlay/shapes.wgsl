// Coloured lines and triangles.

// A tight box lies on its objects' faces. Depth is reversed, so this lifts it off them.
const NEARER = 1.002;

struct Point {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec4f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) colour: vec4f) -> Point {
    let clip = camera.view_projection * vec4f(position, 1.0);
    return Point(clip * vec4f(1.0, 1.0, NEARER, 1.0), colour);
}

@fragment
fn fragment(in: Point) -> @location(0) vec4f {
    return in.colour;
}
