//! Where the panels go: each one's top left corner and size, in pixels.

use glam::Vec2;

/// The text grows by its own size for each of these that the screen is high.
const SCREEN_HEIGHT: f32 = 900.0;

/// At the top left. It grows by whole steps, which keep it sharp, and shrinks only to fit.
pub(super) fn text(picture: Vec2, screen: Vec2, scale: f32) -> [Vec2; 2] {
    let wanted = (screen.y / SCREEN_HEIGHT).floor().max(scale.round());
    let most = (screen / picture).min_element();
    let zoom = wanted.min(most.floor()).max(most.min(1.0));
    [Vec2::ZERO, (zoom * picture).min(screen)]
}

/// At the bottom right. The buffer spans the view, so it is shown in the view's shape.
pub(super) fn buffer(screen: Vec2) -> [Vec2; 2] {
    let size = (screen / 3.0).ceil();
    [screen - size, size]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_follows_the_display_and_shrinks_only_to_fit() {
        let picture = Vec2::new(400.0, 200.0);
        for (screen, scale, zoom) in [
            ([1280.0, 720.0], 1.0, 1.0),
            ([2560.0, 1440.0], 2.0, 2.0),
            ([1600.0, 900.0], 1.25, 1.0),
            ([3840.0, 2160.0], 1.0, 2.0),
            ([700.0, 700.0], 2.0, 1.0),
            ([400.0, 300.0], 1.0, 1.0),
            ([200.0, 300.0], 1.0, 0.5),
        ] {
            let [_, size] = text(picture, screen.into(), scale);
            assert_eq!(size, zoom * picture, "{screen:?}");
        }
    }

    #[test]
    fn the_buffer_has_the_shape_of_the_view() {
        let place = buffer(Vec2::new(300.0, 900.0));
        assert_eq!(place, [Vec2::new(200.0, 600.0), Vec2::new(100.0, 300.0)]);
    }
}
