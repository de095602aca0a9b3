use std::ffi::c_int;

/// Makes freed blocks of a megabyte or more go back to the system.
///
/// Left alone, glibc raises this threshold to the largest block freed so far, and keeps such blocks in each
/// thread's heap. A password's hash takes 19 MB, so a class that signs in would leave a gigabyte behind.
pub fn return_large_blocks() {
    const M_MMAP_THRESHOLD: c_int = -3;
    // SAFETY: this is glibc's declaration. The function locks what it changes, and refuses a bad value.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
}
