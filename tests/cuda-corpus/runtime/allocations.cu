// Every kind of allocation, with copies and memsets of one, two and three dimensions.
#include <vector>
#include "show.h"

__managed__ int shared[8] = {1, 2, 3};
__constant__ int factors[2];

__global__ void scale(int *v) { v[threadIdx.x] *= factors[1]; }
__global__ void bump(int *alias) { alias[threadIdx.x] += shared[threadIdx.x] + 1; }
__global__ void number(cudaPitchedPtr p, int height) {
    int *row = (int *)((char *)p.ptr + (blockIdx.y * height + blockIdx.x) * p.pitch);
    row[threadIdx.x] += 100 * blockIdx.y + 10 * blockIdx.x + threadIdx.x;
}
__global__ void heap(int *out) {
    int *p = (int *)malloc(8);
    p[1] = threadIdx.x;
    out[threadIdx.x] = p[1] + 1;
    free(p);
}

void describe(const char *name, const void *p) {
    cudaPointerAttributes a;
    cudaPointerGetAttributes(&a, p);
    printf("%s: type %d device %d on host %d\n", name, a.type, a.device, a.hostPointer != nullptr);
}

int main() {
    const int two[2] = {0, 2};
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    SHOW(cudaMemcpyToSymbolAsync(factors, two + 1, 4, 4, cudaMemcpyHostToDevice, 0));

    int *mapped, *alias, *pooled, *managed;
    unsigned flags;
    SHOW(cudaHostAlloc(&mapped, 32 * 4, cudaHostAllocMapped));
    SHOW(cudaHostGetDevicePointer(&alias, mapped, 0));
    SHOW(cudaHostGetFlags(&flags, mapped));
    for (int i = 0; i < 32; i++) mapped[i] = i;
    scale<<<1, 32>>>(alias);
    cudaDeviceSynchronize();
    printf("mapped %u flags %u\n", hashOf(mapped, 32), flags);

    std::vector<int> plain(32, 5);
    SHOW(cudaHostRegister(plain.data(), 32 * 4, cudaHostRegisterMapped));
    SHOW(cudaHostRegister(plain.data(), 32 * 4, cudaHostRegisterMapped));
    SHOW(cudaHostGetDevicePointer(&alias, plain.data() + 8, 0));
    plain[9] = 7;
    scale<<<1, 16>>>(alias);
    cudaDeviceSynchronize();
    printf("registered %u\n", hashOf(plain.data(), 32));
    describe("registered", plain.data());
    SHOW(cudaHostUnregister(plain.data()));

    SHOW(cudaMallocAsync(&pooled, 32 * 4, stream));
    SHOW(cudaMemsetAsync(pooled, 1, 32 * 4, stream));
    scale<<<1, 32, 0, stream>>>(pooled);
    cudaMemcpyAsync(mapped, pooled, 32 * 4, cudaMemcpyDefault, stream);
    describe("pooled", pooled);
    SHOW(cudaFreeAsync(pooled, stream));
    cudaStreamSynchronize(stream);
    printf("pooled %x\n", mapped[31]);

    cudaMallocManaged(&managed, 32 * 4);
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemAdvise(managed, 32 * 4, cudaMemAdviseSetPreferredLocation, gpu));
    SHOW(cudaMemPrefetchAsync(managed, 32 * 4, gpu, 0, stream));
    SHOW(cudaStreamAttachMemAsync(stream, managed));
    heap<<<1, 32, 0, stream>>>(managed);
    shared[7] = 9;
    bump<<<1, 8, 0, stream>>>(shared);
    cudaStreamSynchronize(stream);
    printf("managed %u variable %u\n", hashOf(managed, 32), hashOf((int *)shared, 8));
    describe("managed", managed + 3);
    describe("pinned", mapped);
    describe("plain", plain.data());

    int grid[3][4][5], *pitched;
    size_t pitch;
    for (int i = 0; i < 60; i++) grid[i / 20][i / 5 % 4][i % 5] = i;
    SHOW(cudaMallocPitch(&pitched, &pitch, 5 * 4, 4));
    SHOW(cudaMemcpy2D(pitched, pitch, grid, 5 * 4, 5 * 4, 4, cudaMemcpyHostToDevice));
    SHOW(cudaMemset2D(pitched + 1, pitch, 0, 2 * 4, 3));
    SHOW(cudaMemcpy2D(grid[1], 5 * 4, pitched, pitch, 4 * 4, 4, cudaMemcpyDeviceToHost));
    printf("pitch %zu rows %u\n", pitch, hashOf(**grid, 60));

    cudaPitchedPtr volume;
    SHOW(cudaMalloc3D(&volume, make_cudaExtent(5 * 4, 4, 3)));
    SHOW(cudaMemset3D(volume, 0, make_cudaExtent(5 * 4, 4, 3)));
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(grid, 5 * 4, 5, 4);
    copy.dstPtr = volume;
    copy.dstPos = make_cudaPos(4, 1, 1);
    copy.extent = make_cudaExtent(3 * 4, 2, 2);
    copy.kind = cudaMemcpyHostToDevice;
    SHOW(cudaMemcpy3D(&copy));
    number<<<dim3(4, 3), 5>>>(volume, 4);
    copy = {};
    copy.srcPtr = volume;
    copy.dstPtr = make_cudaPitchedPtr(grid, 5 * 4, 5, 4);
    copy.extent = make_cudaExtent(5 * 4, 4, 3);
    copy.kind = cudaMemcpyDeviceToHost;
    SHOW(cudaMemcpy3D(&copy));
    printf("volume %zu %zu %zu: %u\n", volume.pitch, volume.xsize, volume.ysize, hashOf(**grid, 60));

    size_t available, total;
    cudaMemGetInfo(&available, &total);
    printf("some in use %d\n", available < total);
    cudaFree(volume.ptr);
    cudaFree(pitched);
    cudaFree(managed);
    cudaFreeHost(mapped);
    cudaStreamDestroy(stream);
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&pitched, 4));
    SHOW(cudaFree(pitched));
}
