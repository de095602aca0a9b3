// An answer to Warpschool's exercise $ID$, with a main that runs one case and checks the result.
// Build it with `cc $ID$.c -lOpenCL -lm`, or use `warpschool run $ID$.c`.

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ---- Your code ----

const char* ws_source[] = {
$ANSWER$
};

// ---- Buffers and checks ----

typedef struct {
    cl_mem handle;
} ws_memory;

$BUFFERS$

// ---- The device ----

cl_context ws_context;
cl_command_queue ws_queue;
cl_program ws_program;

void ws_require(cl_int error, const char* doing) {
    if (error == CL_SUCCESS) return;
    printf("Failed. OpenCL gives the error %d in %s.\n", error, doing);
    exit(1);
}

// The first GPU, or else the first device of any kind.
cl_device_id ws_find_device(void) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device = NULL;
    ws_require(clGetPlatformIDs(16, platforms, &count), "looking for a platform");
    for (cl_uint i = 0; i < count && i < 16; i++) {
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS) return device;
    }
    ws_require(clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, &device, NULL), "looking for a device");
    return device;
}

void ws_start(void) {
    static char log[1 << 16];
    cl_device_id device = ws_find_device();
    cl_int error;
    ws_context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    ws_require(error, "making a context");
    ws_queue = clCreateCommandQueue(ws_context, device, 0, &error);
    ws_require(error, "making a queue");
    ws_program = clCreateProgramWithSource(ws_context, sizeof ws_source / sizeof *ws_source, ws_source, NULL, &error);
    ws_require(error, "reading your code");
    error = clBuildProgram(ws_program, 1, &device, "-cl-std=CL1.2", NULL, NULL);
    clGetProgramBuildInfo(ws_program, device, CL_PROGRAM_BUILD_LOG, sizeof log - 1, log, NULL);
    if (error != CL_SUCCESS) puts(log);
    ws_require(error, "building your code");
}

void ws_fill(ws_buffer* buffer, unsigned bits, size_t first, size_t count) {
    ws_require(clEnqueueFillBuffer(ws_queue, buffer->device.handle, &bits, 4, 4 * first, 4 * count, 0, NULL, NULL),
               "filling a buffer");
}

void ws_allocate(ws_buffer* buffer) {
    cl_int error;
    buffer->device.handle = clCreateBuffer(ws_context, CL_MEM_READ_WRITE, 4 * buffer->count, NULL, &error);
    ws_require(error, "making a buffer");
    ws_fill(buffer, WS_UNSET, 0, buffer->count);
}

void ws_free(ws_buffer* buffer) { ws_require(clReleaseMemObject(buffer->device.handle), "freeing a buffer"); }

void ws_upload(ws_buffer* to, const ws_buffer* from) {
    ws_require(clEnqueueWriteBuffer(ws_queue, to->device.handle, CL_TRUE, 0, 4 * to->count, from->host, 0, NULL, NULL),
               "an upload");
}

void ws_download(ws_buffer* to, const ws_buffer* from) {
    ws_require(clEnqueueReadBuffer(ws_queue, from->device.handle, CL_TRUE, 0, 4 * to->count, to->host, 0, NULL, NULL),
               "a download");
}

void ws_copy(ws_buffer* to, const ws_buffer* from) {
    ws_require(clEnqueueCopyBuffer(ws_queue, from->device.handle, to->device.handle, 0, 0, 4 * to->count, 0, NULL, NULL),
               "a copy");
}

void ws_zero(ws_buffer* buffer) { ws_fill(buffer, 0, 0, buffer->count); }

void ws_write(ws_buffer* buffer, size_t i, unsigned bits) { ws_fill(buffer, bits, i, 1); }

unsigned ws_read(const ws_buffer* buffer, size_t i) {
    unsigned bits;
    ws_require(clEnqueueReadBuffer(ws_queue, buffer->device.handle, CL_TRUE, 4 * i, 4, &bits, 0, NULL, NULL), "a read");
    return bits;
}

typedef struct {
    size_t bytes;
    const void* value;
} ws_argument;

#define WS_BUFFER(buffer) {sizeof(cl_mem), &buffer.device.handle}
#define WS_NUMBER(type, value) {4, &(type){value}}
#define WS_SHAPE(x, y, z) (size_t[]){x, y, z}

// The arguments end with one of no bytes.
void ws_launch(const char* name, const size_t* groups, const size_t* local, const ws_argument* arguments) {
    size_t global[3] = {groups[0] * local[0], groups[1] * local[1], groups[2] * local[2]};
    cl_uint axes = global[2] > 1 ? 3 : global[1] > 1 ? 2 : 1;
    cl_int error;
    cl_kernel kernel = clCreateKernel(ws_program, name, &error);
    ws_require(error, name);
    for (cl_uint i = 0; arguments[i].bytes; i++) {
        ws_require(clSetKernelArg(kernel, i, arguments[i].bytes, arguments[i].value), name);
    }
    ws_require(clEnqueueNDRangeKernel(ws_queue, kernel, axes, NULL, global, local, 0, NULL, NULL), name);
    clReleaseKernel(kernel);
}

// ---- The case ----

$DECLARATIONS$
int main(void) {
    size_t ws_wrong = 0;
    ws_start();
$MAIN$    printf("%s the case \"%s\".\n", ws_wrong ? "Failed" : "Passed", $CASE$);
    return ws_wrong != 0;
}

// ---- Inputs, and expected values as doubles: little-endian, in base64 ----
$DATA$
