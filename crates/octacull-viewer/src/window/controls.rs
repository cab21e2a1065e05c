//! The keys and the mouse. Keys go by their place, so WASD is the same cross on every layout.

use std::collections::HashSet;

use glam::{Vec2, Vec3};
use winit::event::{ElementState, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::Viewer;

/// In eye heights a second, until the wheel changes it.
const SPEED: f32 = 8.0;
const SPEED_A_NOTCH: f32 = 1.25;
const MOST_NOTCHES: f32 = 24.0;
const PIXELS_A_NOTCH: f32 = 40.0;
const HASTE: f32 = 6.0;

const RADIANS_A_SECOND: f32 = 1.6;
const RADIANS_A_PIXEL: f32 = 0.004;

#[derive(Default)]
pub(super) struct Controls {
    held: HashSet<KeyCode>,
    is_dragging: bool,
    pointer: Option<Vec2>,
    /// In pixels, since the last frame.
    dragged: Vec2,
    notches: f32,
    /// The spawn point that N last went to.
    spawn: usize,
    pub(super) wants_to_quit: bool,
}

impl Controls {
    pub(super) fn new(viewer: &Viewer) -> Self {
        let is_here = |&spawn| spawn == viewer.settings.pose;
        Self {
            spawn: viewer.scene.spawns().iter().position(is_here).unwrap_or(0),
            ..Self::default()
        }
    }

    pub(super) fn handle(&mut self, event: &WindowEvent, viewer: &mut Viewer) {
        match *event {
            WindowEvent::KeyboardInput {
                event:
                    KeyEvent {
                        physical_key: PhysicalKey::Code(key),
                        state,
                        repeat: false,
                        ..
                    },
                is_synthetic: false,
                ..
            } => match state {
                ElementState::Pressed => {
                    self.held.insert(key);
                    self.press(key, viewer);
                }
                ElementState::Released => _ = self.held.remove(&key),
            },
            WindowEvent::MouseInput { state, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = Vec2::new(position.x as f32, position.y as f32);
                if let Some(before) = self.pointer.replace(pointer).filter(|_| self.is_dragging) {
                    self.dragged += pointer - before;
                }
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines,
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_A_NOTCH,
                };
                self.notches = (self.notches + notches).clamp(-MOST_NOTCHES, MOST_NOTCHES);
            }
            WindowEvent::CloseRequested => self.wants_to_quit = true,
            // The releases will go to another window.
            WindowEvent::Focused(false) => {
                self.held.clear();
                self.is_dragging = false;
            }
            _ => {}
        }
    }

    /// Turns and moves the camera, for a frame of some seconds.
    pub(super) fn fly(&mut self, viewer: &mut Viewer, seconds: f32) {
        use KeyCode::*;
        let dragged = std::mem::take(&mut self.dragged);
        let is_held = |key| self.held.contains(&key);
        let axis = |[more, less]: [KeyCode; 2]| f32::from(is_held(more)) - f32::from(is_held(less));

        let arrows = Vec2::from([[ArrowLeft, ArrowRight], [ArrowUp, ArrowDown]].map(axis));
        let turn = arrows * RADIANS_A_SECOND * seconds - dragged * RADIANS_A_PIXEL;

        let about = &viewer.scene.about;
        let mut speed = SPEED * SPEED_A_NOTCH.powf(self.notches) * about.eye_height;
        if is_held(ShiftLeft) || is_held(ShiftRight) {
            speed *= HASTE;
        }
        let heading = Vec3::from([[KeyD, KeyA], [KeyE, KeyQ], [KeyW, KeyS]].map(axis));
        let step = heading.normalize_or_zero() * speed * seconds;

        let pose = &mut viewer.settings.pose;
        if turn != Vec2::ZERO {
            *pose = pose.turned(turn.into(), about.up);
        }
        *pose = pose.moved(step, about.up);
    }

    fn press(&mut self, key: KeyCode, viewer: &mut Viewer) {
        let settings = &mut viewer.settings;
        match key {
            KeyCode::Digit1 => settings.frustum ^= true,
            KeyCode::Digit2 => settings.pvs ^= true,
            KeyCode::Digit3 => settings.occlusion ^= true,
            KeyCode::KeyF => settings.frozen = settings.frozen.xor(Some(settings.pose)),
            KeyCode::KeyO => settings.shows_octree ^= true,
            KeyCode::KeyB => settings.shows_buffer ^= true,
            KeyCode::KeyH => settings.shows_text ^= true,
            KeyCode::KeyN => {
                let spawns = viewer.scene.spawns();
                self.spawn = (self.spawn + 1) % spawns.len();
                settings.pose = spawns[self.spawn];
            }
            KeyCode::Escape => self.wants_to_quit = true,
            _ => {}
        }
    }
}
