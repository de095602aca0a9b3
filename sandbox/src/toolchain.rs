//! Finds the compilers: in the environment that `warpschool setup` installs, or in an ordinary CUDA installation.

use std::env;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

const VARIABLE: &str = "WARPSCHOOL_TOOLCHAIN";

/// A folder of compilers. It may lack any of them, or not exist: each look-up says what is missing.
///
/// Its paths are the same inside a jail that [mounts it](crate::jail::Jail::with_toolchain) as outside.
#[derive(Debug, Clone)]
pub struct Toolchain {
    root: PathBuf,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error(
    "{what} is not in the toolchain at {root}. Run `warpschool setup` to install the compilers, or set \
     {VARIABLE} to their folder or to a CUDA installation."
)]
pub struct MissingTool {
    what: String,
    root: PathBuf,
}

/// Warpschool's part of the user's data folder.
pub fn data_folder() -> PathBuf {
    let named = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    named.unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".local/share")).join("warpschool")
}

impl Toolchain {
    /// The folder that `WARPSCHOOL_TOOLCHAIN` names, or else the one in the user's data folder.
    pub fn find() -> Self {
        let named = env::var_os(VARIABLE).filter(|path| !path.is_empty());
        Self::at(named.map_or_else(|| data_folder().join("toolchain"), PathBuf::from))
    }

    pub fn at(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { root: root.canonicalize().unwrap_or(root) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A program in `bin`, such as `nvcc`, `ptxas` or `clang`.
    pub fn program(&self, name: &str) -> Result<PathBuf, MissingTool> {
        self.file(format!("bin/{name}")).map_err(|_| self.missing(name))
    }

    /// Any file or folder, by its path from the root.
    pub fn file(&self, path: impl AsRef<Path>) -> Result<PathBuf, MissingTool> {
        let found = Some(self.root.join(&path)).filter(|path| path.exists());
        found.ok_or_else(|| self.missing(&path.as_ref().to_string_lossy()))
    }

    /// The folder with CUDA's `include` and `lib`.
    pub fn cuda(&self) -> Result<PathBuf, MissingTool> {
        self.file(format!("targets/{}-linux", env::consts::ARCH)).map_err(|_| self.missing("CUDA"))
    }

    pub fn nvrtc(&self) -> Result<PathBuf, MissingTool> {
        library(&self.cuda()?.join("lib"), "libnvrtc.so.").ok_or_else(|| self.missing("NVRTC"))
    }

    /// The library that traces a real GPU. Programs run without it, too.
    pub fn cupti(&self) -> Option<PathBuf> {
        let folders = [self.cuda().ok()?.join("lib"), self.root.join("extras/CUPTI/lib64")];
        folders.iter().find_map(|folder| library(folder, "libcupti.so.13"))
    }

    pub fn libdevice(&self) -> Result<PathBuf, MissingTool> {
        self.file("nvvm/libdevice/libdevice.10.bc")
    }

    /// The toolchain's `gcc` or `g++`, or else the system's. For nvcc's `-ccbin`.
    pub fn host_compiler(&self, name: &str) -> Result<PathBuf, MissingTool> {
        let own = self.program(&format!("{}-conda-linux-gnu-{name}", env::consts::ARCH));
        let system = Some(Path::new("/usr/bin").join(name)).filter(|path| path.exists());
        own.ok().or(system).ok_or_else(|| self.missing(name))
    }

    /// The toolchain's bubblewrap, or else the one on `PATH`.
    pub fn bwrap(&self) -> Option<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = [self.root.join("bin")].into_iter().chain(env::split_paths(&path));
        folders.filter_map(|folder| folder.join("bwrap").canonicalize().ok()).next()
    }

    fn missing(&self, what: &str) -> MissingTool {
        MissingTool { what: what.into(), root: self.root.clone() }
    }
}

fn library(folder: &Path, prefix: &str) -> Option<PathBuf> {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix)).map(|file| file.path()).max()
}

/// A text that changes when this compiler is replaced. For the keys of caches.
pub fn fingerprint(compiler: &Path) -> String {
    let file = compiler.canonicalize().unwrap_or_else(|_| compiler.into());
    let facts = file.metadata().ok();
    let changed = facts.as_ref().and_then(|facts| facts.modified().ok()?.duration_since(UNIX_EPOCH).ok());
    format!("{} {:?} {changed:?}", file.display(), facts.map(|facts| facts.len()))
}
