//! The scene graph and the render queue.

mod allocation;
mod cases;
mod errors;
mod hierarchy;
mod occlusion;
mod queue;
mod references;
mod support;
mod twins;
