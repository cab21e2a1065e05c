//! An open window, and its frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use wgpu::CurrentSurfaceTexture::{Lost, Occluded, Outdated, Suboptimal, Success, Timeout};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls::Controls;
use crate::gpu::{self, COLOUR_FORMAT};
use crate::{Gpu, Viewer};

/// After a stall, the camera and the traffic go on from where they were.
const LONGEST_STEP: Duration = Duration::from_millis(250);

/// How long to wait before trying again to draw a window that cannot be seen.
const NAP: Duration = Duration::from_millis(50);

pub(super) struct Session {
    viewer: Viewer,
    controls: Controls,
    surface: wgpu::Surface<'static>,
    /// The size that the surface is configured for, unless that is due.
    configured: Option<[u32; 2]>,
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
            .with_inner_size(PhysicalSize::<u32>::from(size))
            .with_visible(false);
        let window = events.create_window(attributes);
        let window = Arc::new(window.context("cannot open a window")?);
        let instance = gpu::instance();
        let surface = instance.create_surface(Arc::clone(&window));
        let surface = surface.ok().with_context(gpu::no_gpu)?;
        let viewer = load(&Gpu::new(&instance, Some(&surface))?)?;
        window.set_visible(true);
        window.request_redraw();
        Ok(Self {
            controls: Controls::new(&viewer),
            viewer,
            surface,
            configured: None,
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
        if *event == WindowEvent::RedrawRequested {
            self.advance()?;
            self.present()?;
            self.window.request_redraw();
        }
        Ok(())
    }

    fn advance(&mut self) -> Result<()> {
        let elapsed = self.last_frame.elapsed();
        self.last_frame += elapsed;
        self.viewer.frame_time = Some(elapsed);
        let step = elapsed.min(LONGEST_STEP).as_secs_f32();
        self.controls.fly(&mut self.viewer, step);
        if self.viewer.settings.frozen.is_none() {
            self.seconds += step;
            self.viewer.animate(self.seconds)?;
        }
        Ok(())
    }

    fn present(&mut self) -> Result<()> {
        let size: [u32; 2] = self.window.inner_size().into();
        if size.contains(&0) {
            std::thread::sleep(NAP);
            return Ok(());
        }
        if self.configured != Some(size) {
            self.configure(size)?;
        }
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                self.viewer.render(&frame.texture)?;
                self.window.pre_present_notify();
                self.viewer.gpu.queue.present(frame);
            }
            Timeout | Occluded => std::thread::sleep(NAP),
            Outdated => self.configured = None,
            Lost => bail!("the GPU has lost the window"),
            _ => self.viewer.gpu.check()?,
        }
        Ok(())
    }

    fn configure(&mut self, size: [u32; 2]) -> Result<()> {
        let gpu = &self.viewer.gpu;
        gpu.check_size(size)?;
        let usual = (self.surface).get_default_config(&gpu.adapter, size[0], size[1]);
        let configuration = wgpu::SurfaceConfiguration {
            format: COLOUR_FORMAT,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..usual.context("the GPU cannot draw to this display")?
        };
        self.surface.configure(&gpu.device, &configuration);
        self.configured = Some(size);
        gpu.check()
    }
}
