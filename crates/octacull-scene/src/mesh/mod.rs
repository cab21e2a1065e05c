//! Static meshes.
