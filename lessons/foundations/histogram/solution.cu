#define BINS 64

// Launched with one block of 256 threads for every 1024 values. bins starts at zero.
__global__ void histogram(const unsigned int* values, unsigned int* bins, int n) {
    __shared__ unsigned int block_bins[BINS];

    int t = threadIdx.x;
    // BEGIN SOLUTION: Clear block_bins, count this block's values into it, and add it to bins.
    if (t < BINS) {
        block_bins[t] = 0;
    }
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + t; i < n; i += gridDim.x * blockDim.x) {
        atomicAdd(&block_bins[values[i] / 4], 1);
    }
    __syncthreads();

    if (t < BINS) {
        atomicAdd(&bins[t], block_bins[t]);
    }
    // END SOLUTION
}
