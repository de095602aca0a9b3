// NVIDIA ships this header apart from its compiler. No profiler runs here, so these calls change nothing.
#pragma once
#include <driver_types.h>

extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();
