//! Runs a test as root and as an ordinary user, since the kernel holds the two to different rules.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::{panic, thread};

use rustix::process::{Gid, Uid};
use warpschool_sandbox::toolchain::Toolchain;

const ORDINARY_USER: u32 = 12345;

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn as_root(test: fn(&Toolchain)) {
    if is_root() {
        test(&Toolchain::find());
    } else {
        eprintln!("skipped: only root can run this test");
    }
}

/// Under root, the test gets a thread with another uid, and a copy of bubblewrap that this user can reach.
pub fn as_ordinary_user(test: fn(&Toolchain)) {
    let toolchain = Toolchain::find();
    if !is_root() {
        return test(&toolchain);
    }
    let copy = public_folder();
    for path in ["bin/bwrap", "lib/libcap.so.2"] {
        let Ok(original) = toolchain.file(path) else { continue };
        let target = copy.path().join(path);
        fs::create_dir(target.parent().unwrap()).unwrap();
        // Another process copies, for a file cannot be run while any fork of ours holds it open for writing.
        assert!(std::process::Command::new("cp").args([original, target]).status().unwrap().success());
    }
    let toolchain = Toolchain::at(copy.path());
    let user = thread::spawn(move || {
        rustix::thread::set_thread_groups(&[]).unwrap();
        rustix::thread::set_thread_gid(Gid::from_raw(ORDINARY_USER)).unwrap();
        rustix::thread::set_thread_uid(Uid::from_raw(ORDINARY_USER)).unwrap();
        test(&toolchain);
    });
    user.join().unwrap_or_else(|failure| panic::resume_unwind(failure));
}

/// A folder that any user could read, were it not for the jail.
pub fn public_folder() -> tempfile::TempDir {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o755)).tempdir().unwrap()
}
