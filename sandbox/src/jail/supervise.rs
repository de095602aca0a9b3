//! Watches a running jail from outside: its output, its clock, and whether anyone still wants it.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::process::{Pid, Signal};

use super::{Ending, Limit, Limits};

const TICK: Timespec = Timespec { tv_sec: 0, tv_nsec: 20_000_000 };

/// Stops the jails that were given it, from any thread.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// bubblewrap, the leader of a process group that holds the jail's first process. Dropping it ends the jail.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Killing bubblewrap alone, while it starts, would leave the program running. It has not been
        // waited for, so its id is still its own. Either call fails only if there is nothing left to do.
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Running {
    /// Passes output on until the jail ends by itself, or returns why it was ended.
    pub fn supervise(
        mut self,
        limits: &Limits,
        cancels: &[Cancel],
        on_output: &mut dyn FnMut(Stream, &[u8]),
    ) -> io::Result<Option<Ending>> {
        let started = Instant::now();
        let stdout = self.0.stdout.take().map(|pipe| (Stream::Stdout, File::from(OwnedFd::from(pipe))));
        let stderr = self.0.stderr.take().map(|pipe| (Stream::Stderr, File::from(OwnedFd::from(pipe))));
        // bubblewrap holds both pipes until it exits, so a program cannot end this loop by closing its own.
        let mut open: Vec<_> = stdout.into_iter().chain(stderr).collect();
        let mut room = usize::try_from(limits.output_bytes).unwrap_or(usize::MAX);
        let mut buffer = vec![0; 64 << 10];
        while !open.is_empty() {
            if cancels.iter().any(Cancel::is_cancelled) {
                return Ok(Some(Ending::Cancelled));
            }
            if started.elapsed() > limits.wall_time {
                return Ok(Some(Ending::Limit(Limit::WallTime { seconds: limits.wall_time.as_secs() })));
            }
            let mut polled: Vec<_> = open.iter().map(|(_, pipe)| PollFd::new(pipe, PollFlags::IN)).collect();
            rustix::io::retry_on_intr(|| rustix::event::poll(&mut polled, Some(&TICK)))?;
            let ready: Vec<_> =
                (0..open.len()).filter(|&index| !polled[index].revents().is_empty()).collect();
            for index in ready {
                let (stream, pipe) = &mut open[index];
                let count = pipe.read(&mut buffer)?;
                if count == 0 {
                    open.remove(index);
                    break;
                }
                on_output(*stream, &buffer[..count.min(room)]);
                let Some(left) = room.checked_sub(count) else {
                    return Ok(Some(Ending::Limit(Limit::Output { bytes: limits.output_bytes })));
                };
                room = left;
            }
        }
        Ok(None)
    }
}
