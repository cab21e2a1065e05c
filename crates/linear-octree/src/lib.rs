//! linear-octree
