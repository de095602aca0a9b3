//! Installs packages from conda-forge, with the user's own installer or else a pinned micromamba.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

/// A checksum, two spaces and an address.
const MICROMAMBA: &str = include_str!("../../../../micromamba.sha256");

pub fn install(root: &Path, packages: &[&str], lock: &File) -> Result<()> {
    let run = |installer: &mut Command| {
        installer.args(["install", "--yes", "--override-channels", "--channel", "conda-forge", "--prefix"]);
        // As its input the installer holds the lock too, in case it outlives this process.
        installer.arg(root).args(packages).stdin(lock.try_clone()?).stdout(io::stderr()).status()
    };
    let mut tries = ["micromamba", "mamba", "conda"].into_iter().map(|name| run(&mut Command::new(name)));
    let own = tries.find(|ran| !ran.as_ref().is_err_and(|error| is_absent(error.kind())));
    // Until all is installed, this folder keeps what has been downloaded.
    let downloads = root.join(".downloads");
    let status = match own {
        Some(ran) => ran?,
        None => {
            let micromamba = downloads.join("micromamba");
            fs::create_dir_all(&downloads)?;
            download(&micromamba).context(
                "cannot download micromamba. Try again, or put micromamba, mamba or conda on PATH",
            )?;
            run(Command::new(micromamba).env("MAMBA_ROOT_PREFIX", &downloads))?
        }
    };
    ensure!(
        status.success(),
        "the installer failed ({status}). The cause is above: mend it, and run this again"
    );
    if downloads.exists() {
        fs::remove_dir_all(downloads)?;
    }
    Ok(())
}

/// A search of `PATH` ends in the second where any folder on it is shut.
fn is_absent(error: ErrorKind) -> bool {
    matches!(error, ErrorKind::NotFound | ErrorKind::PermissionDenied)
}

#[tokio::main(flavor = "current_thread")]
async fn download(file: &Path) -> Result<()> {
    let (checksum, address) = MICROMAMBA.trim().split_once("  ").context("no release is pinned")?;
    anstream::eprintln!("Downloading {address}");
    warpschool_campus::http::install_cryptography();
    let patience = Duration::from_secs(60);
    let client = reqwest::Client::builder().connect_timeout(patience).read_timeout(patience).build()?;
    let bytes = client.get(address).send().await?.error_for_status()?.bytes().await?;
    ensure!(hex::encode(Sha256::digest(&bytes)) == checksum, "what came does not have the pinned checksum");
    fs::write(file, bytes)?;
    Ok(fs::set_permissions(file, Permissions::from_mode(0o755))?)
}
