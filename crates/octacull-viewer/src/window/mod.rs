//! The event loop.

mod canvas;
mod controls;
mod session;

use anyhow::{Context, Result};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use self::session::Session;
use crate::{Gpu, Viewer};

const NO_DISPLAY: &str = "found no display for a window. On Linux it needs X11 or XWayland: set \
    DISPLAY, or `apt install xwayland libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0`. \
    `--screenshot FILE` needs no display";

/// Opens a window, and shows in it what `load` makes until it is closed. The display's scale
/// multiplies its width and height.
pub fn open_window(size: [u32; 2], load: &dyn Fn(&Gpu) -> Result<Viewer>) -> Result<()> {
    // Without this library, winit panics.
    #[cfg(target_os = "linux")]
    xkbcommon_dl::x11::xkbcommon_x11_option().context(NO_DISPLAY)?;
    let events = EventLoop::new().ok().context(NO_DISPLAY)?;
    let mut app = App {
        size,
        load,
        session: None,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

struct App<'a> {
    size: [u32; 2],
    load: &'a dyn Fn(&Gpu) -> Result<Viewer>,
    session: Option<Session>,
    outcome: Result<()>,
}

impl App<'_> {
    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        (self.session, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.session.is_none() {
            match Session::open(events, self.size, self.load) {
                Ok(session) => self.session = Some(session),
                Err(error) => self.end(events, Err(error)),
            }
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(session) = &mut self.session {
            let outcome = session.handle(&event);
            if outcome.is_err() || session.is_over() {
                self.end(events, outcome);
            }
        }
    }
}
