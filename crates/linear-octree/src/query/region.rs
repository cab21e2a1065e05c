//! Boxes, spheres and points.

use std::ops::ControlFlow;

use super::error::{QueryError, finite, not_negative};
use super::kernel::{self, Scope, Sink, Sphere};
use super::visit_each;
use crate::error::check_box;
use crate::{Aabb, IndexError, Octree};

/// A region to find objects in: a box, a sphere or a point. Touching it counts.
///
/// ```
/// use linear_octree::{Aabb, Octree, Query};
///
/// let tree = Octree::from_boxes(&[
///     Aabb::new([3.0, 4.0, 0.0], [5.0, 5.0, 1.0]),
///     Aabb::new([4.0, 4.0, 0.0], [5.0, 5.0, 1.0]),
/// ])?;
/// let mut ids = Vec::new();
/// tree.find(&Query::sphere([0.0; 3], 5.0)?, &mut ids);
/// assert_eq!(ids, [0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Query {
    region: Region,
    layers: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Region {
    Box(Aabb),
    /// Of finite radius.
    Sphere {
        centre: [f32; 3],
        radius: f32,
    },
}

impl Query {
    /// Finds exactly the objects that touch a box, which may be flat, or infinite on any side.
    ///
    /// # Errors
    /// The box has a NaN, or its min above its max.
    #[inline]
    pub fn aabb(aabb: Aabb) -> Result<Self, QueryError> {
        match check_box(0, &aabb) {
            Ok(()) => Ok(Self::of(Region::Box(aabb))),
            Err(IndexError::NotANumber { .. }) => Err(QueryError::NotANumber { parameter: "box" }),
            Err(_) => Err(QueryError::Inverted),
        }
    }

    /// Finds the objects within `radius` of `center`. The radius may be zero or infinite.
    ///
    /// Rounding drops none, and adds none that is further than `radius` × (1 + 2<sup>-49</sup>).
    ///
    /// # Errors
    /// The centre is not finite, or the radius is negative or NaN.
    #[inline]
    pub fn sphere(center: impl Into<[f32; 3]>, radius: f32) -> Result<Self, QueryError> {
        let centre = finite("centre", center.into())?;
        Ok(Self::of(match not_negative("radius", radius)? {
            f32::INFINITY => Region::Box(Aabb::new([-radius; 3], [radius; 3])),
            radius => Region::Sphere { centre, radius },
        }))
    }

    /// Finds exactly the objects that hold a point, inside or on a face.
    ///
    /// # Errors
    /// The point is not finite.
    #[inline]
    pub fn point(point: impl Into<[f32; 3]>) -> Result<Self, QueryError> {
        let point = finite("point", point.into())?;
        Ok(Self::of(Region::Box(Aabb::new(point, point))))
    }

    /// Finds only the objects that are on one of the layers in `mask`.
    #[inline]
    #[must_use]
    pub const fn with_layers(mut self, mask: u32) -> Self {
        self.layers = Some(mask);
        self
    }

    const fn of(region: Region) -> Self {
        Self {
            region,
            layers: None,
        }
    }
}

impl Octree {
    /// Replaces `ids` with the objects that touch `query`, each once.
    ///
    /// The same tree and query give the same order. Nothing is allocated, but to grow `ids`.
    pub fn find(&self, query: &Query, ids: &mut Vec<u32>) {
        ids.clear();
        let _ = self.search(query, &mut |batch| {
            ids.extend_from_slice(batch);
            ControlFlow::Continue(())
        });
    }

    /// Shows `visitor` the ids that [`Octree::find`] would give, in that order, until it breaks.
    pub fn visit<B>(
        &self,
        query: &Query,
        visitor: impl FnMut(u32) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        visit_each(visitor, |sink| self.search(query, sink))
    }

    fn search(&self, query: &Query, sink: Sink<'_, u32>) -> ControlFlow<()> {
        let Some(scope) = Scope::new(self, query.layers) else {
            return ControlFlow::Continue(());
        };
        match query.region {
            Region::Box(aabb) => kernel::gather(&scope, &aabb, sink),
            Region::Sphere { centre, radius } => {
                kernel::gather(&scope, &Sphere::new(centre, radius), sink)
            }
        }
    }
}
