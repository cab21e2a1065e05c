// The camera that draws, which is not the one that culls while that is frozen.

struct Camera {
    view_projection: mat4x4f,
    eye: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

