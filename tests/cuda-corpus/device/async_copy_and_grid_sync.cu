// cp.async through the pipeline primitives and cooperative groups, and a grid-wide barrier.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda_pipeline.h>
namespace cg = cooperative_groups;

const int BLOCKS = 6, THREADS = 128, N = BLOCKS * THREADS;

__global__ void stages(int *data, int *sums, int *total) {
    __shared__ int tile[THREADS], neighbour[THREADS];
    cg::grid_group grid = cg::this_grid();
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    int t = threadIdx.x, i = grid.thread_rank();

    __pipeline_memcpy_async(&tile[t], &data[i], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    block.sync();
    sums[i] = cg::inclusive_scan(warp, tile[THREADS - 1 - t]);
    grid.sync();

    cg::memcpy_async(block, neighbour, sums + (blockIdx.x + 1) % BLOCKS * THREADS, sizeof neighbour);
    cg::wait(block);
    data[i] = neighbour[t] % 101;
    grid.sync();

    int value = data[(i * 7) % N];
    if (value % 3 == 0) {
        cg::coalesced_group active = cg::coalesced_threads();
        int sum = cg::reduce(active, value, cg::plus<int>());
        if (active.thread_rank() == 0) atomicAdd(total, sum);
    }
}

int main() {
    int *data, *sums, *total;
    cudaMallocManaged(&data, N * sizeof(int));
    cudaMalloc(&sums, N * sizeof(int));
    cudaMallocManaged(&total, sizeof(int));
    for (int i = 0; i < N; i++) data[i] = i * i % 37;
    *total = 0;
    void *arguments[] = {&data, &sums, &total};
    cudaLaunchCooperativeKernel((void *)stages, BLOCKS, THREADS, arguments);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    printf("total %d\n", *total);
    cudaFree(data), cudaFree(sums), cudaFree(total);
}
