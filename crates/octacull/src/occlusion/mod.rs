//! Occlusion culling.
