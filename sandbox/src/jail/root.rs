//! Gives up root before bubblewrap starts, since the kernel does not hold root to a process limit.
//!
//! The toolchain may lie in a folder such as `/root`, which the new user cannot pass through. So the child
//! first takes a mount namespace of its own, covers that folder with an empty one, and puts back only what the
//! jail needs. The host's view does not change.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Gid, Mode, OFlags, Uid};
use rustix::io::DupFlags;
use rustix::mount::{MountFlags, MountPropagationFlags};
use rustix::thread::UnshareFlags;

const NOBODY: u32 = 65534;

/// All that [`DropRoot::apply`] needs, made beforehand since it must not allocate.
pub struct DropRoot {
    hidden: Vec<Hidden>,
    covers: BTreeSet<CString>,
    /// Parents come before their children.
    folders: BTreeSet<CString>,
    groups: Vec<Gid>,
}

struct Hidden {
    path: CString,
    is_file: bool,
    /// Reserves the number of the descriptor that holds the path while it is covered.
    handle: OwnedFd,
    handle_path: CString,
}

impl DropRoot {
    /// `paths` stay within reach, and the user joins the groups of `devices`.
    pub fn prepare(paths: BTreeSet<PathBuf>, devices: &[PathBuf]) -> io::Result<Self> {
        let groups = devices.iter().filter_map(|device| Some(device.metadata().ok()?.gid()));
        let groups = groups.filter(|&group| group != 0).map(Gid::from_raw).collect();
        let mut plan = Self { hidden: Vec::new(), covers: BTreeSet::new(), folders: BTreeSet::new(), groups };
        let is_shut = |folder: &&Path| folder.metadata().is_ok_and(|facts| facts.mode() & 0o001 == 0);
        for path in &paths {
            let parents = || path.ancestors().skip(1);
            let Some(cover) = parents().filter(is_shut).last() else { continue };
            if parents().take_while(|&parent| parent != cover).any(|parent| paths.contains(parent)) {
                continue;
            }
            let is_file = !path.is_dir();
            plan.covers.insert(c_path(cover)?);
            for folder in path.ancestors().skip(usize::from(is_file)).take_while(|&folder| folder != cover) {
                plan.folders.insert(c_path(folder)?);
            }
            let handle = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            let handle_path = CString::new(format!("/proc/self/fd/{}", handle.as_raw_fd()))?;
            plan.hidden.push(Hidden { path: c_path(path)?, is_file, handle, handle_path });
        }
        Ok(plan)
    }

    /// Runs in the child, between `fork` and `exec`.
    pub fn apply(&self) -> rustix::io::Result<()> {
        if !self.hidden.is_empty() {
            self.uncover()?;
        }
        rustix::thread::set_thread_groups(&self.groups)?;
        rustix::thread::set_thread_gid(Gid::from_raw(NOBODY))?;
        rustix::thread::set_thread_uid(Uid::from_raw(NOBODY))
    }

    fn uncover(&self) -> rustix::io::Result<()> {
        // SAFETY: only `FILES` can make `unshare` unsound.
        unsafe { rustix::thread::unshare_unsafe(UnshareFlags::NEWNS)? };
        rustix::mount::mount_change(c"/", MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC)?;
        for hidden in &self.hidden {
            // The source of a bind mount must have been opened in the same namespace.
            let reopened = rustix::fs::open(&hidden.path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
            // SAFETY: this child has its own copy of the descriptor, which is not closed here.
            let mut handle =
                std::mem::ManuallyDrop::new(unsafe { OwnedFd::from_raw_fd(hidden.handle.as_raw_fd()) });
            rustix::io::dup3(reopened, &mut handle, DupFlags::CLOEXEC)?;
        }
        rustix::process::umask(Mode::from(0o022));
        for cover in &self.covers {
            rustix::mount::mount(c"tmpfs", cover, c"tmpfs", MountFlags::empty(), c"mode=755")?;
        }
        for folder in &self.folders {
            rustix::fs::mkdir(folder, Mode::from(0o755))?;
        }
        for hidden in &self.hidden {
            if hidden.is_file {
                rustix::fs::open(&hidden.path, OFlags::CREATE | OFlags::CLOEXEC, Mode::from(0o644))?;
            }
            rustix::mount::mount_bind_recursive(&hidden.handle_path, &hidden.path)?;
        }
        Ok(())
    }
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}
