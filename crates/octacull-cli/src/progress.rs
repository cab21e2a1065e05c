//! A line on standard error that shows long work going on. Only a terminal gets it.

use std::io::{self, IsTerminal, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// Work that ends sooner than this shows nothing.
const PERIOD: Duration = Duration::from_millis(250);

/// How much of some work is done.
#[derive(Default)]
pub(crate) struct Progress {
    done: AtomicU64,
    /// Zero if it is not known.
    total: u64,
}

/// Runs work whose length is not known, and shows its label and the seconds gone.
pub(crate) fn timing<T>(label: &'static str, work: impl FnOnce() -> T) -> T {
    counting(label, 0, |_| work())
}

/// Runs work that counts its steps, and shows its label and the share done. The work must not print.
pub(crate) fn counting<T>(label: &'static str, total: u64, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = Progress {
        total,
        ..Progress::default()
    };
    match io::stderr().is_terminal() {
        true => progress.show(label, io::stderr(), work),
        false => work(&progress),
    }
}

impl Progress {
    pub(crate) fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }

    /// A reader whose every byte is a step.
    pub(crate) fn reading(&self, reader: impl Read) -> impl Read {
        Counted(reader, self)
    }

    /// It takes a carriage return and spaces to rub the line out, which every terminal knows.
    fn show<T>(&self, label: &str, mut out: impl Write + Send, work: impl FnOnce(&Self) -> T) -> T {
        let start = Instant::now();
        let (is_working, end) = mpsc::channel::<()>();
        let draw = move || {
            let mut width = 0;
            while end.recv_timeout(PERIOD) == Err(RecvTimeoutError::Timeout) {
                let line = format!("{label}: {}", self.amount(start.elapsed()));
                width = width.max(line.len());
                out.write_all(format!("\r{line:width$}").as_bytes())?;
            }
            match width {
                0 => Ok(()),
                _ => out.write_all(format!("\r{:width$}\r", "").as_bytes()),
            }
        };
        thread::scope(|scope| {
            // Work goes on unseen if the thread cannot start, or cannot write.
            let _ = thread::Builder::new().spawn_scoped(scope, draw);
            let _hung_up_after_the_work = is_working;
            work(self)
        })
    }

    fn amount(&self, elapsed: Duration) -> String {
        match (100 * self.done.load(Relaxed)).checked_div(self.total) {
            Some(percent) => format!("{}%", percent.min(100)),
            None => format!("{:.1} s", elapsed.as_secs_f32()),
        }
    }
}

struct Counted<'a, R>(R, &'a Progress);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.0.read(buffer)?;
        self.1.advance(len as u64);
        Ok(len)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_work_shows_its_share_and_then_rubs_the_line_out() {
        let (mut screen, out) = io::pipe().unwrap();
        let progress = Progress {
            total: 8,
            ..Progress::default()
        };
        io::copy(&mut progress.reading(&b"ab"[..]), &mut io::sink()).unwrap();
        // This work lasts until its line is drawn.
        let mut line = [0; 13];
        progress.show("reading", out, |_| screen.read_exact(&mut line).unwrap());
        assert_eq!(&line, b"\rreading: 25%");
        let rest = io::read_to_string(screen).unwrap();
        assert!(rest.ends_with("\r            \r"), "{rest:?}");
    }

    #[test]
    fn work_of_unknown_length_shows_the_time() {
        let elapsed = Duration::from_millis(1500);
        assert_eq!(Progress::default().amount(elapsed), "1.5 s");
    }
}
