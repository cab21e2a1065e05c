//! The colours. The fates' are Okabe and Ito's, which stay apart under the common kinds of colour
//! blindness, with a lighter pink that protanopes do not take for the blue.

use super::image::Colour;
use crate::fate::{Fate, Stage};

pub(super) const GROUND: Colour = Colour([13, 17, 23]);
pub(super) const GRID: Colour = Colour([25, 31, 40]);
pub(super) const PANEL: Colour = Colour([22, 27, 35]);
pub(super) const VIEW: Colour = Colour([255, 255, 255]);
pub(super) const TEXT: Colour = Colour([235, 240, 245]);
pub(super) const FAINT_TEXT: Colour = Colour([150, 160, 174]);

pub(super) fn of(fate: Fate) -> Colour {
    Colour(match fate {
        Fate::Dropped(Stage::Frustum) => [72, 80, 92],
        Fate::Dropped(Stage::Pvs) => [213, 94, 0],
        Fate::Dropped(Stage::BackFaces) => [245, 165, 215],
        Fate::Dropped(Stage::Occlusion) => [0, 114, 178],
        Fate::Visible => [240, 228, 66],
    })
}
