//! The spatial queries, held to brute force and to the Ogre-style reference.

mod allocation;
mod cases;
mod judge;
mod properties;
mod questions;
mod refusals;
mod worlds;
