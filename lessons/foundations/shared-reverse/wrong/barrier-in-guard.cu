// Fails with barrier-divergence: the spare threads never reach the barrier.
#define BLOCK 256

__global__ void reverse_blocks(float* data, int n) {
    __shared__ float tile[BLOCK];

    int t = threadIdx.x;
    int start = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - start);

    if (t < count) {
        tile[t] = data[start + t];
        __syncthreads();
        data[start + t] = tile[count - 1 - t];
    }
}
