//! The files of the host that a jail may need.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";

/// The libraries that the compilers, the runner and `sh` take from the system.
const LIBRARIES: [&str; 10] = [
    "libc.so.6",
    "libm.so.6",
    "libmvec.so.1",
    "libdl.so.2",
    "libpthread.so.0",
    "librt.so.1",
    "libutil.so.1",
    "libgcc_s.so.1",
    "libstdc++.so.6",
    "libtinfo.so.6",
];

/// What a system's own gcc needs, for a toolchain that has none.
pub const SYSTEM_COMPILER: [&str; 8] = [
    "/usr/bin",
    "/usr/include",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/lib",
    "/lib64",
    "/etc/alternatives",
];

/// Where drivers and the lists of them lie, beside the system's libraries.
const DRIVERS: [&str; 12] = [
    "/etc/ld.so.cache",
    "/etc/OpenCL",
    "/etc/vulkan",
    "/etc/glvnd",
    "/usr/share/vulkan",
    "/usr/share/glvnd",
    "/usr/share/nvidia",
    "/usr/local/nvidia",
    "/usr/lib/wsl",
    "/sys/bus/pci",
    "/sys/devices",
    "/sys/dev/char",
];

/// Container hosts put NVIDIA's driver here, outside the loader's list.
pub const DRIVER_LIBRARY_PATH: &str = "/usr/local/nvidia/lib64:/usr/local/nvidia/lib:/usr/lib/wsl/lib";
pub const DRIVER_DATA_PATH: &str = "/usr/local/nvidia/share:/usr/share";

/// The folder of the C library, whose loader looks there for the others.
static LIBRARY_FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    loaded("libc.so").and_then(|file| Some(file.parent()?.into())).unwrap_or("/usr/lib".into())
});

/// The file of a library that this process has loaded.
fn loaded(name: &str) -> Option<PathBuf> {
    let maps = fs::read_to_string("/proc/self/maps").ok()?;
    let files = maps.lines().filter_map(|line| Some(Path::new(&line[line.find('/')?..])));
    files
        .filter(|file| file.file_name().is_some_and(|own| own.to_string_lossy().starts_with(name)))
        .map(Into::into)
        .next()
}

/// The loader and the C library, each as a file of the host and its place in the jail.
pub static C_LIBRARY: LazyLock<Vec<(PathBuf, PathBuf)>> = LazyLock::new(|| {
    let places = LIBRARIES.iter().map(|name| LIBRARY_FOLDER.join(name)).chain([LOADER.into()]);
    let file = |place: &Path| place.canonicalize().ok().or_else(|| loaded(place.file_name()?.to_str()?));
    places.filter_map(|place| Some((file(&place)?, place))).collect()
});

pub fn driver_files() -> impl Iterator<Item = PathBuf> {
    // The loader's cache may name the libraries by the older spelling, /lib for /usr/lib.
    let older = LIBRARY_FOLDER.strip_prefix("/usr").ok().map(|rest| Path::new("/").join(rest));
    DRIVERS.iter().map(PathBuf::from).chain([LIBRARY_FOLDER.clone()]).chain(older)
}

/// The device files of this machine's GPUs.
pub fn gpu_devices() -> Vec<PathBuf> {
    let files = ["/dev", "/dev/dri"].into_iter().flat_map(fs::read_dir).flatten().flatten();
    let is_gpu = |name: &str| match name.strip_prefix("nvidia") {
        Some(rest) => ["ctl", "-uvm", "-modeset"].contains(&rest) || rest.parse::<u32>().is_ok(),
        None => name.starts_with("renderD") || name == "dxg",
    };
    files.filter(|file| is_gpu(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
}

/// The file that stands for the GPU on which jobs run. NVIDIA's own comes before a render node.
pub fn first_gpu() -> Option<PathBuf> {
    let is_one_gpu = |path: &PathBuf| path.to_string_lossy().ends_with(|last: char| last.is_ascii_digit());
    gpu_devices()
        .into_iter()
        .filter(is_one_gpu)
        .min_by_key(|path| (path.starts_with("/dev/dri"), path.clone()))
}
