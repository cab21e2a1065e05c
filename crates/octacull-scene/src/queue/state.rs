//! What an object is drawn with, and when.

/// How an object's pixels meet those already drawn. Within a priority, they come in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Blend {
    /// They replace them. Batched by material, then by mesh.
    Opaque,
    /// They blend alike in any order, as fire and glows do. Batched as opaque objects are.
    Unsorted,
    /// They blend over them. Sorted back to front.
    Transparent,
}

/// All that a [`RenderQueue`](crate::RenderQueue) knows of an object but its place. Objects of one
/// state can share an instanced draw.
///
/// Materials and meshes are numbers of your own. States compare by group, priority, blend, material
/// and mesh, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DrawState {
    group: u8,
    priority: u16,
    blend: Blend,
    material: u32,
    mesh: u32,
}

impl DrawState {
    /// An opaque state, in group 50 and at priority 100, which leaves room on both sides.
    #[must_use]
    pub const fn new(material: u32, mesh: u32) -> Self {
        Self {
            group: 50,
            priority: 100,
            blend: Blend::Opaque,
            material,
            mesh,
        }
    }

    /// Sets how it blends.
    #[must_use]
    pub const fn with_blend(self, blend: Blend) -> Self {
        Self { blend, ..self }
    }

    /// Sets the group. Lower groups are drawn first.
    #[must_use]
    pub const fn with_group(self, group: u8) -> Self {
        Self { group, ..self }
    }

    /// Sets the priority. Within a group, lower numbers are drawn first.
    #[must_use]
    pub const fn with_priority(self, priority: u16) -> Self {
        Self { priority, ..self }
    }

    /// The group.
    #[must_use]
    pub const fn group(&self) -> u8 {
        self.group
    }

    /// The priority within the group.
    #[must_use]
    pub const fn priority(&self) -> u16 {
        self.priority
    }

    /// How it blends.
    #[must_use]
    pub const fn blend(&self) -> Blend {
        self.blend
    }

    /// Your number for the material.
    #[must_use]
    pub const fn material(&self) -> u32 {
        self.material
    }

    /// Your number for the mesh.
    #[must_use]
    pub const fn mesh(&self) -> u32 {
        self.mesh
    }

    /// Whether objects of the two states are sorted among each other by depth.
    pub(super) fn mingles_with(&self, other: &Self) -> bool {
        self.blend == Blend::Transparent
            && (self.group, self.priority, self.blend) == (other.group, other.priority, other.blend)
    }
}

/// Material 0 on mesh 0.
impl Default for DrawState {
    fn default() -> Self {
        Self::new(0, 0)
    }
}
