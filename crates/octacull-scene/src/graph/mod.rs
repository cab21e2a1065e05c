//! The scene graph.
