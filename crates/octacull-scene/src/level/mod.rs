//! Quake 3 levels.
