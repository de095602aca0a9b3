// The stand-in for the CUDA runtime. It knows the layout of CUDA's structures and nothing else: it turns each
// call into words for the runner. `forwarded.inc` and `attributes.inc` are written from the runner's tables.
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "clocks.h"

namespace warpschool {
namespace {

template <class... Values> void addAll(Call &call, Values... values);

template <class Value> void add(Call &call, Value value) { call.add((Word)value); }
void add(Call &call, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    call.add(bits);
}
void add(Call &call, dim3 size) { addAll(call, size.x, size.y, size.z); }
void add(Call &call, cudaPos at) { addAll(call, at.x, at.y, at.z); }
void add(Call &call, cudaExtent size) { addAll(call, size.width, size.height, size.depth); }
void add(Call &call, cudaPitchedPtr memory) { addAll(call, memory.ptr, memory.pitch, memory.ysize); }
void add(Call &call, cudaMemLocation place) { addAll(call, place.type, place.id); }
void add(Call &call, const cudaChannelFormatDesc *format) {
    addAll(call, format->x, format->y, format->z, format->w, format->f);
}
void add(Call &call, const cudaMemcpy3DParms *copy) {
    addAll(call, copy->dstArray, copy->dstPos, copy->dstPtr, copy->srcArray, copy->srcPos, copy->srcPtr);
    addAll(call, copy->extent, copy->kind);
}
void add(Call &call, const cudaMemcpy3DPeerParms *copy) {
    addAll(call, copy->dstArray, copy->dstPos, copy->dstPtr, copy->srcArray, copy->srcPos, copy->srcPtr);
    addAll(call, copy->extent, cudaMemcpyDeviceToDevice);
}
void add(Call &call, const cudaResourceDesc *resource) {
    const auto &linear = resource->res.linear;
    const auto &rows = resource->res.pitch2D;
    add(call, resource->resType);
    if (resource->resType == cudaResourceTypeLinear) addAll(call, linear.devPtr, &linear.desc, linear.sizeInBytes, 0, 0);
    else addAll(call, rows.devPtr, &rows.desc, rows.width, rows.height, rows.pitchInBytes);
}
void add(Call &call, const cudaTextureDesc *how) {
    for (auto mode : how->addressMode) add(call, mode);
    addAll(call, how->filterMode, how->readMode, how->normalizedCoords, how->sRGB);
    for (float channel : how->borderColor) add(call, channel);
}
void add(Call &call, const cudaLaunchConfig_t *launch) {
    bool isCooperative = false, hasClusters = false;
    for (unsigned index = 0; index < launch->numAttrs; index++) {
        const cudaLaunchAttribute &attribute = launch->attrs[index];
        isCooperative |= attribute.id == cudaLaunchAttributeCooperative && attribute.val.cooperative;
        hasClusters |= attribute.id == cudaLaunchAttributeClusterDimension;
    }
    addAll(call, launch->gridDim, launch->blockDim, launch->dynamicSmemBytes, launch->stream, isCooperative, hasClusters);
}

template <class... Values> void addAll([[maybe_unused]] Call &call, Values... values) { (add(call, values), ...); }

template <class... Values> cudaError_t forward(const char *name, Values... values) {
    Call call(name);
    addAll(call, values...);
    return sendTimed(call);
}

template <class Signature, const char *name> struct Forwarder;
template <class... Values, const char *name> struct Forwarder<cudaError_t(Values...), name> {
    static cudaError_t call(Values... values) { return forward(name, values...); }
};

// The toolchain's own runtime knows each error's name and text, and needs no driver to tell them.
const char *errorText(const char *function, cudaError_t error) {
    static void *library = dlopen(REAL_RUNTIME, RTLD_LAZY | RTLD_LOCAL);
    return ((const char *(*)(cudaError_t))dlsym(library, function))(error);
}

int attribute(cudaDeviceAttr which, int device) {
    int value = 0;
    forward("cudaDeviceGetAttribute", &value, which, device);
    return value;
}

// Recent blocks of the heap, so that a copy past the end of one can be told. A slot is one word, for threads to
// share with no lock: the size, under those bits of the address that the slot's index does not give.
const int INDEX_BITS = 14, SIZE_BITS = 32;
Word heapSlots[1 << INDEX_BITS];

Word heapTag(Word address) { return address >> (4 + INDEX_BITS); }
Word *heapSlot(Word address) { return &heapSlots[((address >> 4) ^ heapTag(address)) % (1 << INDEX_BITS)]; }

void *remembered(void *block, size_t bytes) {
    Word slot = bytes >> SIZE_BITS ? 0 : heapTag((Word)block) << SIZE_BITS | bytes;
    if (block) __atomic_store_n(heapSlot((Word)block), slot, __ATOMIC_RELAXED);
    return block;
}

__attribute__((constructor(101))) void watchHeap() {
    heapBytesAt = [](Word address) -> Word {
        Word slot = __atomic_load_n(heapSlot(address), __ATOMIC_RELAXED);
        return address % 16 == 0 && slot >> SIZE_BITS == heapTag(address) ? (uint32_t)slot : 0;
    };
}

struct Configuration {
    dim3 grid, block;
    size_t sharedBytes;
    cudaStream_t stream;
    // Made here, since by the time of the launch the stack also holds the line that defines the kernel.
    Call launch;
};
// A launch's arguments may themselves launch kernels.
thread_local Configuration configurations[8];
thread_local unsigned configurationCount;

// Sources register in the order in which they were linked, and a handle is that number.
Word unitCount;

}  // namespace
}  // namespace warpschool

using namespace warpschool;

// Defines a runtime function with the very signature that CUDA's headers declare.
#define FORWARD(function)                                                                                    \
    static const char function##Name[] = #function;                                                          \
    extern "C" {                                                                                             \
    static auto function##Resolver() { return Forwarder<decltype(function), function##Name>::call; }         \
    decltype(function) function##Entry __asm__(#function) __attribute__((ifunc(#function "Resolver")));      \
    }

extern "C" cudaError_t cudaProfilerStart(), cudaProfilerStop();

#include "forwarded.inc"

extern "C" {

void **__cudaRegisterFatBinary(void *) { return (void **)++unitCount; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
char __cudaInitModule(void **) { return 1; }

// With -rdc, each source calls this under a name of its own, which the link step makes an alias.
void warpschoolRegisterLinkedBinary(void (*registerAll)(void **)) { registerAll(__cudaRegisterFatBinary(nullptr)); }

void __cudaRegisterFunction(void **unit, const char *stub, char *, const char *name) {
    forward("register kernel", unit, stub, name, strlen(name));
}
void __cudaRegisterVar(void **unit, char *shadow, char *, const char *name) {
    forward("register variable", unit, shadow, name, strlen(name));
}
void __cudaRegisterManagedVar(void **unit, void **pointer, char *, const char *name) {
    forward("register managed variable", unit, pointer, name, strlen(name));
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes, cudaStream_t stream) {
    configurations[configurationCount++ % 8] = {grid, block, sharedBytes, stream, Call("<<<...>>>")};
    return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *sharedBytes, cudaStream_t *stream) {
    const Configuration &last = configurations[--configurationCount % 8];
    *grid = last.grid, *block = last.block, *sharedBytes = last.sharedBytes, *stream = last.stream;
    return cudaSuccess;
}
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub) { return *kernel = (cudaKernel_t)stub, cudaSuccess; }
cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *stub) { return __cudaGetKernel(kernel, stub); }
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes,
                               cudaStream_t stream) {
    Call call = configurations[configurationCount % 8].launch;
    addAll(call, kernel, grid, block, arguments, sharedBytes, stream);
    return sendTimed(call);
}

const char *cudaGetErrorName(cudaError_t error) { return errorText(__func__, error); }
const char *cudaGetErrorString(cudaError_t error) { return errorText(__func__, error); }
cudaError_t cudaRuntimeGetVersion(int *version) { return *version = CUDART_VERSION, cudaSuccess; }
cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
    return {x, y, z, w, kind};
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *p, int device) {
    *p = {};
    if (cudaError_t error = forward(__func__, device, p->name, &p->totalGlobalMem, &p->uuid)) return error;
#include "attributes.inc"
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *a, const void *stub) {
    *a = {};
    return forward(__func__, stub, &a->sharedSizeBytes, &a->localSizeBytes, &a->maxThreadsPerBlock,
                   &a->numRegs, &a->ptxVersion, &a->binaryVersion, &a->maxDynamicSharedSizeBytes,
                   &a->preferredShmemCarveout);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *a, const void *pointer) {
    *a = {};
    return forward(__func__, pointer, &a->type, &a->device, &a->devicePointer, &a->hostPointer);
}

// These are weak, since a program may define its own.
#define WEAK __attribute__((weak))

void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t), __libc_free(void *);

WEAK void *malloc(size_t bytes) noexcept { return remembered(__libc_malloc(bytes), bytes); }
WEAK void *calloc(size_t count, size_t bytes) noexcept { return remembered(__libc_calloc(count, bytes), count * bytes); }
WEAK void *realloc(void *old, size_t bytes) noexcept { return remembered(__libc_realloc(remembered(old, 0), bytes), bytes); }
WEAK void free(void *block) noexcept {
    freeing = (Word)block;
    __libc_free(remembered(block, 0));
    freeing = 0;
}

WEAK int clock_gettime(clockid_t clock, timespec *answer) noexcept {
    int64_t now = shownTime(clock);
    return now < 0 ? -1 : (*answer = {now / BILLION, now % BILLION}, 0);
}
WEAK int gettimeofday(timeval *answer, void *) noexcept {
    int64_t now = shownTime(CLOCK_REALTIME);
    return *answer = {now / BILLION, now % BILLION / 1000}, 0;
}
WEAK clock_t clock() noexcept { return shownTime(CLOCK_PROCESS_CPUTIME_ID) / (BILLION / CLOCKS_PER_SEC); }

// A sleep lets the device catch up.
WEAK int nanosleep(const timespec *length, timespec *left) { return sleepFor(*length, left); }
WEAK int usleep(useconds_t microseconds) {
    timespec length = {microseconds / 1000000, microseconds % 1000000 * 1000};
    return nanosleep(&length, nullptr);
}
WEAK unsigned sleep(unsigned seconds) {
    timespec length = {seconds, 0};
    return nanosleep(&length, &length) == 0 ? 0 : length.tv_sec;
}
}
