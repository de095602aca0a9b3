//! Every limit of every jail.

use std::time::Duration;

const MB: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// For each process, its threads together.
    pub cpu_seconds: u64,
    /// For the whole jail. Ample, since on a busy server a job also waits for the processor.
    pub wall_time: Duration,
    /// For each process: its address space, or its data in a jail with a GPU, whose driver reserves terabytes.
    pub memory_bytes: u64,
    pub stack_bytes: u64,
    /// Processes and threads together.
    pub tasks: u64,
    /// Whether the program may start processes. It may always start threads.
    pub may_fork: bool,
    /// Whether it may make memory that can be shared, which `memory_bytes` does not count.
    pub may_share_memory: bool,
    pub open_files: u64,
    /// The size of `/tmp`, the only place that can be written.
    pub scratch_bytes: u64,
    pub scratch_files: u64,
    /// The size of any one file, an inherited one too.
    pub file_bytes: u64,
    /// Standard output and standard error together.
    pub output_bytes: u64,
}

impl Limits {
    /// NVRTC and clang, on kernels.
    pub const KERNEL_COMPILER: Self = Self {
        cpu_seconds: 5,
        wall_time: Duration::from_secs(30),
        memory_bytes: 1024 * MB,
        stack_bytes: 8 * MB,
        tasks: 8,
        may_fork: false,
        may_share_memory: false,
        open_files: 128,
        scratch_bytes: 16 * MB,
        scratch_files: 1000,
        file_bytes: 16 * MB,
        output_bytes: 8 * MB,
    };

    /// nvcc and the host compiler, on whole programs. Thrust takes half of this time and memory.
    pub const PROGRAM_COMPILER: Self = Self {
        cpu_seconds: 60,
        wall_time: Duration::from_secs(240),
        memory_bytes: 2048 * MB,
        tasks: 32,
        may_fork: true,
        scratch_bytes: 256 * MB,
        file_bytes: 128 * MB,
        output_bytes: 64 * MB,
        ..Self::KERNEL_COMPILER
    };

    /// The runner, with naga, a host script and the simulator. Its output is the buffers that it read back.
    pub const SIMULATOR: Self = Self {
        cpu_seconds: 30,
        wall_time: Duration::from_secs(120),
        memory_bytes: 3072 * MB,
        stack_bytes: 64 * MB,
        tasks: 64,
        may_share_memory: true,
        file_bytes: 1024 * MB,
        output_bytes: 512 * MB,
        ..Self::KERNEL_COMPILER
    };

    /// A student's host code.
    pub const HOST_PROGRAM: Self = Self {
        cpu_seconds: 20,
        wall_time: Duration::from_secs(60),
        memory_bytes: 2048 * MB,
        tasks: 64,
        scratch_bytes: 64 * MB,
        file_bytes: 64 * MB,
        output_bytes: MB,
        ..Self::KERNEL_COMPILER
    };

    /// The host compiler, on an author's reference.
    pub const REFERENCE_COMPILER: Self = Self {
        cpu_seconds: 20,
        wall_time: Duration::from_secs(120),
        file_bytes: 32 * MB,
        ..Self::PROGRAM_COMPILER
    };

    /// One call of an author's reference. Its results go to a file, as doubles.
    pub const REFERENCE: Self =
        Self { cpu_seconds: 10, stack_bytes: 64 * MB, file_bytes: 1024 * MB, ..Self::HOST_PROGRAM };

    /// One call of a built-in reference, with an author's parameters.
    pub const BUILT_IN_REFERENCE: Self = Self { output_bytes: 1024 * MB, ..Self::REFERENCE };

    /// The runner with a driver. Only the wall time ends a kernel that spins.
    pub const GPU: Self = Self {
        wall_time: Duration::from_secs(30),
        stack_bytes: 8 * MB,
        tasks: 256,
        open_files: 512,
        scratch_bytes: 64 * MB,
        ..Self::SIMULATOR
    };

    /// The limits that the kernel enforces, as `setrlimit` takes them.
    pub(super) fn resources(&self, has_gpu: bool) -> [(i32, u64); 7] {
        // The jail's first process has two threads of its own.
        const INIT_TASKS: u64 = 2;
        [
            (libc::RLIMIT_CPU, self.cpu_seconds),
            (if has_gpu { libc::RLIMIT_DATA } else { libc::RLIMIT_AS }, self.memory_bytes),
            (libc::RLIMIT_STACK, self.stack_bytes),
            (libc::RLIMIT_NPROC, self.tasks + INIT_TASKS),
            (libc::RLIMIT_NOFILE, self.open_files),
            (libc::RLIMIT_FSIZE, self.file_bytes),
            (libc::RLIMIT_CORE, 0),
        ]
        .map(|(resource, limit)| (resource as i32, limit))
    }
}

/// A limit that ended a jail, with its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    CpuTime { seconds: u64 },
    WallTime { seconds: u64 },
    Memory { bytes: u64 },
    Scratch { bytes: u64 },
    ScratchFiles { files: u64 },
    FileSize { bytes: u64 },
    Output { bytes: u64 },
}

/// Reads after a subject: "The compiler", "The program".
impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let size = |bytes: u64| match bytes {
            MB.. => format!("{} MB", bytes / MB),
            _ => format!("{} KB", bytes / 1024),
        };
        match *self {
            Self::CpuTime { seconds } => {
                write!(f, "was stopped at its limit of {seconds} s of processor time")
            }
            Self::WallTime { seconds } => write!(f, "was stopped at its time limit of {seconds} s"),
            Self::Memory { bytes } => write!(f, "ran out of memory at its limit of {}", size(bytes)),
            Self::Scratch { bytes } => write!(f, "filled its limit of {} for files", size(bytes)),
            Self::ScratchFiles { files } => write!(f, "was stopped at its limit of {files} files"),
            Self::FileSize { bytes } => write!(f, "was stopped at its limit of {} for one file", size(bytes)),
            Self::Output { bytes } => write!(f, "was stopped at its limit of {} of output", size(bytes)),
        }
    }
}
