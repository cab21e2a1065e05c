//! What is kept and what is wrongly hidden, by ray casting.

use std::collections::BTreeSet;
use std::fmt;

use octacull::{Aabb, SimdLevel};

use crate::{Subject, TIMED_CAMERAS, Tools, WIDTHS, views};

/// Sums over the cameras. Arrays are by [`WIDTHS`].
#[derive(Debug, Default)]
pub(crate) struct Tally {
    timed_cameras: usize,
    in_view: usize,
    /// Kept by a test of each box's rectangle, at its nearest, against the exact depths at 1280.
    ideal: usize,
    visible: usize,
    kept: [usize; 3],
    /// From here on, the cameras that are not timed count too.
    visible_pairs: usize,
    hidden_from_own_rays: [usize; 3],
    hidden_from_finest_rays: [usize; 3],
}

impl Tally {
    pub(crate) fn of(subjects: &mut [Box<dyn Subject>]) -> Self {
        let mut tally = Self::default();
        let mut tools = WIDTHS.map(|width| Tools::new(width, SimdLevel::best()));
        for subject in subjects {
            for number in 0..subject.cameras().len() {
                tally.add(subject.as_mut(), number, &mut tools);
            }
        }
        tally
    }

    fn add(&mut self, subject: &mut dyn Subject, number: usize, tools: &mut [Tools; 3]) {
        let camera = subject.cameras()[number];
        let (view, is_timed) = (&views(&[camera])[0], number < TIMED_CAMERAS);
        let sizes = WIDTHS.map(|width| [width as usize, width as usize * 9 / 16]);
        let pictures = sizes.map(|size| subject.picture(&camera, size));
        let shown = pictures.each_ref().map(|picture| subject.shown(picture));

        for (at, tools) in tools.iter_mut().enumerate() {
            subject.frame(view, tools);
            let kept = BTreeSet::from_iter(subject.kept().iter().copied());
            self.hidden_from_own_rays[at] += shown[at].difference(&kept).count();
            self.hidden_from_finest_rays[at] += shown[2].difference(&kept).count();
            self.kept[at] += if is_timed { kept.len() } else { 0 };
        }
        self.visible_pairs += shown[2].len();
        if is_timed {
            let mut boxes = subject.boxes();
            boxes.retain(|bounds| view.touches(&Aabb::new(bounds.min, bounds.max)));
            self.timed_cameras += 1;
            self.in_view += boxes.len();
            self.ideal += boxes
                .iter()
                .filter(|it| pictures[2].shows_rectangle(it))
                .count();
            self.visible += shown[2].len();
        }
    }

    pub(crate) fn check(&self) -> Result<(), &'static str> {
        let is_kept = self.hidden_from_own_rays == [0; 3];
        is_kept
            .then_some(())
            .ok_or("something visible at a pixel's centre was hidden")
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mean = |sum: usize| sum as f64 / self.timed_cameras as f64;
        let [in_view, ideal, visible] = [self.in_view, self.ideal, self.visible].map(mean);
        write!(
            f,
            "the frustum keeps {in_view:.0}, the ideal {ideal:.0}, and {visible:.0} are visible"
        )?;
        for (at, width) in WIDTHS.iter().enumerate() {
            let (kept, lost) = (mean(self.kept[at]), self.hidden_from_finest_rays[at]);
            write!(
                f,
                "\n  {width:>4} wide keeps {kept:>5.0}, {:.2}x the ideal; false hides: {} at its own \
                 pixels, {lost} of {} ({:.3}%) at 1280",
                kept / ideal,
                self.hidden_from_own_rays[at],
                self.visible_pairs,
                100.0 * lost as f64 / self.visible_pairs as f64,
            )?;
        }
        Ok(())
    }
}
