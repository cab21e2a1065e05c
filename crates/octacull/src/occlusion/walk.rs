//! The two walks. Each tests a node against the buffer before it opens it.

use std::mem;

use super::canvas::Canvas;
use super::opener::{Found, Item, Opener, Place};
use crate::{Culler, Occluder, OcclusionBuffer, Octree, View, Visible};

impl Culler {
    /// What [`Culler::cull`] keeps, less what the buffer [hides](OcclusionBuffer::hides).
    ///
    /// `view` is the one that the buffer was begun with, or a part of it: it may have other filters,
    /// or more planes. The buffer is only read, so threads can share it.
    pub fn cull_occluded(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &OcclusionBuffer,
    ) -> &Visible {
        let Some(frame) = &buffer.frame else {
            return self.cull(tree, view);
        };
        let (backend, visible) = self.begin();
        let opener = Opener::new(backend, tree, view, frame.projector);
        depth_first(&opener, opener.root(), &buffer.canvas, visible);
        finish(&opener, buffer, visible)
    }

    /// Culls objects that hide one another. It visits them roughly nearest first, and draws the
    /// `occluder` of each that is not yet hidden; so what is behind a wall is seldom drawn.
    ///
    /// The result is what [`Culler::cull_occluded`] would then give, in another order. If each occluder
    /// lies within its object's box, the buffer ends as if those of all objects in `view` were drawn.
    pub fn cull_occluding<'a>(
        &mut self,
        tree: &Octree,
        view: &View,
        buffer: &mut OcclusionBuffer,
        mut occluder: impl FnMut(u32) -> Option<Occluder<'a>>,
    ) -> &Visible {
        let Some(frame) = &buffer.frame else {
            return self.cull(tree, view);
        };
        let (backend, visible) = self.begin();
        let opener = Opener::new(backend, tree, view, frame.projector);
        nearest_first(&opener, buffer, visible, &mut occluder);
        finish(&opener, buffer, visible)
    }
}

fn depth_first(opener: &Opener<'_>, item: Item, canvas: &Canvas, visible: &mut Visible) {
    // Gathered first, so that each has been fetched by the time that it is opened.
    let (mut children, mut len) = ([item; 8], 0);
    let work = opener.open(item, canvas, &mut |found| match found.item {
        Item::Object { place, .. } => keep(opener, place, visible),
        child => {
            children[len] = child;
            len += 1;
        }
    });
    visible.stats += work;
    for &child in &children[..len] {
        depth_first(opener, child, canvas, visible);
    }
}

fn nearest_first<'a>(
    opener: &Opener<'_>,
    buffer: &mut OcclusionBuffer,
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
    let mut queue = mem::take(&mut buffer.queue);
    queue.clear(opener.least_distance());
    let mut push = |found: &Found| queue.push(found);
    visible.stats += opener.open(opener.root(), &buffer.canvas, &mut push);

    while let Some((item, footprint)) = queue.pop() {
        let Some(footprint) = opener.uncovered(footprint, &buffer.canvas) else {
            continue;
        };
        if let Item::Object { place, pixels } = item {
            queue.survivors.push((place, footprint));
            draw(opener.object(place).0, pixels, buffer);
        } else {
            visible.stats += opener.open(item, &buffer.canvas, &mut |found| queue.push(found));
        }
    }
    // A box that starts nearer than another may still lie behind it.
    for &(place, footprint) in &queue.survivors {
        if opener.uncovered(footprint, &buffer.canvas).is_some() {
            keep(opener, place, visible);
        }
    }
    buffer.queue = queue;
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
