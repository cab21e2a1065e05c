//! An open window, and its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::canvas::Canvas;
use super::controls::Controls;
use crate::{Gpu, Viewer};

/// After a stall, the camera and the traffic go on from where they were.
const LONGEST_STEP: Duration = Duration::from_millis(250);

pub(super) struct Session {
    viewer: Viewer,
    controls: Controls,
    canvas: Canvas,
    window: Arc<Window>,
    last_frame: Instant,
    /// The traffic's clock. It stops while the camera is frozen.
    seconds: f32,
}

impl Session {
    pub(super) fn open(
        events: &ActiveEventLoop,
        size: [u32; 2],
        load: &dyn Fn(&Gpu) -> Result<Viewer>,
    ) -> Result<Self> {
        // It stays hidden until there is something to show, which bad input never gives.
        let attributes = Window::default_attributes()
            .with_title("octacull")
            .with_inner_size(LogicalSize::<u32>::from(size))
            .with_visible(false);
        let window = events.create_window(attributes);
        let window = Arc::new(window.context("cannot open a window")?);
        let canvas = Canvas::new(Arc::clone(&window))?;
        let mut viewer = load(&canvas.gpu)?;
        viewer.scale = window.scale_factor() as f32;
        window.set_visible(true);
        window.request_redraw();
        Ok(Self {
            controls: Controls::new(&viewer),
            viewer,
            canvas,
            window,
            last_frame: Instant::now(),
            seconds: 0.0,
        })
    }

    pub(super) fn is_over(&self) -> bool {
        self.controls.wants_to_quit
    }

    pub(super) fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        self.controls.handle(event, &mut self.viewer);
        match *event {
            WindowEvent::Resized(size) => self.canvas.size = size.into(),
            WindowEvent::ScaleFactorChanged { scale_factor, .. } => {
                self.viewer.scale = scale_factor as f32;
            }
            WindowEvent::RedrawRequested => {
                self.advance()?;
                self.canvas.show(|target| self.viewer.render(target))?;
                self.window.request_redraw();
            }
            _ => {}
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        let elapsed = self.last_frame.elapsed();
        self.last_frame += elapsed;
        self.viewer.frame_time = Some(elapsed);
        let step = elapsed.min(LONGEST_STEP).as_secs_f32();
        let (settings, about) = (&mut self.viewer.settings, &self.viewer.scene.about);
        settings.pose = (self.controls).fly(settings.pose, about.up, about.eye_height, step);
        if settings.frozen.is_none() {
            self.seconds += step;
            self.viewer.animate(self.seconds)?;
        }
        Ok(())
    }
}
