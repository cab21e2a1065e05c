//! Reasons to drop an object that lies in the volume.

use super::error::{distance, require_number};
use super::{Limits, View, ViewError};

/// The filters as the caller gave them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Filters {
    pub(crate) layers: Option<u32>,
    pub(crate) draw_distance: Option<f32>,
    pub(crate) distance_ranges: bool,
    pub(crate) least_size: Option<f32>,
}

/// Filters. An object's *distance* is from [the eye](View::eye) to the nearest point of its box, so it
/// does not change as the camera turns.
impl View {
    /// Keeps only the objects that are on one of these layers: `layers & mask != 0`.
    #[must_use]
    pub fn with_layers(mut self, mask: u32) -> Self {
        self.filters.layers = Some(mask);
        self.limits.set_layers(mask);
        self
    }

    /// Keeps only the objects at this distance or less.
    ///
    /// # Errors
    /// The distance is NaN or negative, or the view has no eye.
    pub fn with_draw_distance(mut self, limit: f32) -> Result<Self, ViewError> {
        self.filters.draw_distance = Some(distance("draw distance", limit)?);
        self.refiltered()
    }

    /// Keeps only the objects whose distance lies in their own range, as
    /// [`Octree::set_distance_range`](crate::Octree::set_distance_range) sets it.
    ///
    /// Of levels of detail that share one box and whose ranges meet, exactly one is kept.
    ///
    /// # Errors
    /// The view has no eye.
    pub fn with_distance_ranges(mut self) -> Result<Self, ViewError> {
        self.filters.distance_ranges = true;
        self.refiltered()
    }

    /// Keeps only the objects that fill this share of the screen's height, or more: `2.0 / 1080.0` for
    /// two pixels of 1080.
    ///
    /// An object's size is its box's diagonal, as that would look in the middle of the screen at the
    /// object's distance.
    ///
    /// # Errors
    /// The share is negative or not finite, or the view has no screen.
    pub fn with_least_size(mut self, share: f32) -> Result<Self, ViewError> {
        require_number("least size", share.is_finite())?;
        self.filters.least_size = Some(distance("least size", share)?);
        self.refiltered()
    }

    /// Whether anything but the volume can drop an object.
    #[must_use]
    pub fn has_filters(&self) -> bool {
        self.filters != Filters::default()
    }

    /// The same volume and eye with no filters, and no request for bounds or order.
    #[must_use]
    pub fn without_filters(&self) -> Self {
        Self {
            filters: Filters::default(),
            limits: Limits::default(),
            wants_bounds: false,
            wants_order: false,
            ..self.clone()
        }
    }

    pub(super) fn refiltered(mut self) -> Result<Self, ViewError> {
        self.limits = Limits::new(&self.filters, &self.gauge)?;
        Ok(self)
    }
}
