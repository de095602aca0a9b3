//! Runs one program in a fresh jail: bubblewrap with every namespace unshared, an empty environment, a seccomp
//! filter and [`Limits`]. Nothing of the host can be written. Files go in by [`Jail::file`], and come out
//! through standard output or a [descriptor](Jail::descriptor).

mod host;
mod limits;
mod outcome;
mod root;
mod seccomp;
mod start;
mod supervise;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{MemfdFlags, SealFlags};

pub use self::host::gpu_devices;
pub use self::limits::{Limit, Limits};
pub use self::outcome::{Ending, JailError, Outcome};
pub use self::supervise::{Cancel, Stream};
use crate::toolchain::Toolchain;
pub(crate) use host::first_gpu;

/// The only folder that can be written, and the one that the program starts in.
pub const SCRATCH: &str = "/tmp";

/// An executable held in memory, which can be run many times and is no file in any jail.
#[derive(Debug, Clone)]
pub struct Image(Arc<File>);

impl Image {
    pub fn new(executable: &[u8]) -> io::Result<Self> {
        let file = memory_file(executable)?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        Ok(Self(Arc::new(file)))
    }
}

/// A file in memory that holds these bytes, to be read from its start. A jail can also write its result to one.
pub fn memory_file(bytes: &[u8]) -> io::Result<File> {
    let flags = MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING;
    let mut file = File::from(rustix::fs::memfd_create(c"warpschool", flags)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

enum Input {
    Bytes(Vec<u8>),
    Descriptor(OwnedFd),
}

/// A jail that has not started. At first it holds the C library, `/dev/null`, `/dev/urandom` and an empty `/tmp`.
#[must_use]
pub struct Jail {
    toolchain: Toolchain,
    limits: Limits,
    command: Vec<OsString>,
    image: Option<Image>,
    environment: BTreeMap<OsString, OsString>,
    /// Places in the jail, parents first, with their files of the host.
    mounts: BTreeMap<PathBuf, PathBuf>,
    files: BTreeMap<PathBuf, Vec<u8>>,
    descriptors: BTreeMap<RawFd, OwnedFd>,
    input: Input,
    has_proc: bool,
    has_gpu: bool,
    cancels: Vec<Cancel>,
}

impl Jail {
    /// `program` is a full path inside the jail.
    pub fn new(toolchain: &Toolchain, program: impl Into<OsString>, limits: Limits) -> Self {
        Self {
            toolchain: toolchain.clone(),
            limits,
            command: vec![program.into()],
            image: None,
            environment: BTreeMap::new(),
            mounts: host::C_LIBRARY.iter().map(|(file, place)| (place.clone(), file.clone())).collect(),
            files: BTreeMap::new(),
            descriptors: BTreeMap::new(),
            input: Input::Bytes(Vec::new()),
            has_proc: false,
            has_gpu: false,
            cancels: Vec::new(),
        }
    }

    /// Runs this image. The program's path is then only its name.
    pub fn image(self, image: &Image) -> Self {
        Self { image: Some(image.clone()), ..self }
    }

    pub fn arg(self, argument: impl Into<OsString>) -> Self {
        self.args([argument])
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: Into<OsString>>) -> Self {
        self.command.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.environment.insert(name.into(), value.into());
        self
    }

    /// Adds folders to a list such as `LD_LIBRARY_PATH`.
    pub fn env_path(mut self, name: &str, folders: impl Into<OsString>) -> Self {
        let list = self.environment.entry(name.into()).or_default();
        if !list.is_empty() {
            list.push(":");
        }
        list.push(folders.into());
        self
    }

    /// Shows a file or folder of the host, read-only and at the same path, if it exists.
    pub fn mount(mut self, path: impl AsRef<Path>) -> Self {
        if let Ok(real) = path.as_ref().canonicalize() {
            self.mounts.insert(path.as_ref().into(), real);
        }
        self
    }

    /// Shows the whole toolchain, read-only and at its own path, with its `bin` as `PATH`.
    pub fn with_toolchain(self) -> Self {
        let root = self.toolchain.root().to_owned();
        self.mount(&root).env_path("PATH", root.join("bin"))
    }

    /// All that nvcc and gcc need: the toolchain, `/bin/sh`, `/proc`, and the system's compiler where the
    /// toolchain has none. `sh` has only its built-in commands.
    pub fn with_host_compiler(self) -> Self {
        let is_system = self.toolchain.host_compiler("g++").is_ok_and(|path| path.starts_with("/usr/bin"));
        let jail = self.with_toolchain().with_proc().mount("/bin/sh");
        if is_system {
            host::SYSTEM_COMPILER.iter().fold(jail, Self::mount).env_path("PATH", "/usr/bin")
        } else {
            jail
        }
    }

    /// Mounts a `/proc` that shows the jail's own processes. It also tells of the machine's hardware.
    pub fn with_proc(self) -> Self {
        Self { has_proc: true, ..self }
    }

    /// Shows the GPUs, their drivers and the system's libraries. A driver needs `may_share_memory`.
    pub fn with_gpu(self) -> Self {
        let jail = host::driver_files().fold(Self { has_gpu: true, ..self }, Self::mount).with_proc();
        jail.env_path("LD_LIBRARY_PATH", host::DRIVER_LIBRARY_PATH)
            .env_path("XDG_DATA_DIRS", host::DRIVER_DATA_PATH)
    }

    /// Puts a copy of these bytes at a full path. Only a file under [`SCRATCH`] can be changed.
    pub fn file(mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(path.into(), bytes.into());
        self
    }

    /// What the program reads from standard input. Without it, that is empty.
    pub fn input(self, bytes: impl Into<Vec<u8>>) -> Self {
        Self { input: Input::Bytes(bytes.into()), ..self }
    }

    pub fn stdin(self, descriptor: impl Into<OwnedFd>) -> Self {
        Self { input: Input::Descriptor(descriptor.into()), ..self }
    }

    /// Hands the program a descriptor under a number from 3 to 31. Our copy closes when the jail starts.
    pub fn descriptor(mut self, number: RawFd, descriptor: impl Into<OwnedFd>) -> Self {
        assert!((3..32).contains(&number), "descriptor {number} cannot be handed to a jail");
        self.descriptors.insert(number, descriptor.into());
        self
    }

    /// Any one of the tokens given ends the jail.
    pub fn cancelled_by(mut self, cancel: &Cancel) -> Self {
        self.cancels.push(cancel.clone());
        self
    }

    /// Runs the program to its end and collects its output.
    pub fn run(self) -> Result<Outcome, JailError> {
        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let outcome = self.stream(|stream, bytes| match stream {
            Stream::Stdout => stdout.extend_from_slice(bytes),
            Stream::Stderr => stderr.extend_from_slice(bytes),
        })?;
        Ok(Outcome { stdout, stderr, ..outcome })
    }

    /// Runs the program to its end, passing on its output as it comes.
    ///
    /// It blocks, since a jail dies with the thread that started it. For two jails at once, use two threads.
    pub fn stream(self, mut on_output: impl FnMut(Stream, &[u8])) -> Result<Outcome, JailError> {
        const KEPT_BYTES: usize = 4096;
        let (limits, cancels) = (self.limits, self.cancels.clone());
        let program = self.command[0].to_string_lossy().into_owned();
        let (running, mut status_pipe) = self.start()?;
        let mut stderr = Vec::new();
        let ended_by_us = running.supervise(&limits, &cancels, &mut |stream, bytes| {
            if stream == Stream::Stderr {
                stderr.extend_from_slice(bytes);
                stderr.drain(..stderr.len().saturating_sub(KEPT_BYTES));
            }
            on_output(stream, bytes);
        })?;
        let mut outcome = Outcome {
            ending: ended_by_us.unwrap_or(Ending::Cancelled),
            stdout: Vec::new(),
            stderr,
            cpu_time: Duration::ZERO,
            peak_memory_bytes: 0,
        };
        if ended_by_us.is_none() {
            let mut status = String::new();
            status_pipe.read_to_string(&mut status)?;
            outcome.read_status(&status, &limits, &program)?;
        }
        Ok(outcome)
    }
}
