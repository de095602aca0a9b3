// Tiles wider than a warp, cuRAND's device API, a gather from a texture, and a failed assertion.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_profiler_api.h>
#include <curand_kernel.h>
#include <cassert>
#include "show.h"

namespace cg = cooperative_groups;

__global__ void wide(float *out) {
    auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    int sum = cg::reduce(tile, (int)threadIdx.x, cg::plus<int>());
    if (tile.thread_rank() % 32 == 0) out[threadIdx.x / 32] = sum;
}
__global__ void draw(float *out) {
    curandState state;
    curand_init(1234, threadIdx.x, 0, &state);
    out[threadIdx.x] = curand_uniform(&state);
}
__global__ void gather(cudaTextureObject_t texture, float *out) { *(float4 *)out = tex2Dgather<float4>(texture, 1, 1, 0); }
__global__ void insist(int value) { assert(value == 0); }

void show(const char *name, const float *v) {
    cudaDeviceSynchronize();
    printf("%s %.9g %.9g %.9g %.9g\n", name, v[0], v[1], v[2], v[3]);
}

int main() {
    float *out, values[4] = {1, 2, 3, 4};
    SHOW(cudaProfilerStart());
    cudaMallocManaged(&out, sizeof values);
    wide<<<1, 128>>>(out);
    show("tiles", out);
    draw<<<1, 4>>>(out);
    show("random", out);

    cudaResourceDesc resource = {};
    cudaTextureDesc how = {};
    cudaTextureObject_t texture;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaMallocArray(&resource.res.array.array, &format, 2, 2, cudaArrayTextureGather);
    cudaMemcpy2DToArray(resource.res.array.array, 0, 0, values, 8, 8, 2, cudaMemcpyHostToDevice);
    cudaCreateTextureObject(&texture, &resource, &how, nullptr);
    gather<<<1, 1>>>(texture, out);
    show("gathered", out);

    insist<<<1, 1>>>(1);
    SHOW(cudaDeviceSynchronize());
}
