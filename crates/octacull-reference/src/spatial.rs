//! Spatial queries by brute force.
