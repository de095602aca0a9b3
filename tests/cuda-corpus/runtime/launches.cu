// Properties that all current GPUs share, function attributes, occupancy, and the other ways to launch.
#include <cooperative_groups.h>
#include "show.h"

namespace {
__device__ int hidden = 4;
__global__ void anonymous(int *v, int amount, char small, double wide) { v[threadIdx.x] = amount + small + wide + hidden; }
}

static __global__ void __launch_bounds__(256) tiled(int *v) {
    __shared__ int tile[256];
    tile[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
    v[threadIdx.x] += tile[blockDim.x - 1 - threadIdx.x];
}

__global__ void rotate(int *v) {
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    int next = v[(grid.thread_rank() + 40) % grid.size()] + grid.thread_rank();
    grid.sync();
    v[grid.thread_rank()] = next;
}

int main() {
    cudaDeviceProp p;
    int value, version, blocks, threads, h[128], *d;
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaGetDeviceProperties(&p, 0));
    printf("warp %d block %d (%d %d %d) grid (%d %d %d)\n", p.warpSize, p.maxThreadsPerBlock, p.maxThreadsDim[0],
           p.maxThreadsDim[1], p.maxThreadsDim[2], p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]);
    printf("shared %zu constant %zu registers %d pitch %zu alignment %zu %zu\n", p.sharedMemPerBlock, p.totalConstMem,
           p.regsPerBlock, p.memPitch, p.textureAlignment, p.texturePitchAlignment);
    printf("managed %d mapping %d cooperative %d unified %d\n", p.managedMemory, p.canMapHostMemory,
           p.cooperativeLaunch, p.unifiedAddressing);
    cudaDeviceGetAttribute(&value, cudaDevAttrMultiProcessorCount, 0);
    cudaRuntimeGetVersion(&version);
    printf("attribute agrees %d version agrees %d\n", value == p.multiProcessorCount, version == CUDART_VERSION);
    size_t limit;
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize);
    printf("heap %zu\n", limit);
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferShared));
    SHOW(cudaFuncSetCacheConfig(rotate, cudaFuncCachePreferL1));

    cudaFuncAttributes a;
    SHOW(cudaFuncGetAttributes(&a, tiled));
    printf("shared %zu local %zu threads %d dynamic %d ptx %d\n", a.sharedSizeBytes, a.localSizeBytes,
           a.maxThreadsPerBlock, a.maxDynamicSharedSizeBytes, a.ptxVersion);
    for (int size : {32, 96, 256, 1024}) {
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, anonymous, size, 0);
        printf("%d threads: %d blocks\n", size, blocks);
    }
    SHOW(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, tiled));
    printf("best %d threads, %d blocks each\n", threads, blocks / p.multiProcessorCount);

    cudaMalloc(&d, sizeof h);
    int amount = 7;
    char small = 2;
    double wide = 30;
    void *arguments[] = {&d, &amount, &small, &wide};
    SHOW(cudaLaunchKernel((void *)anonymous, 1, 128, arguments, 0, 0));
    SHOW(cudaLaunchCooperativeKernel((void *)rotate, 4, 32, arguments));
    cudaLaunchConfig_t config = {};
    config.gridDim = 1;
    config.blockDim = 128;
    SHOW(cudaLaunchKernelEx(&config, tiled, d));
    cudaMemcpy(h, d, sizeof h, cudaMemcpyDeviceToHost);
    printf("checksum %u\n", hashOf(h, 128));
    cudaFree(d);
}
