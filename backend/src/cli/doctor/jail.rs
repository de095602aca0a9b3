//! Starts a jail, and where that fails finds which of the host's rules is in the way.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, bail};
use walkdir::WalkDir;
use warpschool_sandbox::Sandbox;
use warpschool_sandbox::jail::{Jail, JailError, Limits};
use warpschool_sandbox::toolchain::Toolchain;

pub fn try_it(sandbox: &Sandbox) -> Result<String> {
    let toolchain = sandbox.toolchain();
    let Some(bwrap) = toolchain.bwrap() else { bail!(JailError::NoBwrap) };
    // With the host compiler, a jail has the most that one is given without a GPU.
    let jail = Jail::new(toolchain, "/bin/sh", Limits::PROGRAM_COMPILER).with_host_compiler();
    let error = match jail.args(["-c", ":"]).run() {
        Ok(outcome) if outcome.ending.is_success() => {
            return Ok(format!("it starts, by {}.", bwrap.display()));
        }
        Ok(outcome) => {
            let said = String::from_utf8_lossy(&outcome.stderr);
            bail!("{} {said}", outcome.ending.explain("In the jail, /bin/sh"))
        }
        Err(error) => error,
    };
    let (said, mut mends) = match &error {
        JailError::Refused { said } => (said.clone(), mends_for(said, &bwrap)),
        _ => ("The jail cannot start.".into(), Vec::new()),
    };
    mends.extend(mend_for_shut_toolchain(toolchain));
    // The error's own text has the mend for any other cause.
    if mends.is_empty() { bail!(error) } else { bail!("{said}\n{}", mends.join("\n")) }
}

/// Several rules may forbid a namespace at once, and bubblewrap's words seldom tell which.
fn mends_for(said: &str, bwrap: &Path) -> Vec<String> {
    if said.contains("Unknown option") {
        return Vec::new();
    }
    if said.contains("mount proc") || said.contains("/proc/sys/") && said.contains("Read-only") {
        let mend = "Parts of /proc are masked or read-only. Start a container with \
            `--security-opt systempaths=unconfined` (in Podman, `unmask=ALL`), or a pod with \
            `procMount: Unmasked`. In a systemd unit, look for \
            ProtectKernelTunables, ProtectKernelLogs and ProtectHostname.";
        return vec![mend.into()];
    }
    let read = |path: &str| fs::read_to_string(Path::new("/proc").join(path)).unwrap_or_default();
    let is = |setting: &str, value: &str| read(&format!("sys/{}", setting.replace('.', "/"))).trim() == value;
    let mut mends = Vec::new();
    if is("kernel.apparmor_restrict_unprivileged_userns", "1") {
        mends.push(apparmor_mend(bwrap));
    }
    if is("kernel.unprivileged_userns_clone", "0") {
        mends.push(sysctl_mend(
            "This kernel keeps user namespaces for root.",
            "kernel.unprivileged_userns_clone=1",
        ));
    }
    if is("user.max_user_namespaces", "0") || said.contains("ENOSPC") {
        let cause =
            "The limit on user namespaces is 0, or used up. In a container, that may be its own limit.";
        mends.push(sysctl_mend(cause, "user.max_user_namespaces=16384"));
    }
    if read("self/status").contains("Seccomp:\t2") {
        mends.push(
            "A seccomp filter is in force, and may forbid namespaces or mounts. Start a container with \
             `--security-opt seccomp=unconfined`, or a pod with `seccompProfile: {type: Unconfined}`. In a \
             systemd unit, look for RestrictNamespaces and SystemCallFilter."
                .into(),
        );
    }
    if read("self/attr/current").contains("(enforce)") {
        mends.push(
            "An AppArmor profile confines this process, and may forbid mounts. Start a container with \
             `--security-opt apparmor=unconfined`, or a pod with `appArmorProfile: {type: Unconfined}`."
                .into(),
        );
    }
    mends
}

fn sysctl_mend(cause: &str, setting: &str) -> String {
    format!(
        "{cause} On the host, run:\n  \
         echo {setting} | sudo tee -a /etc/sysctl.d/60-warpschool.conf\n  \
         sudo sysctl --system"
    )
}

fn apparmor_mend(bwrap: &Path) -> String {
    format!(
        "AppArmor limits user namespaces, as on Ubuntu 24.04 and later. Save this as /etc/apparmor.d/warpschool:\n  \
         abi <abi/4.0>,\n  \
         profile warpschool \"{}\" flags=(unconfined) {{\n    \
         userns,\n  \
         }}\n\
         Then run `sudo apparmor_parser -r /etc/apparmor.d/warpschool`. Or lift the limit for every program, with \
         `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`.",
        bwrap.display()
    )
}

/// Under root the jail runs as another user, who sees only what is open to all.
pub fn mend_for_shut_toolchain(toolchain: &Toolchain) -> Option<String> {
    if !rustix::process::geteuid().is_root() {
        return None;
    }
    let entries = WalkDir::new(toolchain.root()).into_iter();
    // Each of the owner's rights to read and to enter or run must be everyone's.
    let is_shut = |mode: u32| (mode >> 6) & 0o5 & !mode != 0;
    let shut = entries
        .filter_entry(|entry| entry.file_name() != "conda-meta")
        .flatten()
        .find(|entry| entry.metadata().is_ok_and(|facts| is_shut(facts.mode())))?;
    Some(format!(
        "Under root the jail runs as user 65534, who cannot read {}. Run `chmod -R o+rX '{}'`, or run Warpschool \
         as an ordinary user.",
        shut.path().display(),
        toolchain.root().display()
    ))
}
