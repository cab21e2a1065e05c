//! Runs a real engine beside a benchmark: a C++ driver from `drivers/`, compiled on demand and told
//! what to do over pipes. It times itself, and sleeps while our side has its turn.
//!
//! `drivers/pipe.h` is the other end, and gives the format.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use std::{env, fmt, fs};

const DRIVERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/drivers");
const DIED: &str = "the driver has ended; its reason is above";

/// How to build one engine's driver.
#[derive(Clone, Debug)]
pub struct Engine {
    /// The driver's file in `drivers/`.
    pub source: &'static str,
    /// One of the engine's headers. If the compiler finds it, the engine counts as installed.
    pub header: &'static str,
    /// The Debian packages that bring the engine.
    pub packages: &'static str,
    /// What the compiler and the linker need to find it.
    pub flags: Vec<String>,
}

/// An engine, or the compiler, is not installed. It prints as advice, to stand under a table.
#[derive(Clone, Copy, Debug)]
pub struct Missing {
    packages: &'static str,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let packages = self.packages;
        write!(f, "not installed; run `apt-get install g++ {packages}`")
    }
}

/// A running driver. Its methods panic if it has died.
#[derive(Debug)]
pub struct Driver(Child);

impl Driver {
    /// Starts an engine's driver, compiling it first if it has changed. `CXX` names the compiler.
    ///
    /// # Errors
    /// The engine or the compiler is not installed.
    ///
    /// # Panics
    /// If both are, and the driver does not compile.
    pub fn start(engine: &Engine) -> Result<Self, Missing> {
        if !engine.is_installed() {
            let packages = engine.packages;
            return Err(Missing { packages });
        }
        let child = Command::new(engine.program())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        Ok(Self(child.expect("a compiled driver starts")))
    }

    /// Sends a command's name, or a text that a command expects.
    pub fn say(&mut self, text: &str) -> &mut Self {
        self.send_bytes(text.as_bytes())
    }

    /// Sends an array, as in `send(floats, f32::to_ne_bytes)`.
    pub fn send<T, const N: usize>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        to_bytes: fn(T) -> [u8; N],
    ) -> &mut Self {
        self.send_bytes(&Vec::from_iter(items.into_iter().flat_map(to_bytes)))
    }

    /// Sends an array of bytes.
    pub fn send_bytes(&mut self, bytes: &[u8]) -> &mut Self {
        let pipe = self.0.stdin.as_mut().expect("it was piped");
        for part in [&(bytes.len() as u64).to_ne_bytes(), bytes] {
            pipe.write_all(part).expect(DIED);
        }
        self
    }

    /// Waits for an array, as in `receive(u32::from_ne_bytes)`.
    pub fn receive<T, const N: usize>(&mut self, from_bytes: fn([u8; N]) -> T) -> Vec<T> {
        let pipe = self.0.stdout.as_mut().expect("it was piped");
        let mut size = [0; 8];
        pipe.read_exact(&mut size).expect(DIED);
        let mut bytes = vec![0; u64::from_ne_bytes(size) as usize];
        pipe.read_exact(&mut bytes).expect(DIED);
        let (items, rest) = bytes.as_chunks();
        assert!(rest.is_empty(), "a reply is not a whole number of items");
        items.iter().copied().map(from_bytes).collect()
    }

    /// Waits for a time that the driver has measured.
    pub fn receive_time(&mut self) -> Duration {
        match self.receive(u64::from_ne_bytes)[..] {
            [nanoseconds] => Duration::from_nanos(nanoseconds),
            _ => panic!("a reply is not a time"),
        }
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        // With both pipes closed it ends, whether it was reading or writing.
        self.0.stdout = None;
        let _ = self.0.wait();
    }
}

impl Engine {
    fn is_installed(&self) -> bool {
        let probe = compiler()
            .args([
                "-E",
                "-include",
                self.header,
                "-xc++",
                "/dev/null",
                "-xnone",
            ])
            .args(&self.flags)
            .output();
        probe.is_ok_and(|output| output.status.success())
    }

    /// The compiled driver. It is kept beside the benchmark, under a hash of what it is made from.
    fn program(&self) -> PathBuf {
        let source = Path::new(DRIVERS).join(self.source);
        let mut command = compiler();
        command.arg(&source).args(&self.flags);

        let mut hasher = DefaultHasher::new();
        format!("{command:?}").hash(&mut hasher);
        for file in [source, Path::new(DRIVERS).join("pipe.h")] {
            let text = fs::read(file).expect("a driver's source");
            text.hash(&mut hasher);
        }
        let benchmark = env::current_exe().expect("the benchmark's own path");
        let program = benchmark.with_file_name(format!("driver-{:016x}", hasher.finish()));
        if !program.exists() {
            eprintln!("Compiling drivers/{}", self.source);
            // An interrupted compiler must leave nothing under the final name.
            let partial = program.with_extension(std::process::id().to_string());
            let status = command.arg("-o").arg(&partial).status();
            let compiled = status.is_ok_and(|status| status.success());
            assert!(compiled, "drivers/{} does not compile", self.source);
            fs::rename(partial, &program).expect("a writable target folder");
        }
        program
    }
}

fn compiler() -> Command {
    let mut command = Command::new(env::var_os("CXX").unwrap_or("c++".into()));
    command.args(["-std=c++17", "-O2", "-DNDEBUG"]);
    command
}
