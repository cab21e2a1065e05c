//! How faces become mesh buffers.

/// How [`Map::meshes`](crate::Map::meshes) builds its buffers.
///
/// The defaults keep the file's conventions, Z up and clockwise fronts, with patches at level 8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeshOptions {
    pub(super) patch_level: u32,
    pub(super) y_up: bool,
    pub(super) counter_clockwise: bool,
}

impl MeshOptions {
    /// The defaults.
    #[must_use]
    pub const fn new() -> Self {
        Self {
            patch_level: 8,
            y_up: false,
            counter_clockwise: false,
        }
    }

    /// Cuts each 3 x 3 piece of a patch into `level` x `level` quads. Level 0 is taken as 1.
    #[must_use]
    pub const fn patch_level(mut self, level: u32) -> Self {
        self.patch_level = if level == 0 { 1 } else { level };
        self
    }

    /// Rotates positions, normals and origins so that Y is up: `[x, y, z]` becomes `[x, z, -y]`.
    /// The axes stay right-handed. The map's own points, such as spawn points, are not turned.
    #[must_use]
    pub const fn y_up(mut self, y_up: bool) -> Self {
        self.y_up = y_up;
        self
    }

    /// Winds triangles counter-clockwise as seen from the front, which is what OpenGL and wgpu
    /// expect by default. Normals point to the front either way.
    #[must_use]
    pub const fn counter_clockwise(mut self, counter_clockwise: bool) -> Self {
        self.counter_clockwise = counter_clockwise;
        self
    }

    /// Whether [`y_up`](Self::y_up) is on.
    #[must_use]
    pub const fn is_y_up(self) -> bool {
        self.y_up
    }

    /// Whether [`counter_clockwise`](Self::counter_clockwise) is on.
    #[must_use]
    pub const fn is_counter_clockwise(self) -> bool {
        self.counter_clockwise
    }
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self::new()
    }
}
