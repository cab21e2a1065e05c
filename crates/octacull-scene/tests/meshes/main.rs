//! Static meshes and levels. One test program, so that it is linked once.

#[cfg(feature = "bsp")]
#[path = "../../../bsp-format/tests/support/mod.rs"]
mod maps;
mod soups;
mod support;

mod allocation;
mod bad_input;
#[cfg(feature = "bsp")]
mod levels;
mod occlusion;
mod properties;
mod static_meshes;
