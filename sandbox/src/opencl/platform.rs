//! Finds an OpenCL platform, and shows a jail that one alone.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::{Deserialize, Serialize};
use warpschool_api::{DeviceInfo, DeviceKind};
use warpschool_judge::Device;

use super::device::OpenClDevice;
use crate::jail::{Jail, Limits, SCRATCH};
use crate::toolchain::Toolchain;
use crate::{Sandbox, runner};

/// Names the platform to use, by a part of its name or its device's.
const VARIABLE: &str = "WARPSCHOOL_OPENCL_PLATFORM";
/// Container hosts install it with no ICD file.
const NVIDIA: &str = "libnvidia-opencl.so.1";

/// An OpenCL implementation, by the library that its ICD file names.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Platform {
    library: PathBuf,
    /// The toolchain's PoCL, which needs no device.
    is_own: bool,
}

impl Platform {
    /// PoCL first.
    fn installed(toolchain: &Toolchain) -> Vec<Self> {
        let listed = |root: &Path, is_own| {
            let files = fs::read_dir(root.join("etc/OpenCL/vendors")).into_iter().flatten().flatten();
            let mut libraries: Vec<_> =
                files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
            libraries.sort();
            libraries.into_iter().map(move |library| Self { library: library.trim().into(), is_own })
        };
        let unlisted = Self { library: NVIDIA.into(), is_own: false };
        listed(toolchain.root(), true).chain(listed(Path::new("/"), false)).chain([unlisted]).collect()
    }

    /// The first platform that works and that the environment allows; with `prefers_gpu`, the first GPU.
    pub fn find(sandbox: &Sandbox, prefers_gpu: bool) -> Result<(Self, DeviceInfo), String> {
        let wanted = env::var(VARIABLE).unwrap_or_default();
        let mut working = Vec::new();
        for platform in Self::installed(sandbox.toolchain()) {
            let jail = sandbox.driver_jail("find-opencl", Some(&platform));
            let found =
                runner::call::<Result<DeviceInfo, String>>(jail, &()).map_err(|error| error.to_string())?;
            let Ok(Ok(info)) = found else { continue };
            let is_allowed = info.name.to_lowercase().contains(&wanted.to_lowercase());
            if is_allowed && (info.kind == DeviceKind::Gpu || !prefers_gpu) {
                return Ok((platform, info));
            }
            working.push((platform, info, is_allowed));
        }
        let names: Vec<String> = working.iter().map(|(_, info, _)| info.name.clone()).collect();
        let allowed = working
            .into_iter()
            .find_map(|(platform, info, is_allowed)| is_allowed.then_some((platform, info)));
        allowed.ok_or_else(|| match names.is_empty() {
            true => "No OpenCL platform works here. `warpschool setup` installs PoCL.".into(),
            false => {
                format!("{VARIABLE} is `{wanted}`, but the OpenCL devices here are: {}.", names.join("; "))
            }
        })
    }

    /// A platform on the CPU links each kernel by running a linker, so it must start processes. Each has the
    /// limits to itself, so they are few.
    pub fn limits(&self, base: Limits) -> Limits {
        let tasks = if self.is_own { 12 } else { base.tasks };
        Limits { may_fork: true, tasks, ..base }
    }

    pub fn show(&self, toolchain: &Toolchain, jail: Jail) -> Jail {
        let jail =
            jail.with_toolchain().with_proc().env("OCL_ICD_VENDORS", &self.library).env("HOME", SCRATCH);
        let loader = toolchain.file("lib/libOpenCL.so.1").unwrap_or_else(|_| "libOpenCL.so.1".into());
        let jail = jail.env("OPENCL_DYLIB_PATH", loader);
        if self.is_own {
            // Two threads and 1 GB, whatever the server has.
            let jail = jail.env("HWLOC_SYNTHETIC", "numa:1(memory=4GB) pu:2").env("POCL_MEMORY_LIMIT", "1");
            return jail.with_host_compiler().env("POCL_DEVICES", "cpu");
        }
        self.library
            .parent()
            .filter(|folder| folder.is_absolute())
            .into_iter()
            .fold(jail.with_gpu(), Jail::mount)
    }
}

/// The runner's side of [`Platform::find`].
pub fn find_here((): ()) -> Result<DeviceInfo, String> {
    OpenClDevice::open(String::new()).map(|device| device.info())
}
