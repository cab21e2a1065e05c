//! The occlusion buffer as a picture.

use image::{Rgba, RgbaImage};
use octacull::OcclusionBuffer;

const OPEN: Rgba<u8> = Rgba([20, 40, 110, 255]);
const NEAREST: f32 = 250.0;
const FURTHEST: f32 = 30.0;

/// Blue where nothing blocks the view. Elsewhere, grey by the logarithm of the depth, over the range
/// that the buffer holds: so it reads as well in a corridor as above a city.
pub(super) fn picture(buffer: &OcclusionBuffer) -> RgbaImage {
    let logs = Vec::from_iter(buffer.depths().map(f32::ln));
    let finite = logs.iter().copied().filter(|log| log.is_finite());
    let least = finite.clone().fold(f32::INFINITY, f32::min);
    let range = finite.fold(least + 1.0, f32::max) - least;

    let mut picture = RgbaImage::from_pixel(buffer.width(), buffer.height(), OPEN);
    for (pixel, log) in picture.pixels_mut().zip(logs) {
        if log.is_finite() {
            let grey = (NEAREST + (FURTHEST - NEAREST) * (log - least) / range) as u8;
            *pixel = Rgba([grey, grey, grey, 255]);
        }
    }
    picture
}
