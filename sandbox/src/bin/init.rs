//! Process 1 of every jail. It starts the program under its limits and tells the host how it ended.
//!
//! bubblewrap cannot do this part: the process limit must be set inside the user namespace, and its exit
//! status tells neither a signal from an exit code nor the program's CPU time.
//!
//! Usage: `init STATUS_FD FILTER_FD IMAGE_FD MAX_FILES RESOURCE=LIMIT,… FD=TARGET,… PROGRAM ARGUMENT…`, with an
//! `IMAGE_FD` of -1 to run PROGRAM by its path. The first line written to `STATUS_FD` is one of
//! `ended WAIT_STATUS CPU_MICROSECONDS PEAK_KB FREE_BLOCKS`, `files` and `failed WHY`.
//!
//! The build script compiles this file alone, so it declares what it needs of the C library.

use std::ffi::{CString, c_char, c_int, c_long, c_short, c_ulong, c_void};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStringExt;
use std::str::FromStr;
use std::{env, process, ptr, thread};

const F_DUPFD_CLOEXEC: c_int = 1030;
const PR_SET_DUMPABLE: c_int = 4;
const PR_SET_SECCOMP: c_int = 22;
const SECCOMP_MODE_FILTER: c_ulong = 2;
const SYS_CLOSE_RANGE: c_long = 436;
const CLOSE_RANGE_CLOEXEC: c_long = 4;
const RLIMIT_CPU: c_int = 0;
const SIGPIPE: c_int = 13;
/// Above every descriptor that a program is given.
const FIRST_SPARE_FD: c_int = 32;

#[repr(C)]
struct Filter {
    instructions: u16,
    code: *const u8,
}

#[repr(C)]
struct PollFd {
    fd: c_int,
    events: c_short,
    seen: c_short,
}

#[repr(C)]
#[derive(Default)]
struct Usage {
    user: [c_long; 2],
    system: [c_long; 2],
    peak_kb: c_long,
    rest: [c_long; 13],
}

#[repr(C)]
#[derive(Default)]
struct FileSystem {
    kind_and_sizes: [u64; 4],
    free_blocks: u64,
    files: u64,
    free_files: u64,
    rest: [u64; 8],
}

unsafe extern "C" {
    static environ: *const *const c_char;
    fn fork() -> c_int;
    fn dup2(from: c_int, to: c_int) -> c_int;
    fn fcntl(fd: c_int, command: c_int, ...) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
    fn signal(number: c_int, handler: *const c_void) -> *const c_void;
    fn getrlimit(resource: c_int, soft_and_hard: &mut [u64; 2]) -> c_int;
    fn setrlimit(resource: c_int, soft_and_hard: &[u64; 2]) -> c_int;
    fn execv(path: *const c_char, arguments: *const *const c_char) -> c_int;
    fn fexecve(fd: c_int, arguments: *const *const c_char, environment: *const *const c_char) -> c_int;
    fn wait4(pid: c_int, status: &mut c_int, options: c_int, usage: &mut Usage) -> c_int;
    fn statfs(path: *const c_char, answer: &mut FileSystem) -> c_int;
    fn poll(fds: &mut PollFd, count: c_ulong, milliseconds: c_int) -> c_int;
}

struct Plan {
    status: File,
    filter: Vec<u8>,
    image: Option<c_int>,
    max_files: u64,
    limits: Vec<(c_int, u64)>,
    descriptors: Vec<(c_int, c_int)>,
    command: Vec<CString>,
}

fn main() -> io::Result<()> {
    let plan = read_plan()?;
    // SAFETY: these calls take no pointers, and the process has one thread when it forks.
    let program = unsafe {
        // The program shares our uid. This keeps it out of our memory and descriptors.
        checked(prctl(PR_SET_DUMPABLE, 0 as c_ulong))?;
        checked(fork())?
    };
    if program == 0 {
        let Err(error) = become_program(&plan);
        end(&plan.status, &format!("failed {error}"));
    }
    for &(fd, _) in &plan.descriptors {
        // SAFETY: `read_plan` made this copy, and nothing else owns it.
        drop(unsafe { File::from_raw_fd(fd) });
    }
    thread::scope(|scope| {
        scope.spawn(|| watch(&plan));
        loop {
            let (mut status, mut usage) = (0, Usage::default());
            // SAFETY: `Usage` has the layout of `struct rusage`.
            if unsafe { wait4(-1, &mut status, 0, &mut usage) } == program {
                let cpu: c_long = [usage.user, usage.system].iter().map(|[s, us]| s * 1_000_000 + us).sum();
                end(
                    &plan.status,
                    &format!("ended {status} {cpu} {} {}", usage.peak_kb, scratch().free_blocks),
                );
            }
        }
    })
}

fn read_plan() -> io::Result<Plan> {
    let mut arguments = env::args_os().skip(1);
    let mut next = || arguments.next().and_then(|text| text.into_string().ok()).unwrap_or_default();
    // SAFETY: the host passed these descriptors for this process to own.
    let (status, mut filter_file) =
        unsafe { (File::from_raw_fd(spare(number(&next())?)?), File::from_raw_fd(number(&next())?)) };
    let mut filter = Vec::new();
    filter_file.read_to_end(&mut filter)?;
    let image = Some(number(&next())?).filter(|&fd| fd >= 0).map(spare).transpose()?;
    let (max_files, limits) = (number(&next())?, pairs(&next())?);
    let descriptors = pairs(&next())?
        .into_iter()
        .map(|(fd, target)| Ok((spare(fd)?, target)))
        .collect::<io::Result<_>>()?;
    let command = arguments.map(|text| CString::new(text.into_vec())).collect::<Result<_, _>>()?;
    Ok(Plan { status, filter, image, max_files, limits, descriptors, command })
}

fn number<T: FromStr>(text: &str) -> io::Result<T> {
    text.parse().map_err(|_| io::Error::other(format!("`{text}` is no number")))
}

fn pairs<T: FromStr>(text: &str) -> io::Result<Vec<(c_int, T)>> {
    let pairs = text.split(',').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| Ok((number(key)?, number(value)?))).collect()
}

/// Moves a descriptor out of the way of the program's.
fn spare(fd: c_int) -> io::Result<c_int> {
    // SAFETY: the host passed this descriptor for this process to own, and it is moved once.
    unsafe { checked(fcntl(File::from_raw_fd(fd).as_raw_fd(), F_DUPFD_CLOEXEC, FIRST_SPARE_FD)) }
}

fn become_program(plan: &Plan) -> io::Result<std::convert::Infallible> {
    let arguments: Vec<_> = plan.command.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
    let filter = Filter { instructions: (plan.filter.len() / 8) as u16, code: plan.filter.as_ptr() };
    // SAFETY: each pointer is to a live value with C's layout, and `arguments` ends with a null.
    unsafe {
        checked(syscall(SYS_CLOSE_RANGE, 3 as c_long, c_int::MAX as c_long, CLOSE_RANGE_CLOEXEC) as c_int)?;
        for &(fd, target) in &plan.descriptors {
            checked(dup2(fd, target))?;
        }
        // Rust ignores this signal, and the program would inherit that.
        signal(SIGPIPE, ptr::null());
        for &(resource, limit) in &plan.limits {
            let mut allowed = [0; 2];
            checked(getrlimit(resource, &mut allowed))?;
            // The second of grace makes it SIGXCPU, not SIGKILL, that ends the program.
            let hard = limit.saturating_add(u64::from(resource == RLIMIT_CPU));
            checked(setrlimit(resource, &[limit.min(allowed[1]), hard.min(allowed[1])]))?;
        }
        checked(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &raw const filter))?;
        match plan.image {
            Some(image) => fexecve(image, arguments.as_ptr(), environ),
            None => execv(arguments[0], arguments.as_ptr()),
        };
    }
    Err(io::Error::last_os_error())
}

/// Ends the jail when the host has gone, or when there are too many files, which a tmpfs's size does not limit.
fn watch(plan: &Plan) {
    let mut host = PollFd { fd: plan.status.as_raw_fd(), events: 0, seen: 0 };
    // SAFETY: `PollFd` has the layout of `struct pollfd`.
    while unsafe { poll(&mut host, 1, 20) } <= 0 {
        let scratch = scratch();
        if scratch.files.saturating_sub(scratch.free_files) > plan.max_files {
            end(&plan.status, "files");
        }
    }
    process::exit(1);
}

fn scratch() -> FileSystem {
    let mut answer = FileSystem::default();
    // SAFETY: `FileSystem` has the layout of `struct statfs`.
    unsafe { statfs(c"/tmp".as_ptr(), &mut answer) };
    answer
}

/// When process 1 exits, the kernel kills the rest of the jail.
fn end(mut status: &File, line: &str) -> ! {
    process::exit(i32::from(status.write_all(format!("{line}\n").as_bytes()).is_err()))
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
