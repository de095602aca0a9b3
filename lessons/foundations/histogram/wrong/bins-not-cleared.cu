// Fails with uninitialized: shared memory does not start at zero.
#define BINS 64

__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    __shared__ unsigned int block_bins[BINS];

    int t = threadIdx.x;

    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&block_bins[values[i] / 4], 1);
    }
    __syncthreads();

    if (t < BINS) {
        atomicAdd(&bins[t], block_bins[t]);
    }
}
