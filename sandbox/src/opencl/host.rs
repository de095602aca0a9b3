//! What an OpenCL host program needs beyond a CUDA one.

use warpschool_api::{DeviceInfo, DeviceKind, Diagnostic, Severity};

pub const ANY_DEVICE: &str = include_str!("any_device.cpp");

/// The names that macOS and older books give the headers. The C++ one is then for OpenCL 1.2.
pub const OTHER_HEADERS: [(&str, &str); 4] = [
    ("OpenCL/opencl.h", "#include <CL/opencl.h>\n"),
    ("OpenCL/cl.h", "#include <CL/cl.h>\n"),
    ("OpenCL/cl.hpp", "#include <CL/cl.hpp>\n"),
    (
        "CL/cl.hpp",
        "#define CL_HPP_TARGET_OPENCL_VERSION 120
         #define CL_HPP_MINIMUM_OPENCL_VERSION 120
         #define CL_HPP_ENABLE_PROGRAM_CONSTRUCTION_FROM_ARRAY_COMPATIBILITY
         #define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
         #ifdef __CL_ENABLE_EXCEPTIONS
         #define CL_HPP_ENABLE_EXCEPTIONS
         #endif
         #include <CL/opencl.hpp>\n",
    ),
];

pub fn is_header(included: &str) -> bool {
    included.starts_with("CL/") || included.starts_with("OpenCL/")
}

/// A program prints its own times, and would not say whose they are.
pub fn warn_of_cpu(device: &DeviceInfo) -> Option<Diagnostic> {
    let message =
        format!("The program runs on {}, which is no GPU. Any time that it prints is a CPU's.", device.name);
    (device.kind == DeviceKind::Software)
        .then(|| Diagnostic { severity: Severity::Warning, ..Diagnostic::error(message) })
}
