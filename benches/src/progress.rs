//! Says on standard error what is being done.

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use crate::report::printable;

/// Back to the start of the line, and erase it.
const ERASE: &str = "\r\x1b[K";

/// So that the line does not wrap, and can be erased.
const MOST_COLUMNS: usize = 79;

pub(crate) struct Progress {
    start: Instant,
    /// The section, and how many there are.
    pub(crate) heading: String,
}

impl Progress {
    pub(crate) fn new() -> Self {
        Self {
            start: Instant::now(),
            heading: String::new(),
        }
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// On a terminal, each step takes the place of the last.
    pub(crate) fn show(&self, step: &str) {
        let (seconds, heading) = (self.start.elapsed().as_secs(), &self.heading);
        let (minutes, seconds) = (seconds / 60, seconds % 60);
        let line = format!("[{minutes}:{seconds:02}] {heading}: {}", printable(step));
        let _ = match io::stderr().is_terminal() {
            true => write!(io::stderr(), "{ERASE}{line:.MOST_COLUMNS$}"),
            false => writeln!(io::stderr(), "{line}"),
        };
    }
}

/// Makes way for other output.
pub(crate) fn clear() {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "{ERASE}");
    }
}
