//! Turns a kernel's source into the PTX that the simulator runs.

use warpschool_api::{Compiled, Language, refuse_long_source};

use crate::jail::{Cancel, JailError};
use crate::toolchain::{self, MissingTool};
use crate::{Sandbox, cuda, opencl, ptxas, undefined};

/// The text as an editor shows it: with no byte-order mark, and each kind of line end as one.
pub fn clean_source(source: &str) -> String {
    source.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

impl Sandbox {
    /// What is wrong with the source is in the reply's diagnostics. An error is the host's fault.
    pub fn compile(&self, language: Language, source: &str, cancel: &Cancel) -> Result<Compiled, JailError> {
        if let Some(refusal) = refuse_long_source(source.len()) {
            return Ok(Compiled::failed(refusal));
        }
        if source.contains('\0') {
            return Ok(Compiled::failed("The source holds a NUL character. Save it as UTF-8 text."));
        }
        let source = clean_source(source);
        let mut compiled = match language {
            Language::Cuda => cuda::nvrtc::compile(self, &source, cancel)?,
            Language::OpenCl => opencl::clang::compile(self, &source, cancel)?,
            Language::Wgsl => {
                Compiled::failed("WGSL is not compiled to PTX: the simulator reads it as it is.")
            }
        };
        if let Some(ptx) = &mut compiled.ptx {
            let errors = undefined::errors(language, &source, &ptx.profile);
            if !errors.is_empty() {
                return Ok(Compiled { diagnostics: [errors, compiled.diagnostics].concat(), ptx: None });
            }
            ptx.registers = ptxas::count_registers(self, &ptx.profile, cancel)?;
        }
        Ok(compiled)
    }

    /// A text that changes whenever [`Sandbox::compile`] might answer differently for the same source.
    pub fn compiler_id(&self, language: Language) -> Result<String, MissingTool> {
        let compiler = match language {
            Language::Cuda => cuda::nvrtc::compiler_id(&self.toolchain)?,
            Language::OpenCl => opencl::clang::compiler_id(&self.toolchain)?,
            Language::Wgsl => return Ok(env!("CARGO_PKG_VERSION").into()),
        };
        let ptxas = toolchain::fingerprint(&self.toolchain.program("ptxas")?);
        Ok(format!("{} {language} {compiler} {ptxas}", env!("CARGO_PKG_VERSION")))
    }
}
