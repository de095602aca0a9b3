//! Tries each GPU that a driver offers. To have none is no failure.

use std::path::Path;

use anyhow::anyhow;
use warpschool_api::{DeviceChoice, DeviceKind, Language};
use warpschool_sandbox::Sandbox;

use super::compilers::solve_an_exercise;
use super::{Examination, note};

const NVIDIA_MEND: &str = "CUDA 13 needs NVIDIA's driver 580 or later, and leave to open /dev/nvidiactl, \
    /dev/nvidia-uvm and /dev/nvidia0. Where those are missing, run `sudo nvidia-modprobe -u -c 0`. Start a \
    container with `--gpus all`.";

impl Examination {
    pub fn try_gpus(&mut self, sandbox: &Sandbox) {
        let has_nvidia =
            ["/proc/driver/nvidia", "/dev/nvidiactl"].iter().any(|path| Path::new(path).exists());
        let mut is_found = false;
        for language in Language::ALL {
            let subject = format!("GPU for {language}");
            match sandbox.hardware(language).map(|hardware| hardware.info()) {
                Ok(gpu) if gpu.kind == DeviceKind::Gpu && sandbox.compiler_id(language).is_err() => {
                    is_found = true;
                    note(&subject, &format!("{gpu} is here, but cannot be tried without the compiler."));
                }
                Ok(gpu) if gpu.kind == DeviceKind::Gpu => {
                    is_found = true;
                    let mend = if language == Language::Cuda { NVIDIA_MEND } else { "Update its driver." };
                    let result = match solve_an_exercise(sandbox, language, DeviceChoice::Gpu) {
                        Ok(()) => Ok(format!("an exercise passes on {gpu}.")),
                        Err(error) => Err(anyhow!("on {gpu}, {error:#}\n{mend}")),
                    };
                    self.record(&subject, result);
                }
                Err(why) if language == Language::Cuda && has_nvidia => {
                    note(
                        &subject,
                        &format!("NVIDIA's driver is here, but cannot be used. {why}\n{NVIDIA_MEND}"),
                    );
                }
                _ => {}
            }
        }
        if !is_found {
            note("GPU", "none. The simulator runs every lesson; only measured times need one.");
        }
    }
}
