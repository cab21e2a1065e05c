//! Where a level is seen from.

use glam::Vec3;

/// The point that a level is seen from, and the tests that may rely on it.
///
/// It is apart from the view, so that a mirror or a pair of eyes can name its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    position: Option<Vec3>,
    uses_pvs: bool,
    drops_back_faces: bool,
}

impl Eye {
    /// No one point, as for an orthographic view or the sun's shadows: the view alone decides.
    pub const NOWHERE: Self = Self {
        position: None,
        uses_pvs: true,
        drops_back_faces: false,
    };

    /// An eye that uses the PVS and keeps back faces. One that is not finite is nowhere.
    #[must_use]
    pub fn at(position: impl Into<[f32; 3]>) -> Self {
        Self {
            position: Some(Vec3::from(position.into())).filter(|it| it.is_finite()),
            ..Self::NOWHERE
        }
    }

    /// Whether the PVS and shut doors hide anything. The default is that they do.
    #[must_use]
    pub fn use_pvs(self, uses_pvs: bool) -> Self {
        Self { uses_pvs, ..self }
    }

    /// Whether one-sided flat faces that show only their backs are dropped. The default is not.
    ///
    /// The GPU would reject them anyway, but later. The gaps that they leave can add draws.
    #[must_use]
    pub fn drop_back_faces(self, drops_back_faces: bool) -> Self {
        Self {
            drops_back_faces,
            ..self
        }
    }

    pub(super) fn position(self) -> Option<Vec3> {
        self.position
    }

    pub(super) fn for_pvs(self) -> Option<Vec3> {
        self.position.filter(|_| self.uses_pvs)
    }

    pub(super) fn for_back_faces(self) -> Option<Vec3> {
        self.position.filter(|_| self.drops_back_faces)
    }
}
