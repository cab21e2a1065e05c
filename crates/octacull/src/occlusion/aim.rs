//! Which views a frame can answer for.

use glam::{DVec3, DVec4};

use crate::View;

/// What all views of one camera share, whatever their filters and added planes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aim {
    screen: [DVec4; 3],
    /// An orthographic camera that moves ahead keeps its screen, so only this tells.
    axis: Option<[DVec3; 2]>,
}

impl Aim {
    pub(super) fn of(view: &View) -> Option<Self> {
        let screen = view.screen()?;
        let is_orthographic = screen.w.truncate() == DVec3::ZERO;
        let axis = view.depth_axis().filter(|_| is_orthographic);
        Some(Self {
            screen: [screen.x, screen.y, screen.w],
            axis: axis.map(|axis| [axis.origin, axis.forward]),
        })
    }

    pub(super) fn is_shared_by(&self, view: &View) -> bool {
        Self::of(view).is_some_and(|Self { screen, axis }| {
            screen == self.screen && (axis.is_none() || axis == self.axis)
        })
    }
}
