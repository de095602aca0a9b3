//! `doctor`, on this machine and on hosts that bubblewrap makes of it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use warpschool_sandbox::toolchain::Toolchain;

use crate::cli::run;
use crate::server::warpschool;

/// What `doctor` prints, which must be a failure, inside a bubblewrap with these flags.
fn failure_inside(flags: &[&str], input: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("input"), input).unwrap();
    let mut bwrap = Command::new(Toolchain::find().bwrap().unwrap());
    bwrap.args(["--dev-bind", "/", "/", "--unshare-user", "--uid", "1000", "--gid", "1000"]).args(flags);
    bwrap.args([env!("CARGO_BIN_EXE_warpschool"), "doctor", "--data"]).arg(folder.path());
    let ran = run(bwrap.stdin(fs::File::open(folder.path().join("input")).unwrap()));
    assert!(ran.code == 2 && ran.out.contains("FAILED Jail"), "{}{}", ran.out, ran.err);
    assert!(ran.out.contains("CUDA: installed") && ran.out.contains("ok     Database"), "{}", ran.out);
    ran.out
}

/// With the compilers in this folder, and no program on `PATH`.
fn failure_with_toolchain(folder: &Path) -> String {
    let mut doctor = warpschool();
    let ran = run(doctor
        .args(["doctor", "--data"])
        .arg(folder)
        .env("WARPSCHOOL_TOOLCHAIN", folder)
        .env("PATH", folder));
    assert_eq!(ran.code, 2, "{}{}", ran.out, ran.err);
    ran.out
}

#[test]
fn passes_a_sound_machine_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut doctor = warpschool();
    doctor.args(["doctor", "--data"]).arg(folder.path().join("data")).env("XDG_CACHE_HOME", folder.path());
    let ran = run(&mut doctor);
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    for subject in ["Jail", "CUDA kernels", "OpenCL kernels", "WGSL kernels", "CUDA programs", "Database"] {
        assert!(ran.out.contains(&format!("ok     {subject}:")), "{}", ran.out);
    }
    assert!(ran.out.contains(" GPU"), "{}", ran.out);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn names_setup_where_nothing_is_installed_and_goes_on_to_a_damaged_database() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("warpschool.sqlite"), [b'x'; 4096]).unwrap();
    let printed = failure_with_toolchain(folder.path());
    for subject in ["Jail", "CUDA", "OpenCL"] {
        let line = printed.lines().find(|line| line.starts_with(&format!("FAILED {subject}:")));
        assert!(line.is_some_and(|line| line.contains("`warpschool setup`")), "{printed}");
    }
    assert!(printed.contains("FAILED Database"), "{printed}");
}

#[test]
fn tells_root_alone_of_a_toolchain_that_others_cannot_read() {
    let folder = tempfile::tempdir().unwrap();
    let programs = folder.path().join("bin");
    fs::create_dir(&programs).unwrap();
    symlink(Toolchain::find().bwrap().unwrap(), programs.join("bwrap")).unwrap();
    fs::set_permissions(programs, Permissions::from_mode(0o700)).unwrap();
    let printed = failure_with_toolchain(folder.path());
    assert_eq!(printed.contains("chmod -R o+rX"), rustix::process::geteuid().is_root(), "{printed}");
}

#[test]
fn finds_the_limit_on_user_namespaces() {
    let printed = failure_inside(&["--disable-userns"], b"");
    assert!(printed.contains("user.max_user_namespaces=16384"), "{printed}");
}

/// The namespace is really refused. Only the setting, which no test may change, is a file of the test's.
#[test]
fn gives_the_mends_for_ubuntu_and_debian() {
    let bwrap = Toolchain::find().bwrap().unwrap();
    let profile = format!("profile warpschool {bwrap:?} flags=(unconfined) {{");
    let host = |setting: &str, value: &[u8]| {
        let kept =
            ["/proc/sys/kernel/overflowuid", "/proc/sys/kernel/overflowgid"].map(|it| ["--ro-bind", it, it]);
        let file = ["--file", "0", &format!("/proc/sys/kernel/{setting}")];
        let flags =
            [&["--disable-userns", "--tmpfs", "/proc/sys/kernel"], kept.as_flattened(), &file].concat();
        let printed = failure_inside(&flags, value);
        (printed.contains(&profile), printed.contains("kernel.unprivileged_userns_clone=1"))
    };
    assert_eq!(host("apparmor_restrict_unprivileged_userns", b"1\n"), (true, false));
    assert_eq!(host("unprivileged_userns_clone", b"0\n"), (false, true));
}

#[test]
fn finds_a_container_that_masks_proc() {
    for flags in [&["--tmpfs", "/proc/bus"][..], &["--ro-bind", "/proc/sys", "/proc/sys"]] {
        let printed = failure_inside(flags, b"");
        assert!(printed.contains("systempaths=unconfined"), "{printed}");
    }
}

#[test]
fn finds_a_container_that_filters_system_calls() {
    const CLONE: u32 = 56;
    const NEW_USER_NAMESPACE: u32 = 0x1000_0000;
    // As in Docker, `clone` may make no user namespace. An instruction is: code, two jumps, a value.
    let filter: [(u16, u8, u8, u32); 6] = [
        (0x20, 0, 0, 0),                  // Load the call's number
        (0x15, 0, 3, CLONE),              // If it is this,
        (0x20, 0, 0, 16),                 // load its flags.
        (0x45, 0, 1, NEW_USER_NAMESPACE), // If they have this,
        (0x06, 0, 0, 0x0005_0001),        // fail with EPERM.
        (0x06, 0, 0, 0x7fff_0000),        // Allow
    ];
    let bytes = filter
        .map(|(code, yes, no, value)| [&code.to_le_bytes()[..], &[yes, no], &value.to_le_bytes()].concat());
    let printed = failure_inside(&["--seccomp", "0"], &bytes.concat());
    assert!(printed.contains("A seccomp filter is in force"), "{printed}");
}
