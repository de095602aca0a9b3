//! How a jail ended. Most limits look like a crash from outside, so this is where they are recognised.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use super::{Limit, Limits};
use crate::toolchain::MissingTool;

#[derive(Debug)]
pub struct Outcome {
    pub ending: Ending,
    /// Empty where it was streamed.
    pub stdout: Vec<u8>,
    /// Only its end, where it was streamed.
    pub stderr: Vec<u8>,
    /// Zero where the jail was killed from outside, as is `peak_memory_bytes`.
    pub cpu_time: Duration,
    pub peak_memory_bytes: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    Limit(Limit),
    Cancelled,
}

impl Ending {
    pub fn is_success(self) -> bool {
        self == Self::Exited(0)
    }

    /// A sentence about a subject such as "The compiler".
    pub fn explain(self, subject: &str) -> String {
        match self {
            Self::Exited(code) => format!("{subject} exited with code {code}."),
            Self::Signalled(signal) => format!("{subject} crashed with {}.", signal_name(signal)),
            Self::Limit(limit) => format!("{subject} {limit}."),
            Self::Cancelled => format!("{subject} was stopped."),
        }
    }
}

fn signal_name(signal: i32) -> String {
    match signal {
        libc::SIGSEGV => "a segmentation fault (SIGSEGV)".into(),
        libc::SIGABRT => "an abort (SIGABRT)".into(),
        libc::SIGFPE => "an arithmetic fault (SIGFPE)".into(),
        libc::SIGILL => "an illegal instruction (SIGILL)".into(),
        libc::SIGBUS => "a bus error (SIGBUS)".into(),
        libc::SIGTRAP => "a trap (SIGTRAP)".into(),
        libc::SIGKILL => "SIGKILL".into(),
        libc::SIGPIPE => "a broken pipe (SIGPIPE)".into(),
        other => format!("signal {other}"),
    }
}

/// The jail did not run its program. The fault is the host's, never the student's.
#[derive(Debug, thiserror::Error)]
pub enum JailError {
    #[error(transparent)]
    MissingTool(#[from] MissingTool),
    #[error(
        "The jail cannot start: bubblewrap (`bwrap`) is neither in the toolchain nor on PATH. Run \
         `warpschool setup`, or install the system's package `bubblewrap`, version 0.8 or later."
    )]
    NoBwrap,
    #[error("The jail cannot start: {said}\n{}", mend(.said))]
    Refused { said: String },
    #[error(
        "The jail cannot start: {0}. Under root it runs as user 65534, which must be able to reach the toolchain. \
         Run Warpschool as an ordinary user, or move the toolchain to a public folder such as /opt and set \
         WARPSCHOOL_TOOLCHAIN."
    )]
    DropRoot(io::Error),
    #[error("The jail cannot start `{program}`: {why}")]
    Program { program: String, why: String },
    #[error("The jail failed: {0}")]
    Io(#[from] io::Error),
}

fn mend(said: &str) -> &'static str {
    if said.contains("Unknown option") {
        "It needs bubblewrap 0.8 or later. `warpschool setup` installs one."
    } else if said.contains("mount proc") {
        "A container that masks parts of /proc cannot mount a new one. Start the container with \
         `--security-opt systempaths=unconfined`."
    } else {
        "It needs unprivileged user namespaces. On Ubuntu 24.04 or later, run `sudo sysctl \
         kernel.apparmor_restrict_unprivileged_userns=0`, or give bwrap an AppArmor profile that allows `userns`. \
         Elsewhere, see that `sysctl user.max_user_namespaces` is above 0. Start a container with \
         `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`. `warpschool doctor` finds \
         which of these it is."
    }
}

/// What C++, Rust, gcc, LLVM and NVIDIA's compilers say when an allocation fails.
const OUT_OF_MEMORY: [&str; 5] = [
    "out of memory",
    "std::bad_alloc",
    "memory allocation of",
    "virtual memory exhausted",
    "cannot allocate memory",
];

impl Outcome {
    /// Fills in the ending from the first line that the jail's first process wrote.
    pub(super) fn read_status(
        &mut self,
        status: &str,
        limits: &Limits,
        program: &str,
    ) -> Result<(), JailError> {
        let line = status.lines().next().unwrap_or_default();
        let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
        let numbers: Vec<u64> = rest.split(' ').filter_map(|number| number.parse().ok()).collect();
        self.ending = match (word, numbers.as_slice()) {
            ("ended", &[wait_status, cpu_microseconds, peak_kb, free_blocks]) => {
                self.cpu_time = Duration::from_micros(cpu_microseconds);
                self.peak_memory_bytes = peak_kb * 1024;
                let status = ExitStatus::from_raw(wait_status as i32);
                match (self.limit_behind(status, free_blocks, limits), status.signal()) {
                    (Some(limit), _) => Ending::Limit(limit),
                    (None, Some(signal)) => Ending::Signalled(signal),
                    (None, None) => Ending::Exited(status.code().unwrap_or_default()),
                }
            }
            ("files", _) => Ending::Limit(Limit::ScratchFiles { files: limits.scratch_files }),
            ("failed", _) => return Err(JailError::Program { program: program.into(), why: rest.into() }),
            _ => {
                return Err(JailError::Refused { said: String::from_utf8_lossy(&self.stderr).trim().into() });
            }
        };
        Ok(())
    }

    fn limit_behind(&self, status: ExitStatus, free_blocks: u64, limits: &Limits) -> Option<Limit> {
        let last_words =
            String::from_utf8_lossy(&self.stderr[self.stderr.len().saturating_sub(400)..]).to_lowercase();
        // A program may mention memory in a failure of its own, such as the GPU's "out of memory".
        let was_dying = status.signal().is_some() || self.peak_memory_bytes > limits.memory_bytes / 4;
        if status.success() {
            None
        } else if status.signal() == Some(libc::SIGXCPU) || self.cpu_time.as_secs() >= limits.cpu_seconds {
            Some(Limit::CpuTime { seconds: limits.cpu_seconds })
        } else if free_blocks == 0 {
            Some(Limit::Scratch { bytes: limits.scratch_bytes })
        } else if status.signal() == Some(libc::SIGXFSZ) {
            Some(Limit::FileSize { bytes: limits.file_bytes })
        } else if self.peak_memory_bytes > limits.memory_bytes / 10 * 8
            || was_dying && OUT_OF_MEMORY.iter().any(|words| last_words.contains(words))
        {
            Some(Limit::Memory { bytes: limits.memory_bytes })
        } else {
            None
        }
    }
}
