//! What `octacull-scene` needs of this crate's insides. Not public API: any release may change it.

use crate::{Occluder, OcclusionBuffer, View};

/// As [`Occluder::mesh`], for indices that were checked once. A bad one would panic when drawn.
#[inline]
#[must_use]
pub fn checked_mesh<'a>(positions: &'a [[f32; 3]], triangles: &'a [[u32; 3]]) -> Occluder<'a> {
    Occluder::checked_mesh(positions, triangles)
}

/// Whether `buffer` was begun with the camera of `view`. Ask before going
/// [`within`](OcclusionBuffer::within) a model, where there is no telling.
#[must_use]
pub fn serves(buffer: &OcclusionBuffer, view: &View) -> bool {
    buffer.serves(view)
}
