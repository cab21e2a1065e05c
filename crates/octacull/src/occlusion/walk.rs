//! The two walks. Each tests a node against the buffer before it opens it.

use super::opener::{Item, Opener, Place};
use super::queue::Queue;
use crate::{Culler, Occluder, OcclusionBuffer, Octree, View, Visible};

impl Culler {
    /// What [`Culler::cull`] keeps, less what the buffer [hides](OcclusionBuffer::hides).
    ///
    /// `view` is the one that the buffer was begun with, or a part of it: it may have other filters,
    /// or [more planes](View::clipped). From any other, such as its shadow casters' or the next
    /// frame's, the buffer hides nothing. It is only read, so threads can share it.
    pub fn cull_occluded(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &OcclusionBuffer,
    ) -> &Visible {
        let Some(projector) = buffer.projector_for(view) else {
            return self.cull(tree, view);
        };
        let (backend, queue, visible) = self.begin();
        let opener = Opener::new(backend, tree, view, projector);
        depth_first(&opener, buffer, queue, visible);
        finish(&opener, buffer, visible)
    }

    /// Culls objects that hide one another. It visits them roughly nearest first, and draws the
    /// `occluder` of each that is not yet hidden; so what is behind a wall is seldom drawn.
    ///
    /// The result is what [`Culler::cull_occluded`] would then give, in another order. If each occluder
    /// lies within its object's box, and has no [least size](Occluder::with_least_pixels), the buffer
    /// ends as if those of all objects in `view` were drawn.
    pub fn cull_occluding<'a>(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &mut OcclusionBuffer,
        mut occluder: impl FnMut(u32) -> Option<Occluder<'a>>,
    ) -> &Visible {
        let Some(projector) = buffer.projector_for(view) else {
            return self.cull(tree, view);
        };
        let (backend, queue, visible) = self.begin();
        let opener = Opener::new(backend, tree, view, projector).leaving_large_objects();
        nearest_first(&opener, buffer, queue, visible, &mut occluder);
        finish(&opener, buffer, visible)
    }
}

fn depth_first(
    opener: &Opener<'_>,
    buffer: &OcclusionBuffer,
    queue: &mut Queue,
    visible: &mut Visible,
) {
    let stack = &mut queue.found;
    stack.clear();
    visible.stats += opener.open(opener.root(), &buffer.canvas, stack);
    while let Some(found) = stack.pop() {
        match found.item {
            Item::Object { place, .. } => keep(opener, place, visible),
            item => visible.stats += opener.open(item, &buffer.canvas, stack),
        }
    }
}

fn nearest_first<'a>(
    opener: &Opener<'_>,
    buffer: &mut OcclusionBuffer,
    queue: &mut Queue,
    visible: &mut Visible,
    occluder: &mut dyn FnMut(u32) -> Option<Occluder<'a>>,
) {
    let mut draw = |id, pixels, buffer: &mut OcclusionBuffer| match &occluder(id) {
        Some(occluder) if occluder.least_pixels <= pixels => buffer.draw(occluder),
        _ => {}
    };
    for (id, _) in opener.unbounded() {
        draw(*id, u32::MAX, buffer);
    }
    queue.clear(opener.least_distance());
    visible.stats += opener.open(opener.root(), &buffer.canvas, &mut queue.found);
    while let Some(index) = queue.pop() {
        let found = &mut queue.found[index];
        if !opener.still_shows(&mut found.footprint, &buffer.canvas) {
            continue;
        }
        match found.item {
            Item::Object { place, pixels } => {
                queue.survivors.push(index as u32);
                draw(opener.object(place).0, pixels, buffer);
            }
            item => visible.stats += opener.open(item, &buffer.canvas, &mut queue.found),
        }
    }
    // A box that starts nearer than another may still lie behind it.
    for &index in &queue.survivors {
        let found = &mut queue.found[index as usize];
        if let Item::Object { place, .. } = found.item
            && opener.still_shows(&mut found.footprint, &buffer.canvas)
        {
            keep(opener, place, visible);
        }
    }
}

#[inline]
fn keep(opener: &Opener<'_>, place: Place, visible: &mut Visible) {
    let (id, aabb) = opener.object(place);
    visible.push(opener.view, id, aabb);
}

fn finish<'a>(
    opener: &Opener<'_>,
    buffer: &OcclusionBuffer,
    visible: &'a mut Visible,
) -> &'a Visible {
    for (id, aabb) in opener.unbounded().filter(|(_, aabb)| !buffer.hides(aabb)) {
        visible.push(opener.view, *id, aabb);
    }
    visible.finish(opener.view);
    visible
}
