//! `warpschool setup`. It shares the list, the lock and the record of what is installed with `./x`.

mod installer;

use std::env;
use std::fs::{self, File};
use std::path::{self, Path};

use anstream::eprintln;
use anyhow::{Context, Result, ensure};
use rustix::fs::Mode;
use serde::de::IgnoredAny;
use warpschool_api::Verdict;
use warpschool_sandbox::toolchain::{Toolchain, data_folder};

use super::doctor::Examination;
use crate::embedded;

const PINNED: &str = include_str!("../../../../environment.yml");
/// What the list holds only to build and check Warpschool itself.
const BUILD_TOOLS: [&str; 5] =
    ["rust", "rust-std-wasm32-unknown-unknown", "binaryen", "nodejs", "shellcheck"];

/// Lists the packages, once they are all there.
const RECORD: &str = "environment.yml";
/// The first thing to be put into a folder, so that an interrupted installation is known for ours.
const CLAIM: &str = ".warpschool";

pub fn run() -> Result<Verdict> {
    let root = path::absolute(Toolchain::find().root())?;
    let is_managed = is_installed(&root) || is_ours(&root);
    if is_managed {
        install(&root).with_context(|| format!("cannot install the compilers into {}", root.display()))?;
        eprintln!("The compilers are installed in {}.", root.display());
    } else {
        eprintln!(
            "{} holds files that Warpschool did not install, so it is left as it is. To install the compilers, \
             set WARPSCHOOL_TOOLCHAIN to a new folder.",
            root.display()
        );
    }
    let mut examination = Examination::default();
    examination.try_compilers(&embedded::sandbox()?);
    // No jail starts while a container's image is built, and that must not fail the build.
    Ok(if is_managed { Verdict::Passed } else { examination.verdict() })
}

fn packages(list: &str) -> impl Iterator<Item = &str> {
    let lines = list.lines().skip_while(|&line| line != "dependencies:");
    lines.filter_map(|line| line.trim().strip_prefix("- "))
}

fn compilers() -> impl Iterator<Item = &'static str> {
    packages(PINNED)
        .filter(|package| !BUILD_TOOLS.iter().any(|&tool| package.split('=').next() == Some(tool)))
}

fn is_installed(root: &Path) -> bool {
    let record = fs::read_to_string(root.join(RECORD)).unwrap_or_default();
    compilers().all(|wanted| packages(&record).any(|installed| installed == wanted))
}

/// Any other folder may be a CUDA installation, or a conda environment of the user's own.
fn is_ours(root: &Path) -> bool {
    let mut entries = root.read_dir().into_iter().flatten().flatten();
    let is_usual = data_folder().canonicalize().is_ok_and(|data| data.join("toolchain") == root);
    entries.all(|entry| entry.file_name() == "lost+found")
        || root.join(CLAIM).exists()
        || is_usual && root.join("conda-meta").is_dir()
}

fn install(root: &Path) -> Result<()> {
    if is_installed(root) {
        return Ok(());
    }
    ensure!(env::consts::ARCH == "x86_64", "they are pinned for x86-64");
    // Under root the jail runs as another user, who must be able to read the toolchain.
    rustix::process::umask(Mode::from(0o022));
    fs::create_dir_all(root)?;
    File::create(root.join(CLAIM))?;
    // This file makes the folder an environment, even if an installation is cut short.
    fs::create_dir_all(root.join("conda-meta"))?;
    let lock = File::options().create(true).read(true).append(true).open(root.join("conda-meta/history"))?;
    if lock.try_lock().is_err() {
        eprintln!("Waiting for another installation to end.");
        lock.lock()?;
    }
    if is_installed(root) {
        return Ok(());
    }
    eprintln!("Installing the compilers, about 2.5 GB, into {}.", root.display());
    fs::write(root.join(RECORD), "")?;
    forget_torn_records(&root.join("conda-meta"))?;
    installer::install(root, &compilers().collect::<Vec<_>>(), &lock)?;
    let lines: String = compilers().map(|package| format!("  - {package}\n")).collect();
    Ok(fs::write(root.join(RECORD), format!("dependencies:\n{lines}"))?)
}

/// An installer that is killed may leave a package's record half written, and then refuses the whole folder.
fn forget_torn_records(records: &Path) -> Result<()> {
    for entry in records.read_dir()? {
        let path = entry?.path();
        let is_record = path.extension().is_some_and(|extension| extension == "json");
        if is_record && serde_json::from_slice::<IgnoredAny>(&fs::read(&path)?).is_err() {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
