//! The system calls that a jailed program may make. Any other fails with `ENOSYS`, which the C library takes
//! as its cue to use an older call, as it does for `clone3`.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::Limits;

#[rustfmt::skip]
const ALWAYS: &[c_long] = &[
    // Descriptors
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek,
    SYS_close, SYS_close_range, SYS_dup, SYS_dup2, SYS_dup3, SYS_fcntl, SYS_flock, SYS_pipe, SYS_pipe2, SYS_poll,
    SYS_ppoll, SYS_select, SYS_pselect6, SYS_epoll_create, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_wait,
    SYS_epoll_pwait, SYS_eventfd2, SYS_sendfile,
    // Files
    SYS_open, SYS_openat, SYS_creat, SYS_stat, SYS_fstat, SYS_lstat, SYS_newfstatat, SYS_statx, SYS_statfs,
    SYS_fstatfs, SYS_access, SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getdents64,
    SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdir, SYS_mkdirat, SYS_rmdir, SYS_unlink, SYS_unlinkat, SYS_rename,
    SYS_renameat, SYS_renameat2, SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat, SYS_chmod, SYS_fchmod,
    SYS_fchmodat, SYS_umask, SYS_utimensat, SYS_truncate, SYS_ftruncate, SYS_fallocate, SYS_fsync, SYS_fdatasync,
    SYS_fadvise64,
    // Memory
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_mlock, SYS_munlock,
    SYS_membarrier, SYS_get_mempolicy, SYS_set_mempolicy, SYS_mbind,
    // Threads and processes
    SYS_execve, SYS_execveat, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_rseq, SYS_arch_prctl, SYS_prctl, SYS_sched_yield, SYS_sched_getaffinity,
    SYS_sched_setaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_getpriority, SYS_setpriority, SYS_getcpu, SYS_getrlimit, SYS_setrlimit,
    SYS_prlimit64, SYS_getrusage,
    // Signals and time
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_rt_sigpending, SYS_sigaltstack, SYS_restart_syscall, SYS_kill, SYS_tkill, SYS_tgkill, SYS_pause, SYS_alarm,
    SYS_setitimer, SYS_getitimer, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres,
    SYS_gettimeofday, SYS_time, SYS_times,
    // Facts
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgrp, SYS_getpgid, SYS_getsid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget, SYS_uname, SYS_sysinfo, SYS_getrandom,
    // Sockets, of which only local ones can be made
    SYS_socketpair, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_connect, SYS_shutdown, SYS_sendto,
    SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_getsockname, SYS_getpeername, SYS_getsockopt, SYS_setsockopt,
];

const NEW_NAMESPACES: c_int =
    CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;

/// The filter, as the kernel takes it.
pub fn filter(limits: &Limits) -> io::Result<Vec<u8>> {
    let program = compile(limits).map_err(io::Error::other)?;
    let encoded = program
        .iter()
        .map(|step| [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat());
    Ok(encoded.flatten().collect())
}

fn compile(limits: &Limits) -> Result<BpfProgram, BackendError> {
    let when = |argument: u8, test: SeccompCmpOp, value: c_int| {
        SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value as u64)?])
    };
    let bits = |mask: c_int| SeccompCmpOp::MaskedEq(mask as u64);

    let mut allowed: BTreeMap<_, _> = ALWAYS.iter().map(|&call| (call, Vec::new())).collect();
    allowed.insert(SYS_socket, vec![when(0, SeccompCmpOp::Eq, AF_UNIX)?]);
    // TIOCSTI types into a terminal that was inherited as standard input.
    allowed.insert(SYS_ioctl, vec![when(1, SeccompCmpOp::Ne, TIOCSTI as c_int)?]);
    if limits.may_fork {
        allowed.insert(SYS_clone, vec![when(0, bits(NEW_NAMESPACES), 0)?]);
        allowed.extend([(SYS_fork, Vec::new()), (SYS_vfork, Vec::new())]);
    } else {
        allowed.insert(SYS_clone, vec![when(0, bits(NEW_NAMESPACES | CLONE_THREAD), CLONE_THREAD)?]);
    }
    if limits.may_share_memory {
        allowed.extend([(SYS_mmap, Vec::new()), (SYS_memfd_create, Vec::new())]);
    } else {
        allowed.insert(SYS_mmap, vec![when(3, bits(MAP_ANONYMOUS), 0)?, when(3, bits(MAP_SHARED), 0)?]);
    }
    let architecture = std::env::consts::ARCH.try_into()?;
    SeccompFilter::new(allowed, SeccompAction::Errno(ENOSYS as u32), SeccompAction::Allow, architecture)?
        .try_into()
}
