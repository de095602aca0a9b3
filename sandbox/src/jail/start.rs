//! Turns a [`Jail`] into bubblewrap's command line, and starts it.

use std::collections::BTreeSet;
use std::env;
use std::io::{self, PipeReader};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::io::FdFlags;

use super::root::DropRoot;
use super::supervise::Running;
use super::{Input, Jail, JailError, SCRATCH, host, memory_file, seccomp};

const INIT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/init"));
const INIT_PATH: &str = "/init";

/// The descriptors that bubblewrap inherits.
#[derive(Default)]
struct Inherited(Vec<OwnedFd>);

impl Inherited {
    /// Returns its number.
    fn add(&mut self, descriptor: impl Into<OwnedFd>) -> String {
        let descriptor = descriptor.into();
        let number = descriptor.as_raw_fd().to_string();
        self.0.push(descriptor);
        number
    }
}

impl Jail {
    /// Also returns the pipe on which the jail's first process says how the program ended.
    pub(super) fn start(mut self) -> Result<(Running, PipeReader), JailError> {
        let bwrap = self.toolchain.bwrap().ok_or(JailError::NoBwrap)?;
        let devices = if self.has_gpu { host::gpu_devices() } else { Vec::new() };
        let mut inherited = Inherited::default();
        let mut command = Command::new(&bwrap);
        command.env_clear().current_dir("/").stdout(Stdio::piped()).stderr(Stdio::piped());
        command.args([
            "--unshare-all",
            "--unshare-user",
            "--disable-userns",
            "--die-with-parent",
            "--as-pid-1",
        ]);
        command.args(["--uid", "1000", "--gid", "1000", "--hostname", "jail", "--clearenv"]);
        for (name, value) in &self.environment {
            command.arg("--setenv").arg(name).arg(value);
        }
        self.add_file_system(&mut command, &devices, &mut inherited)?;
        let status_pipe = self.add_init(&mut command, &mut inherited)?;

        let is_root = rustix::process::geteuid().is_root();
        let drop_root =
            is_root.then(|| DropRoot::prepare(self.needed_paths(&bwrap), &devices)).transpose()?;
        command.stdin(match self.input {
            Input::Bytes(bytes) => memory_file(&bytes)?.into(),
            Input::Descriptor(descriptor) => descriptor,
        });
        let prepare_child = move || {
            rustix::process::setsid()?;
            for descriptor in &inherited.0 {
                rustix::io::fcntl_setfd(descriptor, FdFlags::empty())?;
            }
            Ok(drop_root.as_ref().map_or(Ok(()), DropRoot::apply)?)
        };
        // SAFETY: the closure makes system calls and nothing else. It neither allocates nor locks.
        match unsafe { command.pre_exec(prepare_child) }.spawn() {
            Ok(child) => Ok((Running(child), status_pipe)),
            Err(error) if is_root && error.kind() == io::ErrorKind::PermissionDenied => {
                Err(JailError::DropRoot(error))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn add_file_system(
        &self,
        command: &mut Command,
        devices: &[PathBuf],
        inherited: &mut Inherited,
    ) -> io::Result<()> {
        command.args(["--size", &self.limits.scratch_bytes.to_string(), "--tmpfs", SCRATCH]);
        // A mapping of /dev/zero is memory that can be shared.
        let zero = self.limits.may_share_memory.then_some("/dev/zero");
        let plain = ["/dev/null", "/dev/random", "/dev/urandom"].into_iter().chain(zero).map(Path::new);
        for device in plain.chain(devices.iter().map(PathBuf::as_path)) {
            command.arg("--dev-bind").arg(device).arg(device);
        }
        command.args(["--symlink", SCRATCH, "/dev/shm"]);
        if self.has_proc {
            command.args(["--proc", "/proc"]);
        }
        // Our own executable holds the solutions, and may have been installed beside a compiler.
        let own_file = env::current_exe().ok().filter(|file| file.exists());
        for (place, real) in self.outermost_mounts() {
            command.arg("--ro-bind").arg(real).arg(place);
            if let Some(rest) = own_file.as_ref().and_then(|file| file.strip_prefix(real).ok()) {
                command.args(["--ro-bind", "/dev/null"]).arg(place.join(rest));
            }
            // conda's records name the mirrors that it used, at times with their passwords.
            if real.join("conda-meta").is_dir() {
                let records = place.join("conda-meta");
                command.arg("--tmpfs").arg(&records).arg("--remount-ro").arg(&records);
            }
        }
        let files = self.files.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice()));
        for (path, bytes) in files.chain([(Path::new(INIT_PATH), INIT)]) {
            command.args(["--perms", "0755", "--file", &inherited.add(memory_file(bytes)?)]).arg(path);
        }
        command.args(["--remount-ro", "/", "--chdir", SCRATCH]);
        Ok(())
    }

    fn outermost_mounts(&self) -> impl Iterator<Item = (&PathBuf, &PathBuf)> {
        self.mounts
            .iter()
            .filter(|(place, _)| !place.ancestors().skip(1).any(|parent| self.mounts.contains_key(parent)))
    }

    /// The arguments that `bin/init.rs` reads.
    fn add_init(&mut self, command: &mut Command, inherited: &mut Inherited) -> io::Result<PipeReader> {
        let (status_pipe, status_writer) = io::pipe()?;
        let image = self.image.as_ref().map(|image| image.0.try_clone()).transpose()?;
        let resources =
            self.limits.resources(self.has_gpu).map(|(resource, limit)| format!("{resource}={limit}"));
        let descriptors: Vec<_> = std::mem::take(&mut self.descriptors)
            .into_iter()
            .map(|(target, descriptor)| format!("{}={target}", inherited.add(descriptor)))
            .collect();
        command.args(["--", INIT_PATH]).args([
            inherited.add(status_writer),
            inherited.add(memory_file(&seccomp::filter(&self.limits)?)?),
            image.map_or("-1".into(), |image| inherited.add(image)),
            self.limits.scratch_files.to_string(),
            resources.join(","),
            descriptors.join(","),
        ]);
        command.args(&self.command);
        Ok(status_pipe)
    }

    /// What bubblewrap must reach: itself, its libraries and the sources of its mounts.
    fn needed_paths(&self, bwrap: &Path) -> BTreeSet<PathBuf> {
        let libraries = bwrap.with_file_name("../lib").canonicalize().ok();
        self.mounts.values().cloned().chain([bwrap.into()]).chain(libraries).collect()
    }
}
