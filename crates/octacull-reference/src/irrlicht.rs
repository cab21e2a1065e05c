//! A triangle octree in Irrlicht's manner.
