// Linked into OpenCL programs. Textbooks ask for a GPU, so where the platform has none they get what it has.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#define PLATFORMS(function) ((decltype(&function))dlsym(RTLD_NEXT, #function))

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                      cl_uint *count) {
    cl_int status = PLATFORMS(clGetDeviceIDs)(platform, type, room, devices, count);
    if (status != CL_DEVICE_NOT_FOUND || !(type & CL_DEVICE_TYPE_GPU)) return status;
    return PLATFORMS(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, room, devices, count);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   void (*notify)(const char *, const void *, size_t, void *), void *data,
                                   cl_int *status) {
    cl_platform_id only;
    cl_uint count;
    if (type & CL_DEVICE_TYPE_GPU && clGetPlatformIDs(1, &only, nullptr) == CL_SUCCESS &&
        PLATFORMS(clGetDeviceIDs)(only, type, 0, nullptr, &count) == CL_DEVICE_NOT_FOUND)
        type = CL_DEVICE_TYPE_ALL;
    return PLATFORMS(clCreateContextFromType)(properties, type, notify, data, status);
}
